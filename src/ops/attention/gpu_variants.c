// The variants for GPUs: tiles of queries for prompts, and sets of a few for generating text.
#include "ops/attention/heads.h"
#include "ops/families/local_tiles.h"

// The first parameter of each.
enum { GROUP_SIZE };

static void finish_launch(plan *out, launch *step, int64_t wanted_parts, int64_t parts) {
    const problem *p = out->problem;
    define_depths(step);
    launch_define(step, "IN_PIECES",
                  in_pieces(p, Q, INNER_COLUMN, key_depth(p)) |
                      in_pieces(p, K, INNER_COLUMN, key_depth(p)) |
                      in_pieces(p, V, INNER_COLUMN, p->layout.columns));
    if (wanted_parts > 1)
        split_keys(out, step, parts,
                   (int)power_of_two_below(smaller(out->target->max_group_size, 64)));
}

// How many parts would turn `groups` into `wanted` work-groups, as far as scratch allows. This
// ignores the number of keys: SPLITS_KEYS is a build option, and a growing cache must not
// recompile.
static int64_t count_wanted_parts(const plan *out, int64_t groups, int64_t wanted) {
    enum { ENOUGH_QUERIES_PER_CORE = 32 };
    if (out->problem->layout.rows >= ENOUGH_QUERIES_PER_CORE * core_count(out->target))
        return 1;
    return key_parts_within_scratch(out, wanted / groups);
}

// As cl/ops/attention/local_keys.cl declares it.
static int64_t local_bytes_of(const problem *p, const tiling *t) {
    enum { SMALL_VARIABLES = 12 };
    int64_t staged = staged_bytes(t, tiling_columns(t, p->layout.columns));
    int64_t shares = t->height * tiling_columns(t, 1) / t->unit->lanes;
    return larger(staged + tile_bytes(t, t->height, t->width), 4 * shares) +
           4 * (t->height + SMALL_VARIABLES);
}

static bool plan_tiles(plan *out, const char *kernel, const tiling *t) {
    const problem *p = out->problem;
    int64_t columns = tiling_columns(t, p->layout.columns);
    int64_t tiles = count_tiles(p, t->height);
    int64_t wanted = count_wanted_parts(out, tiles, 2 * core_count(out->target));
    int64_t parts = clamped(key_count(p) / (2 * t->width), 1, wanted);
    launch *step = launch_tiles(out, kernel, tiles * parts, t, p->scalars[PRECISION] != 0);
    launch_vectors(step, p, t->unit->lanes, INNER_COLUMN);
    launch_many_registers(step, out->target);
    step->local_bytes = local_bytes_of(p, t);
    finish_launch(out, step, wanted, parts);
    return t->depth <= t->width && can_hold_tile(t, p, Q, t->height) &&
           can_hold_tile(t, p, K, t->width) && can_hold_tile(t, p, V, columns);
}

enum { BLOCK_KEYS = 1 };
enum { ITEM_QUERIES = 4 };

// The work-items that share four queries: as few as have the registers for their results. Each
// takes at least four keys, so more than 32 would need too much local memory for the weights.
static int64_t items_across(const problem *p, const target *on) {
    return clamped(
        power_of_two_above(divide_up(ITEM_QUERIES * p->layout.columns, most_results(on))), 8, 32);
}

static bool suggest_local_keys(const problem *p, const target *on, int64_t *values) {
    int64_t queries = smaller(power_of_two_above(query_count(p)), 64);
    int64_t across = items_across(p, on);
    values[GROUP_SIZE] = smaller(on->max_group_size, larger(queries / ITEM_QUERIES * across, 64));
    values[BLOCK_KEYS] = most_results(on) >= 64 ? 64 : 32;
    return query_count(p) > 8;
}

static bool plan_local_keys(plan *out, const int *values) {
    const problem *p = out->problem;
    int64_t group_size = values[GROUP_SIZE];
    int64_t down = group_size / items_across(p, out->target);
    if (down < 2 || !fits_arrays(p))
        return false;
    tiling t = {&lone_item_unit, group_size, down, down * ITEM_QUERIES, .depth = 16};
    t.width = tiling_columns(&t, values[BLOCK_KEYS]);
    // Steps are shorter if a work-item would hold more than two pieces of the next values.
    if (p->layout.columns * t.depth > 2 * group_size * piece_length(p, V) ||
        local_bytes_of(p, &t) > out->target->local_bytes)
        t.depth = 8;
    return plan_tiles(out, "local_keys", &t);
}

enum { BLOCK_QUERIES = BLOCK_KEYS + 1, TILE_DEPTH };

