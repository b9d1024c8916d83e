#pragma once

#include "cl/core/arguments.h"

enum { X, VALUES, INDICES };

typedef struct {
    cl_long smallest;
} kernel_scalars;

// A launch is one pass. It cuts each row into spans, and makes of each a run: its first records, in
// order. The next pass's row is those runs, end to end, and the last pass has a single span.
typedef struct {
    cl_long count, next_count; // The records in a row, before and after this pass.
    cl_long span, kept;        // The records in a whole span, and in the run that is made of it.
    cl_long from, to;          // Where the rows start in scratch, in records, or IN_TENSORS.
    cl_long segment;           // In a merge, the records of a run that one task makes.
    cl_long tasks_per_item;
} work_split;

enum { IN_TENSORS = -1 };

// The most records that a CPU's work-item keeps in its heap, and that it sorts by digits.
enum { LARGEST_HEAP = 1024, LONGEST_RADIX_SPAN = 32768 };

// The records that a GPU's work-item holds to select among them, and to sort them.
enum { SELECTED_PER_ITEM = 16, SORTED_PER_ITEM = 8 };
