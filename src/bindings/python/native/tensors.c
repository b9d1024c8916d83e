// Types, buffers, views and transfers.
#include "native.h"

#include "runtime/tensor/dtype.h"
#include "runtime/tensor/geometry.h"

static const char capsule_name[] = "cl_mem";

typedef struct axes {
    int rank;
    int64_t values[OCELLUS_MAX_RANK];
} axes;

// Converts a tuple of extents or strides.
static int to_axes(PyObject *tuple, void *result) {
    axes *out = result;
    Py_ssize_t rank = PyTuple_Size(tuple);
    if (rank > OCELLUS_MAX_RANK)
        raise_status(INVALID("a tensor has at most %d axes, not %zd", OCELLUS_MAX_RANK, rank));
    out->rank = (int)rank;
    for (int axis = 0; axis < rank && !PyErr_Occurred(); axis++)
        out->values[axis] = PyLong_AsLongLong(PyTuple_GetItem(tuple, axis));
    return !PyErr_Occurred();
}

int to_view(PyObject *bytes, void *view) {
    if (!PyBytes_Check(bytes) || PyBytes_Size(bytes) != sizeof(ocellus_tensor)) {
        PyErr_SetString(PyExc_TypeError, "expected the bytes of an ocellus_tensor");
        return false;
    }
    memcpy(view, PyBytes_AsString(bytes), sizeof(ocellus_tensor));
    return true;
}

static PyObject *view_or_raise(ocellus_status status, const ocellus_tensor *view) {
    return status == OCELLUS_OK ? PyBytes_FromStringAndSize((const char *)view, sizeof *view)
                                : raise_status(status);
}

static PyObject *describe_dtype(PyObject *module, PyObject *args) {
    (void)module;
    ocellus_dtype dtype = 0;
    if (!PyArg_ParseTuple(args, "I", &dtype))
        return NULL;
    if (dtype_size(dtype) == 0)
        Py_RETURN_NONE;
    return Py_BuildValue("sii", dtype_name(dtype), (int)dtype_size(dtype),
                         (int)dtype_length(dtype));
}

static void release_buffer(PyObject *capsule) {
    ocellus_tensor_release(&(ocellus_tensor){PyCapsule_GetPointer(capsule, capsule_name)});
}

static PyObject *create_tensor(PyObject *module, PyObject *args) {
    (void)module;
    ocellus_context *ctx = NULL;
    ocellus_dtype dtype = 0;
    axes shape;
    if (!PyArg_ParseTuple(args, "O&IO&", to_context, &ctx, &dtype, to_axes, &shape))
        return NULL;
    ocellus_tensor made;
    ocellus_status status = ocellus_tensor_create(ctx, dtype, shape.rank, shape.values, &made);
    if (status != OCELLUS_OK)
        return raise_status(status);
    PyObject *owner =
        made.buffer ? PyCapsule_New(made.buffer, capsule_name, release_buffer) : Py_NewRef(Py_None);
    if (owner)
        return Py_BuildValue("NN", owner, view_or_raise(OCELLUS_OK, &made));
    ocellus_tensor_release(&made);
    return NULL;
}

static PyObject *pack_view(PyObject *module, PyObject *args) {
    (void)module;
    cl_mem buffer = NULL;
    long long offset = 0;
    ocellus_dtype dtype = 0;
    axes shape = {0};
    axes strides = {0};
    if (!PyArg_ParseTuple(args, "O&LIO&O&", to_pointer, &buffer, &offset, &dtype, to_axes, &shape,
                          to_axes, &strides))
        return NULL;
    ocellus_tensor view = {buffer, offset, dtype, shape.rank};
    memcpy(view.shape, shape.values, sizeof view.shape);
    memcpy(view.strides, strides.values, sizeof view.strides);
    return view_or_raise(geometry_check("the view", &view), &view);
}

static PyObject *unpack_view(PyObject *module, PyObject *bytes) {
    (void)module;
    ocellus_tensor view;
    if (!to_view(bytes, &view))
        return NULL;
    return Py_BuildValue("NLiNN", PyLong_FromVoidPtr(view.buffer), (long long)view.offset,
                         (int)view.dtype, tuple_of_integers(view.shape, view.rank),
                         tuple_of_integers(view.strides, view.rank));
}

static PyObject *with_shape(PyObject *args,
                            ocellus_status (*function)(const ocellus_tensor *, int, const int64_t *,
                                                       ocellus_tensor *)) {
    ocellus_tensor view;
    axes shape;
    if (!PyArg_ParseTuple(args, "O&O&", to_view, &view, to_axes, &shape))
        return NULL;
    return view_or_raise(function(&view, shape.rank, shape.values, &view), &view);
}

static PyObject *reshape(PyObject *module, PyObject *args) {
    (void)module;
    return with_shape(args, ocellus_tensor_reshape);
}

static PyObject *broadcast(PyObject *module, PyObject *args) {
    (void)module;
    return with_shape(args, ocellus_tensor_broadcast);
}

static PyObject *transfer(PyObject *module, PyObject *args) {
    (void)module;
    ocellus_context *ctx = NULL;
    ocellus_tensor view;
    void *data = NULL;
    Py_ssize_t bytes = 0;
    int to_device = 0;
    if (!PyArg_ParseTuple(args, "O&O&O&np", to_context, &ctx, to_view, &view, to_pointer, &data,
                          &bytes, &to_device) ||
        !wait_interruptibly(ctx))
        return NULL;
    ocellus_status status = OCELLUS_OK;
    WITHOUT_GIL(status = to_device ? ocellus_tensor_write(ctx, &view, data, (size_t)bytes)
                                   : ocellus_tensor_read(ctx, &view, data, (size_t)bytes));
    return none_or_raise(status);
}

static PyObject *set_constant(PyObject *module, PyObject *args) {
    (void)module;
    ocellus_context *ctx = NULL;
    ocellus_tensor view;
    int constant = 0;
    if (!PyArg_ParseTuple(args, "O&O&p", to_context, &ctx, to_view, &view, &constant))
        return NULL;
    ocellus_status status = OCELLUS_OK;
    WITHOUT_GIL(status = ocellus_tensor_set_constant(ctx, &view, constant));
    return none_or_raise(status);
}

PyMethodDef tensor_functions[] = {
    {"describe_dtype", describe_dtype, METH_VARARGS},
    {"create_tensor", create_tensor, METH_VARARGS},
    {"pack_view", pack_view, METH_VARARGS},
    {"unpack_view", unpack_view, METH_O},
    {"reshape", reshape, METH_VARARGS},
    {"broadcast", broadcast, METH_VARARGS},
    {"transfer", transfer, METH_VARARGS},
    {"set_constant", set_constant, METH_VARARGS},
    {0},
};
