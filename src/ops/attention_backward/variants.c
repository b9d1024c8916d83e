// The variant for CPUs, the plain one, the small launches that all others need, and the list of
// all. cl/ops/attention_backward/attention_backward.cl lists the kernels.
#include "ops/attention_backward/readers.h"
#include "ops/families/register_tiles.h"

enum { FLOAT_BYTES = sizeof(float) };

int64_t part_bytes(const problem *p, unsigned gradients) {
    int64_t floats = 0;
    for (int t = DQ; t <= DV; t++)
        floats += gradients & BIT(t) ? line_count(p, t) * PADDED(depth_of(p, t)) : 0;
    return floats * FLOAT_BYTES;
}

// A team for each line. On a CPU that is one work-item.
static launch *launch_teams(plan *out, const char *kernel, int64_t lines, int64_t vectors,
                            unsigned in_parts, int64_t parts) {
    const target *on = out->target;
    int64_t group_size = suggest_group_size(on);
    int64_t team = on->is_cpu ? 1 : smaller(power_of_two_above(vectors), smaller(group_size, 16));
    launch *step = plan_launch(out, kernel, items_of_teams(lines, team), (int)group_size);
    SET_SPLIT(step, .parts = parts);
    launch_define(step, "TEAM", team);
    launch_define(step, "IN_PARTS", in_parts);
    return step;
}

int64_t summarize_queries(plan *out) {
    const problem *p = out->problem;
    bool is_cpu = out->target->is_cpu;
    int64_t columns = p->layout.columns;
    int width = (int)smaller(smaller(suggest_width(p, out->target), columns & -columns),
                             is_cpu ? columns : layout_alignment(p, INNER_COLUMN));
    launch *step = launch_teams(out, "summarize_queries", p->layout.rows, columns / width, 0, 1);
    (is_cpu ? launch_vectors : launch_aligned_vectors)(step, p, width, INNER_COLUMN);
    return STATISTICS_FLOATS(p->layout.rows) * FLOAT_BYTES;
}

void cut_into_parts(plan *out, launch *step, unsigned gradients, int64_t parts) {
    const problem *p = out->problem;
    define_depths(step);
    SET_SPLIT(step, .parts = parts);
    launch_define(step, "IN_PARTS", parts > 1 ? gradients : 0);
    if (parts == 1)
        return;
    int width = out->target->is_cpu ? (int)out->target->vector_width : 4;
    int first = lowest_bit(gradients);
    launch *join = launch_teams(out, "join_parts", line_count(p, first),
                                divide_up(depth_of(p, first), width), gradients, parts);
    launch_vectors(join, p, width, INNER_COLUMN);
}

enum { BLOCK_KEYS = TILE_PARAMETERS, BLOCK_QUERIES, ITEMS_PER_CORE };

// Longer blocks of keys read the queries less often, but are harder to spread over the cores.
static bool suggest_key_tiles(const problem *p, const target *on, int64_t *values) {
    suggest_attention_tile(on, key_count(p), values);
    values[BLOCK_KEYS] = key_count(p) * key_head_count(p) / (4 * on->compute_units);
    values[BLOCK_QUERIES] = 96;
    values[ITEMS_PER_CORE] = key_head_count(p) % on->compute_units == 0 ? 1 : 4;
    return true;
}

// Each work-item has scratch for the dq of one key head's readers, and reuses it if there are many.
static bool plan_key_tiles(plan *out, const int *values) {
    enum { MOST_BLOCK_ELEMENTS = 32768, MOST_ITEMS_PER_CORE = 16 };
    const problem *p = out->problem;
    const target *on = out->target;
    if (!can_be_tiled(p))
        return false;
    // Seven arrays of a block lie on the stack.
    int64_t fitting = MOST_BLOCK_ELEMENTS / larger(key_depth(p), p->layout.columns);
    int64_t lanes = register_tile_lanes(values);
    int64_t block_keys = larger(smaller(values[BLOCK_KEYS], fitting) / lanes, 1) * lanes;
    int64_t blocks = divide_up(key_count(p), block_keys);
    int64_t heads = key_head_count(p);
    int64_t dq_bytes = part_bytes(p, BIT(DQ));
    int64_t item_bytes = dq_bytes / heads * (blocks > CARRY_BLOCKS ? 2 : 1);
    int64_t taken = summarize_queries(out);
    int64_t affordable = (on->scratch_limit - taken) / (dq_bytes + heads * item_bytes);
    int64_t wanted = divide_up(values[ITEMS_PER_CORE] * on->compute_units, heads);
    int64_t parts = larger(smaller(wanted, smaller(blocks, affordable)), 1);
    taken += parts > 1 ? parts * dq_bytes : 0;
    int64_t items = clamped((on->scratch_limit - taken) / item_bytes, 1,
                            smaller(heads * parts, MOST_ITEMS_PER_CORE * on->compute_units));
    launch *step = plan_launch(out, "key_tiles", items, 1);
    launch_vectors(step, p, values[TILE_WIDTH], INNER_COLUMN);
    launch_register_tile(step, values);
    launch_define(step, "BLOCK_KEYS", block_keys);
    launch_define(step, "BLOCK_QUERIES", values[BLOCK_QUERIES]);
    cut_into_parts(out, step, BIT(DQ), parts);
    plan_need_scratch(out, taken + items * item_bytes);
    return true;
}

static bool plan_plain(plan *out, const int *values) {
    enum { COLUMNS = 16 };
    const problem *p = out->problem;
    int64_t per_line = divide_up(larger(key_depth(p), p->layout.columns), COLUMNS);
    int64_t lines = larger(line_count(p, DQ), line_count(p, DK));
    launch *step = plan_launch(out, "plain", smaller(lines * per_line, MAX_ITEMS), values[0]);
    define_scoring(step);
    launch_own_vectors(step, 1, 0);
    launch_define(step, "PLAIN_COLUMNS", COLUMNS);
    step->work = p->operations * (double)per_line;
    return true;
}

static const parameter block_keys = PARAMETER("block_keys", 32, 64, 128, 256);
static const parameter block_queries = PARAMETER("block_queries", 24, 48, 96);

static const variant key_tiles = {
    "key_tiles",
    {REGISTER_TILE_PARAMETERS, &block_keys, &block_queries, &items_per_core_parameter},
    suggest_key_tiles,
    plan_key_tiles,
    FOR_CPUS,
    &needs_cpu_stack,
};
static const variant plain = {"plain", {&group_size_parameter}, suggest_plain, plan_plain, FOR_ANY};

const variant *const attention_backward_variants[] = {
    &key_tiles, &local_gradients_variant, &matrix_gradients_variant, &plain, NULL,
};
