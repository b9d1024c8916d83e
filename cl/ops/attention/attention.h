// How attention is laid out.
//
// A row is one query. The row axes are, from the innermost: the queries, the heads that share their
// keys, the key heads and the batch. The columns are the depth of v and y, and that slot also has
// the strides along the depth of q and k. The keys have a slot of their own.
#pragma once

#include "cl/core/arguments.h"

enum { Q, K, V, Y, MASK, KEY_LENGTHS, LOGSUMEXP };

enum { KEY_SLOT = INNER_COLUMN + 1 };

typedef struct {
    cl_long key_depth; // Of q and k.
    cl_float scale;
    cl_int causal;
    cl_float softcap, inverse_softcap; // Used if the host defines CAPS_SCORES as 1.
} kernel_scalars;

typedef struct {
    cl_long parts; // Each query's keys are cut into this many, if the host defines SPLITS_KEYS.
} work_split;

// Each part leaves its sums in scratch, and after them its center and its total weight.
#define PARTIAL_ROW_FLOATS(columns) ((columns) + 2)
