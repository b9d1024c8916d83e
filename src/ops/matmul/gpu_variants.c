// The variants for GPUs: teams for a few rows, and tiles in local memory for more.
#include "ops/families/local_tiles.h"
#include "ops/matmul/product.h"

// The first parameter of each.
enum { GROUP_SIZE };

static int64_t count_tiles(const problem *p, int64_t height, int64_t width) {
    return count_bands(p, height) * divide_up(p->layout.columns, width);
}

// The most rows for which a team keeps sums.
static int64_t most_team_rows(const problem *p, const target *on) {
    return smaller(most_sums(on) / piece_length(p, B), 8);
}

// An operand's pieces run along the depth, unless its other axis is dense.
static unsigned operand_in_pieces(const problem *p, int tensor, bool along_depth) {
    int slot = along_depth ? DEPTH_SLOT : tensor == A ? INNER_ROW : INNER_COLUMN;
    return in_pieces(p, tensor, slot, p->layout.extent[slot]);
}

static void finish_launch(plan *out, launch *step, bool a_along_depth, int64_t parts) {
    const problem *p = out->problem;
    bool b_along_depth = runs_along_depth(p, B);
    SET_SPLIT(step, .parts = parts);
    launch_define(step, "A_ALONG_DEPTH", a_along_depth);
    launch_define(step, "B_ALONG_DEPTH", b_along_depth);
    launch_define(step, "IN_PIECES",
                  operand_in_pieces(p, A, a_along_depth) | operand_in_pieces(p, B, b_along_depth));
    if (parts > 1)
        launch_epilogue(out, parts);
}

// Splitting the depth costs a launch and scratch, so it must at least double the work-groups.
static int64_t count_parts(const plan *out, int64_t groups, int64_t wanted, int64_t least_depth) {
    const layout *space = &out->problem->layout;
    int64_t part_bytes = space->rows * PARTIAL_ROW_FLOATS(space->columns) * (int64_t)sizeof(float);
    int64_t most =
        smaller(product_depth(out->problem) / least_depth, out->target->scratch_limit / part_bytes);
    return larger(smaller(wanted / groups, most), 1);
}

enum { TEAM_SIZE = 1, GROUPS_PER_UNIT };

// Whichever way b runs, neighbouring work-items read at least 128 bytes of it together.
static bool suggest_team_per_column(const problem *p, const target *on, int64_t *values) {
    values[GROUP_SIZE] = smaller(on->max_group_size, runs_along_depth(p, B) ? 128 : 256);
    values[TEAM_SIZE] = runs_along_depth(p, B) ? 32 : values[GROUP_SIZE] / 8;
    values[GROUPS_PER_UNIT] = 4;
    return true;
}

static bool plan_team_per_column(plan *out, const int *values) {
    enum { MOST_EXCHANGED = 4096 };
    const problem *p = out->problem;
    int64_t group_size = values[GROUP_SIZE];
    int64_t team = smaller(values[TEAM_SIZE], group_size);
    int64_t side = piece_length(p, B);
    int64_t rows = smaller(power_of_two_above(product_height(p)), most_team_rows(p, out->target));
    int64_t exchanged_rows = smaller(rows, MOST_EXCHANGED / (group_size * side));
    int64_t groups = count_tiles(p, rows, group_size / team * side);
    int64_t parts = count_parts(out, groups, values[GROUPS_PER_UNIT] * core_count(out->target),
                                2 * team * side);
    launch *step =
        plan_launch(out, "team_per_column", smaller(groups * parts, MAX_ITEMS + 1) * group_size,
                    (int)group_size);
    launch_vectors(step, p, 1, INNER_COLUMN);
    launch_define(step, "SIDE", side);
    launch_define(step, "ROWS", rows);
    launch_define(step, "EXCHANGED_ROWS", exchanged_rows);
    launch_define(step, "TEAM", team);
    launch_define(step, "INTERLEAVED", !runs_along_depth(p, B));
    launch_define(step, "IS_LONG",
                  product_depth(p) > parts * team * CHAIN_LENGTH(product_depth(p)));
    step->local_bytes = exchanged_rows * side * (group_size + 1) * (int64_t)sizeof(float);
    if (rows * side > 32)
        launch_many_registers(step, out->target);
    finish_launch(out, step, true, parts);
    return true;
}

static bool plan_tiles(plan *out, const char *kernel, const tiling *t) {
    enum { ITEMS_PER_CORE = 512, LEAST_DEPTH = 128 };
    const problem *p = out->problem;
    int64_t tiles = count_tiles(p, t->height, t->width);
    int64_t wanted = core_count(out->target) * ITEMS_PER_CORE / t->group_size;
    int64_t parts = count_parts(out, tiles, wanted, LEAST_DEPTH);
    int64_t buffer_bytes = tile_bytes(t, t->height, t->depth) + tile_bytes(t, t->width, t->depth);
    int64_t buffers = 2 * buffer_bytes < out->target->local_bytes ? 2 : 1;
    launch *step = launch_tiles(out, kernel, tiles * parts, t, p->scalars[PRECISION] != 0);
    launch_define(step, "BUFFERS", buffers);
    launch_define(step, "IS_LONG", product_depth(p) > MOST_UNCOMPENSATED_TERMS);
    step->local_bytes = buffers * buffer_bytes;
    if (t->height * t->width > 16 * t->group_size || t->unit != &lone_item_unit)
        launch_many_registers(step, out->target);
    finish_launch(out, step, p->layout.stride[A][INNER_ROW] != 1, parts);
    return can_hold_tile(t, p, A, t->height) && can_hold_tile(t, p, B, t->width);
}

