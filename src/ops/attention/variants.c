// The variants for CPUs, the plain one, and the list of all. cl/ops/attention/attention.cl lists
// the kernels. No plan's kernels depend on the number of keys, so a growing KV cache compiles
// nothing new.
#include "ops/attention/heads.h"
#include "ops/families/register_tiles.h"

// Up to this many queries, reading the keys is the limit, and tiles of queries would be mostly
// empty.
static int64_t few_queries(const target *on) {
    return on->vector_width == 16 ? 6 : 3;
}

static launch *launch_lone_items(plan *out, const char *kernel, int64_t items, int width) {
    launch *step = plan_launch(out, kernel, items, 1);
    launch_vectors(step, out->problem, width, INNER_COLUMN);
    define_depths(step);
    return step;
}

enum { BLOCK_KEYS = TILE_PARAMETERS };

static bool suggest_query_tiles(const problem *p, const target *on, int64_t *values) {
    suggest_attention_tile(on, query_count(p), values);
    values[BLOCK_KEYS] = 96;
    return true;
}

static bool plan_query_tiles(plan *out, const int *values) {
    launch *step = launch_lone_items(out, "query_tiles",
                                     count_tiles(out->problem, register_tile_lanes(values)),
                                     values[TILE_WIDTH]);
    launch_register_tile(step, values);
    launch_define(step, "BLOCK_KEYS", values[BLOCK_KEYS]);
    return fits_arrays(out->problem);
}

enum { ITEM_WIDTH, ITEMS_PER_CORE };

static bool suggest_item_per_query(const problem *p, const target *on, int64_t *values) {
    values[ITEM_WIDTH] = on->vector_width;
    // Once each core has a query, a second launch would cost more than the balance gains.
    values[ITEMS_PER_CORE] = p->layout.rows >= on->compute_units ? 1 : 2;
    return query_count(p) <= few_queries(on);
}

// Larger sets read the keys less often, but may leave cores idle. Reading them costs about as much
// as two queries' arithmetic. Each size is another program, so all short prompts take the same.
static int64_t queries_per_set(const problem *p, const target *on) {
    enum { MOST = 4, READING = 2 };
    int64_t heads = sharer_count(p) / query_count(p);
    int64_t sharers = heads * (query_count(p) > 1 ? larger(query_count(p), few_queries(on)) : 1);
    int64_t best = 1;
    int64_t least = INT64_MAX;
    for (int64_t queries = 1; queries <= MOST; queries++) {
        int64_t sets = p->layout.rows / sharer_count(p) * divide_up(sharers, queries);
        int64_t time = divide_up(sets, on->compute_units) * (queries + READING);
        best = time < least ? queries : best;
        least = smaller(time, least);
    }
    return best;
}

static bool plan_item_per_query(plan *out, const int *values) {
    const problem *p = out->problem;
    const layout *space = &p->layout;
    int64_t cores = out->target->compute_units;
    int64_t parts =
        key_parts_within_scratch(out, divide_up(values[ITEMS_PER_CORE] * cores, space->rows));
    int64_t queries = parts > 1 ? 1 : queries_per_set(p, out->target);
    if (!fits_arrays(p))
        return false;
    launch *step = launch_lone_items(out, "item_per_query", count_sets(p, queries) * parts,
                                     values[ITEM_WIDTH]);
    launch_define(step, "QUERIES", queries);
    launch_define(step, "HELD", divide_up(space->columns, values[ITEM_WIDTH]));
    if (parts > 1)
        split_keys(out, step, parts, (int)smaller(out->target->max_group_size, 16));
    return layout_spacing(space, K, INNER_COLUMN) == DENSE &&
           layout_spacing(space, V, INNER_COLUMN) == DENSE;
}

static bool plan_plain(plan *out, const int *values) {
    enum { COLUMNS = 32 };
    const problem *p = out->problem;
    int64_t per_row = larger(divide_up(p->layout.columns, COLUMNS), 1);
    launch *step =
        plan_launch(out, "plain", smaller(p->layout.rows * per_row, MAX_ITEMS), values[0]);
    define_scoring(step);
    launch_vectors(step, p, 1, INNER_COLUMN);
    launch_define(step, "HELD", COLUMNS);
    step->work = p->operations / 2 * (double)per_row;
    return true;
}

// Each value of block_keys is a multiple of all tile heights and vector widths.
static const parameter block_keys = PARAMETER("block_keys", 48, 96, 192, 384);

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
static const variant plain = {"plain", {&group_size_parameter}, suggest_plain, plan_plain, FOR_ANY};

const variant *const attention_variants[] = {
    &item_per_query,
    &query_tiles,
    &local_keys_variant,
    &group_per_query_variant,
    &matrix_attention_variant,
    &plain,
    NULL,
};
