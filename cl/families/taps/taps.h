#pragma once

#include "cl/core/arguments.h"

// Each element of RESULT is combined from elements of SOURCE. Those are y and x, or in a gradient
// dx and dy. Only the gradient of max pooling has X, and WINNERS, which lies in scratch.
enum { SOURCE, RESULT, X, WINNERS };

// The layout has the result's extents. Its column axis is the channels, and its row axes are these,
// innermost first. A spatial axis that an image lacks has extent 1.
enum { ALONG_WIDTH, ALONG_HEIGHT, ALONG_DEPTH, ALONG_BATCH };

// A number that kernels divide by. For n below 2^31, n / value is n * multiplier >> (31 + shift).
typedef struct {
    cl_long value;
    cl_uint multiplier, shift;
} divisor;

// One spatial axis, in the terms of the forward operator. Output o lies at the position
// (o * scale + offset) / denominator of the input.
typedef struct {
    divisor input, output, scale, denominator;
    cl_long offset;

    // The most elements from the first tap to the last, of an output and of an input's gradient.
    cl_long reach, reach_back;

    // For pooling. `period` is the distance between the outputs that have one input as a tap, and
    // an average's divisor counts the taps from `counted_begin` up to `counted_end`.
    divisor dilation, period;
    cl_long window, counted_begin, counted_end;
} axis_map;

typedef struct {
    axis_map width, height, depth;
} kernel_scalars;

typedef struct {
    divisor blocks;  // That the channels are cut into. A block is HELD channels, or HELD vectors.
    divisor strip;   // The vectors of a result row that a work-group takes.
    divisor pitch;   // The vectors of a source row that it needs for them.
    cl_long strips;  // In a row.
    cl_long per_run; // The pixels, blocks or rows that a work-item or a work-group takes.
} work_split;
