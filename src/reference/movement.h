#pragma once

#include "reference/reference.h"

// What a float becomes in an integer type.
int64_t saturated(ocellus_dtype dtype, double value);
