#include "ops/shared/row_totals.h"

#include "ops/shared/rows.h"

enum { ITEMS_PER_UNIT = ROW_SHARE };

static bool suggest_across_rows(const problem *p, const target *on, int64_t *values) {
    values[ROW_GROUP_SIZE] = on->is_cpu ? 1 : suggest_group_size(on);
    values[ROW_WIDTH] = on->is_cpu ? on->vector_width : 1;
    values[ITEMS_PER_UNIT] = on->is_cpu ? 4 : 1024;
    return layout_spacing(&p->layout, p->op->lead, INNER_ROW) == DENSE && p->layout.columns > 1;
}

// Columns are cut into as many parts as it takes to fill the device.
static bool plan_across_rows(plan *out, const int *values) {
    enum { CPU_SPAN = 64, LEAST_LENGTH = 64 };
    const problem *p = out->problem;
    int group_size = values[ROW_GROUP_SIZE];
    int width = (int)smaller(values[ROW_WIDTH], power_of_two_below(p->layout.extent[INNER_ROW]));
    int span = out->target->is_cpu && group_size == 1 ? CPU_SPAN : 1;
    int64_t items = divide_up(layout_row_units(&p->layout, width, INNER_ROW), span);
    int64_t wanted = divide_up(values[ITEMS_PER_UNIT] * out->target->compute_units, items);
    int64_t length = larger(p->layout.columns / wanted, LEAST_LENGTH);
    int64_t parts = larger(p->layout.columns / length, 1);

    launch *step = plan_launch(out, "across_rows", items * parts, group_size);
    step->share = length;
    launch_vectors(step, p, width, INNER_ROW);
    launch_define(step, "SPAN", span);
    if (parts > 1) {
        int team = parts < 32 ? 1 : (int)smaller(group_size, 32);
        launch_finish_parts(out, team, 1, length, false);
    }
    return true;
}

static const parameter items_per_unit = PARAMETER("items_per_unit", 1, 4, 16, 256, 1024, 4096);

static const variant across_rows = {
    "across_rows",
    {&group_size_parameter, &width_parameter, &items_per_unit},
    suggest_across_rows,
    plan_across_rows,
};

const variant *const row_total_variants[] = {
    &across_rows, &lane_per_row, &item_per_row, &group_per_row, &split_rows, &plain_rows, NULL,
};
