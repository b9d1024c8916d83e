// The functions of ocellus_unary_function, as their formulas have them.
#pragma once

#include "reference/reference.h"

expectation unary_value(int function, double x);
expectation unary_slope(int function, double x);

// Whether an activation is constant around x, so that its gradient is 0 whatever comes in.
bool unary_is_flat(int function, double x);

// A product's epilogue: the activation, which may be none, of the product plus some terms.
expectation activated(int activation, expectation product, term_sum added);
