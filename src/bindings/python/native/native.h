// The extension module ocellus._native, which _native.pyi describes. It has no classes: a context,
// a buffer and a task are capsules, and a view is the bytes of an ocellus_tensor.
#pragma once

// It must come before the C library's headers.
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "base/error.h"

#include <ocellus/ocellus.h>

extern PyMethodDef context_functions[], tensor_functions[], operator_functions[], task_functions[];

// Evaluates a call of the library while other Python threads run.
#define WITHOUT_GIL(statement)                                                                     \
    do {                                                                                           \
        PyThreadState *thread_state = PyEval_SaveThread();                                         \
        statement;                                                                                 \
        PyEval_RestoreThread(thread_state);                                                        \
    } while (0)

// Raises the exception of a failure, with the library's message. Returns NULL.
PyObject *raise_status(ocellus_status status);

// None for OCELLUS_OK, and otherwise the same.
PyObject *none_or_raise(ocellus_status status);

// Converters for "O&" in PyArg_ParseTuple, to an ocellus_context *, an ocellus_tensor and a void *.
int to_context(PyObject *capsule, void *context);
int to_view(PyObject *bytes, void *view);
int to_pointer(PyObject *number, void *pointer);

PyObject *tuple_of_integers(const int64_t *values, int count);

// Waits for the work that is enqueued. Returns false, with an exception, if a signal's handler
// raised one. It reports nothing of the device: the blocking call that follows it does.
bool wait_interruptibly(ocellus_context *ctx);
