// An internal operator that copies x to y bit for bit. Reads and writes of strided views go through
// it, and it is the plain copy that benchmarks compare with.
#pragma once

#include "runtime/descriptor.h"

enum { TRANSFER_X, TRANSFER_Y };

extern const descriptor transfer_descriptor;
