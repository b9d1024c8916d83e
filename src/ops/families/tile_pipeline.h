// The host's half of cl/families/local_tiles/pipeline.cl: the variants local_tiles and matrix_tiles
// of an operator whose first two tensors are the factors of a product.
#pragma once

#include "ops/families/local_tiles.h"

// `count` products of height x depth by depth x width.
typedef struct product_size {
    int64_t count, height, width, depth;
    bool is_relaxed;
    bool has_blocks; // The right operand has a block type.
} product_size;

extern const parameter square_group_size_parameter, item_rows_parameter, item_columns_parameter,
    tile_depth_parameter, matrix_rows_parameter, matrix_columns_parameter, matrix_depth_parameter;

#define LOCAL_TILE_PARAMETERS                                                                      \
    {                                                                                              \
        &square_group_size_parameter, &item_rows_parameter, &item_columns_parameter,               \
            &tile_depth_parameter                                                                  \
    }
#define MATRIX_TILE_PARAMETERS                                                                     \
    {                                                                                              \
        &gpu_group_size_parameter, &matrix_rows_parameter, &matrix_columns_parameter,              \
            &matrix_depth_parameter                                                                \
    }

void suggest_local_tiling(const problem *p, product_size size, const target *on, int64_t *values);
void suggest_matrix_tiling(product_size size, const target *on, int64_t *values);

tiling local_tiling(product_size size, const int *values);

// Returns false if the problem's types or precision, or the registers, rule the tiling out.
bool make_matrix_tiling(const plan *out, product_size size, const int *values, tiling *t);

int64_t count_tiles(product_size size, int64_t height, int64_t width);

// The split-K parts that would fill the device, each of a useful depth.
int64_t wanted_parts(const target *on, product_size size, const tiling *t);

launch *launch_tile_pipeline(plan *out, product_size size, const tiling *t, int64_t parts);
