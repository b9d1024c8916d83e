#include "tune/worker/bench.h"

#include "base/error.h"
#include "ops/descriptors.h"
#include "platform/clock.h"
#include "runtime/dispatch.h"
#include "runtime/prepare/build_list.h"
#include "runtime/problem/problem_text.h"
#include "tune/finalists.h"
#include "tune/judge.h"
#include "tune/watchdog.h"

#include <string.h>

bench bench_create(ocellus_context *ctx) {
    ctx->kernels.saves_binaries = false;
    return (bench){.ctx = ctx, .admitted = json_object()};
}

static void unload(bench *b) {
    json_object_clear(b->admitted);
    plain_copy_release(&b->yardstick);
    track_release(&b->track);
    fixture_release(&b->fixture);
}

void bench_release(bench *b) {
    unload(b);
    json_decref(b->admitted);
}

static ocellus_status list_candidate(build_list *kernels, const json_t *candidate) {
    problem p;
    choice c;
    plan steps;
    TRY(problem_parse(string_at(candidate, "problem"), catalog_ops, &p));
    TRY(choice_parse(p.op, string_at(candidate, "choice"), &c));
    plan_make(&steps, &p, &kernels->ctx->target, &c);
    return build_list_add(kernels, &steps);
}

static ocellus_status compile(const bench *b, const json_t *asked) {
    const json_t *candidates = json_object_get(asked, "candidates");
    build_list kernels = {b->ctx};
    ocellus_status status = OCELLUS_OK;
    for (size_t i = 0; i < json_array_size(candidates) && status == OCELLUS_OK; i++)
        status = list_candidate(&kernels, json_array_get(candidates, i));
    if (status == OCELLUS_OK)
        status = build_list_run(&kernels, 0, NULL);
    build_list_release(&kernels);
    return status;
}

static ocellus_status load(bench *b, const json_t *asked) {
    unload(b);
    problem p;
    TRY(problem_parse(string_at(asked, "problem"), catalog_ops, &p));
    TRY(fixture_create(b->ctx, &p, 1, &b->fixture));
    if (!flag_at(asked, "timed"))
        return OCELLUS_OK;
    TRY(track_create(&b->fixture, &b->track));
    return yardstick_create(&b->fixture, &b->yardstick);
}

ocellus_status bench_admit(const bench *b, const plan *steps) {
    text words = choice_text(&steps->choice);
    if (json_object_get(b->admitted, words.chars))
        return OCELLUS_OK;
    TRY(watchdog_admits(&b->fixture, steps));
    json_object_set_new(b->admitted, words.chars, json_true());
    return OCELLUS_OK;
}

static ocellus_status read_plan(const bench *b, const json_t *words, plan *steps) {
    const problem *call = &b->fixture.call;
    choice c;
    TRY(choice_parse(call->op, json_string_value(words), &c));
    if (plan_make(steps, call, &b->ctx->target, &c))
        return bench_admit(b, steps);
    return steps->obstacle == LOOPS_TOO_LONG ? plan_refusal(steps) : INVALID("it declines");
}

static ocellus_status run(bench *b, const json_t *asked, json_t *reply) {
    plan steps;
    TRY(read_plan(b, json_object_get(asked, "choice"), &steps));
    TRY(fixture_upload(&b->fixture, false));
    ocellus_status status = fixture_run(&b->fixture, &steps.choice);
    json_object_set_new(reply, "wrong", json_boolean(status == OCELLUS_INVALID));
    return status == OCELLUS_OK ? ocellus_finish(b->ctx) : status;
}

static ocellus_status choose(const bench *b, json_t *reply) {
    prepared_call prepared;
    TRY(dispatch_prepare(b->ctx, &b->fixture.call, &prepared));
    json_object_set_new(reply, "choice", json_string(choice_text(&prepared.steps.choice).chars));
    return OCELLUS_OK;
}

// Calls the operator as a program would, which also saves the binaries.
static ocellus_status call(bench *b) {
    prepared_call prepared;
    if (problem_has_work(&b->fixture.call)) {
        TRY(dispatch_prepare(b->ctx, &b->fixture.call, &prepared));
        TRY(bench_admit(b, &prepared.steps));
    }
    TRY(fixture_upload(&b->fixture, false));
    b->ctx->kernels.saves_binaries = true;
    ocellus_status status = fixture_call(&b->fixture);
    b->ctx->kernels.saves_binaries = false;
    TRY(status);
    TRY(ocellus_finish(b->ctx));
    jit_save_ready(&b->ctx->kernels);
    return OCELLUS_OK;
}

static ocellus_status judge_run(bench *b, const json_t *asked, json_t *reply) {
    verdict v;
    TRY(judge(&b->fixture, integer_at(asked, "sample_size"), &v));
    json_object_set_new(reply, "wrong", json_boolean(!v.right));
    json_object_set_new(reply, "compared", json_integer(v.compared));
    json_object_set_new(reply, "error_share", json_real(v.worst));
    return v.right ? OCELLUS_OK : INVALID("wrong result: %s", v.fault.chars);
}

