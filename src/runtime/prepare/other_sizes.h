// The problems that a recorded one becomes at other lengths and batch sizes.
#pragma once

#include "runtime/problem/problem.h"

#include <jansson.h>

typedef struct size_sweep {
    int64_t max_length, max_batch;
    int64_t max_bytes; // Of one tensor. No larger one can exist.

    // Gets each problem that is valid, and returns whether to go on.
    bool (*visit)(const problem *p, void *listener);
    void *listener;

    json_t *swept; // An object that notes the sweeps so far, so that none is repeated; or NULL.
} size_sweep;

// Visits every small size, and four in each doubling beyond. Returns false if it was stopped.
bool sweep_sizes(const size_sweep *sweep, const problem *recorded);
