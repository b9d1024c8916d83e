// The variants of pooling, resizing and their gradients. cl/families/taps/taps.cl has the kernels.
// An operator's primary tensor is the forward call's input or its gradient: SOURCE going forward,
// and RESULT going backward.
#pragma once

#include "cl/families/taps/taps.h"
#include "ops/common/images.h"

static inline bool is_backward(const problem *p) {
    return p->op->primary == RESULT;
}

// The tensor that has the shape of the forward call's output.
static inline int output_side(const problem *p) {
    return is_backward(p) ? SOURCE : RESULT;
}

divisor divisor_of(int64_t value);
int64_t greatest_common_divisor(int64_t a, int64_t b);

// An axis on which output o lies at (o * scale + offset) / denominator, and has `reach` adjacent
// taps at most.
axis_map axis_map_of(int64_t input, int64_t output, int64_t scale, int64_t offset,
                     int64_t denominator, int64_t reach);

// Refuses extents whose positions would not fit 64 bits.
ocellus_status require_positions_fit(const problem *p, int axis, int64_t output);

// For `arrange`, given a function that describes one of the tensors' spatial axes.
void arrange_taps(problem *p, axis_map (*map_axis)(const problem *p, int axis));

extern const variant item_per_strip, item_per_pixels, group_per_strip, coalesced_channels,
    plain_taps;

// The end of an operator's list of variants.
#define TAP_VARIANTS                                                                               \
    &item_per_strip, &item_per_pixels, &group_per_strip, &coalesced_channels, &plain_taps, NULL
