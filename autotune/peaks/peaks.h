// The most that a device's memory and its arithmetic do, by measurement.
#pragma once

#include "runtime/context.h"

// The bytes that a plain copy, far larger than the cache, reads and writes in a second.
ocellus_status peak_of_memory(ocellus_context *ctx, double *bytes_per_second);

// A multiply-add of f32 counts as two operations. Matrix units are not used.
ocellus_status peak_of_arithmetic(ocellus_context *ctx, double *operations_per_second);
