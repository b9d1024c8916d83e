#include "ops/families/taps.h"

#include "ops/families/tunables.h"
#include "runtime/device/workarounds.h"

#include <math.h>

static bool fits_narrow_positions(const axis_map *axis) {
    double farthest = ((double)axis->output.value + 1) * (double)axis->scale.value +
                      ((double)axis->input.value + 1) * (double)axis->denominator.value +
                      (double)axis->window * (double)axis->dilation.value +
                      fabs((double)axis->offset);
    return farthest < (double)NARROW_INDEX_LIMIT;
}

// How a launch's vectors lie.
typedef struct vectors {
    int slot, width, held;
    bool is_aligned; // Otherwise a vector may start anywhere, and may overlap the one before it.
} vectors;

static int64_t extent_of_lanes(const pass *s, int tensor, int slot) {
    if (slot == INNER_COLUMN)
        return s->p->layout.columns;
    bool is_input = tensor != WINNERS && tensor != output_side(s->p);
    return is_input ? s->axes.width.input.value : s->axes.width.output.value;
}

// The most lanes that a tensor moves at once.
static int64_t whole_lanes(const pass *s, int tensor, int slot, bool is_aligned) {
    int64_t extent = extent_of_lanes(s, tensor, slot);
    if (tensor != WINNERS && s->p->layout.stride[tensor][slot] != 1)
        return 1;
    if (!is_aligned)
        return power_of_two_below(extent);
    problem alone = *s->p;
    alone.present = tensor == WINNERS ? 0 : BIT(tensor);
    return smaller(layout_alignment(&alone, slot), INT64_C(1) << lowest_bit(16 | (uint64_t)extent));
}

// Takes as many of the lanes as either tensor can use, and as many held vectors as fit.
static vectors fit_vectors(const pass *s, int slot, int width, int held, bool is_aligned) {
    int64_t usable = is_aligned ? larger(whole_lanes(s, s->read, slot, true),
                                         whole_lanes(s, s->written, slot, true))
                                : power_of_two_below(larger(extent_of_lanes(s, s->read, slot),
                                                            extent_of_lanes(s, s->written, slot)));
    width = (int)smaller(width, usable);
    int64_t unit = slot == INNER_COLUMN ? width : 1;
    int64_t channels = s->p->layout.columns;
    int64_t needed = divide_up(channels, unit);
    // A last block that is not whole repeats some of the one before it, which may cost a third
    // more. Aligned vectors of channels are interleaved, and their blocks must be whole.
    int64_t spare = is_aligned && slot == INNER_COLUMN ? 0 : needed / 3;
    while (held > 1 && (held * unit > channels || (held - needed % held) % held > spare))
        held /= 2;
    return (vectors){slot, width, held, is_aligned};
}

static int64_t block_count(const pass *s, vectors v) {
    return divide_up(s->p->layout.columns, (int64_t)v.held * (v.slot == INNER_ROW ? 1 : v.width));
}

static launch *launch_pass(plan *out, const pass *s, const char *kernel, int64_t items,
                           int group_size, vectors v, bool wants_streaming) {
    // A chain of this many equal terms keeps the bound of docs/operators.md.
    enum { LONGEST_CHAIN = 64 };
    const kernel_scalars *axes = &s->axes;
    launch *step = plan_launch(out, kernel, items, group_size);
    step->work = taps_of_pass(s);
    int64_t in_vectors = 0;
    const int used[] = {s->read, s->written, s->winner_bytes ? WINNERS : s->written};
    for (int i = 0; i < COUNT_OF(used); i++)
        if (whole_lanes(s, used[i], v.slot, v.is_aligned) >= larger(v.width, 2))
            in_vectors |= BIT(used[i]);
    launch_define(step, "WIDTH", v.width);
    launch_define(step, "LANES_ARE_ROWS", v.slot == INNER_ROW);
    launch_define(step, "ALIGNED", v.is_aligned);
    launch_define(step, "IN_VECTORS", in_vectors);
    launch_define(step, "HELD", v.held);
    launch_define(step, "STREAMING",
                  wants_streaming && s->written == RESULT &&
                      whole_lanes(s, RESULT, v.slot, true) == 16);
    // The kernels do not load through a cursor, so its spacings need not make programs differ.
    launch_define(step, "SPACINGS", 0);
    launch_define(step, "ONE_COLUMN_AXIS", 1);
    launch_define(step, "BACKWARD", s->is_backward);
    launch_define(step, "WINNER_BYTES", s->winner_bytes);
    launch_define(step, "HAS_DEPTH", problem_primary(s->p)->rank == FIRST_SPATIAL_AXIS + 3);
    launch_define(step, "MANY_TAPS", taps_per_element(s) > LONGEST_CHAIN);
    launch_define(step, "NARROW_POSITIONS",
                  step->is_narrow && fits_narrow_positions(&axes->width) &&
                      fits_narrow_positions(&axes->height) && fits_narrow_positions(&axes->depth));
    return step;
}

