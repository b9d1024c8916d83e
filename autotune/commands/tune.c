#include "platform/utility/interruption.h"
#include "runtime/problem/problem_text.h"
#include "table.h"
#include "tune/journal.h"
#include "tune/schedule.h"
#include "tuning.h"

#include <math.h>
#include <stdio.h>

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

static json_t *row_of(const job *j) {
    // Until a final race has been held, the guess's own trial is the only time that is known.
    const trial *guess = search_find(&j->search, &j->search.guess);
    bool is_surveyed = j->seconds == 0 && guess && isfinite(guess->seconds);
    json_t *share = is_surveyed ? real_if_known(j->copy_seconds / guess->seconds)
                                : real_if_known(j->final_copy_seconds / j->seconds);
    return json_pack("{s:o*, s:o*, s:o*, s:o*, s:i, s:s, s:s}", "guess_seconds",
                     real_if_known(is_surveyed ? guess->seconds : j->guess_seconds), "seconds",
                     real_if_known(j->seconds), "gain",
                     real_if_known(j->guess_seconds / j->seconds), "share", share, "trials",
                     j->search.count, "search", job_state(j), "problem",
                     problem_text(j->search.problem).chars);
}

static exit_code summarize(const request *r, const job *jobs, int count) {
    table out = table_begin(r, "problems", columns);
    int open = 0;
    int failed = 0;
    int skipped = 0;
    for (const job *j = jobs; j < jobs + count; j++) {
        table_row(&out, row_of(j));
        open += !j->abandoned && !j->is_negligible && !job_is_finished(j);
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
    double budget = r->budget > 0 ? r->budget : r->exhaustive ? INFINITY : DEFAULT_TUNING_BUDGET;
    tuning_terms terms = {r->started + budget - CLOSING_SECONDS, trial_limit_within(r, budget)};
    if (journal_check_writable(r->ctx) != OCELLUS_OK ||
        journal_recall(r->ctx, jobs, count, r->fresh, terms.trial_limit) != OCELLUS_OK)
        return give_up(EXIT_STORAGE);

    context_release_driver(r->ctx); // A device may allow only one context, which the worker needs.
    catch_interruptions();
    ocellus_status status = tune_in_worker(r, jobs, count, terms);
    if (status != OCELLUS_OK)
        give_up(EXIT_STORAGE);
    exit_code code = summarize(r, jobs, count);
    return status == OCELLUS_OK ? code : EXIT_STORAGE;
}

exit_code command_tune(request *r) {
    job *jobs = NULL;
    int count = 0;
    if (jobs_of_request(r, &jobs, &count) != OCELLUS_OK)
        return give_up(EXIT_WRONG);
    exit_code code = tune_jobs(r, jobs, count);
    jobs_release(jobs, count);
    return code;
}
