// How a matrix product is laid out.
//
// The columns are those of c, and the rows are all of its other axes. Along the innermost of these,
// b stays the same, so that axis is the height of one product: batches that share their weights
// have merged into it. The axis that is summed over, the depth or K, has a slot of its own.
// Beside block weights, its extent counts values, and b's stride counts blocks.
#pragma once

#include "cl/core/arguments.h"

enum { A, B, C, BIAS };

enum { DEPTH_SLOT = INNER_COLUMN + 1 };

typedef struct {
    cl_float alpha, beta;
    cl_int reads_c; // A beta that is not zero can round to zero in f32, and c is still read.
} kernel_scalars;

typedef struct {
    cl_long parts;     // Split-K: the depth is cut into this many.
    cl_long band_rows; // At most MOST_BAND_ROWS rounded up to whole tiles, or MOST_RECORD_ROWS.
    cl_long columns_per_item; // For stream_weights_by_columns and stream_blocks.
} work_split;

enum { MOST_BAND_ROWS = 512 };

// Under split-K each part has a matrix in scratch, whose rows are padded to hold whole vectors.
#define PARTIAL_ROW_FLOATS(columns) (((columns) + 15) / 16 * 16)

// The depth of a chain whose terms are dealt out to `width` lanes. Each lane has only a part of the
// sum, and so may take more terms than CHAIN_LENGTH.
#define LANES_CHAIN_DEPTH(width) (((width) < 8 ? 64 : 128) * (width))

// The sizes of sub_blocks.cl's records. Those of floats are padded, to start in different banks.
enum { BYTE_RECORD_WORDS = 12, FLOAT_RECORD_WORDS = 36 };

// What a work-item of stream_blocks has room for.
enum { MOST_RECORD_ROWS = 128, MOST_RECORD_WORDS = 96 << 10 };

// The pieces for a column's run in local_blocks. An odd number spreads the columns over the banks.
// An unaligned run may start 14 bytes into its first piece.
#define RUN_PITCH(bytes, is_aligned) (((bytes) + 15 + ((is_aligned) ? 0 : 14)) / 16 | 1)
