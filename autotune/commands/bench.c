#include "base/error.h"
#include "benchmark.h"
#include "table.h"

// The first columns are only for a workload.
enum { WORKLOAD_COLUMNS = 2 };

static const column columns[] = {
    {"share", "time_share", PERCENT, 5},
    {"calls", "calls", NUMBER, 8},
    {"guess", "guess_seconds", SECONDS, 8},
    {"GB/s", "guess_bytes_per_second", SPEED, 6},
    {"of floor", "guess_floor_share", PERCENT, 8},
    {"tuned", "tuned_seconds", SECONDS, 9},
    {"GB/s", "tuned_bytes_per_second", SPEED, 6},
    {"of floor", "tuned_floor_share", PERCENT, 8},
    {"limit", "floor_limit", WORDS, -10},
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

// The seconds that all of a row's calls take, with the choice that they take.
static double total_seconds(const json_t *row) {
    const json_t *tuned = json_object_get(row, "tuned_seconds");
    return number_at(row, "calls") *
           json_number_value(tuned ? tuned : json_object_get(row, "guess_seconds"));
}

static void order_by_share(const request *r, json_t *rows) {
    double total = 0;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        json_object_set_new(row, "calls", json_integer((json_int_t)r->work.items[i].calls));
        total += total_seconds(row);
    }
    // An insertion sort, which keeps equal rows in the workload's order.
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        json_object_set_new(row, "time_share", json_real(total_seconds(row) / total));
        size_t place = i;
        while (place > 0 && total_seconds(json_array_get(rows, place - 1)) < total_seconds(row))
            place--;
        if (json_array_insert(rows, place, row) == 0)
            json_array_remove(rows, i + 1);
    }
}

exit_code command_bench(request *r) {
    if (r->latency)
        return command_bench_latency(r);
    if (r->workload_file)
        return table_of_problems(r, "benchmarks", columns, bench_problem, order_by_share);
    return table_of_problems(r, "benchmarks", columns + WORKLOAD_COLUMNS, bench_problem, NULL);
}
