#pragma once

#include "cl/core/arguments.h"

typedef struct {
    cl_long vectors_per_item; // For coalesced and plain.
    cl_long run_length;       // For item_per_run, in elements.
    cl_long tile_side;        // For item_per_tile.
} work_split;

// In item_per_square, the width of a work-group's tile.
enum { SQUARES_ACROSS = 8 };