// plan.c's estimate for SHORT_LOOPS counts each element once, which is too few where windows
// overlap.
static bool keeps_loops_short(plan *out) {
    enum { TURNS_PER_TAP = 3 };
    const launch *step = plan_last_launch(out);
    if ((out->target->workarounds & BIT(SHORT_LOOPS)) &&
        TURNS_PER_TAP * step->work > UINT16_MAX * (double)step->items)
        out->obstacle = LOOPS_TOO_LONG;
    return out->obstacle == NO_OBSTACLE;
}

typedef bool pass_planner(plan *out, const pass *s, const int *values);

static bool plan_passes(plan *out, const int *values, pass_planner *plan_pass) {
    pass last = last_pass(out->problem);
    int64_t winners = last.winner_bytes * geometry_count(&last.p->tensors[SOURCE]);
    pass first = {last.p, last.axes, false, X, WINNERS, last.winner_bytes};
    plan_need_scratch(out, divide_up(winners, sizeof(cl_uint)) * (int64_t)sizeof(cl_uint));
    return (winners == 0 || (plan_pass(out, &first, values) && keeps_loops_short(out))) &&
           plan_pass(out, &last, values) && keeps_loops_short(out);
}

// Lanes follow the layout of the larger tensor. The other's accesses are strided if it differs.
static bool prefers_width(const problem *p) {
    bool source_is_larger =
        geometry_count(&p->tensors[SOURCE]) > geometry_count(&p->tensors[RESULT]);
    return !is_channels_last(&p->tensors[source_is_larger ? SOURCE : RESULT]);
}

enum { WIDTH, HELD, GROUP_SIZE, ITEMS_PER_CORE = GROUP_SIZE, STREAMING, PREFETCH };

static void suggest_for_cpu(const problem *p, const target *on, int64_t *values) {
    values[WIDTH] = on->vector_width;
    values[ITEMS_PER_CORE] = 4;
    values[STREAMING] = suggest_streaming(p, on);
    values[PREFETCH] = problem_traffic(p) > (double)on->cache_bytes / 4;
}

// The entries of a table of taps on a CPU's stack.
enum { LISTED_TAPS = 512 };

// A work-item lists the taps of its strip first, so it takes as many rows as the cores allow.
static launch *launch_strips(plan *out, const pass *s, const char *kernel, vectors v,
                             const int *values, int64_t rows, int64_t strip, int64_t strips) {
    if (most_taps(s, &s->axes.height) > LISTED_TAPS)
        return NULL;
    int64_t runs = divide_up(values[ITEMS_PER_CORE] * out->target->compute_units, strips);
    int64_t per_run = divide_up(rows, runs);
    launch *step =
        launch_pass(out, s, kernel, divide_up(rows, per_run) * strips, 1, v, values[STREAMING]);
    SET_SPLIT(step, .blocks = divisor_of(block_count(s, v)), .strip = divisor_of(strip),
              .strips = strips, .per_run = per_run);
    launch_define(step, "PREFETCH", values[PREFETCH]);
    launch_define(step, "LISTED_TAPS", LISTED_TAPS);
    return step;
}

static bool suggest_item_per_pixel_run(const problem *p, const target *on, int64_t *values) {
    suggest_for_cpu(p, on, values);
    values[HELD] = 8;
    return true;
}

