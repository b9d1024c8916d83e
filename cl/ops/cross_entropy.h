#pragma once

#include "cl/core/arguments.h"

enum { X, TARGETS, DX, LOSS };

typedef struct {
    cl_float scale;
    cl_float smoothed;            // Each class's share of the smoothing.
    cl_float of_target, of_other; // The wanted probabilities, times scale.
} kernel_scalars;
