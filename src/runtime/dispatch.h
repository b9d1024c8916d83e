// The way of every operator call: validate, choose, plan, enqueue.
#pragma once

#include "runtime/context.h"
#include "runtime/plan/execute.h"

// The whole of a public operator function.
ocellus_status dispatch(ocellus_context *ctx, const descriptor *op, const void *args);

// Chooses for a call that has been validated, and enqueues it.
ocellus_status dispatch_call(ocellus_context *ctx, const problem *call);

// Plans what a call would run: its stored choice, or a near problem's if that applies, or else the
// guess. Returns the record that it took, or NULL. The caller holds the lock or is the only user.
const store_record *dispatch_plan(ocellus_context *ctx, const problem *p, plan *out);

// The same for a call that may never come. It takes the lock, logs nothing and leaves no trace.
void dispatch_foresee(ocellus_context *ctx, const problem *p, plan *out);

// Each part may point to the ones before it.
typedef struct prepared_call {
    bool is_stored;            // The plan is that of a stored choice.
    target reduced;            // The context's, less what failed plans had too much of.
    problem without_constants; // Set only if the plan is for this one.
    plan steps;
    ready_plan ready;
} prepared_call;

// Plans as dispatch_plan does, and builds the kernels. A plan whose kernels the driver refuses
// gives way to another. It takes the lock.
ocellus_status dispatch_prepare(ocellus_context *ctx, const problem *call, prepared_call *out);
