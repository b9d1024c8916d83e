// What matmul's descriptor and its variants share.
#pragma once

#include "cl/math/chains.h"
#include "cl/ops/matmul/matmul.h"
#include "runtime/plan/plan.h"

enum { ALPHA, BETA, ACTIVATION, PRECISION };

static inline int64_t product_height(const problem *p) {
    return p->layout.extent[INNER_ROW];
}

static inline int64_t product_depth(const problem *p) {
    return p->layout.extent[DEPTH_SLOT];
}

static inline int64_t product_count(const problem *p) {
    return p->layout.rows / larger(product_height(p), 1);
}

// Whether a tensor's elements are adjacent along the depth, as a's usually are and b's may be.
static inline bool runs_along_depth(const problem *p, int tensor) {
    return p->layout.stride[tensor][DEPTH_SLOT] == 1;
}

static inline int64_t count_bands(const problem *p, int64_t rows) {
    return layout_row_tiles(&p->layout, (int)rows, INNER_ROW);
}

extern const variant *const matmul_variants[];
extern const variant local_tiles_variant, team_per_column_variant, matrix_tiles_variant,
    clblast_variant;

// Launches the kernel that adds up `parts` partial products from scratch into c. With no parts, it
// applies the bias and the activation to what c holds.
void launch_epilogue(plan *out, int64_t parts);
