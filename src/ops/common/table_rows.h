// For operators whose primary tensor is a table, and whose second tensor has indices into its first
// axis. The tensor `rows` has one of the table's rows for each index.
#pragma once

#include "runtime/problem/problem.h"

extern const shape_rule table_rows_shape;

// Refuses a table without an axis, and rows that would have too many.
ocellus_status check_table(const problem *p, int rows);

// The axes of `rows`. Those of the indices do not move in the table. Sets `table_stride`.
frame table_frame(problem *p, int rows);
