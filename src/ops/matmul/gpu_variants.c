// The variants for GPUs: teams for a few rows, and tiles in local memory for more.
#include "ops/families/tile_pipeline.h"
#include "ops/matmul/product.h"

static product_size size_of(const problem *p) {
    return (product_size){product_count(p), product_height(p),          p->layout.columns,
                          product_depth(p), p->scalars[PRECISION] != 0, has_blocks(p)};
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
    bool b_along_depth = runs_along_depth(p, B) || has_blocks(p);
    SET_SPLIT(step, .parts = parts);
    launch_define(step, "A_ALONG_DEPTH", a_along_depth);
    launch_define(step, "B_ALONG_DEPTH", b_along_depth);
    launch_define(step, "IN_PIECES",
                  operand_in_pieces(p, A, a_along_depth) | operand_in_pieces(p, B, b_along_depth));
    if (parts > 1)
        launch_epilogue(out, parts);
}

enum { GROUP_SIZE, TEAM_SIZE, GROUPS_PER_UNIT };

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
    if (has_blocks(p))
        return false;
    int64_t group_size = values[GROUP_SIZE];
    int64_t team = smaller(values[TEAM_SIZE], group_size);
    int64_t side = piece_length(p, B);
    // Two rows share the program of four, which is still limited by reading b.
    int64_t height = product_height(p) == 2 ? 4 : product_height(p);
    int64_t rows = smaller(power_of_two_above(height), most_team_rows(p, out->target));
    int64_t exchanged_rows = smaller(rows, MOST_EXCHANGED / (group_size * side));
    int64_t groups = count_tiles(size_of(p), rows, group_size / team * side);
    int64_t parts = parts_within_scratch(
        out, smaller(values[GROUPS_PER_UNIT] * core_count(out->target) / groups,
                     product_depth(p) / (2 * team * side)));
    launch *step = plan_launch(out, "team_per_column", items_of_teams(groups * parts, group_size),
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

static bool plan_tiles(plan *out, const tiling *t) {
    const problem *p = out->problem;
    int64_t parts = parts_within_scratch(out, wanted_parts(out->target, size_of(p), t));
    launch *step = launch_tile_pipeline(out, size_of(p), t, parts);
    launch_vectors(step, p, t->unit->lanes, INNER_COLUMN);
    finish_launch(out, step, p->layout.stride[A][INNER_ROW] != 1, parts);
    return can_hold_tile(t, p, A, t->height) && can_hold_tile(t, p, B, t->width);
}

static bool suggest_local_tiles(const problem *p, const target *on, int64_t *values) {
    suggest_local_tiling(p, size_of(p), on, values);
    return product_height(p) > most_team_rows(p, on) || has_blocks(p);
}

static bool plan_local_tiles(plan *out, const int *values) {
    tiling t = local_tiling(size_of(out->problem), values);
    return plan_tiles(out, &t);
}

static bool suggest_matrix_tiles(const problem *p, const target *on, int64_t *values) {
    suggest_matrix_tiling(size_of(p), on, values);
    return false;
}

static bool plan_matrix_tiles(plan *out, const int *values) {
    // Tiles load blocks a word at a time, which is too slow where reading them is the limit.
    if (has_blocks(out->problem) && product_height(out->problem) <= FEW_BLOCK_ROWS)
        return false;
    tiling t;
    return make_matrix_tiling(out, size_of(out->problem), values, &t) && plan_tiles(out, &t);
}

static const parameter team_size = PARAMETER("team_size", 2, 4, 8, 16, 32, 64, 128);

const variant team_per_column_variant = {
    "team_per_column",
    {&gpu_group_size_parameter, &team_size, &groups_per_unit_parameter},
    suggest_team_per_column,
    plan_team_per_column,
    FOR_GPUS,
};
const variant local_tiles_variant = {
    "local_tiles", LOCAL_TILE_PARAMETERS, suggest_local_tiles, plan_local_tiles, FOR_GPUS,
};
const variant matrix_tiles_variant = {
    "matrix_tiles", MATRIX_TILE_PARAMETERS, suggest_matrix_tiles, plan_matrix_tiles,
    FOR_GPUS,       &needs_matrix_unit,     .generation = 1,      .is_unproven = true,
};
