#include "tune/race.h"

#include "base/error.h"
#include "platform/clock.h"
#include "runtime/plan/execute.h"
#include "runtime/tensor/geometry.h"

#include <math.h>

// NVIDIA reports the first level's size, so on a GPU assume a large last level.
static double cache_bytes(const target *on) {
    return (double)larger(on->cache_bytes, on->is_cpu ? 1 << 20 : 48 << 20);
}

static ocellus_status keep_pristine(track *t, int tensor) {
    const fixture_memory *memory = &t->fixture->memory[tensor];
    cl_int code = CL_SUCCESS;
    t->pristine[tensor] = clCreateBuffer(t->fixture->ctx->context, CL_MEM_COPY_HOST_PTR,
                                         memory->size, memory->before, &code);
    return opencl_status("clCreateBuffer", code);
}

ocellus_status track_create(fixture *f, track *out) {
    *out = (track){.fixture = f};
    double footprint = 0;
    for (EACH_PRESENT(t, &f->call)) {
        footprint += (double)f->memory[t].size;
        if (f->memory[t].written && problem_reads(&f->call, t))
            TRY(keep_pristine(out, t));
    }
    // A small problem's inputs come from the call before it, and are still in the cache. A larger
    // one shares the cache with the rest of a model, but repeating it alone would keep it there.
    double cache = cache_bytes(&f->ctx->target);
    out->from_memory = footprint > cache / 2;
    if (out->from_memory && footprint < 4 * cache)
        TRY(plain_copy_create(f->ctx, 4 * cache, false, &out->sweeper));
    return OCELLUS_OK;
}

void track_release(track *t) {
    for (int i = 0; i < MAX_TENSORS; i++)
        if (t->pristine[i])
            clReleaseMemObject(t->pristine[i]);
    plain_copy_release(&t->sweeper);
    *t = (track){0};
}

static ocellus_status enqueue_plan(ocellus_context *ctx, const plan *steps, event_span *span) {
    ready_plan ready;
    TRY(execute_prepare(ctx, steps, &ready));
    return execute_enqueue(ctx, &ready, span);
}

// Repeated in place, values would drift into infinities or denormals, which run at other speeds.
static ocellus_status restore_inputs(const track *t) {
    const fixture *f = t->fixture;
    for (int i = 0; i < MAX_TENSORS; i++)
        if (t->pristine[i])
            TRY(OPENCL(clEnqueueCopyBuffer, f->ctx->queue, t->pristine[i], f->memory[i].buffer, 0,
                       0, f->memory[i].size, 0, NULL, NULL));
    return OCELLUS_OK;
}

// Gives 0 if the driver has no time for the commands. Mesa 22.3 has 2 ns for every start, and 3 for
// every end.
static ocellus_status measure_events(const event_span *span, double *seconds) {
    cl_ulong start = 0;
    cl_ulong end = 0;
    TRY(event_span_times(span, &start, &end));
    *seconds = start > 0 && end > start + 1 ? (double)(end - start) * 1e-9 : 0;
    return OCELLUS_OK;
}

ocellus_status time_once(ocellus_context *ctx, const contender *c, bool *by_host, double *seconds) {
    if (*by_host)
        TRY(context_wait(ctx));
    double start = seconds_now();
    event_span span = {0};
    ocellus_status status =
        c->steps ? enqueue_plan(ctx, c->steps, &span) : c->enqueue(ctx, c->work, &span.first);
    if (status == OCELLUS_OK)
        status = context_wait(ctx);
    double on_host = seconds_now() - start;
    if (status == OCELLUS_OK && !*by_host)
        status = measure_events(&span, seconds);
    if (status == OCELLUS_OK && (*by_host || *seconds == 0)) {
        *by_host = true;
        *seconds = on_host;
    }
    event_span_release(&span);
    return status;
}

static ocellus_status run_once(const track *t, const contender *c, bool *by_host, double *seconds) {
    ocellus_context *ctx = t->fixture->ctx;
    if (c->steps && c->steps->problem == &t->fixture->call)
        TRY(restore_inputs(t));
    if (t->sweeper.destination.buffer)
        TRY(enqueue_plan(ctx, &t->sweeper.steps, NULL));
    return time_once(ctx, c, by_host, seconds);
}

// A contender that is far behind or ahead needs no more rounds to say so.
static bool is_settled(const contender *field, int count, int rounds, double noise) {
    if (count == 1)
        return noise_of(field[0].seconds, rounds) <= noise;
    for (int i = 1; i < count; i++) {
        comparison c = compare_rounds(field[i].seconds, field[0].seconds, rounds);
        if (c.noise > noise * (1 + 10 * fabs(log(c.ratio))))
            return false;
    }
    return true;
}

static bool is_over(const contender *field, int count, int rounds, race_rules rules, double spent) {
    double behind = compare_rounds(field[count - 1].seconds, field[0].seconds, rounds).ratio;
    if (rules.drops_losers && spent > rules.seconds / 8 && behind > 1.25 + 2.0 / (rounds * rounds))
        return true;
    if (rounds < rules.least_rounds)
        return false;
    // The first few rounds can agree by chance, and more of them cost little.
    bool has_enough = spent > rules.seconds / 4 || rounds >= 8 * rules.least_rounds;
    return spent > rules.seconds || (has_enough && is_settled(field, count, rounds, rules.noise));
}

static ocellus_status run_round(const track *t, contender *field, int count, int round,
                                bool *by_host) {
    // Reversing the order in every other round keeps a contender from always following the same
    // one.
    for (int turn = 0; turn < count; turn++) {
        contender *next = &field[round % 2 ? count - 1 - turn : turn];
        // An extra run warms the cache, since another contender's data may have evicted this one's.
        if (!t->from_memory && count > 1)
            TRY(run_once(t, next, by_host, &next->seconds[round]));
        TRY(run_once(t, next, by_host, &next->seconds[round]));
    }
    return OCELLUS_OK;
}

ocellus_status race(const track *t, contender *field, int count, race_rules rules, int *rounds) {
    bool by_host = false;
    for (int i = 0; i < count; i++)
        TRY(run_once(t, &field[i], &by_host, &field[i].seconds[0]));
    double start = seconds_now();
    *rounds = 0;
    do {
        bool was_by_host = by_host;
        TRY(run_round(t, field, count, *rounds, &by_host));
        // Times from two clocks cannot be compared, so a change starts the race again.
        *rounds = by_host == was_by_host ? *rounds + 1 : 0;
    } while (*rounds == 0 || (*rounds < MAX_ROUNDS &&
                              !is_over(field, count, *rounds, rules, seconds_now() - start)));
    return OCELLUS_OK;
}

ocellus_status yardstick_create(const fixture *f, plain_copy *out) {
    double traffic = problem_traffic(&f->call);
    bool reads = false;
    for (EACH_PRESENT(t, &f->call))
        reads |= problem_reads(&f->call, t) && geometry_count(&f->call.tensors[t]) > 1;
    return plain_copy_create(f->ctx, traffic, !reads, out);
}

static ocellus_status enqueue_copy(ocellus_context *ctx, const void *copy, cl_event *event) {
    return plain_copy_enqueue_command(ctx, copy, event);
}

void yardstick_enter(const plain_copy *yardstick, contender *two) {
    two[0] = (contender){.steps = &yardstick->steps};
    two[1] = (contender){.enqueue = enqueue_copy, .work = yardstick};
}

double yardstick_speed(const plain_copy *yardstick, const contender *two, int rounds) {
    return problem_traffic(&yardstick->call) /
           fmin(median(two[0].seconds, rounds), median(two[1].seconds, rounds));
}
