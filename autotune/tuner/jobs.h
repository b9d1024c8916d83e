// Turns a request's problems into jobs, and tunes those.
#pragma once

#include "command.h"
#include "tune/job.h"

ocellus_status jobs_create(const request *r, job **jobs, int *count);
void jobs_release(job *jobs, int count);

// The seconds for one candidate: those of --trial-limit, or else a part of the budget.
double trial_limit_within(const request *r, double budget);

typedef struct tuning_terms {
    double deadline; // On the clock of seconds_now.
    double trial_limit;
    json_t *failures; // As in a tuner.
} tuning_terms;

// Tunes in a worker of its own, with progress. It fails only if a result cannot be stored.
ocellus_status jobs_tune(const request *r, job *jobs, int count, tuning_terms terms);

// "done", "unfinished", "not begun", "skipped" or "failed".
const char *job_state(const job *j);
