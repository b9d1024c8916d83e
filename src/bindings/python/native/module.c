// The module, and the conversions that its parts share.
#include "native.h"

PyObject *raise_status(ocellus_status status) {
    const char *chars = ocellus_last_error();
    PyObject *message = PyUnicode_DecodeUTF8(chars, (Py_ssize_t)strlen(chars), "replace");
    PyObject *errors = message ? PyImport_ImportModule("ocellus._errors") : NULL;
    if (errors)
        Py_XDECREF(PyObject_CallMethod(errors, "raise_status", "iO", (int)status, message));
    Py_XDECREF(errors);
    Py_XDECREF(message);
    return NULL;
}

PyObject *none_or_raise(ocellus_status status) {
    return status == OCELLUS_OK ? Py_NewRef(Py_None) : raise_status(status);
}

int to_pointer(PyObject *number, void *pointer) {
    *(void **)pointer = PyLong_AsVoidPtr(number);
    return !PyErr_Occurred();
}

PyObject *tuple_of_integers(const int64_t *values, int count) {
    PyObject *tuple = PyTuple_New(count);
    for (int i = 0; tuple && i < count; i++) {
        PyObject *value = PyLong_FromLongLong(values[i]);
        if (!value || PyTuple_SetItem(tuple, i, value) < 0)
            Py_CLEAR(tuple);
    }
    return tuple;
}

PyMODINIT_FUNC PyInit__native(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "ocellus._native"};
    PyObject *module = PyModule_Create(&definition);
    if (module && (PyModule_AddFunctions(module, context_functions) < 0 ||
                   PyModule_AddFunctions(module, tensor_functions) < 0 ||
                   PyModule_AddFunctions(module, operator_functions) < 0 ||
                   PyModule_AddFunctions(module, task_functions) < 0 ||
                   PyModule_AddStringConstant(module, "version", ocellus_version()) < 0))
        Py_CLEAR(module);
    return module;
}
