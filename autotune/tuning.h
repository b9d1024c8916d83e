// Tuning as the commands do it: in a worker process, with a progress bar.
#pragma once

#include "command.h"
#include "tune/jobs.h"

// The jobs for the request's problems, with the search that its options ask for.
ocellus_status jobs_of_request(const request *r, job **jobs, int *count);

// The seconds for one candidate: those of --trial-limit, or else a part of the budget.
double trial_limit_within(const request *r, double budget);

typedef struct tuning_terms {
    double deadline; // On the clock of seconds_now.
    double trial_limit;
    json_t *failures; // As in a tuner.
} tuning_terms;

// It fails only if a result cannot be stored.
ocellus_status tune_in_worker(const request *r, job *jobs, int count, tuning_terms terms);
