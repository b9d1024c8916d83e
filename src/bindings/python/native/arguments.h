// Fills an operator's args struct from Python's objects, as its descriptor says.
#pragma once

#include "native.h"

#include "runtime/problem/call.h"

// The args struct, and what it points to.
typedef struct arguments {
    any_args args;
    ocellus_tensor tensors[MAX_TENSORS];
    unsigned present; // BIT(index) of each tensor that is given.
    const char *text; // It lasts as long as the string that it came from.
    ocellus_rng rng;
} arguments;

// Takes a list with a view or None for each tensor, and a tuple with a value for each scalar, both
// in the descriptor's order. Returns false with an exception.
bool arguments_read(const descriptor *op, PyObject *views, PyObject *scalars, PyObject *string,
                    arguments *out);
