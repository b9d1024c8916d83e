// Running a plan. The caller holds the context's lock, or is the context's only user.
#pragma once

#include "runtime/context.h"

// A plan with all that it needs, so that it cannot fail halfway for lack of it.
typedef struct ready_plan {
    const plan *plan;
    jit_kernel *kernels[MAX_LAUNCHES];

    // Set by a failure for lack of the device's resources, if the call's inputs are still whole.
    bool was_refused;
} ready_plan;

// Gets the kernels and the scratch memory. It enqueues nothing.
ocellus_status execute_prepare(ocellus_context *ctx, const plan *steps, ready_plan *ready);

// The commands that a plan starts and ends with. If they are one, `last` is NULL.
typedef struct event_span {
    cl_event first, last;
} event_span;

// If `span` is not NULL, it must be empty, and the caller releases the events that it gets.
ocellus_status execute_enqueue(ocellus_context *ctx, ready_plan *ready, event_span *span);
