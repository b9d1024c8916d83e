// The variants for GPUs, which differ only in how a work-group covers its products.
#include "ops/attention_backward/readers.h"
#include "ops/families/local_tiles.h"

// The parameters. The last two are only for a matrix unit.
enum { GROUP_SIZE, BLOCK_LINES, GROUPS_PER_UNIT, OWN_LINES, TILE_DEPTH };

// Sets the tiling of the launch that makes these gradients. Returns whether their sums fit the
// registers.
typedef bool tiler(const plan *out, const int *values, unsigned gradients, tiling *t);

// The columns of the sums that a launch keeps.
static int64_t sum_columns(const problem *p, const tiling *t, unsigned gradients) {
    int64_t columns = 0;
    for (int g = DQ; g <= DV; g++)
        columns += gradients & BIT(g) ? tiling_columns(t, depth_of(p, g)) : 0;
    return columns;
}

static int64_t widest_sums(const problem *p, const tiling *t) {
    return tiling_columns(t, larger(key_depth(p), p->layout.columns));
}

// As cl/ops/attention_backward/local_tiles.cl declares it.
static int64_t local_bytes_of(const problem *p, const tiling *t) {
    return staged_bytes(t, widest_sums(p, t)) + tile_bytes(t, t->height, t->width) +
           8 * larger(t->height, t->width);
}

// As many parts as are wanted, if each then has two blocks and scratch allows.
static int64_t count_parts(const plan *out, const tiling *t, unsigned gradients, int64_t wanted,
                           int64_t taken) {
    const problem *p = out->problem;
    int64_t others = gradients == BIT(DQ) ? key_count(p) : p->layout.rows / key_head_count(p);
    return parts_that_fit(smaller(wanted, others / (2 * t->width)), part_bytes(p, gradients),
                          out->target->scratch_limit - taken);
}

static bool launch_pass(plan *out, const char *kernel, const tiling *t, unsigned gradients,
                        int64_t wanted_groups, int64_t taken) {
    const problem *p = out->problem;
    int64_t tiles = gradients == BIT(DQ) ? count_tiles(p, t->height)
                                         : key_head_count(p) * divide_up(key_count(p), t->height);
    int64_t parts = count_parts(out, t, gradients, divide_up(wanted_groups, tiles), taken);
    launch *step = launch_tiles(out, kernel, tiles * parts, t, p->scalars[PRECISION] != 0);
    launch_vectors(step, p, t->unit->lanes, INNER_COLUMN);
    launch_many_registers(step, out->target);
    launch_define(step, "GRADIENTS", gradients);
    static const int operands[] = {Q, K, V, DY};
    unsigned in_whole_pieces = 0;
    bool fits = t->depth <= t->width;
    for (int i = 0; i < COUNT_OF(operands); i++) {
        in_whole_pieces |= in_pieces(p, operands[i], INNER_COLUMN, depth_of(p, operands[i]));
        fits &= can_hold_tile(t, p, operands[i],
                              larger(larger(t->height, t->width), widest_sums(p, t)));
    }
    launch_define(step, "IN_PIECES", in_whole_pieces);
    step->local_bytes = local_bytes_of(p, t);
    cut_into_parts(out, step, gradients, parts);
    plan_need_scratch(out, taken + (parts > 1 ? parts * part_bytes(p, gradients) : 0));
    return fits;
}

// dk and dv share their weights, and so a launch, unless registers are too few for both.
static bool plan_passes(plan *out, const char *kernel, const int *values, tiler *tile_for) {
    if (!can_be_tiled(out->problem))
        return false;
    int64_t taken = summarize_queries(out);
    int64_t groups = values[GROUPS_PER_UNIT] * core_count(out->target);
    tiling t;
    bool are_joint = tile_for(out, values, BIT(DK) | BIT(DV), &t);
    const unsigned passes[] = {BIT(DQ), are_joint ? BIT(DK) | BIT(DV) : BIT(DK), BIT(DV)};
    for (int i = 0; i < (are_joint ? 2 : 3); i++)
        if (!tile_for(out, values, passes[i], &t) ||
            !launch_pass(out, kernel, &t, passes[i], groups, taken))
            return false;
    return true;
}

