#include "ops/families/windows.h"

#include "cl/families/windows/windows.h"
#include "ops/common/operator.h"
#include "ops/families/tunables.h"

#include <math.h>

// Up to this reach a window is unrolled, and fits in registers.
enum { SHORT_REACH = 8 };

enum { GROUP_SIZE, WIDTH, PER_ITEM, STREAMING, CHANNELS };

ocellus_status check_window(const problem *p) {
    TRY(require_scalar(p, WINDOW_SIZE, p->scalars[WINDOW_SIZE] >= 1, "1 or more"));
    TRY(require_finite(p, WINDOW_K));
    TRY(require_finite(p, WINDOW_ALPHA));
    TRY(require_finite(p, WINDOW_BETA));
    return require_axis(p, WINDOW_AXIS);
}

// The window's size, capped where it covers all channels from any of them.
static int64_t window_size(const problem *p) {
    return (int64_t)fmin(p->scalars[WINDOW_SIZE], 2 * (double)p->layout.columns + 1);
}

static int64_t reach_before(const problem *p) {
    return (window_size(p) - 1) / 2;
}

static int64_t reach_after(const problem *p) {
    return window_size(p) / 2;
}

void arrange_window(problem *p) {
    // An even window is lopsided, so the channels must keep their direction.
    unsigned channels = BIT(axis_of(p, WINDOW_AXIS));
    layout_rows(p, channels, channels);
    SET_KERNEL_SCALARS(p, .reach_before = reach_before(p), .reach_after = reach_after(p),
                       .k = (float)p->scalars[WINDOW_K], .alpha = (float)p->scalars[WINDOW_ALPHA],
                       .beta = (float)p->scalars[WINDOW_BETA]);
    if (reach_after(p) > SHORT_REACH)
        p->operations = 2 * (double)window_size(p) * (double)(p->layout.rows * p->layout.columns);
}

static bool is_short(const problem *p) {
    return reach_after(p) <= SHORT_REACH;
}

static bool is_backward(const problem *p) {
    return main_output(p->op) > 1; // It has two inputs.
}

static bool has_adjacent_channels(const problem *p) {
    return layout_spacing(&p->layout, p->op->primary, INNER_COLUMN) == DENSE;
}

static bool has_long_planes(const problem *p, const target *on) {
    return layout_spacing(&p->layout, p->op->primary, INNER_ROW) == DENSE &&
           p->layout.extent[INNER_ROW] >= 8 * (int64_t)on->vector_width;
}

static launch *launch_window(plan *out, const char *kernel, int64_t items, int group_size,
                             bool unrolled) {
    const problem *p = out->problem;
    launch *step = plan_launch(out, kernel, items, group_size);
    double quarters = 4 * p->scalars[WINDOW_BETA];
    launch_define(step, "QUARTERS",
                  quarters == 2 || quarters == 3 || quarters == 4 ? (int)quarters : 0);
    launch_define(step, "BEFORE", unrolled ? reach_before(p) : -1);
    launch_define(step, "AFTER", unrolled ? reach_after(p) : -1);
    return step;
}

// The gradient of a long window takes two passes if scratch allows, and far longer if not.
static void launch_direct(plan *out, const char *kernel, int group_size, int width, int64_t run,
                          bool streaming, bool unrolled) {
    const problem *p = out->problem;
    const layout *space = &p->layout;
    int64_t scratch = space->rows * space->columns * (int64_t)sizeof(float);
    bool takes_two = is_backward(p) && !is_short(p) && scratch <= out->target->scratch_limit;
    int64_t items = layout_row_tiles(space, (int)run, INNER_ROW) * space->columns;
    bool dense = layout_spacing(space, main_output(p->op), INNER_ROW) == DENSE;
    for (int pass = takes_two ? FIRST_PASS : ONLY_PASS; pass <= takes_two * SECOND_PASS; pass++) {
        launch *step = launch_window(out, kernel, smaller(items, MAX_ITEMS), group_size, unrolled);
        SET_SPLIT(step, .run_length = run);
        if (is_backward(p) && !takes_two)
            step->work = p->operations / 2 * (double)window_size(p);
        launch_vectors(step, p, width, INNER_ROW);
        launch_define(step, "PASS", pass);
        launch_define(step, "STREAMING", streaming && dense && pass != FIRST_PASS);
    }
    if (takes_two)
        plan_need_scratch(out, scratch);
}

static bool suggest_item_per_run(const problem *p, const target *on, int64_t *values) {
    values[GROUP_SIZE] = 1;
    values[WIDTH] = on->vector_width;
    values[PER_ITEM] = 4096;
    values[STREAMING] = suggest_streaming(p, on) && p->layout.extent[INNER_ROW] >= 1024;
    return (!is_short(p) || (!is_backward(p) && has_long_planes(p, on)));
}

static bool plan_item_per_run(plan *out, const int *values) {
    const problem *p = out->problem;
    launch_direct(out, "item_per_run", values[GROUP_SIZE], values[WIDTH], values[PER_ITEM],
                  values[STREAMING], is_short(p) && !is_backward(p));
    return true;
}

enum { RING_WIDTH, RING_RUN };

