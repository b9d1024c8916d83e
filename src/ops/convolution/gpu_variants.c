// The variants that multiply tiles in local memory, with plain arithmetic or with a matrix unit.
#include "ops/convolution/product.h"

static product padded_product(const problem *p) {
    product of = product_of(p);
    of.run_multiple = piece_length(p, p->op->primary);
    return of;
}

static product_size size_of(const problem *p, const product *of) {
    bool is_swapped = result_runs_along_rows(p, of);
    return (product_size){of->matrices, is_swapped ? of->columns : count_rows(of),
                          is_swapped ? count_rows(of) : of->columns, count_depth(of),
                          p->scalars[PRECISION] != 0};
}

// Whether a piece of the filter may run along the depth, and is then dense.
static bool filter_runs_along_depth(const problem *p, const product *of) {
    const layout *space = &p->layout;
    if (of->along_depth)
        return space->stride[FILTER][inner_depth_slot(of)] == 1 &&
               piece_length(p, FILTER) <= of->run_multiple &&
               (of->along_flat || of->scalars.axes[0].tap_period == 1);
    int64_t length = 1;
    for (int d = 0; d < MOST_DIGITS; d++) {
        if (space->extent[DEPTH_SLOT(d)] > 1 && space->stride[FILTER][DEPTH_SLOT(d)] != length)
            return false;
        length *= space->extent[DEPTH_SLOT(d)];
    }
    return of->phases == 1 && length == count_depth(of);
}

static unsigned operand_in_pieces(const problem *p, const product *of, int tensor, int slot) {
    bool are_groups_aligned = of->scalars.group_strides[tensor] % piece_length(p, tensor) == 0;
    return are_groups_aligned ? in_pieces(p, tensor, slot, p->layout.extent[slot]) : 0;
}

// A depth that is dense as a whole counts as one digit.
static unsigned filter_in_pieces(const problem *p, const product *of, bool along_depth) {
    if (!along_depth || of->along_depth)
        return operand_in_pieces(p, of, FILTER, along_depth ? inner_depth_slot(of) : INNER_COLUMN);
    problem merged = *p;
    for (int d = 0; d < MOST_DIGITS; d++)
        merged.layout.stride[FILTER][DEPTH_SLOT(d)] = d == 0;
    merged.layout.extent[DEPTH_SLOT(0)] = count_depth(of);
    return operand_in_pieces(&merged, of, FILTER, DEPTH_SLOT(0));
}

static bool plan_tiles(plan *out, const product *of, product_size size, const tiling *t) {
    enum { MANY_BLOCKS = 16 };
    const problem *p = out->problem;
    bool is_swapped = result_runs_along_rows(p, of);
    int64_t rows = is_swapped ? t->width : t->height;
    int64_t columns = is_swapped ? t->height : t->width;
    int64_t row_blocks = divide_up(count_rows(of), rows);
    bool along_depth = filter_runs_along_depth(p, of);
    unsigned pieces = filter_in_pieces(p, of, along_depth);
    int64_t pitch = !pieces && (p->constant || row_blocks >= MANY_BLOCKS)
                        ? launch_pack_filter(out, of, columns, false)
                        : 0;
    if (pitch > 0)
        pieces = BIT(FILTER);
    if (of->along_flat)
        pieces |=
            operand_in_pieces(p, of, SOURCE, of->along_depth ? DEPTH_SLOT(FLAT) : ROW_SLOT(FLAT));

    int64_t parts = allowed_parts(out, wanted_parts(out->target, size, t));
    launch *step = launch_tile_pipeline(out, size, t, parts);
    SET_SPLIT(step, .matrices = of->matrices, .panel_pitch = pitch, .parts = parts,
              .result_count = geometry_count(&p->tensors[RESULT]), .row_blocks = row_blocks,
              .depth = size.depth);
    launch_describe_product(step, of);
    launch_own_vectors(step, t->unit->lanes, dense_outputs(p, of, is_swapped));
    launch_read_panels(out, step, columns, false, pitch);
    launch_define(step, "FILTER_ALONG_DEPTH", along_depth && pitch == 0);
    launch_define(step, "RESULT_ALONG_ROWS", is_swapped);
    launch_define(step, "IN_PIECES", pieces);
    launch_define(step, "MAY_SPLIT", 1);
    launch_join_parts(out, parts);
    return can_hold_tile(t, p, SOURCE, rows) && can_hold_tile(t, p, FILTER, columns);
}

static bool suggest_local_tiles(const problem *p, const target *on, int64_t *values) {
    product of = padded_product(p);
    suggest_local_tiling(p, size_of(p, &of), on, values);
    return true;
}

static bool plan_local_tiles(plan *out, const int *values) {
    product of = padded_product(out->problem);
    product_size size = size_of(out->problem, &of);
    tiling t = local_tiling(size, values);
    return plan_tiles(out, &of, size, &t);
}

static bool suggest_matrix_tiles(const problem *p, const target *on, int64_t *values) {
    product of = padded_product(p);
    suggest_matrix_tiling(size_of(p, &of), on, values);
    return false;
}

// A depthwise layer would use one column of each block.
static bool plan_matrix_tiles(plan *out, const int *values) {
    product of = padded_product(out->problem);
    product_size size = size_of(out->problem, &of);
    tiling t;
    return (of.columns > 1 || of.scalars.groups == 1) &&
           make_matrix_tiling(out, size, values, &t) && plan_tiles(out, &of, size, &t);
}

const variant convolution_local_tiles = {
    "local_tiles", LOCAL_TILE_PARAMETERS, suggest_local_tiles, plan_local_tiles, FOR_GPUS,
};
const variant convolution_matrix_tiles = {
    "matrix_tiles", MATRIX_TILE_PARAMETERS, suggest_matrix_tiles, plan_matrix_tiles,
    FOR_GPUS,       &needs_matrix_unit,     .is_unproven = true,
};
