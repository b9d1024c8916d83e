#include "ops/families/tile_pipeline.h"

#include "cl/math/chains.h"

const parameter square_group_size_parameter = PARAMETER("group_size", 64, 256);
const parameter item_rows_parameter = PARAMETER("item_rows", 4, 8);
const parameter item_columns_parameter = PARAMETER("item_columns", 4, 8);
const parameter tile_depth_parameter = PARAMETER("tile_depth", 8, 16, 32);
const parameter matrix_rows_parameter = PARAMETER("tile_rows", 16, 32, 64, 128, 256);
const parameter matrix_columns_parameter = PARAMETER("tile_columns", 32, 64, 128, 256);
const parameter matrix_depth_parameter = PARAMETER("tile_depth", 16, 32, 64);

enum { GROUP_SIZE, ITEM_ROWS, ITEM_COLUMNS, TILE_DEPTH };
enum { TILE_ROWS = ITEM_ROWS, TILE_COLUMNS };

int64_t count_tiles(product_size size, int64_t height, int64_t width) {
    return size.count * divide_up(size.height, height) * divide_up(size.width, width);
}

// Large tiles do more with each load, as long as there are enough of them to fill the device. Up to
// 32 rows, a small group's tile holds them all, so that the right operand is read once.
void suggest_local_tiling(const problem *p, product_size size, const target *on, int64_t *values) {
    bool is_large = size.height > 32 && count_tiles(size, 128, 128) >= core_count(on);
    bool is_roomy = most_sums(on) >= 64;
    values[GROUP_SIZE] = smaller(on->max_group_size, size.height > 32 ? 256 : 64);
    values[ITEM_ROWS] = is_large && size.height > 64 && (is_roomy || size.width <= 64) ? 8 : 4;
    values[ITEM_COLUMNS] = size.width > 64 && (is_large || (size.height <= 32 && is_roomy)) ? 8 : 4;
    values[TILE_DEPTH] = is_large && (piece_length(p, 1) == 4 || !is_roomy) ? 8 : 16;
}

// The work-items stand in a square, or half as tall or as wide if that covers the product.
tiling local_tiling(product_size size, const int *values) {
    int64_t group_size = values[GROUP_SIZE];
    int64_t down = INT64_C(1) << lowest_bit((unsigned)group_size) / 2;
    if (down / 2 * values[ITEM_ROWS] >= size.height)
        down /= 2;
    else if (down / 2 * values[ITEM_COLUMNS] >= size.width)
        down *= 2;
    return (tiling){&lone_item_unit,
                    group_size,
                    down,
                    down * values[ITEM_ROWS],
                    group_size / down * values[ITEM_COLUMNS],
                    values[TILE_DEPTH]};
}

// At strict precision a tile must not be deeper than a matrix unit's chain.
static int64_t longest_matrix_step(product_size size) {
    return size.is_relaxed ? INT64_MAX : CHAIN_LENGTH(size.depth) / 2;
}

void suggest_matrix_tiling(product_size size, const target *on, int64_t *values) {
    bool is_large = count_tiles(size, 128, 128) >= core_count(on);
    values[TILE_ROWS] = smaller(power_of_two_above(size.height), is_large ? 128 : 64);
    // Intel's fragments leave too few registers for as many totals as sums, or for a decoder.
    bool is_roomy = on->vendor != INTEL || (size.is_relaxed && !size.has_blocks);
    values[TILE_COLUMNS] = is_large && is_roomy && size.width > 64 ? 128 : 64;
    values[GROUP_SIZE] = smaller(on->max_group_size, values[TILE_ROWS] == 128 ? 256 : 128);
    values[TILE_DEPTH] = smaller(longest_matrix_step(size), 32);
}

// At strict precision it takes only factors that need no rounding.
bool make_matrix_tiling(const plan *out, product_size size, const int *values, tiling *t) {
    *t = matrix_tiling(out->target, values[GROUP_SIZE], values[TILE_ROWS], values[TILE_COLUMNS],
                       values[TILE_DEPTH]);
    const problem *p = out->problem;
    return ((piece_length(p, 0) > 4 && piece_length(p, 1) > 4) || size.is_relaxed) &&
           t->depth <= longest_matrix_step(size) &&
           t->height * t->width <= 2 * most_sums(out->target) * t->group_size;
}

// Splitting the depth costs a launch and scratch, so it must at least double the work-groups.
int64_t wanted_parts(const target *on, product_size size, const tiling *t) {
    enum { ITEMS_PER_CORE = 512, LEAST_DEPTH = 128 };
    int64_t groups = core_count(on) * ITEMS_PER_CORE / t->group_size;
    return smaller(groups / count_tiles(size, t->height, t->width), size.depth / LEAST_DEPTH);
}

launch *launch_tile_pipeline(plan *out, product_size size, const tiling *t, int64_t parts) {
    bool has_unit = t->unit != &lone_item_unit;
    int64_t buffer_bytes = tile_bytes(t, t->height, t->depth) + tile_bytes(t, t->width, t->depth);
    int64_t buffers = 2 * buffer_bytes < out->target->local_bytes ? 2 : 1;
    launch *step = launch_tiles(out, has_unit ? "matrix_tiles" : "local_tiles",
                                count_tiles(size, t->height, t->width) * parts, t, size.is_relaxed);
    launch_define(step, "BUFFERS", buffers);
    launch_define(step, "IS_LONG", size.depth > MOST_UNCOMPENSATED_TERMS);
    step->local_bytes = buffers * buffer_bytes;
    if (t->height * t->width > 16 * t->group_size || has_unit)
        launch_many_registers(step, out->target);
    return step;
}
