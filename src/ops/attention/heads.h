// What attention's descriptor and its variants share.
#pragma once

#include "cl/ops/attention/attention.h"
#include "runtime/plan/plan.h"

enum { SCALE, CAUSAL, PRECISION, SOFTCAP };

enum { BATCH, HEADS, LENGTH, DEPTH, RANK };

static inline int64_t query_count(const problem *p) {
    return p->layout.extent[INNER_ROW];
}

static inline int64_t key_count(const problem *p) {
    return p->layout.extent[KEY_SLOT];
}

static inline int64_t key_depth(const problem *p) {
    return p->tensors[Q].shape[DEPTH];
}

static inline int64_t count_tiles(const problem *p, int64_t queries) {
    return layout_row_tiles(&p->layout, (int)queries, INNER_ROW);
}

// The queries that read the same keys, of one head or of several.
static inline int64_t sharer_count(const problem *p) {
    return query_count(p) * p->layout.extent[INNER_ROW - 1];
}

// The sets of cl/ops/attention/query_sets.cl.
static inline int64_t count_sets(const problem *p, int64_t queries) {
    return p->layout.rows / sharer_count(p) * divide_up(sharer_count(p), queries);
}

// All kernels but the plain one have the depths of q and y as build options, for the sizes of their
// arrays. Those must not be empty or very long.
static inline bool fits_arrays(const problem *p) {
    enum { MOST_DEPTH = 512 };
    return key_depth(p) > 0 && key_depth(p) <= MOST_DEPTH && p->layout.columns > 0 &&
           p->layout.columns <= MOST_DEPTH;
}

// Defines CAPS_SCORES, and leaves the keys in one part.
void define_scoring(launch *step);

// The same, and the depths.
void define_depths(launch *step);

// The most parts of the keys, up to `wanted`, that the scratch allows.
int64_t key_parts_within_scratch(const plan *out, int64_t wanted);

// Has a launch cut each query's keys into parts, and adds the launch that joins them.
void split_keys(plan *out, launch *first, int64_t parts, int group_size);

// The sums of results that a work-item can keep in registers, beside those of its scores. Intel's
// compiler needs more of them for addresses.
int64_t most_results(const target *on);

extern const shape_rule attention_output_shape, attention_scores_shape, attention_batch_shape,
    attention_queries_shape;

extern const varying_axis attention_varying_axes[];

extern const variant *const attention_variants[];
extern const variant local_keys_variant, group_per_query_variant, matrix_attention_variant;
