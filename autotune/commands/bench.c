#include "base/error.h"
#include "benchmark.h"
#include "table.h"

static const column columns[] = {
    {"guess", "guess_seconds", SECONDS, 8},
    {"GB/s", "guess_bytes_per_second", SPEED, 6},
    {"of copy", "guess_share", PERCENT, 7},
    {"tuned", "tuned_seconds", SECONDS, 9},
    {"GB/s", "tuned_bytes_per_second", SPEED, 6},
    {"of copy", "tuned_share", PERCENT, 7},
    {"copy GB/s", "yardstick_bytes_per_second", SPEED, 9},
    {"GFLOP/s", "operations_per_second", SPEED, 7},
    {"scratch", "scratch_bytes", BYTES, 7},
    {"problem", "problem", WORDS, 0},
    {0},
};

static ocellus_status bench_problem(ocellus_context *ctx, const problem *p, json_t **row) {
    if (!problem_has_work(p))
        return FAIL(OCELLUS_UNSUPPORTED, "it has nothing to compute");
    fixture f;
    TRY(fixture_create(ctx, p, 1, &f));
    track t;
    plain_copy yardstick = {0};
    ocellus_status status = track_create(&f, &t);
    if (status == OCELLUS_OK)
        status = yardstick_create(&f, &yardstick);
    if (status == OCELLUS_OK)
        status = benchmark_measure(&t, &yardstick, (race_rules){9, 0.005, 3}, row);
    plain_copy_release(&yardstick);
    track_release(&t);
    fixture_release(&f);
    return status;
}

exit_code command_bench(request *r) {
    return r->latency ? command_bench_latency(r)
                      : table_of_problems(r, "benchmarks", columns, bench_problem);
}
