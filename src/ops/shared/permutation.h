// The variants of operators whose kernel includes cl/lib/permutation.cl, and what they share.
#pragma once

#include "runtime/problem.h"

// If the operator has an input, its rows are copied in the new order after that has been drawn.
extern const variant *const permutation_variants[];

// The extent of the lead's axis 0.
extern const shape_rule first_axis_shape;

// Refuses a lead of rank 0.
ocellus_status check_first_axis(const problem *p);

// Axis 0 becomes the rows, in its own order.
void arrange_first_axis(problem *p);
