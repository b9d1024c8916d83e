#include "ops/families/column_sums.h"

#include "cl/families/rows/rows.h"
#include "cl/math/chains.h"
#include "ops/families/rows.h"
#include "runtime/tensor/geometry.h"

enum { BAND_BYTES_PER_COLUMN = MOST_COLUMN_SUMS * sizeof(float) };

// Where the two fused variants have their own parameter.
enum { ITEM_BAND_ROWS = ROW_PER_ITEM, GROUP_BAND_ROWS = ROW_PER_ITEM + 1 };

static bool wants_rows(const problem *p) {
    return problem_has(p, main_output(p->op)) && p->layout.rows > 0;
}

static bool wants_sums(const problem *p) {
    for (EACH_PRESENT(t, p))
        if (problem_writes(p, t) && t != main_output(p->op))
            return true;
    return false;
}

// The scratch for the rows' first pass, or 0 if the sums need none or the limit forbids it.
static int64_t first_pass_bytes(const plan *out) {
    int64_t bytes = out->problem->layout.rows * (int64_t)sizeof(float);
    return out->problem->sums_need_first_pass && bytes <= out->target->scratch_limit ? bytes : 0;
}

// The bands stay within the context's limit, and within a quarter of the primary tensor's size.
static int64_t most_bands(const plan *out) {
    const problem *p = out->problem;
    int64_t bytes = smaller(out->target->scratch_limit - first_pass_bytes(out),
                            geometry_bytes(problem_primary(p)) / 4);
    return bytes / BAND_BYTES_PER_COLUMN / p->layout.columns;
}

// `bands` is how many have their sums in scratch. A GPU gives each long row a team.
static void launch_first_pass(plan *out, int group_size, int width, int slot, int64_t bands) {
    enum { LEAST_PER_MEMBER = 8 };
    const problem *p = out->problem;
    int64_t columns = p->layout.columns;
    int64_t team = out->target->is_cpu || width > 1
                       ? 1
                       : power_of_two_below(clamped(columns / LEAST_PER_MEMBER, 1, group_size));
    launch *step = plan_launch(out, "first_pass", layout_row_tiles(&p->layout, width, slot) * team,
                               group_size);
    SET_SPLIT(step, .bands = bands);
    launch_vectors(step, p, width, slot);
    launch_define(step, "TEAM", team);
    plan_need_scratch(out, bands * columns * BAND_BYTES_PER_COLUMN + first_pass_bytes(out));
}

static void launch_add_bands(plan *out, int64_t bands) {
    const problem *p = out->problem;
    int group_size = plan_last_launch(out)->group_size;
    int team = !out->target->is_cpu && bands >= 32 ? (int)smaller(group_size, 32) : 1;
    int width = out->target->is_cpu ? lone_width(p, 16) : 1;
    launch *step =
        plan_launch(out, "add_bands", divide_up(p->layout.columns, width) * team, group_size);
    SET_SPLIT(step, .bands = bands);
    launch_vectors(step, p, width, INNER_COLUMN);
    launch_define(step, "TEAM", team);
    launch_define(step, "INTERLEAVED", 1);
    plan_need_scratch(out, bands * p->layout.columns * BAND_BYTES_PER_COLUMN);
}

// Cuts the rows into as many bands as it takes to fill the device, and on a CPU into enough that a
// band stays in the cache while the work-items for its columns pass over it.
static void launch_sums(plan *out, int group_size, int width, int slot) {
    enum {
        LEAST_TILES = 16,
        LONG_BAND = 256,
        CACHED_ELEMENTS = 32768,
        CPU_ITEMS = 16,
        GPU_ITEMS = 2048
    };
    const problem *p = out->problem;
    const target *on = out->target;
    int64_t tiles = layout_row_tiles(&p->layout, width, slot);
    int64_t per_band = divide_up(p->layout.columns, slot == INNER_ROW ? 1 : width);
    int64_t bands = divide_up(core_count(on) * (on->is_cpu ? CPU_ITEMS : GPU_ITEMS), per_band);
    if (on->is_cpu)
        bands = larger(bands, p->layout.rows * p->layout.columns / CACHED_ELEMENTS);
    bands = smaller(bands, smaller(tiles / LEAST_TILES, most_bands(out)));
    if (p->layout.columns > MAX_ITEMS / 32)
        bands = 1;
    int64_t per_item = larger(divide_up(tiles, larger(bands, 1)), 1);
    if (per_item > LONG_BAND) // Whole chains. So a count stays exact far beyond 2^24.
        per_item = divide_up(per_item, SHORTEST_CHAIN) * SHORTEST_CHAIN;
    bands = larger(divide_up(tiles, per_item), 1);

    int64_t stored_bands = bands > 1 ? bands : 0;
    if (first_pass_bytes(out) > 0)
        launch_first_pass(out, group_size, width, slot, stored_bands);
    launch *step =
        plan_launch(out, "sum_columns", smaller(bands * per_band, MAX_ITEMS), group_size);
    SET_SPLIT(step, .tiles_per_item = per_item, .bands = stored_bands);
    launch_vectors(step, p, width, slot);
    if (p->sums_need_first_pass && first_pass_bytes(out) == 0)
        step->work = (double)(p->layout.rows * p->layout.columns) * (double)per_band;
    int unsaved = p->sums_need_first_pass ? OWN_PASS : NO_PASS;
    launch_define(step, "FIRST_PASS", first_pass_bytes(out) > 0 ? SAVED_PASS : unsaved);
    if (bands > 1)
        launch_add_bands(out, bands);
}