// As few work-items share four lines as have the registers for their sums. One gradient is made
// even if they are too few, since the plain variant would be far slower.
static bool tile_for_lone_items(const plan *out, const int *values, unsigned gradients, tiling *t) {
    enum { ITEM_LINES = 4, LEAST_ACROSS = 8, MOST_ACROSS = 32 };
    const problem *p = out->problem;
    int64_t group_size = values[GROUP_SIZE];
    bool fits = false;
    for (int64_t across = LEAST_ACROSS;; across *= 2) {
        int64_t down = smaller(group_size / across, 16);
        *t = (tiling){&lone_item_unit, down * across, down, down * ITEM_LINES, .depth = 16};
        fits = ITEM_LINES * sum_columns(p, t, gradients) / across <= most_results(out->target);
        if (fits || across >= smaller(MOST_ACROSS, group_size / 2))
            break;
    }
    t->width = tiling_columns(t, values[BLOCK_LINES]);
    // Steps are shorter if a work-item would hold too many pieces of the next tile.
    int64_t most_pieces = most_results(out->target) >= 64 ? 2 : 1;
    if (widest_sums(p, t) * t->depth > most_pieces * t->group_size * piece_length(p, Q) ||
        local_bytes_of(p, t) > out->target->local_bytes)
        t->depth = 8;
    return fits || gradients != (BIT(DK) | BIT(DV));
}

static bool suggest_local_tiles(const problem *p, const target *on, int64_t *values) {
    (void)p;
    values[GROUP_SIZE] = smaller(on->max_group_size, 256);
    values[BLOCK_LINES] = most_results(on) >= 64 ? 64 : 32;
    values[GROUPS_PER_UNIT] = 2;
    return true;
}

static bool plan_local_tiles(plan *out, const int *values) {
    return plan_passes(out, "local_tiles", values, tile_for_lone_items);
}

static bool tile_for_unit(const plan *out, const int *values, unsigned gradients, tiling *t) {
    *t = matrix_tiling(out->target, values[GROUP_SIZE], values[OWN_LINES], values[BLOCK_LINES],
                       values[TILE_DEPTH]);
    int64_t sums = t->height * (t->width + sum_columns(out->problem, t, gradients)) / t->group_size;
    return sums <= 2 * most_sums(out->target);
}

static bool suggest_matrix_tiles(const problem *p, const target *on, int64_t *values) {
    // The others' fragments take several times as many registers as NVIDIA's.
    int64_t item_sums = on->vendor == NVIDIA ? 64 : 24;
    values[GROUP_SIZE] = smaller(on->max_group_size, 256);
    values[BLOCK_LINES] = 64;
    values[GROUPS_PER_UNIT] = 2;
    values[OWN_LINES] =
        smaller(item_sums * values[GROUP_SIZE] / larger(key_depth(p) + p->layout.columns, 1), 64);
    values[TILE_DEPTH] = 32;
    return false;
}

// Its factors are bf16, and even relaxed precision does not round two f16 factors to that.
static bool plan_matrix_tiles(plan *out, const int *values) {
    const problem *p = out->problem;
    return p->scalars[PRECISION] != 0 && p->tensors[Q].dtype != OCELLUS_F16 &&
           plan_passes(out, "matrix_tiles", values, tile_for_unit);
}

static const parameter block_lines = PARAMETER("tile_columns", 32, 64, 128);
static const parameter own_lines = PARAMETER("tile_rows", 16, 32, 64, 128);
static const parameter tile_depth = PARAMETER("tile_depth", 16, 32, 64);

const variant local_gradients_variant = {
    "local_tiles",
    {&gpu_group_size_parameter, &block_lines, &groups_per_unit_parameter},
    suggest_local_tiles,
    plan_local_tiles,
    FOR_GPUS,
};
const variant matrix_gradients_variant = {
    "matrix_tiles",
    {&gpu_group_size_parameter, &block_lines, &groups_per_unit_parameter, &own_lines, &tile_depth},
    suggest_matrix_tiles,
    plan_matrix_tiles,
    FOR_GPUS,
    &needs_matrix_unit,
    .is_unproven = true,
};
