#pragma once

#include "runtime/problem/descriptor.h"

// The place of k among the problem's sizes.
enum { KEPT_SIZE };

extern const variant *const top_k_variants[];
