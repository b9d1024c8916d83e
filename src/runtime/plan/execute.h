// Running a plan. The caller holds the context's lock, or is the context's only user.
#pragma once

#include "runtime/context.h"

// A plan with all that it needs, so that it cannot fail halfway for lack of it.
typedef struct ready_plan {
    const plan *plan;
    jit_kernel *kernels[MAX_LAUNCHES];
    kept_copy *copy; // NULL unless the plan packs a constant tensor.

    // Set by a failure for lack of the device's resources, if the call's inputs are still whole.
    bool was_refused;
} ready_plan;

// Finds or allocates the copy that the context keeps for a plan, or sets NULL if it needs none.
ocellus_status execute_find_copy(ocellus_context *ctx, const plan *steps, kept_copy **found);

// Gets the kernels, that copy and the scratch memory. It enqueues no launch.
ocellus_status execute_prepare(ocellus_context *ctx, const plan *steps, ready_plan *ready);

// If `span` is not NULL, it must be empty, and the caller releases the events that it gets.
ocellus_status execute_enqueue(ocellus_context *ctx, ready_plan *ready, event_span *span);