// The sums come first, since the main output may overwrite an input.
static bool plan_apart(plan *out, const int *values, const variant *rows, int width, int slot) {
    int first = out->launch_count;
    if (wants_sums(out->problem))
        launch_sums(out, values[ROW_GROUP_SIZE], width, slot);
    plan_keep_inputs(out, first);
    return !wants_rows(out->problem) || rows->plan(out, values);
}

// The rows in a fused band: as asked, or more if scratch demands it. A band is summed in one chain,
// which limits its length. Returns 0 if fusing is impossible.
static int64_t fused_band_rows(const plan *out, int64_t asked) {
    enum { MANY_ROWS = 4096, LONGEST_BAND = 256 }; // The bound on the error grows with the rows.
    int64_t rows = out->problem->layout.rows;
    int64_t most = rows >= MANY_ROWS ? LONGEST_BAND : CHAIN_LENGTH(rows);
    int64_t bands = most_bands(out);
    int64_t least = bands > 0 ? divide_up(rows, bands) : INT64_MAX;
    return least <= most ? clamped(asked, least, most) : 0;
}

// Long bands leave less for add_bands to do, but there must be enough bands to keep all cores busy.
static bool suggest_item_per_band(const problem *p, const target *on, int64_t *values) {
    bool good = item_per_row.suggest(p, on, values);
    if (wants_sums(p)) {
        values[ITEM_BAND_ROWS] = clamped(p->layout.rows / (4 * core_count(on)), 16, 256);
        values[ROW_STREAMING] = suggest_pipeline_streaming(p, on);
    }
    return good;
}

static bool plan_item_per_band(plan *out, const int *values) {
    const problem *p = out->problem;
    int64_t rows = fused_band_rows(out, values[ITEM_BAND_ROWS]);
    if (!wants_sums(p) || rows == 0)
        return plan_apart(out, values, &item_per_row, lone_width(p, values[ROW_WIDTH]),
                          INNER_COLUMN);
    launch_pipeline(out, "item_per_band", values, rows);
    launch_add_bands(out, divide_up(p->layout.rows, rows));
    return true;
}

// A work-item holds four numbers for each of its elements here, so it takes half as many vectors as
// in group_per_row.
static bool suggest_group_per_band(const problem *p, const target *on, int64_t *values) {
    bool good = group_per_row.suggest(p, on, values);
    values[ROW_PER_ITEM] = larger(values[ROW_PER_ITEM] / 2, 1);
    values[ROW_GROUP_SIZE] = smaller(2 * values[ROW_GROUP_SIZE], suggest_group_size(on));
    values[GROUP_BAND_ROWS] = smaller(p->layout.rows / (8 * core_count(on)), 64);
    return good;
}

static bool plan_group_per_band(plan *out, const int *values) {
    const problem *p = out->problem;
    int64_t rows = fused_band_rows(out, values[GROUP_BAND_ROWS]);
    if (!wants_sums(p) || !wants_rows(p) || rows == 0)
        return plan_apart(out, values, &group_per_row, 1, INNER_COLUMN);
    if (!launch_group_per_row(out, "group_per_band", values, rows, 32))
        return false;
    launch_add_bands(out, divide_up(p->layout.rows, rows));
    return true;
}

// The sums read the rows a second time, which item_per_band does not.
static bool suggest_lanes(const problem *p, const target *on, int64_t *values) {
    return suggest_lanes_below(p, on, values, wants_sums(p) ? 8 : 16);
}

static bool plan_lanes(plan *out, const int *values) {
    return plan_apart(out, values, &lane_per_row, values[ROW_WIDTH], INNER_ROW);
}

static bool plan_interleaved(plan *out, const int *values) {
    return plan_apart(out, values, &interleaved_teams, 1, INNER_COLUMN);
}

static bool plan_split(plan *out, const int *values) {
    int width = values[ROW_GROUP_SIZE] == 1 ? lone_width(out->problem, values[ROW_WIDTH]) : 1;
    return plan_apart(out, values, &split_rows, width, INNER_COLUMN);
}

static bool plan_plain(plan *out, const int *values) {
    return plan_apart(out, values, &plain_rows, 1, INNER_COLUMN);
}

static const parameter rows_per_band = PARAMETER("rows_per_band", 8, 16, 32, 64, 128, 256);

static const variant item_per_band = {
    "item_per_band", LONE_ROW_PARAMETERS, suggest_item_per_band, plan_item_per_band, FOR_CPUS,
};
static const variant group_per_band = {
    "group_per_band",
    {&group_size_parameter, &width_parameter, &vectors_per_item_parameter, &rows_per_band},
    suggest_group_per_band,
    plan_group_per_band,
    FOR_GPUS,
};
static const variant lanes = {
    "lane_per_row", LANE_PARAMETERS, suggest_lanes, plan_lanes, FOR_CPUS,
};
static const variant interleaved = {
    "interleaved_teams",
    INTERLEAVED_PARAMETERS,
    suggest_interleaved_teams,
    plan_interleaved,
    FOR_GPUS,
    .generation = 1,
};
static const variant split = {
    "split_rows",
    {&group_size_parameter, &width_parameter, &part_length_parameter, &streaming_parameter},
    suggest_split_rows,
    plan_split,
    FOR_ANY,
};
static const variant plain = {
    "plain", {&group_size_parameter}, suggest_plain_rows, plan_plain, FOR_ANY};

const variant *const column_sum_variants[] = {
    &lanes, &item_per_band, &group_per_band, &interleaved, &split, &plain, NULL,
};
