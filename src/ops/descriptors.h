// Every operator's descriptor, for code that makes calls or child plans of its own.
#pragma once

#include "runtime/problem/descriptor.h"

#define OPERATOR(name) extern const descriptor name##_descriptor;
#include "ops/list.def"
#undef OPERATOR

// All of them, ending with NULL.
extern const descriptor *const all_descriptors[];
