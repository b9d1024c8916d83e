// Describes and calls any operator, which Python knows by its place in the list.
#include "arguments.h"
#include "ops/common/operator.h"
#include "ops/descriptors.h"

static long operator_count(void) {
    long count = 0;
    while (all_descriptors[count])
        count++;
    return count;
}

static int to_operator(PyObject *number, void *op) {
    long index = PyLong_AsLong(number);
    if (index < 0 || index >= operator_count()) {
        PyErr_SetString(PyExc_IndexError, "there is no such operator");
        return false;
    }
    *(const descriptor **)op = all_descriptors[index];
    return true;
}

// Takes over the item. If that or the list is NULL, or on failure, the list becomes NULL.
static void append(PyObject **list, PyObject *item) {
    if (!item || (*list && PyList_Append(*list, item) < 0))
        Py_CLEAR(*list);
    Py_XDECREF(item);
}

static PyObject *describe_tensor(const tensor_field *field) {
    return Py_BuildValue("{sssnsNsNsNsNsNsI}", "name", field->name, "offset", field->offset,
                         "is_input", PyBool_FromLong(field->role & INPUT), "is_output",
                         PyBool_FromLong(field->role & OUTPUT), "is_optional",
                         PyBool_FromLong(field->optional), "has_rule",
                         PyBool_FromLong(field->shape != NULL), "broadcasts",
                         PyBool_FromLong(field->broadcasts), "types", field->types);
}

// An array's default is that of its first entry. A word is None if it is not allowed.
static PyObject *describe_scalar(const descriptor *op, const scalar_field *field) {
    const void *first = (const char *)op->defaults + field->offset;
    bool is_flag = field->words == flag_words;
    PyObject *words = PyList_New(0);
    for (int value = 0; !is_flag && value < field->word_count; value++)
        append(&words,
               Py_BuildValue("z", field->allowed & BIT(value) ? field->words[value] : NULL));
    PyObject *initial = field->kind == REAL ? PyFloat_FromDouble(*(const double *)first)
                        : is_flag           ? PyBool_FromLong(*(const int64_t *)first != 0)
                                            : PyLong_FromLongLong(*(const int64_t *)first);
    return Py_BuildValue("{sssnsisNsN}", "name", field->name, "offset", field->offset, "length",
                         field->length, "default", initial, "words", words);
}

static PyObject *describe_operators(PyObject *module, PyObject *args) {
    (void)module, (void)args;
    PyObject *all = PyList_New(0);
    for (int i = 0; all && i < operator_count(); i++) {
        const descriptor *op = all_descriptors[i];
        PyObject *tensors = PyList_New(0);
        PyObject *scalars = PyList_New(0);
        for (EACH_TENSOR(t, op))
            append(&tensors, describe_tensor(&op->tensors[t]));
        for (EACH_SCALAR(s, op))
            append(&scalars, describe_scalar(op, &op->scalars[s]));
        append(&all, Py_BuildValue("{sssNsNsiszsN}", "name", op->name, "tensors", tensors,
                                   "scalars", scalars, "primary", op->primary, "text",
                                   op->text.name, "has_rng", PyBool_FromLong(op->rng_offset > 0)));
    }
    return all;
}

// A shape rule may be applied once the tensors that have none are known to be right.
static ocellus_status apply_rule(const descriptor *op, const arguments *given, int output,
                                 ocellus_tensor *expected) {
    problem p;
    problem_start(&p, op, &given->args);
    p.present = given->present;
    for (EACH_PRESENT(t, &p))
        p.tensors[t] = given->tensors[t];
    if (given->text)
        TRY(problem_set_text(&p, given->text, strlen(given->text)));
    const tensor_field *field = &op->tensors[output];
    if (field->shape) {
        TRY(problem_check_basis(&p));
        if (problem_reads(&p, output))
            return INVALID("%s is read as well as written, so it must be a tensor", field->name);
        field->shape->derive(&p, expected);
    }
    expected->dtype = problem_default_type(&p, output);
    return OCELLUS_OK;
}

static PyObject *expect_output(PyObject *module, PyObject *args) {
    (void)module;
    const descriptor *op = NULL;
    PyObject *views = NULL;
    PyObject *scalars = NULL;
    PyObject *string = NULL;
    int output = 0;
    arguments given;
    if (!PyArg_ParseTuple(args, "O&OOOi", to_operator, &op, &views, &scalars, &string, &output) ||
        !arguments_read(op, views, scalars, string, &given))
        return NULL;
    ocellus_tensor expected = {0};
    ocellus_status status = error_within(op->name, apply_rule(op, &given, output, &expected));
    if (status != OCELLUS_OK)
        return raise_status(status);
    return Py_BuildValue("iN", (int)expected.dtype,
                         tuple_of_integers(expected.shape, expected.rank));
}

static PyObject *call(PyObject *module, PyObject *args) {
    (void)module;
    const descriptor *op = NULL;
    ocellus_context *ctx = NULL;
    PyObject *views = NULL;
    PyObject *scalars = NULL;
    PyObject *string = NULL;
    unsigned long long state[3] = {0};
    arguments given;
    if (!PyArg_ParseTuple(args, "O&OOOO&|KKK", to_operator, &op, &views, &scalars, &string,
                          to_context, &ctx, &state[0], &state[1], &state[2]) ||
        !arguments_read(op, views, scalars, string, &given))
        return NULL;
    given.rng = (ocellus_rng){state[0], state[1], state[2]};
    ocellus_status status = OCELLUS_OK;
    // A first call compiles, and any call may wait for one in another thread that does.
    WITHOUT_GIL(status = dispatch(ctx, op, &given.args));
    return status == OCELLUS_OK ? PyLong_FromUnsignedLongLong(given.rng.offset)
                                : raise_status(status);
}

static PyObject *expression_outputs(PyObject *module, PyObject *args) {
    (void)module;
    const char *formula = NULL;
    int count = 0;
    if (!PyArg_ParseTuple(args, "s", &formula))
        return NULL;
    ocellus_status status = ocellus_expression_output_count(formula, &count);
    return status == OCELLUS_OK ? PyLong_FromLong(count) : raise_status(status);
}

PyMethodDef operator_functions[] = {
    {"describe_operators", describe_operators, METH_NOARGS},
    {"expect_output", expect_output, METH_VARARGS},
    {"call", call, METH_VARARGS},
    {"expression_outputs", expression_outputs, METH_VARARGS},
    {0},
};
