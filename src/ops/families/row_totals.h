// The variants of every operator whose kernel includes cl/families/rows/row_totals.cl. Its one
// output has an element for each row.
#pragma once

#include "runtime/problem/descriptor.h"

// The scalar that holds an ocellus_reduce_function.
enum { REDUCE_FUNCTION };

extern const variant *const row_total_variants[];
