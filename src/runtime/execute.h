// Running a plan. The caller holds the context's lock, or is the context's only user.
#pragma once

#include "runtime/context.h"

// A plan with all that it needs, so that it cannot fail halfway for lack of it.
typedef struct ready_plan {
    const plan *plan;
    jit_kernel *kernels[MAX_LAUNCHES];
} ready_plan;

// Gets the kernels and the scratch memory. It enqueues nothing.
ocellus_status execute_prepare(ocellus_context *ctx, const plan *steps, ready_plan *ready);

// If `events` is not NULL, it gets an event for each launch, which the caller releases.
ocellus_status execute_enqueue(ocellus_context *ctx, const ready_plan *ready, cl_event *events);
