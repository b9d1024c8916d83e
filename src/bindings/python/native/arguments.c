#include "arguments.h"

static void *field_at(arguments *out, size_t offset) {
    return (char *)&out->args + offset;
}

static void set_pointer(arguments *out, size_t offset, const void *pointer) {
    memcpy(field_at(out, offset), &pointer, sizeof pointer);
}

// Replaces the present exception, if any, by one that names the field.
static bool refuse(const descriptor *op, const char *name, PyObject *value, const char *expected) {
    PyObject *kind = PyErr_Occurred() && PyErr_ExceptionMatches(PyExc_OverflowError)
                         ? PyExc_OverflowError
                         : PyExc_TypeError;
    PyErr_Clear();
    PyErr_Format(kind, "%s: %s is %R, but must be %s", op->name, name, value, expected);
    return false;
}

static bool read_word(const descriptor *op, const scalar_field *field, PyObject *word, void *to) {
    for (int64_t value = 0; value < field->word_count; value++) {
        if ((field->allowed & BIT(value)) &&
            PyUnicode_CompareWithASCIIString(word, field->words[value]) == 0) {
            memcpy(to, &value, sizeof value);
            return true;
        }
    }
    const char *given = PyUnicode_AsUTF8AndSize(word, NULL);
    if (given)
        raise_status(INVALID("%s: %s is \"%s\", but must be one of %s", op->name, field->name,
                             given, scalar_words_text(field).chars));
    return false;
}

static bool read_value(const descriptor *op, const scalar_field *field, PyObject *value, void *to) {
    if (field->words && PyUnicode_Check(value))
        return read_word(op, field, value, to);
    if (field->kind == REAL) {
        double real = PyFloat_AsDouble(value);
        memcpy(to, &real, sizeof real);
        return !PyErr_Occurred() || refuse(op, field->name, value, "a number");
    }
    int64_t integer = PyLong_AsLongLong(value);
    memcpy(to, &integer, sizeof integer);
    if (!PyErr_Occurred())
        return true;
    text expected = {0};
    text_add(&expected, field->words ? "one of %s" : "%s",
             field->words ? scalar_words_text(field).chars : "an integer of 64 bits");
    return refuse(op, field->name, value, expected.chars);
}

// A list or a tuple gives an array's first entries, and one number gives them all.
static bool read_scalar(const descriptor *op, const scalar_field *field, PyObject *value,
                        arguments *out) {
    bool has_entries = field->length > 0 && (PyTuple_Check(value) || PyList_Check(value));
    Py_ssize_t count = has_entries ? PySequence_Size(value) : scalar_length(field);
    if (count > scalar_length(field)) {
        raise_status(INVALID("%s: %s has %zd entries, but may have %d", op->name, field->name,
                             count, field->length));
        return false;
    }
    for (Py_ssize_t i = 0; i < count; i++) {
        PyObject *entry = has_entries ? PySequence_GetItem(value, i) : Py_NewRef(value);
        void *to = field_at(out, field->offset + (size_t)i * sizeof(int64_t));
        bool is_read = entry && read_value(op, field, entry, to);
        Py_XDECREF(entry);
        if (!is_read)
            return false;
    }
    return true;
}

static bool read_text(const descriptor *op, PyObject *string, arguments *out) {
    if (!PyUnicode_Check(string))
        return refuse(op, op->text.name, string, "a string");
    if (!PyArg_Parse(string, "s", &out->text))
        return false;
    set_pointer(out, op->text.offset, out->text);
    return true;
}

bool arguments_read(const descriptor *op, PyObject *views, PyObject *scalars, PyObject *string,
                    arguments *out) {
    memcpy(&out->args, op->defaults, *(const size_t *)op->defaults);
    out->present = 0;
    out->text = NULL;
    for (EACH_TENSOR(t, op)) {
        PyObject *view = PyList_GetItem(views, t);
        if (view == Py_None)
            continue;
        if (!view || !to_view(view, &out->tensors[t]))
            return false;
        out->present |= BIT(t);
        set_pointer(out, op->tensors[t].offset, &out->tensors[t]);
    }
    Py_ssize_t place = 0;
    for (EACH_SCALAR(s, op)) {
        PyObject *value = PyTuple_GetItem(scalars, place++);
        if (!value || !read_scalar(op, &op->scalars[s], value, out))
            return false;
    }
    if (op->rng_offset)
        set_pointer(out, op->rng_offset, &out->rng);
    return !op->text.name || read_text(op, string, out);
}
