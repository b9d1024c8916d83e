// Attention's variants. cl/ops/attention/attention.cl lists the kernels. No plan's kernels
// depend on the number of keys, so a growing KV cache compiles nothing new.
#include "ops/attention/heads.h"
#include "ops/families/register_tiles.h"

// Up to this many queries, reading the keys is the limit, and tiles of queries would be mostly
// empty.
enum { FEW_QUERIES = 3 };

static int64_t count_tiles(const problem *p, int64_t queries) {
    return layout_row_tiles(&p->layout, (int)queries, INNER_ROW);
}

static int64_t key_depth(const problem *p) {
    return p->tensors[Q].shape[DEPTH];
}

// All kernels but the plain one keep a row of q and of y in arrays, whose sizes are build options.
// Those must not be empty or longer than `most`.
static bool fits_arrays(const problem *p, int64_t most) {
    return key_depth(p) > 0 && key_depth(p) <= most && p->layout.columns <= most;
}

static launch *launch_sized(plan *out, const char *kernel, int64_t groups, int group_size,
                            int width) {
    const problem *p = out->problem;
    launch *step =
        plan_launch(out, kernel, smaller(groups, MAX_ITEMS + 1) * group_size, group_size);
    SET_SPLIT(step, .parts = 1);
    launch_vectors(step, p, width, INNER_COLUMN);
    launch_define(step, "ALIGNED", width == 1);
    launch_define(step, "DEPTH", key_depth(p));
    launch_define(step, "VALUE_DEPTH", p->layout.columns);
    return step;
}

// Has a launch cut each query's keys into parts, and adds the launch that joins them.
static void split_keys(plan *out, launch *first, int64_t parts, int group_size) {
    const problem *p = out->problem;
    SET_SPLIT(first, .parts = parts);
    launch_define(first, "SPLITS_KEYS", 1);
    launch *step = plan_launch(out, "join_parts", p->layout.rows * p->layout.columns, group_size);
    SET_SPLIT(step, .parts = parts);
    launch_vectors(step, p, 1, INNER_COLUMN);
    launch_define(step, "HELD", 1);
    plan_need_scratch(out, p->layout.rows * parts * PARTIAL_ROW_FLOATS(p->layout.columns) *
                               (int64_t)sizeof(float));
}

enum { MOST_DEPTH = 512 };
enum { BLOCK_KEYS = TILE_PARAMETERS };

static bool suggest_query_tiles(const problem *p, const target *on, int64_t *values) {
    suggest_register_tile(on, query_count(p), values);
    values[BLOCK_KEYS] = 96;
    return true;
}

static bool plan_query_tiles(plan *out, const int *values) {
    launch *step =
        launch_sized(out, "query_tiles", count_tiles(out->problem, register_tile_lanes(values)), 1,
                     values[TILE_WIDTH]);
    launch_register_tile(step, values);
    launch_define(step, "BLOCK_KEYS", values[BLOCK_KEYS]);
    return fits_arrays(out->problem, MOST_DEPTH);
}

enum { ITEM_WIDTH, ITEMS_PER_CORE };

static bool suggest_item_per_query(const problem *p, const target *on, int64_t *values) {
    values[ITEM_WIDTH] = on->vector_width;
    values[ITEMS_PER_CORE] = 2;
    return query_count(p) <= FEW_QUERIES;
}

static bool plan_item_per_query(plan *out, const int *values) {
    const layout *space = &out->problem->layout;
    int64_t parts = divide_up(values[ITEMS_PER_CORE] * out->target->compute_units, space->rows);
    if (!fits_arrays(out->problem, MOST_DEPTH))
        return false;
    launch *step = launch_sized(out, "item_per_query", space->rows * parts, 1, values[ITEM_WIDTH]);
    launch_define(step, "HELD", divide_up(space->columns, values[ITEM_WIDTH]));
    if (parts > 1)
        split_keys(out, step, parts, (int)smaller(out->target->max_group_size, 16));
    return layout_spacing(space, K, INNER_COLUMN) == DENSE &&
           layout_spacing(space, V, INNER_COLUMN) == DENSE;
}

enum { GROUP_SIZE, LOCAL_KEYS, GROUPS_PER_UNIT = LOCAL_KEYS };

