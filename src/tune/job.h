// The tuning of one problem: its search, and what has come of it.
#pragma once

#include "runtime/problem/signature.h"
#include "tune/search.h"

// About how many arithmetic operations a device does in the time that it moves a byte.
#define OPERATIONS_PER_BYTE 8

typedef struct job {
    search search;
    signature key;
    choice taken;        // By calls, when the run began.
    double calls;        // 0 for a built-in problem.
    int place;           // How many jobs of its operator come before it.
    double copy_seconds; // The time that a plain copy takes, in the search's terms; 0 if unknown.
    double loading;      // What it took the worker to set the problem up, in seconds.

    // A stand-in for its time until that has been measured. Of the built-in problems, every
    // operator's first comes before any operator's second.
    double size;

    bool is_negligible; // Its share of the workload's time is too small to be worth a trial.

    // The program once ended while these were under way, and so may have been killed by them.
    bool guess_is_in_doubt, batch_is_in_doubt;

    bool settled;        // The stored choice has met all trials so far in a final.
    choice nominee;      // It has won a final and awaits the rematch, if it has a variant.
    double nominated_at; // On the clock of seconds_now.
    char *abandoned;     // Why the problem cannot be tuned, or NULL.
    bool is_unsupported; // The reason is a limit of the device, which is not a failure.

    // From the last final, for the summary; 0 if unknown.
    double seconds, guess_seconds, final_copy_seconds;
} job;
