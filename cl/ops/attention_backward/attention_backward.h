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
