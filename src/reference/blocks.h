// GGUF's block types, one value at a time.
#pragma once

#include "reference/host_tensor.h"

// The values in one element, and its bytes. The bytes are 0 if it is no block type.
int host_block_length(ocellus_dtype dtype);
int host_block_bytes(ocellus_dtype dtype);

typedef struct block_value {
    double value;   // As an f32 holds it.
    double minimum; // The part of it that its sub-block adds to all its values.
} block_value;

// Takes the row-major index of a value, as if the blocks along the last axis were decoded.
block_value host_decode(const host_tensor *blocks, int64_t index);

// Gives a block random bytes, and scales that make its values about as large as 2 or, now and then,
// that are subnormal.
void host_draw_block(const host_tensor *blocks, int64_t index, uint64_t seed);
