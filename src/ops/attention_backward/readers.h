// What the descriptor of attention's gradient and its variants share.
#pragma once

#include "cl/ops/attention_backward/attention_backward.h"
#include "ops/attention/heads.h"

// These agree with their namesakes in cl/ops/attention_backward/gradients.cl.

static inline int64_t key_head_count(const problem *p) {
    const layout *space = &p->layout;
    int batch = INNER_ROW - BATCH_AXIS;
    bool batches_share_keys = (space->stride[DK][batch] | space->stride[DV][batch]) == 0;
    return space->extent[INNER_ROW - KEY_HEAD_AXIS] *
           (batches_share_keys ? 1 : space->extent[batch]);
}

static inline int64_t line_count(const problem *p, int gradient) {
    return gradient == DQ ? p->layout.rows : key_head_count(p) * key_count(p);
}

static inline int64_t depth_of(const problem *p, int tensor) {
    return p->tensors[tensor].shape[DEPTH];
}

extern const variant *const attention_backward_variants[];
