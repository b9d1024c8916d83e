// Putting a job's candidates to the test, through the worker.
#pragma once

#include "runtime/context.h"
#include "tune/job.h"
#include "tune/progress.h"
#include "tune/worker/link.h"

typedef struct tuner {
    ocellus_context *ctx;
    worker_link *worker;
    const job *loaded; // In the worker, if that is alive.
    progress bar;
    double trial_limit;
    json_t *failures; // Gets a row for each candidate that fails, unless it is NULL.

    json_t *compiled;      // Its keys are the hashes of the programs that this run has needed.
    bool batch_has_failed; // So candidates are compiled one by one, which shows whose fault it was.
} tuner;

// These fail only if a result cannot be stored. When time runs out they leave the job as it was.

// Checks a candidate and, if it is right, times it against the best so far.
ocellus_status try_candidate(tuner *t, job *j, const choice *c);

// Checks the choice that calls take, and does not time it.
ocellus_status check_taken(tuner *t, job *j);

// Races the fastest candidates against the guess. Stores the guess, or nominates one that beats it.
ocellus_status hold_final(tuner *t, job *j);

// Races the nominee against the guess again, in a new worker with new buffers, and stores the one
// that wins. Where pages happen to lie and what else the machine is doing can decide one race.
ocellus_status hold_rematch(tuner *t, job *j);

// Whether the budget has run out or the user has interrupted.
bool must_stop(const tuner *t);
