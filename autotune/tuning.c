#include "tuning.h"

#include "base/error.h"
#include "progress_bar.h"
#include "tune/schedule.h"
#include "worker/process.h"

ocellus_status jobs_of_request(const request *r, job **jobs, int *count) {
    search rules = {.target = &r->ctx->target,
                    .exhaustive = r->exhaustive,
                    .tries_foreign = r->foreign_variants};
    TRY(jobs_create(&r->work, rules, jobs, count));
    // A problem that the user typed is wanted, however small.
    if (r->workload_file && !r->exhaustive && r->problem_operands == 0)
        jobs_mark_negligible(*jobs, *count);
    return OCELLUS_OK;
}

double trial_limit_within(const request *r, double budget) {
    return r->trial_limit > 0 ? r->trial_limit : default_trial_limit(budget);
}

ocellus_status tune_in_worker(const request *r, job *jobs, int count, tuning_terms terms) {
    worker_process worker = worker_process_create(r->device, terms.deadline);
    tuner t = {
        .ctx = r->ctx,
        .worker = &worker.link,
        .bar = progress_bar(terms.deadline, count),
        .trial_limit = terms.trial_limit,
        .failures = terms.failures,
    };
    ocellus_status status = jobs_tune(&t, jobs, count);
    worker_process_release(&worker);
    progress_bar_clear();
    return status;
}
