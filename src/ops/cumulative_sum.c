#include "cl/ops/cumulative_sum.h"
#include "ops/common/one_axis.h"
#include "ops/common/operator.h"
#include "ops/families/tunables.h"

#include <math.h>

typedef ocellus_cumulative_sum_args args_type;
ASSERT_ENDS_WITH(args_type, axis);

enum { GROUP_SIZE, WIDTH, HELD };

static void arrange(problem *p) {
    layout_rows(p, BIT(axis_of(p, AXIS)), BIT(axis_of(p, AXIS)));
}

// How a variant divides the work. Its lanes run along the axis in `slot`.
typedef struct division {
    const char *kernel;
    int group_size, team, width, held, slot;
    bool may_cut_rows;
} division;

static int64_t tile_length(const division *d) {
    return (int64_t)d->team * d->held * (d->slot == INNER_ROW ? 1 : d->width);
}

// Cutting rows reads x twice, so it is only for a device that would be half idle. Each part also
// reads the sums of those before it, which must stay few beside its own elements.
static int64_t count_parts(const plan *out, const division *d, int64_t row_tiles) {
    enum { GPU_ITEMS_PER_CORE = 1024, GPU_LEAST_TILES = 2, CPU_LEAST_ELEMENTS = 1 << 18 };
    const layout *space = &out->problem->layout;
    const target *on = out->target;
    int64_t items = core_count(on) * (on->is_cpu ? 1 : GPU_ITEMS_PER_CORE);
    int64_t most = on->is_cpu ? space->columns / CPU_LEAST_ELEMENTS
                              : space->columns / (GPU_LEAST_TILES * tile_length(d));
    most = smaller(most, (int64_t)sqrt((double)space->columns));
    return d->may_cut_rows ? larger(smaller(items / d->team / row_tiles, most), 1) : 1;
}

static launch *launch_teams(plan *out, const char *kernel, const division *d, int64_t teams,
                            work_split split) {
    const problem *p = out->problem;
    launch *step = plan_launch(out, kernel, items_of_teams(teams, d->team), d->group_size);
    COPY_SPLIT(step, split);
    launch_vectors(step, p, d->width, d->slot);
    launch_define(step, "TEAM", d->team);
    launch_define(step, "HELD", d->held);
    launch_define(step, "IS_FLOAT", dtype_is_float(p->tensors[X].dtype));
    if (!out->target->is_cpu)
        launch_define(step, "ALIGNED", d->width <= layout_alignment(p, d->slot));
    return step;
}

static bool plan_scan(plan *out, const division *d) {
    const layout *space = &out->problem->layout;
    int64_t row_tiles = layout_row_tiles(space, d->width, d->slot);
    int64_t length =
        divide_up(space->columns, count_parts(out, d, row_tiles) * tile_length(d)) * tile_length(d);
    work_split split = {divide_up(space->columns, length), length, 1};
    int64_t tasks = row_tiles * split.parts;
    if (split.parts > 1) {
        launch_teams(out, "sum_parts", d, tasks, split)->keeps_inputs = true;
        plan_need_scratch(out, tasks * d->width * (int64_t)sizeof(cl_ulong));
    }
    if (d->team == 1) {
        int64_t elements = length * (d->slot == INNER_ROW ? d->width : 1);
        split.tasks_per_item =
            larger(out->target->is_cpu ? suggest_per_item(out->target, tasks, elements) : 1,
                   divide_up(tasks, MAX_ITEMS / 2));
    }
    launch_teams(out, d->kernel, d, divide_up(tasks, split.tasks_per_item), split);
    return true;
}

// A CPU takes a whole cache line of each column.
static bool suggest_across_rows(const problem *p, const target *on, int64_t *values) {
    values[GROUP_SIZE] = on->is_cpu ? 1 : smaller(suggest_group_size(on), 128);
    values[WIDTH] = on->is_cpu ? 16 : suggest_width(p, on);
    values[HELD] = 4;
    return p->layout.extent[INNER_ROW] >= (on->is_cpu ? 4 : 32);
}

static bool plan_across_rows(plan *out, const int *values) {
    return layout_spacing(&out->problem->layout, X, INNER_ROW) == DENSE &&
           plan_scan(out, &(division){"across_rows", values[GROUP_SIZE], 1, values[WIDTH],
                                      values[HELD], INNER_ROW, true});
}

static bool suggest_item_per_row(const problem *p, const target *on, int64_t *values) {
    (void)p;
    values[GROUP_SIZE] = 1;
    values[WIDTH] = on->vector_width;
    values[HELD] = 4;
    return true;
}

static bool plan_item_per_row(plan *out, const int *values) {
    return plan_scan(out, &(division){"item_per_row", values[GROUP_SIZE], 1, values[WIDTH],
                                      values[HELD], INNER_COLUMN, true});
}

// Two vectors of 16 bytes fill a sector of a GPU's cache.
static bool suggest_group_per_row(const problem *p, const target *on, int64_t *values) {
    values[GROUP_SIZE] = suggest_group_size(on);
    values[WIDTH] = suggest_width(p, on);
    values[HELD] = 2;
    return true;
}

static bool plan_group_per_row(plan *out, const int *values) {
    int64_t members =
        divide_up(out->problem->layout.columns, (int64_t)values[WIDTH] * values[HELD]);
    int team = (int)smaller(power_of_two_above(members), values[GROUP_SIZE]);
    return plan_scan(out, &(division){"group_per_row", values[GROUP_SIZE], team, values[WIDTH],
                                      values[HELD], INNER_COLUMN, true});
}

static bool plan_plain(plan *out, const int *values) {
    return plan_scan(out, &(division){"plain", values[GROUP_SIZE], 1, 1, 1, INNER_COLUMN, false});
}

static const parameter vectors_per_item = PARAMETER("vectors_per_item", 1, 2, 4);

static const variant across_rows = {"across_rows",
                                    {&group_size_parameter, &width_parameter, &vectors_per_item},
                                    suggest_across_rows,
                                    plan_across_rows,
                                    FOR_ANY};
static const variant item_per_row = {
    "item_per_row",
    {&cpu_group_size_parameter, &cpu_width_parameter, &vectors_per_item},
    suggest_item_per_row,
    plan_item_per_row,
    FOR_CPUS};
static const variant group_per_row = {
    "group_per_row",
    {&gpu_group_size_parameter, &width_parameter, &vectors_per_item},
    suggest_group_per_row,
    plan_group_per_row,
    FOR_GPUS};
static const variant plain = {"plain", {&group_size_parameter}, suggest_plain, plan_plain, FOR_ANY};
static const variant *const variants[] = {&across_rows, &item_per_row, &group_per_row, &plain,
                                          NULL};

extern const kernel_source cumulative_sum_source;

const descriptor cumulative_sum_descriptor = {
    DESCRIBE(cumulative_sum, OCELLUS_CUMULATIVE_SUM_INIT, axis),
    .source = &cumulative_sum_source,
    .tensors =
        {
            [X] = {FIELD(args_type, x), INPUT, FLOAT_TYPES | INDEX_TYPES},
            [Y] = {FIELD(args_type, y), OUTPUT, PRIMARY_TYPE, &primary_shape, .may_be = BIT(X)},
        },
    .scalars = {[AXIS] = {FIELD(args_type, axis), INTEGER}},
    .primary = X,
    .check = check_one_axis,
    .arrange = arrange,
    .variants = variants,
};

ocellus_status ocellus_cumulative_sum(ocellus_context *ctx,
                                      const ocellus_cumulative_sum_args *args) {
    return dispatch(ctx, &cumulative_sum_descriptor, args);
}
