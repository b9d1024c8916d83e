// How a matrix product is laid out.
//
// The columns are those of c, and the rows are all of its other axes. Along the innermost of these,
// b stays the same, so that axis is the height of one product: batches that share their weights
// have merged into it. The axis that is summed over, the depth or K, has a slot of its own.
#pragma once

#include "cl/core/arguments.h"

enum { A, B, C, BIAS };

enum { DEPTH_SLOT = INNER_COLUMN + 1 };

typedef struct {
    cl_float alpha, beta;
    cl_int reads_c; // A beta that is not zero can round to zero in f32, and c is still read.
} kernel_scalars;

typedef struct {
    cl_long parts;            // Split-K: the depth is cut into this many.
    cl_long band_rows;        // For packed_tiles, at most MOST_BAND_ROWS rounded up to whole tiles.
    cl_long columns_per_item; // For stream_weights_by_columns.
} work_split;

enum { MOST_BAND_ROWS = 512 };

// Under split-K each part has a matrix in scratch, whose rows are padded to hold whole vectors.
#define PARTIAL_ROW_FLOATS(columns) (((columns) + 15) / 16 * 16)

// The depth of a chain whose terms are dealt out to `width` lanes. Each lane has only a part of the
// sum, and so may take more terms than CHAIN_LENGTH.
#define LANES_CHAIN_DEPTH(width) (((width) < 8 ? 64 : 128) * (width))
