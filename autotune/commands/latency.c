// `bench --latency`: what a call costs the host, the first time and when it is warm.
#include "base/error.h"
#include "platform/clock.h"
#include "runtime/dispatch.h"
#include "runtime/plan/execute.h"
#include "runtime/problem/problem_text.h"
#include "table.h"
#include "tune/fixture.h"
#include "tune/statistics.h"

#include <stdio.h>

static const column columns[] = {
    {"first call", "first_call_seconds", SECONDS, 10},
    {"warm call", "warm_call_seconds", SECONDS, 9},
    {"bare launch", "bare_launch_seconds", SECONDS, 11},
    {"problem", "problem", WORDS, 0},
    {0},
};

enum { BATCH = 32, MOST_SECONDS = 2 };

// The call's own kernels, whose arguments are still set: nothing but the driver's enqueue.
static ocellus_status launch_bare(ocellus_context *ctx, const ready_plan *ready) {
    bool skips_packing = ready->copy && ready->copy->is_filled;
    for (int i = skips_packing; i < ready->plan->launch_count; i++) {
        if (!ready->kernels[i]->kernel)
            return FAIL(OCELLUS_UNSUPPORTED,
                        "its choice is another library's, with no bare launch");
        size_t group_size = (size_t)ready->plan->launches[i].group_size;
        size_t items = (size_t)ready->plan->launches[i].groups * group_size;
        TRY(OPENCL(clEnqueueNDRangeKernel, ctx->queue, ready->kernels[i]->kernel, 1, NULL, &items,
                   &group_size, 0, NULL, NULL));
    }
    return OCELLUS_OK;
}

static ocellus_status enqueue_batch(fixture *f, const ready_plan *bare, double *seconds) {
    any_args args = fixture_args(f);
    double start = seconds_now();
    for (int i = 0; i < BATCH; i++)
        TRY(bare ? launch_bare(f->ctx, bare) : dispatch(f->ctx, f->call.op, &args));
    *seconds = (seconds_now() - start) / BATCH;
    return OCELLUS_OK;
}

// A user event blocks the queue while the batch is enqueued. On a CPU, running kernels would
// otherwise take the core that is being timed.
static ocellus_status time_batch(fixture *f, const ready_plan *bare, double *seconds) {
    cl_int code = CL_SUCCESS;
    cl_event gate = clCreateUserEvent(f->ctx->context, &code);
    TRY(opencl_status("clCreateUserEvent", code));
    ocellus_status status = OPENCL(clEnqueueBarrierWithWaitList, f->ctx->queue, 1, &gate, NULL);
    if (status == OCELLUS_OK)
        status = enqueue_batch(f, bare, seconds);
    clSetUserEventStatus(gate, CL_COMPLETE);
    clReleaseEvent(gate);
    return status == OCELLUS_OK ? ocellus_finish(f->ctx) : status;
}

static ocellus_status measure(fixture *f, json_t **row) {
    double start = seconds_now();
    TRY(fixture_call(f));
    TRY(OPENCL(clFinish, f->ctx->queue));
    double first = seconds_now() - start;
    TRY(ocellus_finish(f->ctx));

    plan steps;
    ready_plan ready;
    dispatch_plan(f->ctx, &f->call, &steps);
    TRY(execute_prepare(f->ctx, &steps, &ready));
    double warm[MAX_ROUNDS];
    double bare[MAX_ROUNDS];
    int rounds = 0;
    for (start = seconds_now();
         rounds < MAX_ROUNDS && (rounds == 0 || seconds_now() < start + MOST_SECONDS); rounds++) {
        TRY(time_batch(f, NULL, &warm[rounds]));
        TRY(time_batch(f, &ready, &bare[rounds]));
    }
    *row = json_pack("{s:s, s:s, s:f, s:f, s:f}", "problem", problem_text(&f->call).chars, "result",
                     "ok", "first_call_seconds", first, "warm_call_seconds", median(warm, rounds),
                     "bare_launch_seconds", median(bare, rounds));
    return OCELLUS_OK;
}

static ocellus_status time_problem(ocellus_context *ctx, const problem *p, json_t **row) {
    fixture f;
    TRY(fixture_create(ctx, p, 1, &f));
    ocellus_status status = measure(&f, row);
    fixture_release(&f);
    return status;
}

exit_code command_bench_latency(request *r) {
    exit_code code = table_of_problems(r, "latencies", columns, time_problem, NULL);
    if (!r->json)
        printf("Creating the context took %s, with the driver's start-up.\n",
               seconds_text(r->context_seconds).chars);
    return code;
}
