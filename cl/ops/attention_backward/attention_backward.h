// Attention's gradient has the layout and the scalars of the forward call, and four more tensors.
// dk and dv have their strides where k and v have theirs.
//
// A key head's readers are the query heads that use it: those that share it within a batch, and in
// all batches if the keys broadcast.
#pragma once

#include "cl/ops/attention/attention.h"

enum { DY = LOGSUMEXP + 1, DQ, DK, DV };

// The outer row axes, as distances from INNER_ROW.
enum { SHARER_AXIS = 1, KEY_HEAD_AXIS, BATCH_AXIS };

// Scratch holds floats, in regions and lines that are padded to this many.
#define PADDED(floats) (((floats) + 15) / 16 * 16)

// It starts with two for each query. Then come the partial sums of the gradients that are made in
// parts, with a line for each part of each of their lines.
#define STATISTICS_FLOATS(queries) PADDED(2 * (queries))

// In key_tiles, the sums for dq are carried into a second copy after this many blocks of keys.
enum { CARRY_BLOCKS = 64 };
