// The variants of every operator whose kernel includes cl/lib/column_sums.cl. Its main output has
// all the axes, and its other outputs are sums down the columns. Any of them may be absent.
#pragma once

#include "runtime/descriptor.h"

extern const variant *const column_sum_variants[];
