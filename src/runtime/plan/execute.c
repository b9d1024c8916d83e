#include "runtime/plan/execute.h"

#include "base/error.h"

// The driver keeps the buffer until the launches that use it have run.
static void drop_scratch(ocellus_context *ctx) {
    if (ctx->scratch)
        clReleaseMemObject(ctx->scratch);
    ctx->scratch = NULL;
    ctx->scratch_bytes = 0;
}

static bool is_shortage(cl_int code) {
    return code == CL_OUT_OF_RESOURCES || code == CL_MEM_OBJECT_ALLOCATION_FAILURE;
}

static ocellus_status allocate_scratch(ocellus_context *ctx, int64_t bytes, bool *was_refused) {
    cl_int code = buffer_allocate(ctx->context, ctx->queue, bytes, &ctx->scratch);
    ctx->scratch_bytes = ctx->scratch ? bytes : 0;
    *was_refused = is_shortage(code);
    return opencl_status("allocating scratch", code);
}

ocellus_status execute_find_copy(ocellus_context *ctx, const plan *steps, kept_copy **found) {
    const packed_copy *copy = &steps->packed;
    *found = NULL;
    if (copy->place.buffer != KEPT_BUFFER || steps->obstacle != NO_OBSTACLE)
        return OCELLUS_OK;
    return constants_keep(&ctx->constants, copy->original, copy->format, copy->bytes, found);
}

ocellus_status execute_prepare(ocellus_context *ctx, const plan *steps, ready_plan *ready) {
    *ready = (ready_plan){.plan = steps};
    TRY(plan_refusal(steps));
    for (int i = 0; i < steps->launch_count; i++)
        TRY(jit_get(&ctx->kernels, &steps->launches[i], &ready->kernels[i]));
    TRY(execute_find_copy(ctx, steps, &ready->copy));
    if (steps->scratch_bytes <= ctx->scratch_bytes)
        return OCELLUS_OK;
    // Growing by half keeps a slowly growing problem from allocating on every call.
    int64_t grown = smaller(ctx->scratch_bytes * 3 / 2, ctx->target.scratch_limit);
    drop_scratch(ctx);
    return allocate_scratch(ctx, larger(steps->scratch_bytes, grown), &ready->was_refused);
}

static cl_mem scratch_for(const ocellus_context *ctx, const plan *steps) {
    return steps->scratch_bytes > 0 ? ctx->scratch : NULL;
}

// Whether the call could start over after this many launches.
static bool has_whole_inputs(const plan *steps, int launched) {
    const problem *call = steps->problem;
    bool is_in_place = false;
    for (EACH_PRESENT(t, call))
        is_in_place |= call->same_as[t] || (problem_reads(call, t) && problem_writes(call, t));
    for (int i = 0; i < launched && is_in_place; i++)
        if (!steps->launches[i].keeps_inputs)
            return false;
    return true;
}

static ocellus_status enqueue_launch(ocellus_context *ctx, ready_plan *ready, int index,
                                     cl_event *callers) {
    const launch *step = &ready->plan->launches[index];
    jit_kernel *entry = ready->kernels[index];
    TRY(watch_reserve(&ctx->watch));
    TRY(launch_set_arguments(step, entry->kernel, scratch_for(ctx, ready->plan),
                             ready->copy ? ready->copy->buffer : NULL));
    size_t group_size = (size_t)step->group_size;
    size_t items = (size_t)step->groups * group_size;
    cl_event event = NULL;
    cl_int code = clEnqueueNDRangeKernel(ctx->queue, entry->kernel, 1, NULL, &items, &group_size, 0,
                                         NULL, &event);
    ready->was_refused = is_shortage(code) && has_whole_inputs(ready->plan, index);
    TRY(opencl_status("clEnqueueNDRangeKernel", code));
    watch_add(&ctx->watch, event);
    jit_note_launch(&ctx->kernels, entry, event);
    if (callers) {
        TRY(OPENCL(clRetainEvent, event));
        *callers = event;
    }
    return OCELLUS_OK;
}

// A library call may take any number of commands, so markers stand for its start and end.
static ocellus_status enqueue_library_call(ocellus_context *ctx, ready_plan *ready, int index,
                                           cl_event *first, cl_event *last) {
    const launch *step = &ready->plan->launches[index];
    if (first)
        TRY(OPENCL(clEnqueueMarkerWithWaitList, ctx->queue, 0, NULL, first));
    mutex_lock(&ctx->kernels.registry->library_lock);
    ocellus_status status =
        step->kernel.library_call->enqueue(ctx->queue, &ctx->watch, ctx->dev.info.id, step->problem,
                                           &step->kernel, scratch_for(ctx, ready->plan));
    mutex_unlock(&ctx->kernels.registry->library_lock);
    ready->was_refused = (status == OCELLUS_UNSUPPORTED || status == OCELLUS_OUT_OF_MEMORY) &&
                         has_whole_inputs(ready->plan, index + 1);
    TRY(status);
    return last ? OPENCL(clEnqueueMarkerWithWaitList, ctx->queue, 0, NULL, last) : OCELLUS_OK;
}

static ocellus_status enqueue_all(ocellus_context *ctx, ready_plan *ready, event_span *span) {
    const plan *steps = ready->plan;
    int start = ready->copy && ready->copy->is_filled; // The first launch is the one that packs.
    for (int i = start; i < steps->launch_count; i++) {
        cl_event *first = span && i == start ? &span->first : NULL;
        cl_event *last = span && i == steps->launch_count - 1 ? &span->last : NULL;
        TRY(steps->launches[i].kernel.library_call
                ? enqueue_library_call(ctx, ready, i, first, last)
                : enqueue_launch(ctx, ready, i, first ? first : last));
        if (ready->copy)
            ready->copy->is_filled = true;
    }
    return OCELLUS_OK;
}

// A failure gives the scratch back, which may be what kept something else from fitting.
ocellus_status execute_enqueue(ocellus_context *ctx, ready_plan *ready, event_span *span) {
    ocellus_status status = enqueue_all(ctx, ready, span);
    if (status != OCELLUS_OK && (ready->was_refused || ready->plan->scratch_bytes > 0))
        drop_scratch(ctx);
    return status;
}
