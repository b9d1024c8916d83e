// A report's brief tuning, and the order in which its problems matter.
#include "tuning.h"
#include "base/error.h"
#include "report/report.h"
#include "tune/journal.h"

#include <stdlib.h>

// The fraction of the time left that tuning may take. The benchmarks get the rest.
#define TUNING_FRACTION 0.55

// The catalog starts with matmul and attention, which take most of a model's time. All of their
// built-in problems go first, and have this fraction of the tuning to themselves.
enum { CHIEF_OPERATORS = 2 };
#define CHIEF_FRACTION 0.5

static bool is_chief(const job *j) {
    return j->calls == 0 && catalog_entry_of(j->search.problem->op) - catalog < CHIEF_OPERATORS;
}

static int chief_first(const void *left, const void *right) {
    const job *a = left;
    const job *b = right;
    if (is_chief(a) != is_chief(b))
        return is_chief(a) ? -1 : 1;
    if (a->size != b->size)
        return a->size > b->size ? -1 : 1;
    return (a->search.problem > b->search.problem) - (a->search.problem < b->search.problem);
}

static ocellus_status tune_sorted(report *rep, job *jobs, int count) {
    const request *r = rep->request;
    TRY(journal_check_writable(r->ctx));
    TRY(journal_recall(r->ctx, jobs, count, false, rep->trial_limit));
    int chief = 0;
    while (chief < count && is_chief(&jobs[chief]))
        chief++;
    tuning_terms terms = {report_time_after(rep, TUNING_FRACTION * CHIEF_FRACTION),
                          rep->trial_limit, rep->failures};
    TRY(tune_in_worker(r, jobs, chief, terms));
    terms.deadline = rep->worker.link.deadline;
    return tune_in_worker(r, jobs + chief, count - chief, terms);
}

ocellus_status report_tune(report *rep, job *jobs, int count) {
    qsort(jobs, (size_t)count, sizeof *jobs, chief_first);
    stage_begin(rep, "tune", report_time_after(rep, TUNING_FRACTION), count);
    ocellus_status status = tune_sorted(rep, jobs, count);
    for (const job *j = jobs; j < jobs + count; j++)
        if (j->abandoned && !j->is_unsupported)
            stage_fail(rep, j->search.problem, NULL, j->abandoned);
    stage_end(rep);
    return status;
}
