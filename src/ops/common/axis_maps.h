// How pooling, resizing and their gradients map each spatial axis of the input to the output's. An
// operator's primary tensor is the forward call's input or its gradient: SOURCE going forward, and
// RESULT going backward.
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

// An axis on which output o lies at (o * scale + offset) / denominator, and has `reach` adjacent
// taps at most.
axis_map axis_map_of(int64_t input, int64_t output, int64_t scale, int64_t offset,
                     int64_t denominator, int64_t reach);

// Refuses extents whose positions would not fit 64 bits.
ocellus_status require_positions_fit(const problem *p, int axis, int64_t output);

// For `arrange`, given a function that describes one of the tensors' spatial axes.
void arrange_taps(problem *p, axis_map (*map_axis)(const problem *p, int axis));

// One launch's way through the tensors. The gradient of a maximum has two: forward from X to
// WINNERS, and then backward. All other problems have one.
typedef struct pass {
    const problem *p;
    kernel_scalars axes;
    bool is_backward;
    int read, written;
    int winner_bytes;
} pass;

// The pass that writes the result.
pass last_pass(const problem *p);

int64_t result_extent(const pass *s, const axis_map *axis);
int64_t source_extent(const pass *s, const axis_map *axis);

// The rows of one channel's results, over the batch.
int64_t result_rows(const pass *s);

// The most taps of one result: along an axis, and in all. The last is for all results.
int64_t most_taps(const pass *s, const axis_map *axis);
int64_t taps_per_element(const pass *s);
double taps_of_pass(const pass *s);
