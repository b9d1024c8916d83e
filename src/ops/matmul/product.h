// What matmul's descriptor and its variants share.
#pragma once

#include "cl/math/chains.h"
#include "cl/ops/matmul/matmul.h"
#include "runtime/plan/plan.h"
#include "runtime/tensor/dtype.h"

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

// Up to this many rows, a product with block weights is limited by reading and decoding them.
enum { FEW_BLOCK_ROWS = 8 };

static inline bool has_blocks(const problem *p) {
    return dtype_is_block(p->tensors[B].dtype);
}

static inline int64_t count_bands(const problem *p, int64_t rows) {
    return layout_row_tiles(&p->layout, (int)rows, INNER_ROW);
}

extern const variant *const matmul_variants[];
extern const variant local_tiles_variant, team_per_column_variant, matrix_tiles_variant,
    clblast_variant, stream_blocks_variant, local_blocks_variant;

launch *launch_product(plan *out, const char *kernel, int64_t items, int group_size, int width,
                       work_split split);

// So many work-items for each of a CPU's cores, if the work is worth that.
int64_t wanted_items(const plan *out, int items_per_core);

// The columns, in whole vectors, that make that many.
int64_t columns_per_item(const plan *out, int64_t bands, int items_per_core, int width);

// The most split-K parts, up to `wanted`, that the scratch allows.
int64_t parts_within_scratch(const plan *out, int64_t wanted);

// Launches the kernel that adds up `parts` partial products from scratch into c. With no parts, it
// applies the bias and the activation to what c holds.
void launch_epilogue(plan *out, int64_t parts);
