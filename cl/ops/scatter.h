#pragma once

#include "cl/core/arguments.h"

enum { X, INDICES, Y };

typedef struct {
    cl_long table_rows, table_stride; // The extent and the stride of y's first axis.
} kernel_scalars;

typedef struct {
    cl_long parts;     // The work-items that share a row of x, or in group_per_row the groups.
    cl_long hash_bits; // For hash_indices, whose table has 2^hash_bits entries.
    cl_long run_bits;  // For split_output_rows: 2^run_bits consecutive rows of y have one owner.
} work_split;
