// A wait that Ctrl-C can end. No signal interrupts clFinish, so this waits on a lock instead, which
// a marker at the end of the queue releases.
#include "native.h"
#include "runtime/device/event_span.h"

#include "runtime/context.h"

enum { MICROSECONDS_BETWEEN_LOOKS = 100000 };

// The waiter may leave before the driver calls back, so the last of the two frees it.
typedef struct gate {
    PyThread_type_lock lock;
    shared_count users;
} gate;

static void gate_free(gate *g) {
    if (g->lock)
        PyThread_free_lock(g->lock);
    free(g);
}

static void gate_leave(gate *g) {
    if (--g->users == 0)
        gate_free(g);
}

static void CL_CALLBACK gate_open(cl_event marker, cl_int status, void *data) {
    (void)marker, (void)status;
    PyThread_release_lock(((gate *)data)->lock);
    gate_leave(data);
}

// A closed gate that opens when the marker has run, or NULL.
static gate *gate_behind(cl_event marker) {
    gate *g = malloc(sizeof *g);
    if (!g)
        return NULL;
    g->lock = PyThread_allocate_lock();
    g->users = 2;
    if (g->lock && PyThread_acquire_lock(g->lock, NOWAIT_LOCK) &&
        clSetEventCallback(marker, CL_COMPLETE, gate_open, g) == CL_SUCCESS)
        return g;
    gate_free(g);
    return NULL;
}

// A lost device may never call back, so the marker is asked as well.
static bool must_wait_longer(gate *g, cl_event marker) {
    return PyThread_acquire_lock_timed(g->lock, MICROSECONDS_BETWEEN_LOOKS, true) !=
               PY_LOCK_ACQUIRED &&
           event_state(marker) > CL_COMPLETE;
}

static gate *start_waiting(ocellus_context *ctx, cl_event *marker) {
    if (context_admit(ctx) != OCELLUS_OK ||
        clEnqueueMarkerWithWaitList(ctx->queue, 0, NULL, marker) != CL_SUCCESS ||
        clFlush(ctx->queue) != CL_SUCCESS)
        return NULL;
    return event_state(*marker) > CL_COMPLETE ? gate_behind(*marker) : NULL;
}

bool wait_interruptibly(ocellus_context *ctx) {
    cl_event marker = NULL;
    gate *g = NULL;
    WITHOUT_GIL(g = start_waiting(ctx, &marker));
    bool is_waiting = g != NULL;
    while (is_waiting && PyErr_CheckSignals() == 0)
        WITHOUT_GIL(is_waiting = must_wait_longer(g, marker));
    if (g)
        gate_leave(g);
    if (marker)
        clReleaseEvent(marker);
    return !is_waiting;
}