static bool plan_pixels_pass(plan *out, const pass *s, const int *values) {
    vectors v = fit_vectors(s, INNER_COLUMN, values[WIDTH], values[HELD], false);
    int64_t width = result_extent(s, &s->axes.width);
    // The table of columns needs one spare entry.
    int64_t most = (LISTED_TAPS - 1) / larger(most_taps(s, &s->axes.width), 1);
    if (most == 0)
        return false;
    int64_t wanted = divide_up(values[ITEMS_PER_CORE] * out->target->compute_units, result_rows(s));
    int64_t strip = smaller(divide_up(width, wanted), most);
    return launch_strips(out, s, "item_per_pixel_run", v, values, result_rows(s), strip,
                         divide_up(width, strip));
}

static bool plan_item_per_pixel_run(plan *out, const int *values) {
    return plan_passes(out, values, plan_pixels_pass);
}

static void launch_coalesced(plan *out, const pass *s, const char *kernel, int group_size,
                             vectors v) {
    int64_t blocks = result_rows(s) * result_extent(s, &s->axes.width) * block_count(s, v);
    int64_t per_run = divide_up(blocks, MAX_ITEMS);
    launch *step = launch_pass(out, s, kernel, divide_up(blocks, per_run), group_size, v, false);
    SET_SPLIT(step, .blocks = divisor_of(block_count(s, v)), .per_run = per_run);
}

// A second vector shares the arithmetic that finds the taps, and doubles the loads in flight. It is
// taken where half as many work-items still fill the device, and still read whole cache lines.
static bool suggest_coalesced_channels(const problem *p, const target *on, int64_t *values) {
    values[WIDTH] = suggest_width(p, on);
    values[GROUP_SIZE] = suggest_group_size(on);
    int64_t items = geometry_count(&p->tensors[RESULT]) / values[WIDTH];
    values[HELD] =
        p->layout.columns >= 16 * values[WIDTH] && items >= 2048 * core_count(on) ? 2 : 1;
    return true;
}

static bool plan_coalesced_pass(plan *out, const pass *s, const int *values) {
    launch_coalesced(out, s, "coalesced_channels", values[GROUP_SIZE],
                     fit_vectors(s, INNER_COLUMN, values[WIDTH], values[HELD], true));
    return true;
}

static bool plan_coalesced_channels(plan *out, const int *values) {
    return plan_passes(out, values, plan_coalesced_pass);
}

static bool plan_plain_pass(plan *out, const pass *s, const int *values) {
    launch_coalesced(out, s, "plain", values[0], (vectors){INNER_COLUMN, 1, 1, true});
    return true;
}

static bool plan_plain(plan *out, const int *values) {
    return plan_passes(out, values, plan_plain_pass);
}

// The vectors of the line that a strip of so many vectors needs. The strip's first and last columns
// each round their position, and the line may start up to a vector early.
static int64_t line_vectors(const pass *s, int64_t strip, int width) {
    const axis_map *axis = &s->axes.width;
    double ratio = (double)axis->scale.value / (double)axis->denominator.value;
    double advance = (double)(strip * width - 1) * (s->is_backward ? 1 / ratio : ratio);
    double columns =
        advance + (double)((s->is_backward ? axis->reach_back : axis->reach) + width + 1);
    return larger(divide_up((int64_t)fmin(columns, (double)source_extent(s, axis)), width), 1);
}

// The vectors in a strip whose line fits, up to `most`. It is 0 if not even one fits.
static int64_t fit_strip(const pass *s, int width, int64_t most, int64_t line_length) {
    // The second step adds a row's taps in one chain, so they must be few.
    enum { MOST_TERMS = 32 };
    if (s->written == RESULT && most_taps(s, &s->axes.width) > MOST_TERMS)
        return 0;
    int64_t strip = smaller(divide_up(result_extent(s, &s->axes.width), width), most);
    while (strip > 0 && line_vectors(s, strip, width) * width > line_length)
        strip = strip * 7 / 8;
    return strip;
}

static bool suggest_item_per_strip(const problem *p, const target *on, int64_t *values) {
    suggest_for_cpu(p, on, values);
    values[HELD] = 4;
    // Narrower vectors would leave a cache line of each held channel half written, which stalls.
    values[STREAMING] &= on->vector_width * dtype_size(problem_primary(p)->dtype) >= 64;
    return prefers_width(p);
}

