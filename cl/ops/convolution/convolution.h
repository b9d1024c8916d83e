// A convolution, its transpose and its weight gradient are one implicit matrix product:
//
//     result[row, column] = the sum over the depth of source[row, depth] * filter[depth, column]
//
//                      source   filter   result    row            depth            column
//     convolution      x        weight   y         batch, pixel   channel, tap     output channel
//     transpose        x        weight   y         batch, pixel   channel, tap     output channel
//     weight gradient  x        dy       dweight   channel, tap   batch, pixel     output channel
//
// The source is never unfolded. A row's number has a digit for each spatial axis, and one for the
// batch or the channel. That is called flat, since no window moves along it. A step of the depth
// has such digits too. On each spatial axis, the two digits together give a coordinate in the
// source, which is zero outside its extent.
//
// Each group is a matrix of its own. So is each phase of a transpose with a stride: the outputs
// whose coordinates leave the same remainders by the strides, and so are reached by the same taps.
#pragma once

#include "cl/core/arguments.h"

enum { SOURCE, FILTER, RESULT, BIAS, RESIDUAL };

// Spatial axes count from the innermost, the width. FLAT stands for the flat digit.
enum { MOST_AXES = 3, FLAT = MOST_AXES, MOST_DIGITS };

// The layout's slots. The source's stride on a spatial axis is that of one coordinate.
#define DEPTH_SLOT(axis) (INNER_COLUMN + 1 + (axis))
#define ROW_SLOT(axis) (INNER_ROW - (axis))

// The coordinate is origin + row digit * row_step + depth digit * depth_step.
typedef struct {
    cl_long extent; // Of the source.
    cl_int origin, row_step, depth_step;

    // For a transpose. A phase has every `phases`-th output, and every `tap_period`-th tap.
    cl_int phases, tap_period, dilation;
} spatial_axis;

typedef struct {
    spatial_axis axes[MOST_AXES];
    cl_long groups;
    cl_long group_strides[RESIDUAL + 1];
    cl_long source_begin, source_end; // The elements that the source spans.
    cl_long filter_end;
} kernel_scalars;

typedef struct {
    cl_long matrices;
    cl_long depth;       // Of the largest phase.
    cl_long panel_pitch; // The elements from one packed panel, or Winograd point, to the next.

    // Split-K. Each part leaves its sums in scratch, laid out like the result, which has no gaps.
    cl_long parts, result_count;
    cl_int digit_parts[MOST_DIGITS]; // For direct, which cuts each digit of the depth.

    // The blocks that the rows are cut into, and the rows and columns of one. A launch of winograd
    // has one block, whose rows are tiles.
    cl_long row_blocks, block_rows, columns, first_row;
} work_split;

// The values of LANES_ALONG in direct.
enum { COLUMN_LANES, ROW_LANES, DEPTH_LANES };

// The most columns that a work-item of packed_tiles takes. It has their sums on its stack.
#define MOST_BLOCK_COLUMNS(block_rows) ((block_rows) > 96 ? 256 : 512)

// The most tiles in a line that a CPU's work-item takes in direct.
enum { MOST_TILES_ACROSS = 64 };

// Winograd's tiles have so many outputs on a side, and so many points in all.
enum { WINOGRAD_SIDE = 4, WINOGRAD_POINTS = (WINOGRAD_SIDE + 2) * (WINOGRAD_SIDE + 2) };
