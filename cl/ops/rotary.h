#pragma once

#include "cl/core/arguments.h"

enum { X, POSITIONS, FREQUENCIES, Y };

typedef struct {
    cl_long pairs;
    cl_int interleaved, inverse;
    cl_float scale, padding;
} kernel_scalars;

typedef struct {
    cl_long band_rows; // The rows that share their sines. They have one position.
    cl_long bands_per_item;
    cl_long copied; // The elements after the pairs, or 0 in place.
} work_split;
