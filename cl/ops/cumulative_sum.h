#pragma once

#include "cl/core/arguments.h"

enum { X, Y };

typedef no_scalars kernel_scalars;

// A task is one part of one row tile.
typedef struct {
    cl_long parts, part_length; // The length is a whole number of tiles.
    cl_long tasks_per_item;     // For teams of one.
} work_split;
