#pragma once

#include "cl/core/arguments.h"

typedef struct {
    cl_long tiles_per_item; // The row tiles that a work-item, or its team, takes one after another.
    cl_long part_length;    // Where long rows are cut into parts, the columns in each but the last.
    cl_long bands;          // How many bands' column sums there are to add up.
} work_split;

// A summary is what is known of a row, or of a part of one. It has this many floats.
enum { SUMMARY_FLOATS = 6 };

// Scratch has room for this many sums of each column of each band.
enum { MOST_COLUMN_SUMS = 2 };

// The values of FIRST_PASS: sum_columns needs no rare pass, finds it in scratch, or makes it
// itself.
enum { NO_PASS, SAVED_PASS, OWN_PASS };
