// The ways to draw a permutation.
#pragma once

#include "runtime/plan/plan.h"

extern const variant *const permutation_variants[];
