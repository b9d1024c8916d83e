// From a caller's arguments to a problem whose buffers are safe to launch on.
#pragma once

#include "runtime/problem/problem.h"
#include "runtime/tensor/constants.h"

// Room for any operator's args struct: its size, its random state, its text and its other fields.
typedef struct any_args {
    uint64_t words[3 + MAX_TENSORS + MAX_SCALARS];
} any_args;

// Reads an args struct of this release into a prepared problem. It does not look at the buffers.
ocellus_status problem_from_args(const descriptor *op, const void *args, problem *p);

// The same for a caller's struct, which may be of another release, and checks the buffers. Sets
// *rng to the caller's random state, if the operator has one.
ocellus_status call_from_args(const keeper *owner, const descriptor *op, const void *args,
                              problem *call, ocellus_rng **rng);

// Checks that a prepared problem's tensors lie in buffers of the owner's context and overlap only
// as they may. Notes which are the same view, and which are constant.
ocellus_status call_check_buffers(const keeper *owner, problem *call);