_Static_assert(MOST_FINALISTS + 2 <= MAX_CONTENDERS,
               "a final has two contenders for the yardstick");

static ocellus_status run_race(bench *b, const json_t *asked, json_t *reply) {
    static const race_rules heat = {3, 0.01, 0.5, .drops_losers = true};
    static const race_rules final = {9, 0.005, 2};
    const json_t *choices = json_object_get(asked, "choices");
    int count = (int)json_array_size(choices);
    plan plans[MAX_CONTENDERS];
    contender field[MAX_CONTENDERS];
    for (int i = 0; i < count; i++) {
        TRY(read_plan(b, json_array_get(choices, (size_t)i), &plans[i]));
        field[i] = (contender){.steps = &plans[i]};
    }
    bool with_yardstick = flag_at(asked, "yardstick");
    if (with_yardstick)
        yardstick_enter(&b->yardstick, &field[count]);
    race_rules rules = flag_at(asked, "final") ? final : heat;
    rules.drops_losers &= !with_yardstick;
    int rounds = 0;
    TRY(race(&b->track, field, count + 2 * with_yardstick, rules, &rounds));

    json_t *results = json_array();
    for (int i = 0; i < count; i++) {
        comparison c = compare_rounds(field[i].seconds, field[0].seconds, rounds);
        json_array_append_new(results, json_pack("[f, f, f]", median(field[i].seconds, rounds),
                                                 c.ratio, c.noise < 1 ? c.noise : 1));
    }
    json_object_set_new(reply, "results", results);
    if (with_yardstick)
        json_object_set_new(reply, "yardstick",
                            json_real(problem_traffic(&b->fixture.call) /
                                      yardstick_speed(&b->yardstick, &field[count], rounds)));
    return OCELLUS_OK;
}

// Stores the binaries of a choice that has run, so that the user's program starts warm.
static ocellus_status keep(const bench *b, const json_t *asked) {
    plan steps;
    ready_plan ready;
    TRY(read_plan(b, json_object_get(asked, "choice"), &steps));
    TRY(execute_prepare(b->ctx, &steps, &ready));
    for (int i = 0; i < steps.launch_count; i++)
        jit_save(&b->ctx->kernels, ready.kernels[i]);
    return OCELLUS_OK;
}

// Takes memory, compiles and runs, as any candidate does. The program is a copy that no cache has,
// and not by the variant that is under suspicion.
static ocellus_status probe(const bench *b, const json_t *asked) {
    plain_copy copy;
    ocellus_status status = plain_copy_create(b->ctx, number_at(asked, "bytes"), false, &copy);
    choice last = choice_of_last_resort(&copy_descriptor);
    bool is_suspect = status == OCELLUS_OK && b->fixture.call.op == &copy_descriptor &&
                      strcmp(copy.steps.choice.variant->name, string_at(asked, "suspect")) == 0;
    if (is_suspect)
        plan_make(&copy.steps, &copy.call, &b->ctx->target, &last);
    if (status == OCELLUS_OK && copy.steps.obstacle == NO_OBSTACLE) {
        launch_define(&copy.steps.launches[0], "PROBE", microseconds_since_1970());
        status = time_once(b->ctx, &(contender){.steps = &copy.steps}, &(bool){true}, &(double){0});
    }
    plain_copy_release(&copy);
    return status;
}

ocellus_status bench_serve(bench *b, const json_t *asked, json_t *reply) {
    const char *action = string_at(asked, "action");
    if (strcmp(action, "load") == 0)
        return load(b, asked);
    if (strcmp(action, "choose") == 0)
        return choose(b, reply);
    if (strcmp(action, "call") == 0)
        return call(b);
    if (strcmp(action, "run") == 0)
        return run(b, asked, reply);
    if (strcmp(action, "probe") == 0)
        return probe(b, asked);
    if (strcmp(action, "compile") == 0)
        return compile(b, asked);
    if (strcmp(action, "judge") == 0)
        return judge_run(b, asked, reply);
    return strcmp(action, "race") == 0 ? run_race(b, asked, reply) : keep(b, asked);
}

json_t *bench_reply(bench *b, const json_t *asked, bench_action *action) {
    json_t *reply = json_object();
    ocellus_status status = action(b, asked, reply);
    if (status == OCELLUS_OK)
        return reply;
    // Without its failure, a reply would pass a wrong result.
    if (json_object_update_new(reply,
                               json_pack("{s:b, s:o}", "unsupported", status == OCELLUS_UNSUPPORTED,
                                         "failure", json_ascii(ocellus_last_error()))) == 0)
        return reply;
    json_decref(reply);
    return NULL;
}
