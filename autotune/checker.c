#include "checker.h"

#include "command.h"
#include "runtime/problem/problem_text.h"
#include "tune/bars.h"
#include "tune/worker/inquiry.h"

static outcome load(checker *c, const problem *p) {
    bool is_loaded = c->loaded == p && c->worker->is_running;
    c->loaded = p;
    return is_loaded ? DONE : worker_load(c->worker, p, false);
}

// Without a choice, the worker calls the operator.
static outcome run_and_judge(checker *c, const problem *p, const choice *with, json_t **verdict) {
    outcome how = load(c, p);
    if (how != DONE)
        return how;
    how = with ? worker_ask_about(c->worker, "run", with, c->trial_limit)
               : worker_ask(c->worker, json_pack("{s:s}", "action", "call"), c->trial_limit, NULL);
    return how == DONE ? worker_judge(c->worker, 0, verdict) : how;
}

// An inquiry that was cut short knows no cause, so the failure keeps its own words.
static bool proves_at_fault(checker *c, const problem *p, const choice *taken) {
    text failure = c->worker->failure;
    bool is_proven = is_at_fault(&(suspect){c->worker, &c->ctx->target, p, taken, c->trial_limit});
    if (worker_must_stop(c->worker))
        c->worker->failure = failure;
    return is_proven;
}

static bool bar(checker *c, const problem *p, const choice *taken) {
    if (barred_has(&c->ctx->barred, p->op, taken->variant))
        return false;
    if (bars_add(c->ctx, p, taken, c->worker->failure.chars) == OCELLUS_OK &&
        barred_read(c->ctx->folder.chars, &c->ctx->barred) == OCELLUS_OK)
        return true;
    complain("cannot bar %s of %s: %s", taken->variant->name, p->op->name, ocellus_last_error());
    return false;
}

static check_state state_after(const checker *c, outcome how) {
    if (how == DONE || how == CUT_SHORT)
        return how == DONE ? CHECK_PASSED : CHECK_CUT_SHORT;
    return c->worker->is_unsupported ? CHECK_SKIPPED : CHECK_FAILED;
}

check_result checker_try(checker *c, const problem *p, const choice *taken, bool by_calling) {
    static const char *const results[] = {"ok", "failed", "skipped", "unchecked"};
    json_t *verdict = NULL;
    outcome how = run_and_judge(c, p, by_calling ? NULL : taken, &verdict);
    check_state state = state_after(c, how);
    bool is_wrong = how == FAILED && proves_at_fault(c, p, taken);
    json_t *row = json_pack("{s:s, s:s, s:s, s:s, s:O*, s:O*, s:o*}", "problem",
                            problem_text(p).chars, "result", is_wrong ? "wrong" : results[state],
                            "variant", taken->variant->name, "choice", choice_text(taken).chars,
                            "compared", json_object_get(verdict, "compared"), "error_share",
                            json_object_get(verdict, "error_share"), "note",
                            how == DONE ? NULL : json_ascii(c->worker->failure.chars));
    json_decref(verdict);
    return (check_result){state, row, is_wrong && bar(c, p, taken)};
}

choice checker_choice_of_call(checker *c, const problem *p, const choice *planned) {
    choice taken = *planned;
    json_t *reply = NULL;
    if (problem_has_work(p) && load(c, p) == DONE &&
        worker_ask(c->worker, json_pack("{s:s}", "action", "choose"), c->trial_limit, &reply) ==
            DONE)
        choice_parse(p->op, string_at(reply, "choice"), &taken);
    json_decref(reply);
    return taken;
}

// A plan whose loops are too long for the driver counts, so that it shows as skipped.
bool variant_accepts(const variant *strategy, const problem *p, const target *on,
                     choice *suggested) {
    if (!problem_has_work(p))
        return false;
    plan steps;
    choice_suggest(strategy, p, on, suggested);
    return plan_make(&steps, p, on, suggested) || steps.obstacle == LOOPS_TOO_LONG;
}
