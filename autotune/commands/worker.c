// The worker's own side of worker/process.h.
#include "base/error.h"
#include "benchmark.h"
#include "command.h"
#include "peaks/peaks.h"
#include "runtime/dispatch.h"
#include "tune/worker/bench.h"
#include "worker/message.h"

#include <string.h>

// The race is shorter than that of the command `bench`, since a report has many to hold.
static ocellus_status run_benchmark(const bench *b, json_t *reply) {
    plan steps;
    plan_guess(&steps, &b->fixture.call, &b->ctx->target);
    TRY(plan_refusal(&steps));
    TRY(bench_admit(b, &steps));
    dispatch_plan(b->ctx, &b->fixture.call, &steps);
    TRY(bench_admit(b, &steps));
    json_t *row = NULL;
    TRY(benchmark_measure(&b->track, &b->yardstick, (race_rules){5, 0.01, 0.5}, &row));
    json_object_set_new(reply, "row", row);
    return OCELLUS_OK;
}

static ocellus_status measure_peak(const bench *b, const json_t *asked, json_t *reply) {
    double speed = 0;
    bool of_memory = strcmp(string_at(asked, "of"), "memory") == 0;
    TRY(of_memory ? peak_of_memory(b->ctx, &speed) : peak_of_arithmetic(b->ctx, &speed));
    json_object_set_new(reply, "speed", json_real(speed));
    return OCELLUS_OK;
}

static ocellus_status serve(bench *b, const json_t *asked, json_t *reply) {
    const char *action = string_at(asked, "action");
    if (strcmp(action, "bench") == 0)
        return run_benchmark(b, reply);
    return strcmp(action, "peak") == 0 ? measure_peak(b, asked, reply)
                                       : bench_serve(b, asked, reply);
}

exit_code command_worker(request *r) {
    bench b = bench_create(r->ctx);
    // A worker that cannot reply ends, or its parent would wait and then blame the candidate.
    bool has_replied = true;
    for (json_t *asked; has_replied && (asked = message_receive(CHANNEL_TO_PARENT));
         json_decref(asked)) {
        json_t *reply = bench_reply(&b, asked, serve);
        has_replied = message_send(CHANNEL_TO_PARENT, reply);
        json_decref(reply);
    }
    bench_release(&b);
    return EXIT_OK;
}
