#include "ops/families/row_totals.h"

#include "cl/families/rows/rows.h"
#include "ops/families/rows.h"

#include <limits.h>
#include <ocellus/reduction.h>

enum { ITEMS_PER_UNIT = ROW_PER_ITEM };

// The most row tiles that a work-item has totals for.
enum { CPU_SPAN = 64 };

static bool suggest_across_rows(const problem *p, const target *on, int64_t *values) {
    values[ROW_GROUP_SIZE] = on->is_cpu ? 1 : suggest_group_size(on);
    values[ROW_WIDTH] = suggest_width(p, on);
    // On a GPU, rows that fill the device by themselves are not worth a second launch.
    bool are_many = p->layout.rows >= values[ROW_WIDTH] * 128 * on->compute_units;
    values[ITEMS_PER_UNIT] = on->is_cpu || are_many ? 4 : 1024;
    return layout_spacing(&p->layout, p->op->primary, INNER_ROW) == DENSE && p->layout.columns > 1;
}

// Columns are cut into as many parts as it takes to fill the device, each a multiple of `run`.
// `seen` is the problem as the kernel's vectors are to see it.
static void launch_across(plan *out, const problem *seen, const int *values, int width, int slot,
                          int span, int64_t run) {
    enum { LEAST_LENGTH = 64 };
    const layout *space = &out->problem->layout;
    int64_t items = divide_up(layout_row_tiles(space, width, slot), span);
    int64_t wanted = divide_up(values[ITEMS_PER_UNIT] * out->target->compute_units, items);
    int64_t length = divide_up(larger(space->columns / wanted, LEAST_LENGTH), run) * run;
    int64_t parts = larger(space->columns / length, 1);
    launch *step = plan_launch(out, slot == INNER_ROW ? "across_rows" : "along_runs", items * parts,
                               values[ROW_GROUP_SIZE]);
    SET_SPLIT(step, .part_length = length);
    bool is_aligned = !out->target->is_cpu && slot == INNER_ROW;
    (is_aligned ? launch_aligned_vectors : launch_vectors)(step, seen, width, slot);
    launch_define(step, "SPAN_TILES", span);
    launch_define(step, "PREFETCH", slot == INNER_COLUMN);
    if (parts > 1)
        launch_finish_parts(
            out, out->target->is_cpu && parts < 32 ? 1 : (int)smaller(values[ROW_GROUP_SIZE], 32),
            1, length, false);
}

static bool plan_across_rows(plan *out, const int *values) {
    int64_t rows = out->problem->layout.extent[INNER_ROW];
    // Only a CPU's widest vectors have masked loads.
    int64_t most = out->target->is_cpu ? (rows == power_of_two_below(rows) ? rows : INT_MAX)
                                       : smaller(power_of_two_below(rows),
                                                 layout_alignment(out->problem, INNER_ROW));
    int width = (int)smaller(values[ROW_WIDTH], most);
    int span = out->target->is_cpu && values[ROW_GROUP_SIZE] == 1 ? CPU_SPAN : 1;
    launch_across(out, out->problem, values, width, INNER_ROW, span, 1);
    return true;
}

static bool suggest_along_runs(const problem *p, const target *on, int64_t *values) {
    suggest_across_rows(p, on, values);
    return true;
}

// The kernel's vectors stay within one run of the innermost column axis, so it is built as if that
// were the only column axis.
static bool plan_along_runs(plan *out, const int *values) {
    enum { LONG_RUN = 1024 };
    const problem *p = out->problem;
    if (p->layout.column_axes == 1)
        return false;
    problem one_run = *p;
    one_run.layout.column_axes = 1;
    int64_t run = p->layout.extent[INNER_COLUMN];
    int width = (int)smaller(values[ROW_WIDTH], power_of_two_below(run));
    int span = values[ROW_GROUP_SIZE] > 1 ? 1 : run < LONG_RUN ? CPU_SPAN : 4;
    launch_across(out, &one_run, values, width, INNER_COLUMN, span, run);
    return true;
}

// A short row pays for reducing a vector across its lanes, which is cheap only for a sum of f32.
static bool suggest_lanes(const problem *p, const target *on, int64_t *values) {
    bool sums_floats = p->scalars[REDUCE_FUNCTION] < OCELLUS_REDUCE_MIN &&
                       problem_primary(p)->dtype == OCELLUS_F32;
    return suggest_lanes_below(p, on, values, sums_floats ? 8 : 16);
}

static const parameter items_per_unit = PARAMETER("items_per_unit", 1, 4, 16, 256, 1024, 4096);

static const variant across_rows = {
    "across_rows",
    {&group_size_parameter, &width_parameter, &items_per_unit},
    suggest_across_rows,
    plan_across_rows,
    FOR_ANY,
};
static const variant lanes = {"lane_per_row", LANE_PARAMETERS, suggest_lanes, plan_lane_per_row,
                              FOR_CPUS};
static const variant along_runs = {
    "along_runs",
    {&cpu_group_size_parameter, &cpu_width_parameter, &items_per_core_parameter},
    suggest_along_runs,
    plan_along_runs,
    FOR_CPUS,
};

const variant *const row_total_variants[] = {
    &across_rows,   &lanes,      &along_runs, &item_per_row,
    &group_per_row, &split_rows, &plain_rows, NULL,
};