static bool suggest_local_keys(const problem *p, const target *on, int64_t *values) {
    values[GROUP_SIZE] = smaller(on->max_group_size, 64);
    values[LOCAL_KEYS] =
        p->layout.columns > 64 ? 16 : 32; // The driver may need some local memory too.
    return query_count(p) >= 16;
}

// Two rows of this depth are what a work-item's registers can hold, and 32 keys of it fill the
// 32 KiB of local memory that OpenCL promises.
static bool plan_local_keys(plan *out, const int *values) {
    enum { MOST_HELD = 128 };
    const problem *p = out->problem;
    if (!fits_arrays(p, MOST_HELD))
        return false;
    launch *step =
        launch_sized(out, "local_keys", count_tiles(p, values[GROUP_SIZE]), values[GROUP_SIZE], 1);
    launch_define(step, "BLOCK_KEYS", values[LOCAL_KEYS]);
    launch_define(step, "HELD", p->layout.columns);
    step->local_bytes =
        values[LOCAL_KEYS] * (key_depth(p) + p->layout.columns) * (int64_t)sizeof(float);
    return true;
}

static bool suggest_group_per_query(const problem *p, const target *on, int64_t *values) {
    values[GROUP_SIZE] = smaller(on->max_group_size, larger(p->layout.columns, 64));
    values[GROUPS_PER_UNIT] = 8;
    return true;
}

static bool plan_group_per_query(plan *out, const int *values) {
    const problem *p = out->problem;
    int64_t wanted =
        divide_up(values[GROUPS_PER_UNIT] * out->target->compute_units, p->layout.rows);
    int64_t parts = clamped(divide_up(key_count(p), values[GROUP_SIZE]), 1, wanted);
    if (!fits_arrays(p, MOST_DEPTH))
        return false;
    launch *step =
        launch_sized(out, "group_per_query", p->layout.rows * parts, values[GROUP_SIZE], 1);
    launch_define(step, "HELD", divide_up(p->layout.columns, values[GROUP_SIZE]));
    if (wanted > 1)
        split_keys(out, step, parts, values[GROUP_SIZE]);
    return true;
}

static bool plan_plain(plan *out, const int *values) {
    enum { COLUMNS = 32 };
    const problem *p = out->problem;
    int64_t items = smaller(p->layout.rows * divide_up(p->layout.columns, COLUMNS), MAX_ITEMS);
    launch *step = plan_launch(out, "plain", items, values[GROUP_SIZE]);
    SET_SPLIT(step, .parts = 1);
    launch_vectors(step, p, 1, INNER_COLUMN);
    launch_define(step, "HELD", COLUMNS);
    step->work = p->operations / 2 * (double)divide_up(p->layout.columns, COLUMNS);
    return true;
}

// Each value of block_keys is a multiple of all tile heights and vector widths.
static const parameter block_keys = PARAMETER("block_keys", 48, 96, 192, 384);
static const parameter local_block_keys = PARAMETER("block_keys", 8, 16, 32);

static const variant item_per_query = {
    "item_per_query",
    {&cpu_width_parameter, &items_per_core_parameter},
    suggest_item_per_query,
    plan_item_per_query,
    FOR_CPUS,
    &needs_cpu_stack,
};
static const variant query_tiles = {
    "query_tiles",
    {REGISTER_TILE_PARAMETERS, &block_keys},
    suggest_query_tiles,
    plan_query_tiles,
    FOR_CPUS,
    &needs_cpu_stack,
};
static const variant local_keys = {
    "local_keys",       {&gpu_group_size_parameter, &local_block_keys},
    suggest_local_keys, plan_local_keys,
    FOR_GPUS,
};
static const variant group_per_query = {
    "group_per_query",
    {&gpu_group_size_parameter, &groups_per_unit_parameter},
    suggest_group_per_query,
    plan_group_per_query,
    FOR_GPUS,
};
static const variant plain = {"plain", {&group_size_parameter}, suggest_plain, plan_plain, FOR_ANY};

const variant *const attention_variants[] = {
    &item_per_query, &query_tiles, &local_keys, &group_per_query, &plain, NULL,
};