static bool suggest_ring(const problem *p, const target *on, int64_t *values) {
    values[RING_WIDTH] = on->vector_width;
    values[RING_RUN] = smaller(p->layout.rows / (4 * on->compute_units), 256);
    return has_long_planes(p, on);
}

static bool plan_ring(plan *out, const int *values) {
    const problem *p = out->problem;
    launch *step =
        launch_window(out, "ring_of_channels",
                      layout_row_tiles(&p->layout, values[RING_RUN], INNER_ROW), 1, true);
    SET_SPLIT(step, 0);
    launch_vectors(step, p, values[RING_WIDTH], INNER_ROW);
    launch_define(step, "RUN", values[RING_RUN]);
    return is_short(p);
}

static launch *launch_sliding(plan *out, const char *kernel, int group_size, int width,
                              int64_t per_item, int channels) {
    const problem *p = out->problem;
    int slot = has_adjacent_channels(p) ? INNER_COLUMN : INNER_ROW;
    if (slot == INNER_COLUMN)
        channels = (int)larger(channels, width);
    int64_t runs = divide_up(layout_row_tiles(&p->layout, width, slot), per_item);
    launch *step =
        launch_window(out, kernel, runs * divide_up(p->layout.columns, channels), group_size, true);
    SET_SPLIT(step, .tiles_per_item = per_item);
    launch_vectors(step, p, width, slot);
    launch_define(step, "CHANNELS", channels);
    launch_define(step, "RAGGED", slot == INNER_COLUMN && p->layout.columns % width != 0);
    return step;
}

static bool suggest_sliding(const problem *p, const target *on, int64_t *values) {
    int64_t lanes = has_adjacent_channels(p) ? 1 : on->vector_width;
    values[GROUP_SIZE] = 1;
    values[WIDTH] = on->vector_width;
    values[PER_ITEM] = suggest_per_item(on, p->layout.rows / lanes, p->layout.columns * lanes);
    values[STREAMING] = suggest_streaming(p, on);
    values[CHANNELS] = 4096;
    return true;
}

static bool plan_sliding(plan *out, const int *values) {
    const problem *p = out->problem;
    if (!is_short(p))
        return false;
    launch *step = launch_sliding(out, "sliding_window", values[GROUP_SIZE], values[WIDTH],
                                  values[PER_ITEM], values[CHANNELS]);
    launch_streaming(step, p,
                     values[STREAMING] && has_adjacent_channels(p) &&
                         layout_row_alignment(p) >= values[WIDTH]);
    return true;
}

// In NCHW, neighbouring work-items take neighbouring pixels, and each slides far. In channels-last
// they take neighbouring channels, and each slides only a little, or they would lie far apart.
static bool suggest_coalesced(const problem *p, const target *on, int64_t *values) {
    values[GROUP_SIZE] = suggest_group_size(on);
    values[WIDTH] = suggest_width(p, on);
    values[PER_ITEM] = has_adjacent_channels(p) ? 4 + 4 * is_backward(p) : 32;
    return true;
}

static bool plan_coalesced(plan *out, const int *values) {
    const problem *p = out->problem;
    if (!is_short(p))
        return false;
    int64_t width = has_adjacent_channels(p) ? smaller(values[WIDTH], layout_row_alignment(p)) : 1;
    launch *step = launch_sliding(out, "coalesced_window", values[GROUP_SIZE], (int)width, 1,
                                  values[PER_ITEM]);
    launch_define(step, "ALIGNED", 1);
    return true;
}

static bool plan_plain(plan *out, const int *values) {
    launch_direct(out, "plain", values[GROUP_SIZE], 1, 1, false, false);
    return true;
}

static const parameter run_length = PARAMETER("run_length", 256, 1024, 4096, 16384);
static const parameter ring_run_length = PARAMETER("run_length", 64, 128, 256, 512, 1024);
static const parameter units_per_item = PARAMETER("units_per_item", 1, 4, 16, 64, 256, 1024);
static const parameter long_slide = PARAMETER("channels_per_item", 16, 32, 64, 4096);
static const parameter short_slide = PARAMETER("channels_per_item", 4, 8, 16, 32, 64, 128);

static const variant item_per_run = {
    "item_per_run",
    {&cpu_group_size_parameter, &cpu_width_parameter, &run_length, &streaming_parameter},
    suggest_item_per_run,
    plan_item_per_run,
    FOR_CPUS,
};
static const variant ring = {"ring_of_channels",
                             {&cpu_width_parameter, &ring_run_length},
                             suggest_ring,
                             plan_ring,
                             FOR_CPUS};
static const variant sliding = {
    "sliding_window",
    {&cpu_group_size_parameter, &cpu_width_parameter, &units_per_item, &streaming_parameter,
     &long_slide},
    suggest_sliding,
    plan_sliding,
    FOR_CPUS,
};
static const variant coalesced = {
    "coalesced_window", {&group_size_parameter, &width_parameter, &short_slide},
    suggest_coalesced,  plan_coalesced,
    FOR_GPUS,
};
static const variant plain = {"plain", {&group_size_parameter}, suggest_plain, plan_plain, FOR_ANY};

const variant *const window_variants[] = {&item_per_run, &sliding, &coalesced, &plain, NULL};
const variant *const window_gradient_variants[] = {&ring,      &item_per_run, &sliding,
                                                   &coalesced, &plain,        NULL};
