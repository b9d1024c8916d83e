// Makes each call as a program would, and compares every element with the reference. All of that
// happens in a worker, so that a kernel which crashes or hangs costs only its own row.
#include "base/error.h"
#include "platform/process.h"
#include "runtime/dispatch.h"
#include "runtime/problem/problem_text.h"
#include "table.h"
#include "tune/bars.h"
#include "worker/inquiry.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define DEFAULT_TRIAL_LIMIT 120.0

static const column columns[] = {
    {"result", "result", WORDS, -7},
    {"error/bound", "error_share", PERCENT, 11},
    {"variant", "variant", WORDS, -16},
    {"problem", "problem", WORDS, 0},
    {0},
};

typedef struct checker {
    ocellus_context *ctx;
    worker_link worker;
    double trial_limit;
    const problem *loaded; // In the worker, if that lives.
    table out;
    int passed, skipped;
    json_t *failures; // Their rows.
} checker;

static outcome load(checker *c, const problem *p) {
    bool is_loaded = c->loaded == p && worker_is_running(&c->worker);
    c->loaded = p;
    return is_loaded ? DONE : worker_load(&c->worker, p, false);
}

// Without a choice, the worker calls the operator.
static outcome run_and_judge(checker *c, const problem *p, const choice *with, json_t **verdict) {
    outcome how = load(c, p);
    if (how != DONE)
        return how;
    how = with ? worker_ask_about(&c->worker, "run", with, c->trial_limit)
               : worker_ask(&c->worker, json_pack("{s:s}", "action", "call"), c->trial_limit, NULL);
    return how == DONE ? worker_judge(&c->worker, 0, verdict) : how;
}

static const char *result_of(checker *c, const problem *p, const choice *taken, outcome how) {
    if (how == DONE)
        return "ok";
    suspect s = {&c->worker, &c->ctx->target, p, taken, c->trial_limit};
    if (how == FAILED && is_at_fault(&s))
        return "wrong";
    return c->worker.is_unsupported ? "skipped" : "failed";
}

// Returns whether it has barred the variant.
static bool check_choice(checker *c, const problem *p, const choice *taken, bool by_calling) {
    json_t *verdict = NULL;
    outcome how = run_and_judge(c, p, by_calling ? NULL : taken, &verdict);
    const char *result = result_of(c, p, taken, how);
    json_t *row =
        json_pack("{s:s, s:s, s:s, s:s, s:O*, s:O*, s:o*}", "problem", problem_text(p).chars,
                  "result", result, "variant", taken->variant->name, "choice",
                  choice_text(taken).chars, "compared", json_object_get(verdict, "compared"),
                  "error_share", json_object_get(verdict, "error_share"), "note",
                  how == DONE ? NULL : json_ascii(c->worker.failure.chars));
    json_decref(verdict);
    if (how == DONE)
        c->passed++;
    else if (strcmp(result, "skipped") == 0)
        c->skipped++;
    else
        json_array_append(c->failures, row);
    table_row(&c->out, row);

    if (strcmp(result, "wrong") != 0 || barred_has(&c->ctx->barred, p->op, taken->variant))
        return false;
    if (bars_add(c->ctx, p, taken, c->worker.failure.chars) == OCELLUS_OK &&
        barred_read(c->ctx->folder.chars, &c->ctx->barred) == OCELLUS_OK)
        return true;
    complain("cannot bar %s of %s: %s", taken->variant->name, p->op->name, ocellus_last_error());
    return false;
}

// A call that falls back hides the fault of its planned choice, so that gets a row of its own.
static bool check_call(checker *c, const problem *p, const choice *planned) {
    choice taken = *planned;
    json_t *reply = NULL;
    if (problem_has_work(p) && load(c, p) == DONE &&
        worker_ask(&c->worker, json_pack("{s:s}", "action", "choose"), c->trial_limit, &reply) ==
            DONE)
        choice_parse(p->op, choice_entry_string(reply, "choice"), &taken);
    json_decref(reply);
    if (!choice_equal(&taken, planned))
        check_choice(c, p, planned, false);
    return check_choice(c, p, &taken, true);
}

// Once a variant is barred the call takes another, which is checked in turn.
static void check_problem(checker *c, const problem *p, const request *r) {
    plan called;
    do
        dispatch_plan(c->ctx, p, &called);
    while (check_call(c, p, &called.choice));
    for (const variant *const *v = p->op->variants; r->every_variant && problem_has_work(p) && *v;
         v++) {
        choice suggested;
        plan steps;
        choice_suggest(*v, p, &c->ctx->target, &suggested);
        if (!choice_equal(&suggested, &called.choice) &&
            (r->foreign_variants || variant_is_made_for(*v, &c->ctx->target)) &&
            (plan_make(&steps, p, &c->ctx->target, &suggested) || steps.obstacle == LOOPS_TOO_LONG))
            check_choice(c, p, &suggested, false);
    }
}

static void print_summary(const checker *c) {
    const device *dev = &c->ctx->dev;
    printf("\nOcellus %s on %s\n", ocellus_version(), process_host().chars);
    printf("Device: %s, %s\nDriver: %s %s\n", dev->info.name, dev->version, dev->info.platform,
           dev->info.driver);
    printf("Limits: %d compute units, groups of %d, vectors of %d, %.0f MB, buffers of %.0f MB\n",
           (int)dev->info.compute_units, dev->max_group_size, dev->vector_width,
           (double)dev->info.memory_bytes / 1e6, (double)dev->info.max_buffer_bytes / 1e6);
    for (size_t i = 0; i < json_array_size(c->failures); i++) {
        const json_t *row = json_array_get(c->failures, i);
        const char *note = choice_entry_string(row, "note");
        printf("\"%s\" with %s: %.*s\n", choice_entry_string(row, "problem"),
               choice_entry_string(row, "choice"), (int)strcspn(note, "\n"), note);
    }
    bars_print(c->ctx);
    printf("%d passed, %zu failed, %d skipped\n", c->passed, json_array_size(c->failures),
           c->skipped);
}

exit_code command_check(request *r) {
    if (r->fresh && bars_lift(r->ctx) != OCELLUS_OK)
        return give_up(EXIT_STORAGE);
    r->ctx->log.callback = NULL;    // The worker prints the same warnings.
    context_release_driver(r->ctx); // A device may allow only one context, which the worker needs.
    checker c = {
        .ctx = r->ctx,
        .worker = {.device = r->device, .deadline = INFINITY, .is_heard = true},
        .trial_limit = r->trial_limit > 0 ? r->trial_limit : DEFAULT_TRIAL_LIMIT,
        .out = table_begin(r, "checks", columns),
        .failures = json_array(),
    };
    for (int i = 0; i < r->work.count; i++)
        check_problem(&c, &r->work.items[i].problem, r);
    worker_stop(&c.worker);
    if (r->json)
        json_object_set_new(c.out.document, "barred", bars_list(r->ctx));
    else
        print_summary(&c);
    table_end(&c.out);
    bool is_right = json_array_size(c.failures) == 0 && c.passed > 0;
    json_decref(c.failures);
    return is_right ? EXIT_OK : EXIT_WRONG;
}
