// The functions of ocellus_unary_function, as their formulas have them.
#pragma once

#include "reference/reference.h"

expectation unary_value(int function, double x);
expectation unary_slope(int function, double x);
