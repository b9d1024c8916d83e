#include "tune/jobs.h"

#include "base/error.h"
#include "tune/compact.h"
#include "tune/schedule.h"

#include <math.h>
#include <stdlib.h>

// Estimates a job's time in bytes moved. A launch's overhead counts as 100 kB.
static double estimate_size(const job *j) {
    const problem *p = j->search.problem;
    double bytes = problem_traffic(p) + p->operations / OPERATIONS_PER_BYTE + 1e5;
    return j->calls > 0 ? j->calls * bytes : 1.0 / (1 + j->place);
}

// Problems with one signature would share a choice, so they are one job. Returns how many.
static int make_jobs(const workload *work, search rules, job *jobs) {
    int count = 0;
    for (const workload_item *item = work->items; item < work->items + work->count; item++) {
        if (!problem_has_work(&item->problem))
            continue;
        signature key = signature_of(&item->problem);
        job *j = jobs;
        int place = 0;
        for (; j < jobs + count && !signature_equal(&j->key, &key); j++)
            place += j->search.problem->op == item->problem.op;
        if (j == jobs + count) {
            plan guess;
            plan_guess(&guess, &item->problem, rules.target);
            rules.problem = &item->problem;
            rules.guess = guess.choice;
            jobs[count++] = (job){.search = rules, .key = key, .place = place};
        }
        j->calls += item->calls;
        j->size = estimate_size(j);
    }
    return count;
}

ocellus_status jobs_create(const workload *work, search rules, job **jobs, int *count) {
    *jobs = calloc((size_t)work->count, sizeof **jobs);
    if (!*jobs)
        return NO_HOST_MEMORY();
    *count = make_jobs(work, rules, *jobs);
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
double default_trial_limit(double budget) {
    return fmin(fmax(budget / 4, 5), 60);
}

ocellus_status jobs_tune(tuner *t, job *jobs, int count) {
    t->worker->shown = &t->bar;
    t->compiled = json_object();
    ocellus_status status = run_schedule(t, jobs, count);
    json_decref(t->compiled);
    worker_stop(t->worker);
    return status == OCELLUS_OK ? compact_collections(t->ctx) : status;
}

const char *job_state(const job *j) {
    if (j->abandoned)
        return j->is_unsupported ? "skipped" : "failed";
    if (job_is_finished(j))
        return "done";
    if (j->is_negligible)
        return "negligible";
    return j->search.count > 0 ? "unfinished" : "unstarted";
}
