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

// The tiled variants leave a problem without scores to the plain one.
static inline bool can_be_tiled(const problem *p) {
    return fits_arrays(p) && p->layout.rows > 0 && key_count(p) > 0;
}

// The scratch that one part of these gradients takes, given as a BIT for each.
int64_t part_bytes(const problem *p, unsigned gradients);

// Adds the first launch of a tiled variant, and returns the scratch that its results take.
int64_t summarize_queries(plan *out);

// Has a launch cut the sums of these gradients into parts, and adds the launch that joins them. Any
// other plan passes 1 part.
void cut_into_parts(plan *out, launch *step, unsigned gradients, int64_t parts);

extern const variant *const attention_backward_variants[];
extern const variant local_gradients_variant, matrix_gradients_variant;
