// The variants of every operator whose kernel includes cl/lib/row_totals.cl. Its one output has an
// element for each row.
#pragma once

#include "runtime/descriptor.h"

extern const variant *const row_total_variants[];