static bool plan_item_strip_pass(plan *out, const pass *s, const int *values) {
    enum { LINE_LENGTH = 1024, TABLE_LENGTH = 128 };
    vectors v = fit_vectors(s, INNER_ROW, values[WIDTH], values[HELD], false);
    int64_t width = result_extent(s, &s->axes.width);
    int64_t most = TABLE_LENGTH / larger(most_taps(s, &s->axes.width), 1);
    int64_t strip = fit_strip(s, v.width, most, LINE_LENGTH);
    // The last of several strips also takes the row's partial vector.
    strip -= strip * v.width < width;
    if (v.width == 1 || strip < 1)
        return false;
    launch *step =
        launch_strips(out, s, "item_per_strip", v, values, result_rows(s) * block_count(s, v),
                      strip, divide_up(larger(width / v.width, 1), strip));
    if (!step)
        return false;
    launch_define(step, "LINE_LENGTH", LINE_LENGTH);
    launch_define(step, "TABLE_LENGTH", TABLE_LENGTH);
    return true;
}

static bool plan_item_per_strip(plan *out, const int *values) {
    return plan_passes(out, values, plan_item_strip_pass);
}

static bool suggest_group_per_strip(const problem *p, const target *on, int64_t *values) {
    values[WIDTH] = suggest_width(p, on);
    values[HELD] = 16 / values[WIDTH] / (last_pass(p).winner_bytes ? 2 : 1);
    values[GROUP_SIZE] = smaller(on->max_group_size, 128);
    return prefers_width(p);
}

// The lines have 16 bytes for each work-item, or a whole vector. A group takes as many rows as that
// holds, but no more than give each work-item two vectors of results.
static bool plan_group_strip_pass(plan *out, const pass *s, const int *values) {
    vectors v = fit_vectors(s, INNER_ROW, values[WIDTH], values[HELD], true);
    int group_size = values[GROUP_SIZE];
    int64_t line_length = group_size * larger(v.width, 4);
    int64_t most = 2 * line_length / v.width;
    int64_t strip = fit_strip(s, v.width, most, line_length);
    if (strip == 0)
        return false;
    int64_t row = divide_up(result_extent(s, &s->axes.width), v.width);
    int64_t strips = divide_up(row, strip);
    strip = divide_up(row, strips);
    int64_t pitch = line_vectors(s, strip, v.width);
    int64_t per_run = smaller(line_length / v.width / pitch, most / strip);
    int64_t groups = divide_up(result_rows(s) * block_count(s, v), per_run) * strips;
    launch *step = launch_pass(out, s, "group_per_strip", items_of_teams(groups, group_size),
                               group_size, v, false);
    SET_SPLIT(step, divisor_of(block_count(s, v)), divisor_of(strip), divisor_of(pitch), strips,
              per_run);
    launch_define(step, "LINE_LENGTH", line_length);
    step->local_bytes = (line_length + line_length / 32) * v.held * (s->winner_bytes ? 8 : 4) + 4;
    return true;
}

static bool plan_group_per_strip(plan *out, const int *values) {
    return plan_passes(out, values, plan_group_strip_pass);
}

static const parameter vectors_per_item = PARAMETER("vectors_per_item", 1, 2, 4, 8);

const variant item_per_strip = {
    "item_per_strip",
    {&cpu_width_parameter, &vectors_per_item, &items_per_core_parameter, &streaming_parameter,
     &prefetch_parameter},
    suggest_item_per_strip,
    plan_item_per_strip,
    FOR_CPUS,
    &needs_cpu_stack,
};
const variant item_per_pixel_run = {
    "item_per_pixel_run",
    {&cpu_width_parameter, &vectors_per_item, &items_per_core_parameter, &streaming_parameter,
     &prefetch_parameter},
    suggest_item_per_pixel_run,
    plan_item_per_pixel_run,
    FOR_CPUS,
    &needs_cpu_stack,
};
const variant group_per_strip = {
    "group_per_strip",
    {&gpu_width_parameter, &vectors_per_item, &gpu_group_size_parameter},
    suggest_group_per_strip,
    plan_group_per_strip,
    FOR_GPUS,
};
const variant coalesced_channels = {
    "coalesced_channels",
    {&gpu_width_parameter, &vectors_per_item, &group_size_parameter},
    suggest_coalesced_channels,
    plan_coalesced_channels,
    FOR_GPUS,
};
const variant plain_taps = {"plain", {&group_size_parameter}, suggest_plain, plan_plain, FOR_ANY};