static bool suggest_matrix_tiles(const problem *p, const target *on, int64_t *values) {
    // The others' fragments take several times as many registers as NVIDIA's.
    bool is_nvidia = on->vendor == NVIDIA;
    int64_t columns = divide_up(larger(p->layout.columns, 1), 64) * 64;
    values[GROUP_SIZE] = smaller(on->max_group_size, is_nvidia && columns <= 128 ? 128 : 256);
    values[BLOCK_KEYS] = 64;
    values[BLOCK_QUERIES] = smaller(smaller(power_of_two_above(query_count(p)), 64),
                                    (is_nvidia ? 64 : 24) * values[GROUP_SIZE] / columns);
    values[TILE_DEPTH] = 32;
    return false;
}

// It must round the weights, and so needs relaxed precision.
static bool plan_matrix_tiles(plan *out, const int *values) {
    const problem *p = out->problem;
    if (p->scalars[PRECISION] == 0 || !fits_arrays(p))
        return false;
    tiling t = matrix_tiling(out->target, values[GROUP_SIZE], values[BLOCK_QUERIES],
                             values[BLOCK_KEYS], values[TILE_DEPTH]);
    int64_t sums = t.height * (t.width + tiling_columns(&t, p->layout.columns)) / t.group_size;
    return sums <= 3 * most_sums(out->target) && plan_tiles(out, "matrix_tiles", &t);
}

enum { GROUPS_PER_UNIT = 1 };

static bool suggest_group_per_query(const problem *p, const target *on, int64_t *values) {
    (void)p;
    values[GROUP_SIZE] = smaller(on->max_group_size, 128);
    values[GROUPS_PER_UNIT] = 4;
    return true;
}

// The queries that share their keys are cut into as few sets as registers and local memory allow.
// Each size of set is another program, so all short prompts take the largest.
static bool plan_group_per_query(plan *out, const int *values) {
    const problem *p = out->problem;
    const target *on = out->target;
    if (!fits_arrays(p))
        return false;
    int64_t held = piece_length(p, V);
    int64_t value_items = power_of_two_above(divide_up(p->layout.columns, held));
    int64_t group_size = larger(values[GROUP_SIZE], value_items);
    // For each query, a work-item has four floats of `exchange` and one of `weights`.
    int64_t query_bytes =
        (5 * group_size + divide_up(key_depth(p), 32) * 32 + 4) * (int64_t)sizeof(float);
    int64_t most = clamped(smaller(most_results(on) / held, on->local_bytes / query_bytes), 1, 8);
    int64_t queries =
        query_count(p) > 1 ? most : divide_up(sharer_count(p), divide_up(sharer_count(p), most));
    int64_t sets = count_sets(p, queries);
    int64_t wanted = count_wanted_parts(out, sets, values[GROUPS_PER_UNIT] * core_count(on));
    int64_t parts = clamped(divide_up(key_count(p), group_size), 1, wanted);
    launch *step = plan_launch(out, "group_per_query", items_of_teams(sets * parts, group_size),
                               (int)group_size);
    launch_aligned_vectors(step, p, 1, INNER_COLUMN);
    launch_define(step, "PIECE_LENGTH", held);
    launch_define(step, "QUERIES", queries);
    launch_define(step, "VALUE_ITEMS", value_items);
    if (queries * held > 16)
        launch_many_registers(step, on);
    step->local_bytes = larger(queries, 3) * query_bytes;
    finish_launch(out, step, wanted, parts);
    return true;
}

// Values below 32 plan as 32 does. They stay since release 0.1 stored them.
static const parameter block_keys = PARAMETER("block_keys", 8, 16, 32, 64, 128);
static const parameter matrix_keys = PARAMETER("block_keys", 32, 64, 128);
static const parameter block_queries = PARAMETER("block_queries", 16, 32, 64, 128);
static const parameter tile_depth = PARAMETER("tile_depth", 16, 32, 64);

const variant local_keys_variant = {
    "local_keys", {&gpu_group_size_parameter, &block_keys}, suggest_local_keys, plan_local_keys,
    FOR_GPUS,
};
const variant group_per_query_variant = {
    "group_per_query",
    {&gpu_group_size_parameter, &groups_per_unit_parameter},
    suggest_group_per_query,
    plan_group_per_query,
    FOR_GPUS,
};
const variant matrix_attention_variant = {
    "matrix_tiles",
    {&gpu_group_size_parameter, &matrix_keys, &block_queries, &tile_depth},
    suggest_matrix_tiles,
    plan_matrix_tiles,
    FOR_GPUS,
    &needs_matrix_unit,
    .generation = 1,
    .is_unproven = true,
};
