// Preparing and tuning in the background.
#include "native.h"

#include <ocellus/tune.h>

static const char capsule_name[] = "ocellus_task";

static int to_task(PyObject *capsule, void *task) {
    *(ocellus_task **)task = PyCapsule_GetPointer(capsule, capsule_name);
    return !PyErr_Occurred();
}

static void destroy_task(PyObject *capsule) {
    ocellus_task *task = PyCapsule_GetPointer(capsule, capsule_name);
    WITHOUT_GIL(ocellus_task_destroy(task));
}

static PyObject *capsule_or_raise(ocellus_status status, ocellus_task *task) {
    if (status != OCELLUS_OK)
        return raise_status(status);
    PyObject *capsule = PyCapsule_New(task, capsule_name, destroy_task);
    if (!capsule)
        ocellus_task_destroy(task);
    return capsule;
}

static PyObject *prepare(PyObject *module, PyObject *args) {
    (void)module;
    ocellus_context *ctx = NULL;
    ocellus_prepare_options options = OCELLUS_PREPARE_OPTIONS_INIT;
    if (!PyArg_ParseTuple(args, "O&yLLL", to_context, &ctx, &options.workload, &options.max_length,
                          &options.max_batch, &options.threads))
        return NULL;
    ocellus_task *task = NULL;
    ocellus_status status = OCELLUS_OK;
    WITHOUT_GIL(status = ocellus_prepare(ctx, &options, &task));
    return capsule_or_raise(status, task);
}

static PyObject *tune(PyObject *module, PyObject *args) {
    (void)module;
    ocellus_context *ctx = NULL;
    ocellus_tune_options options = OCELLUS_TUNE_OPTIONS_INIT;
    if (!PyArg_ParseTuple(args, "O&yd", to_context, &ctx, &options.workload, &options.budget))
        return NULL;
    ocellus_task *task = NULL;
    ocellus_status status = OCELLUS_OK;
    WITHOUT_GIL(status = ocellus_tune(ctx, &options, &task));
    return capsule_or_raise(status, task);
}

static PyObject *wait_for_task(PyObject *module, PyObject *args) {
    (void)module;
    ocellus_task *task = NULL;
    double seconds = 0;
    if (!PyArg_ParseTuple(args, "O&d", to_task, &task, &seconds))
        return NULL;
    ocellus_progress now = OCELLUS_PROGRESS_INIT;
    ocellus_status status = OCELLUS_OK;
    WITHOUT_GIL(status = ocellus_task_wait(task, seconds, &now));
    if (status != OCELLUS_OK)
        return raise_status(status);
    return Py_BuildValue("dLLLN", now.fraction, (long long)now.done, (long long)now.total,
                         (long long)now.failed, PyBool_FromLong(now.has_ended != 0));
}

static PyObject *cancel_task(PyObject *module, PyObject *capsule) {
    (void)module;
    ocellus_task *task = NULL;
    if (!to_task(capsule, &task))
        return NULL;
    ocellus_task_cancel(task);
    Py_RETURN_NONE;
}

PyMethodDef task_functions[] = {
    {"prepare", prepare, METH_VARARGS},
    {"tune", tune, METH_VARARGS},
    {"wait_for_task", wait_for_task, METH_VARARGS},
    {"cancel_task", cancel_task, METH_O},
    {0},
};