enum { ITEM_ROWS = 1, ITEM_COLUMNS, TILE_DEPTH };

// Large tiles do more with each load, as long as there are enough of them to fill the device. Up to
// 32 rows, a small group's tile holds them all, so that b is read once.
static bool suggest_local_tiles(const problem *p, const target *on, int64_t *values) {
    int64_t height = product_height(p);
    bool is_large = height > 64 && count_tiles(p, 128, 128) >= core_count(on);
    values[GROUP_SIZE] = smaller(on->max_group_size, height > 32 ? 256 : 64);
    bool is_roomy = most_sums(on) >= 64;
    values[ITEM_ROWS] = is_large && is_roomy ? 8 : 4;
    values[ITEM_COLUMNS] = is_large || (height <= 32 && is_roomy) ? 8 : 4;
    values[TILE_DEPTH] = is_large && (piece_length(p, B) == 4 || !is_roomy) ? 8 : 16;
    return height > most_team_rows(p, on);
}

// The work-items stand in a square, or half as tall if that covers all rows.
static bool plan_local_tiles(plan *out, const int *values) {
    int64_t group_size = values[GROUP_SIZE];
    int64_t side = INT64_C(1) << lowest_bit((unsigned)group_size) / 2;
    int64_t down = side / 2 * values[ITEM_ROWS] >= product_height(out->problem) ? side / 2 : side;
    return plan_tiles(out, "local_tiles",
                      &(tiling){&lone_item_unit, group_size, down, down * values[ITEM_ROWS],
                                group_size / down * values[ITEM_COLUMNS], values[TILE_DEPTH]});
}

enum { TILE_ROWS = 1, TILE_COLUMNS };

// At strict precision a tile must not be deeper than a matrix unit's chain.
static int64_t longest_matrix_step(const problem *p) {
    return p->scalars[PRECISION] != 0 ? INT64_MAX : CHAIN_LENGTH(product_depth(p)) / 2;
}

static bool suggest_matrix_tiles(const problem *p, const target *on, int64_t *values) {
    bool is_large = count_tiles(p, 128, 128) >= core_count(on);
    values[TILE_ROWS] = smaller(power_of_two_above(product_height(p)), is_large ? 128 : 64);
    // Intel's fragments leave too few registers for as many totals as sums.
    bool is_roomy = on->vendor != INTEL || p->scalars[PRECISION] != 0;
    values[TILE_COLUMNS] = is_large && is_roomy ? 128 : 64;
    values[GROUP_SIZE] = smaller(on->max_group_size, values[TILE_ROWS] == 128 ? 256 : 128);
    values[TILE_DEPTH] = smaller(longest_matrix_step(p), 32);
    return false;
}

// At strict precision it takes only factors that need no rounding.
static bool plan_matrix_tiles(plan *out, const int *values) {
    const problem *p = out->problem;
    tiling t = matrix_tiling(out->target, values[GROUP_SIZE], values[TILE_ROWS],
                             values[TILE_COLUMNS], values[TILE_DEPTH]);
    return (p->tensors[A].dtype != OCELLUS_F32 || p->scalars[PRECISION] != 0) &&
           t.depth <= longest_matrix_step(p) &&
           t.height * t.width <= 2 * most_sums(out->target) * t.group_size &&
           plan_tiles(out, "matrix_tiles", &t);
}

static const parameter team_size = PARAMETER("team_size", 2, 4, 8, 16, 32, 64, 128);
static const parameter square_group_size = PARAMETER("group_size", 64, 256);
static const parameter item_rows = PARAMETER("item_rows", 4, 8);
static const parameter item_columns = PARAMETER("item_columns", 4, 8);
static const parameter tile_depth = PARAMETER("tile_depth", 8, 16, 32);
static const parameter tile_rows = PARAMETER("tile_rows", 16, 32, 64, 128, 256);
static const parameter tile_columns = PARAMETER("tile_columns", 32, 64, 128, 256);
static const parameter matrix_depth = PARAMETER("tile_depth", 16, 32, 64);

const variant team_per_column_variant = {
    "team_per_column",
    {&gpu_group_size_parameter, &team_size, &groups_per_unit_parameter},
    suggest_team_per_column,
    plan_team_per_column,
    FOR_GPUS,
};
const variant local_tiles_variant = {
    "local_tiles",
    {&square_group_size, &item_rows, &item_columns, &tile_depth},
    suggest_local_tiles,
    plan_local_tiles,
    FOR_GPUS,
};
const variant matrix_tiles_variant = {
    "matrix_tiles",
    {&gpu_group_size_parameter, &tile_rows, &tile_columns, &matrix_depth},
    suggest_matrix_tiles,
    plan_matrix_tiles,
    FOR_GPUS,
    &needs_matrix_unit,
    .generation = 1,
    .is_unproven = true,
};
