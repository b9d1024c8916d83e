#include "runtime/device/watch.h"

#include "base/error.h"
#include "platform/threads.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// An OpenCL context may outlive its watch, so the callback gets a number and looks that up here.
static mutex lock = MUTEX_INIT;
static watch *listening;
static uintptr_t last_number;

static _Thread_local bool ignores_callbacks;

void watch_ignore_own_callbacks(bool on) {
    ignores_callbacks = on;
}

// Drivers also call back for a call that they refuse, which harms nothing. Its code is in the text.
static bool is_refusal(const char *notice) {
    static const char *const codes[] = {"CL_INVALID_",    "_FAILURE",      "CL_MEM_",
                                        "CL_MISALIGNED_", "CL_PROFILING_", "CL_OUT_OF_HOST_"};
    for (int i = 0; i < COUNT_OF(codes); i++)
        if (strstr(notice, codes[i]))
            return true;
    return false;
}

void watch_forget_notice(watch *w) {
    mutex_lock(&lock);
    *w->notice = '\0';
    mutex_unlock(&lock);
}

static void CL_CALLBACK take_notice(const char *notice, const void *details, size_t size,
                                    void *number) {
    (void)details;
    (void)size;
    if (ignores_callbacks || !notice || is_refusal(notice))
        return;
    mutex_lock(&lock);
    for (watch *w = listening; w; w = w->next)
        if (w->number == (uintptr_t)number && !*w->notice)
            snprintf(w->notice, sizeof w->notice, "its driver reports \"%.200s\"", notice);
    mutex_unlock(&lock);
}

ocellus_status watch_create_context(watch *w, cl_platform_id platform, cl_device_id id,
                                    cl_context *created) {
    mutex_lock(&lock);
    w->number = ++last_number;
    w->next = listening;
    listening = w;
    mutex_unlock(&lock);
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
    cl_int code = CL_SUCCESS;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it is never used as a pointer.
    *created = clCreateContext(properties, 1, &id, take_notice, (void *)w->number, &code);
    return opencl_status("clCreateContext", code);
}

void watch_release(watch *w) {
    mutex_lock(&lock);
    for (watch **link = &listening; *link; link = &(*link)->next) {
        if (*link == w) {
            *link = w->next;
            break;
        }
    }
    mutex_unlock(&lock);
    for (int i = 0; i < w->count; i++)
        clReleaseEvent(w->launches[i]);
    free(w->launches);
    *w = (watch){0};
}

ocellus_status watch_refusal(const watch *w) {
    if (!*w->loss)
        return OCELLUS_OK;
    return FAIL(OCELLUS_DRIVER_ERROR,
                "the device is lost: %s; destroy the context and its tensors, and make new ones",
                w->loss);
}

static void note_loss(watch *w, const char *what, cl_int code) {
    if (!*w->loss)
        snprintf(w->loss, sizeof w->loss, "%s with %s (%d)", what, opencl_code_name(code), code);
}

static ocellus_status retire_ended(watch *w) {
    ocellus_status status = OCELLUS_OK;
    int ended = 0;
    for (; ended < w->count; ended++) {
        cl_int state = CL_QUEUED;
        status = OPENCL(clGetEventInfo, w->launches[ended], CL_EVENT_COMMAND_EXECUTION_STATUS,
                        sizeof state, &state, NULL);
        if (status != OCELLUS_OK || state > CL_COMPLETE)
            break;
        if (state < CL_COMPLETE)
            note_loss(w, "it killed a kernel", state);
        clReleaseEvent(w->launches[ended]);
    }
    w->count -= ended;
    if (ended > 0)
        memmove(w->launches, w->launches + ended, (size_t)w->count * sizeof(cl_event));
    return status;
}

ocellus_status watch_inspect(watch *w) {
    ocellus_status status = retire_ended(w);
    mutex_lock(&lock);
    if (!*w->loss)
        memcpy(w->loss, w->notice, sizeof w->loss);
    mutex_unlock(&lock);
    TRY(watch_refusal(w));
    return status;
}

// If clFinish fails for any reason but a lack of memory, the device is lost.
ocellus_status watch_finished(watch *w, cl_int code) {
    if (code == CL_OUT_OF_HOST_MEMORY || code == CL_MEM_OBJECT_ALLOCATION_FAILURE)
        return opencl_status("clFinish", code);
    if (code != CL_SUCCESS)
        note_loss(w, "clFinish failed", code);
    return watch_inspect(w);
}

// The array grows only if the device is far behind, since waiting for it could be a deadlock.
ocellus_status watch_reserve(watch *w) {
    enum { LEAST_CAPACITY = 256 };
    if (w->count < w->capacity)
        return OCELLUS_OK;
    TRY(watch_inspect(w));
    if (w->count < w->capacity / 2)
        return OCELLUS_OK;
    int capacity = (int)larger(2 * (int64_t)w->capacity, LEAST_CAPACITY);
    cl_event *grown = realloc(w->launches, (size_t)capacity * sizeof(cl_event));
    if (!grown)
        return NO_HOST_MEMORY();
    w->launches = grown;
    w->capacity = capacity;
    return OCELLUS_OK;
}

void watch_add(watch *w, cl_event launched) {
    w->launches[w->count++] = launched;
}
