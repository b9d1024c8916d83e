// Devices and contexts.
#include "native.h"
#include "tune/descriptions.h"

static const char capsule_name[] = "ocellus_context";

int to_context(PyObject *capsule, void *context) {
    *(ocellus_context **)context = PyCapsule_GetPointer(capsule, capsule_name);
    return !PyErr_Occurred();
}

static void destroy_context(PyObject *capsule) {
    ocellus_context *ctx = PyCapsule_GetPointer(capsule, capsule_name);
    WITHOUT_GIL(ocellus_context_destroy(ctx));
}

static PyObject *device_fields(const ocellus_device_info *info) {
    return Py_BuildValue("ssssLLL", info->name, device_type_name(info->type), info->platform,
                         info->driver, (long long)info->compute_units,
                         (long long)info->memory_bytes, (long long)info->max_buffer_bytes);
}

static PyObject *device_count(PyObject *module, PyObject *args) {
    (void)module, (void)args;
    int count = 0;
    ocellus_status status = OCELLUS_OK;
    WITHOUT_GIL(status = ocellus_device_count(&count));
    return status == OCELLUS_OK || status == OCELLUS_NO_DEVICE ? PyLong_FromLong(count)
                                                               : raise_status(status);
}

static PyObject *describe_device(PyObject *module, PyObject *args) {
    (void)module;
    int index = 0;
    if (!PyArg_ParseTuple(args, "i", &index))
        return NULL;
    ocellus_device_info info = OCELLUS_DEVICE_INFO_INIT;
    ocellus_status status = ocellus_device_describe(index, &info);
    return status == OCELLUS_OK ? device_fields(&info) : raise_status(status);
}

// A list for PyMem_Free that ends with NULL, and borrows from a tuple of bytes. NULL on failure.
static const char **list_paths(PyObject *tuple) {
    Py_ssize_t count = PyTuple_Size(tuple);
    const char **paths = PyMem_Calloc((size_t)count + 1, sizeof *paths);
    if (!paths)
        PyErr_NoMemory();
    for (Py_ssize_t i = 0; paths && i < count; i++) {
        if (!PyArg_Parse(PyTuple_GetItem(tuple, i), "y", &paths[i])) {
            PyMem_Free(paths);
            return NULL;
        }
    }
    return paths;
}

static PyObject *create_context(PyObject *module, PyObject *args) {
    (void)module;
    ocellus_context_options options = OCELLUS_CONTEXT_OPTIONS_INIT;
    Py_ssize_t scratch_limit = 0;
    Py_ssize_t constant_limit = 0;
    PyObject *exports = NULL;
    if (!PyArg_ParseTuple(args, "O&zipynnO!", to_pointer, &options.queue, &options.device_name,
                          &options.device_index, &options.ignore_tuning, &options.cache_dir,
                          &scratch_limit, &constant_limit, &PyTuple_Type, &exports))
        return NULL;
    if (scratch_limit < 0 || constant_limit < 0)
        return raise_status(INVALID("context_create: a limit is negative"));
    options.cache_dir = options.cache_dir[0] ? options.cache_dir : NULL;
    options.scratch_limit = (size_t)scratch_limit;
    options.constant_limit = (size_t)constant_limit;
    const char **paths = list_paths(exports);
    if (!paths)
        return NULL;
    options.bundled_exports = paths;

    ocellus_context *ctx = NULL;
    ocellus_device_info info = OCELLUS_DEVICE_INFO_INIT;
    ocellus_status status = OCELLUS_OK;
    WITHOUT_GIL(status = ocellus_context_create(&options, &ctx));
    PyMem_Free(paths);
    if (status != OCELLUS_OK)
        return raise_status(status);
    ocellus_context_device(ctx, &info);
    PyObject *capsule = PyCapsule_New(ctx, capsule_name, destroy_context);
    if (capsule)
        return Py_BuildValue("NNN", capsule, PyLong_FromVoidPtr(ocellus_context_queue(ctx)),
                             device_fields(&info));
    ocellus_context_destroy(ctx);
    return NULL;
}

static PyObject *finish(PyObject *module, PyObject *capsule) {
    (void)module;
    ocellus_context *ctx = NULL;
    if (!to_context(capsule, &ctx) || !wait_interruptibly(ctx))
        return NULL;
    ocellus_status status = OCELLUS_OK;
    WITHOUT_GIL(status = ocellus_finish(ctx));
    return none_or_raise(status);
}

PyMethodDef context_functions[] = {
    {"device_count", device_count, METH_NOARGS},
    {"describe_device", describe_device, METH_VARARGS},
    {"create_context", create_context, METH_VARARGS},
    {"finish", finish, METH_O},
    {0},
};
