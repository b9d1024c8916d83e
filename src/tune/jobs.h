// Turns a workload's problems into jobs, and tunes those.
#pragma once

#include "runtime/problem/workload.h"
#include "tune/trials.h"

#define DEFAULT_TUNING_BUDGET 280.0

// `rules` has the target, and the kind of search for all.
ocellus_status jobs_create(const workload *work, search rules, job **jobs, int *count);
void jobs_release(job *jobs, int count);

// The seconds for one candidate, unless the user says.
double default_trial_limit(double budget);

// Tunes until the worker's deadline, and stops the worker. It fails only if a result cannot be
// stored.
ocellus_status jobs_tune(tuner *t, job *jobs, int count);

// "done", "unfinished", "unstarted", "negligible", "skipped" or "failed".
const char *job_state(const job *j);
