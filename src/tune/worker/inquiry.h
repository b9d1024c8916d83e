// Finds out whether a failure was a variant's fault. It may as well lie in the problem, whose
// values can overflow, or in the machine, which can be short of memory or disk.
#pragma once

#include "runtime/plan/plan.h"
#include "tune/worker/link.h"

// A choice that has just failed in the worker.
typedef struct suspect {
    worker_link *worker;
    const target *target;
    const problem *problem;
    const choice *choice;
    double trial_limit;
    int sample_size; // As it was judged.
} suspect;

// Both leave the worker's `failure` as it was, with the likely cause added if they clear
// the variant.

// Whether a lack of memory or disk explains the failure.
bool machine_is_short(const suspect *s);

// Whether the choice was wrong or crashed, and also fails an ordinary problem in a new worker.
bool is_at_fault(const suspect *s);
