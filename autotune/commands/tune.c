#include "base/error.h"
#include "runtime/problem/problem_text.h"
#include "table.h"
#include "tune/compact.h"
#include "tune/journal.h"
#include "tune/statistics.h"
#include "tuner/schedule.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define DEFAULT_BUDGET 280.0

// What is kept back from the budget for ending the worker and compacting the files.
#define CLOSING_SECONDS 0.25

static const column columns[] = {
    {"guess", "guess_seconds", SECONDS, 8},
    {"tuned", "seconds", SECONDS, 8},
    {"gain", "gain", FACTOR, 6},
    {"of copy", "share", PERCENT, 7},
    {"trials", "trials", NUMBER, 6},
    {"search", "search", WORDS, -10},
    {"problem", "problem", WORDS, 0},
    {0},
};

// Problems with one signature would share a choice, so they are one job. Returns how many.
static int make_jobs(const request *r, job *jobs) {
    int count = 0;
    for (const workload_item *item = r->work.items; item < r->work.items + r->work.count; item++) {
        if (!problem_has_work(&item->problem))
            continue;
        signature key = signature_of(&item->problem);
        job *j = jobs;
        int place = 0;
        for (; j < jobs + count && !signature_equal(&j->key, &key); j++)
            place += j->search.problem->op == item->problem.op;
        if (j == jobs + count) {
            plan guess;
            plan_guess(&guess, &item->problem, &r->ctx->target);
            jobs[count++] = (job){
                .search = {&item->problem, &r->ctx->target, r->exhaustive, guess.choice,
                           .tries_foreign = r->foreign_variants},
                .key = key,
                .place = place,
            };
        }
        j->calls += item->calls;
    }
    return count;
}

static const char *state_of(const job *j) {
    if (j->abandoned)
        return j->is_unsupported ? "skipped" : "failed";
    if (job_is_finished(j))
        return "done";
    return j->search.count > 0 ? "unfinished" : "not begun";
}

static json_t *ratio_if_known(double above, double below) {
    return above > 0 && below > 0 ? json_real(above / below) : NULL;
}

static json_t *row_of(const job *j) {
    // Until a final race has been held, the guess's own trial is the only time that is known.
    const trial *guess = search_find(&j->search, &j->search.guess);
    bool is_surveyed = j->seconds == 0 && guess && isfinite(guess->seconds);
    json_t *share = is_surveyed ? ratio_if_known(j->copy_seconds, guess->seconds)
                                : ratio_if_known(j->final_copy_seconds, j->seconds);
    return json_pack("{s:o*, s:o*, s:o*, s:o*, s:i, s:s, s:s}", "guess_seconds",
                     ratio_if_known(is_surveyed ? guess->seconds : j->guess_seconds, 1), "seconds",
                     ratio_if_known(j->seconds, 1), "gain",
                     ratio_if_known(j->guess_seconds, j->seconds), "share", share, "trials",
                     j->search.count, "search", state_of(j), "problem",
                     problem_text(j->search.problem).chars);
}

static exit_code summarize(const request *r, const job *jobs, int count) {
    table out = table_begin(r, "problems", columns);
    int open = 0;
    int failed = 0;
    int skipped = 0;
    for (const job *j = jobs; j < jobs + count; j++) {
        table_row(&out, row_of(j));
        open += !j->abandoned && !job_is_finished(j);
        failed += j->abandoned && !j->is_unsupported;
        skipped += j->abandoned && j->is_unsupported;
    }
    table_end(&out);
    if (open > 0)
        printf("%s with %d of %d searches open. The same command%s goes on from here.\n",
               interruption() ? "Interrupted" : "The budget ran out", open, count,
               r->fresh ? " without --fresh" : "");
    return failed > 0 || (skipped > 0 && skipped == count) ? EXIT_WRONG : EXIT_OK;
}

static exit_code tune_jobs(request *r, job *jobs, int count) {
    double budget = r->budget > 0 ? r->budget : r->exhaustive ? INFINITY : DEFAULT_BUDGET;
    double deadline = r->started + budget - CLOSING_SECONDS;
    tuner t = {
        .ctx = r->ctx,
        .worker = {.device = r->device, .deadline = deadline, .tick = progress_tick},
        .bar = progress_begin(r->started, deadline, count),
        // A hang has to be found out within the budget, or every run would meet it again.
        .trial_limit = r->trial_limit > 0 ? r->trial_limit : fmin(fmax(budget / 4, 5), 60),
    };
    t.worker.listener = &t.bar;
    if (journal_check_writable(r->ctx) != OCELLUS_OK ||
        journal_recall(r->ctx, jobs, count, r->fresh, t.trial_limit) != OCELLUS_OK)
        return give_up(EXIT_STORAGE);

    context_release_driver(r->ctx); // A device may allow only one context, which the worker needs.
    catch_interruptions();
    ocellus_status status = run_schedule(&t, jobs, count);
    worker_stop(&t.worker);
    progress_clear(&t.bar);
    if (status == OCELLUS_OK)
        status = compact_collections(r->ctx);
    if (status != OCELLUS_OK)
        give_up(EXIT_STORAGE);
    exit_code code = summarize(r, jobs, count);
    return status == OCELLUS_OK ? code : EXIT_STORAGE;
}

exit_code command_tune(request *r) {
    job *jobs = calloc((size_t)r->work.count, sizeof *jobs);
    if (!jobs) {
        complain("the host is out of memory");
        return EXIT_WRONG;
    }
    int count = make_jobs(r, jobs);
    exit_code code = tune_jobs(r, jobs, count);
    for (int i = 0; i < count; i++) {
        search_release(&jobs[i].search);
        free(jobs[i].abandoned);
    }
    free(jobs);
    if (interruption()) {
        fflush(stdout);
        end_by_interruption();
    }
    return code;
}
