// Races the guess, the tuned choice and a plain copy of as many bytes.
#include "base/error.h"
#include "runtime/dispatch.h"
#include "runtime/problem/problem_text.h"
#include "table.h"
#include "tune/race.h"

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

enum { GUESS, YARDSTICK, TUNED = YARDSTICK + 2 };

static void add_figures(json_t *row, const char *prefix, const contender *c, int rounds,
                        double yardstick) {
    double seconds = median(c->seconds, rounds);
    double speed = problem_traffic(c->steps->problem) / seconds;
    static const char *const names[] = {"choice", "seconds", "noise", "bytes_per_second", "share"};
    json_t *values[] = {json_string(choice_text(&c->steps->choice).chars), json_real(seconds),
                        json_real(noise_of(c->seconds, rounds)), json_real(speed),
                        json_real(speed / yardstick)};
    for (int i = 0; i < COUNT_OF(names); i++) {
        text key = {0};
        text_add(&key, "%s_%s", prefix, names[i]);
        json_object_set_new(row, key.chars, values[i]);
    }
}

static ocellus_status measure(const track *t, const plain_copy *yardstick, json_t **row) {
    const problem *call = &t->fixture->call;
    ocellus_context *ctx = t->fixture->ctx;
    plan guess;
    plan tuned;
    plan_guess(&guess, call, &ctx->target);
    bool is_tuned = dispatch_plan(ctx, call, &tuned);
    bool differs = !choice_equal(&tuned.choice, &guess.choice);

    contender field[TUNED + 1] = {[GUESS] = {.steps = &guess}, [TUNED] = {.steps = &tuned}};
    yardstick_enter(yardstick, &field[YARDSTICK]);
    int rounds = 0;
    TRY(race(t, field, TUNED + differs, (race_rules){9, 0.005, 3}, &rounds));

    double limit = yardstick_speed(yardstick, &field[YARDSTICK], rounds);
    *row = json_pack("{s:s, s:s, s:i, s:f, s:I, s:s, s:f}", "problem", problem_text(call).chars,
                     "result", "ok", "rounds", rounds, "traffic_bytes", problem_traffic(call),
                     "scratch_bytes", (json_int_t)tuned.scratch_bytes, "yardstick",
                     yardstick->fills ? "fill" : "copy", "yardstick_bytes_per_second", limit);
    add_figures(*row, "guess", &field[GUESS], rounds, limit);
    if (call->operations > 0)
        json_object_set_new(
            *row, "operations_per_second",
            json_real(call->operations / median(field[differs ? TUNED : GUESS].seconds, rounds)));
    if (is_tuned)
        add_figures(*row, "tuned", &field[differs ? TUNED : GUESS], rounds, limit);
    return OCELLUS_OK;
}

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
        status = measure(&t, &yardstick, row);
    plain_copy_release(&yardstick);
    track_release(&t);
    fixture_release(&f);
    return status;
}

exit_code command_bench(request *r) {
    return r->latency ? command_bench_latency(r)
                      : table_of_problems(r, "benchmarks", columns, bench_problem);
}
