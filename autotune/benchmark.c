#include "benchmark.h"

#include "base/error.h"
#include "peaks/floor.h"
#include "runtime/dispatch.h"
#include "runtime/problem/problem_text.h"

enum { GUESS, YARDSTICK, FLOOR = YARDSTICK + 2, TUNED = FLOOR + FLOOR_CONTENDERS };

static void add_figures(json_t *row, const char *prefix, const contender *c, int rounds,
                        double yardstick, double floor_seconds) {
    double seconds = median(c->seconds, rounds);
    double speed = problem_traffic(c->steps->problem) / seconds;
    static const char *const names[] = {"choice",           "seconds", "noise",
                                        "bytes_per_second", "share",   "floor_share"};
    json_t *values[] = {json_string(choice_text(&c->steps->choice).chars),
                        json_real(seconds),
                        json_real(noise_of(c->seconds, rounds)),
                        json_real(speed),
                        json_real(speed / yardstick),
                        json_real(floor_seconds / seconds)};
    for (int i = 0; i < COUNT_OF(names); i++) {
        text key = {0};
        text_add(&key, "%s_%s", prefix, names[i]);
        json_object_set_new(row, key.chars, values[i]);
    }
}

static ocellus_status measure(const track *t, const floor_work *work, race_rules rules,
                              json_t **row) {
    const plain_copy *yardstick = work->yardstick;
    const problem *call = &t->fixture->call;
    ocellus_context *ctx = t->fixture->ctx;
    plan guess;
    plan tuned;
    plan_guess(&guess, call, &ctx->target);
    bool is_tuned = dispatch_plan(ctx, call, &tuned);
    bool differs = !choice_equal(&tuned.choice, &guess.choice);

    contender field[TUNED + 1] = {[GUESS] = {.steps = &guess}, [TUNED] = {.steps = &tuned}};
    yardstick_enter(yardstick, &field[YARDSTICK]);
    floor_enter(work, &field[FLOOR]);
    int rounds = 0;
    TRY(race(t, field, TUNED + differs, rules, &rounds));

    double limit = yardstick_speed(yardstick, &field[YARDSTICK], rounds);
    floor_time least;
    TRY(floor_measure(ctx, work, &field[FLOOR], rounds, limit, &least));
    *row = json_pack("{s:s, s:s, s:i, s:f, s:I, s:s, s:f, s:f, s:s}", "problem",
                     problem_text(call).chars, "result", "ok", "rounds", rounds, "traffic_bytes",
                     problem_traffic(call), "scratch_bytes", (json_int_t)tuned.scratch_bytes,
                     "yardstick", yardstick->fills ? "fill" : "copy", "yardstick_bytes_per_second",
                     limit, "floor_seconds", least.seconds, "floor_limit", least.limit);
    add_figures(*row, "guess", &field[GUESS], rounds, limit, least.seconds);
    if (call->operations > 0)
        json_object_set_new(
            *row, "operations_per_second",
            json_real(call->operations / median(field[differs ? TUNED : GUESS].seconds, rounds)));
    if (is_tuned)
        add_figures(*row, "tuned", &field[differs ? TUNED : GUESS], rounds, limit, least.seconds);
    return OCELLUS_OK;
}

ocellus_status benchmark_measure(const track *t, const plain_copy *yardstick, race_rules rules,
                                 json_t **row) {
    floor_work work;
    ocellus_status status = floor_create(t->fixture, yardstick, &work);
    if (status == OCELLUS_OK)
        status = measure(t, &work, rules, row);
    floor_release(&work);
    return status;
}
