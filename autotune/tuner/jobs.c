#include "tuner/jobs.h"

#include "base/error.h"
#include "platform/clock.h"
#include "tune/compact.h"
#include "tuner/schedule.h"

#include <math.h>
#include <stdlib.h>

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

ocellus_status jobs_create(const request *r, job **jobs, int *count) {
    *jobs = calloc((size_t)r->work.count, sizeof **jobs);
    if (!*jobs)
        return NO_HOST_MEMORY();
    *count = make_jobs(r, *jobs);
    return OCELLUS_OK;
}

void jobs_release(job *jobs, int count) {
    for (int i = 0; i < count; i++) {
        search_release(&jobs[i].search);
        free(jobs[i].abandoned);
    }
    free(jobs);
}

// A hang has to be found out within the budget, or every run would meet it again.
double trial_limit_within(const request *r, double budget) {
    return r->trial_limit > 0 ? r->trial_limit : fmin(fmax(budget / 4, 5), 60);
}

ocellus_status jobs_tune(const request *r, job *jobs, int count, tuning_terms terms) {
    tuner t = {
        .ctx = r->ctx,
        .worker = {.device = r->device, .deadline = terms.deadline, .tick = progress_tick},
        .bar = progress_begin(seconds_now(), terms.deadline, count),
        .trial_limit = terms.trial_limit,
        .failures = terms.failures,
    };
    t.worker.listener = &t.bar;
    ocellus_status status = run_schedule(&t, jobs, count);
    worker_stop(&t.worker);
    progress_clear(&t.bar);
    return status == OCELLUS_OK ? compact_collections(r->ctx) : status;
}

const char *job_state(const job *j) {
    if (j->abandoned)
        return j->is_unsupported ? "skipped" : "failed";
    if (job_is_finished(j))
        return "done";
    return j->search.count > 0 ? "unfinished" : "not begun";
}
