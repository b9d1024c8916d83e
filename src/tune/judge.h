// Decides whether what a call left in a fixture is right.
#pragma once

#include "tune/fixture.h"

typedef struct verdict {
    bool right;
    text fault;       // The first thing that was wrong.
    int64_t compared; // Elements.
    int64_t marked;   // Those for which the reference allows more than one outcome.
    double worst;     // The greatest error of an element, as a fraction of what it is allowed.
} verdict;

// Compares the outputs with the reference: all of them, or a sample if sample_size is not 0. In
// either case every float must have been written, and nothing else in any buffer may have changed.
ocellus_status judge(fixture *f, int64_t sample_size, verdict *out);

// Whether a float of this type could be the rounding of a number within the bound.
bool float_agrees(ocellus_dtype dtype, double got, expectation wanted);
