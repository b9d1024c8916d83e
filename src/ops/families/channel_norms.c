#include "ops/families/channel_norms.h"

#include "cl/ops/channel_norm_backward.h"
#include "ops/common/norm_groups.h"

#include <stdlib.h>

enum { GROUP_SIZE, WIDTH, GROUPS_PER_UNIT, STREAMING, PREFETCH };

// The most tiles that a CPU's work-item has sums or coefficients for.
enum { CPU_TILES = 32 };

// The steps of a team's member. Fewer would not pay for the team's reductions. With more, a part's
// first quarter would leave a GPU's cache before it is read again.
enum { LEAST_STEPS = 4, MOST_STEPS = 32 };

// A team that still fills a sub-group on most GPUs.
enum { SMALL_TEAM = 32 };

static int64_t channel_count(const problem *p) {
    return p->layout.extent[INNER_ROW];
}

static int64_t image_count(const problem *p) {
    return is_group_norm(p) ? p->layout.extent[INNER_ROW - 1] : 1;
}

static bool is_training(const problem *p) {
    kernel_scalars scalars;
    memcpy(&scalars, p->packed_scalars, sizeof scalars);
    return scalars.training;
}

// Only the gradients read the mean.
static bool wants_channel_sums(const problem *p) {
    return problem_reads(p, MEAN) && (problem_has(p, DWEIGHT) || problem_has(p, DBIAS));
}

static bool needs_sums(const problem *p) {
    return (is_training(p) || wants_channel_sums(p)) && image_count(p) > 0;
}

// Whether a tensor's channels lie closer together than its positions.
static bool lies_across(const problem *p, int tensor) {
    const int64_t *strides = p->layout.stride[tensor];
    return channel_count(p) > 1 &&
           (p->layout.columns <= 1 || llabs(strides[INNER_ROW]) < llabs(strides[INNER_COLUMN]));
}

// How a launch lays its vectors and teams over the tensors, in the words of tiles.cl.
typedef struct channel_tiling {
    int slot; // That the lanes run along.
    int group_size, width, team, tiles_at_once;
    int64_t tile;          // Its channels.
    int64_t steps;         // Of a tile.
    int64_t wanted_groups; // How many work-groups would fill the device.
    bool streaming, prefetch;
} channel_tiling;

// The widest vectors that divide the axis in `slot`, and are aligned in all tensors.
static int aligned_width(const problem *p, int slot) {
    int64_t length = p->layout.extent[slot];
    return (int)clamped(length & -length, 1, layout_alignment(p, slot));
}

// Along a run, a lone work-item's vectors may overlap. Across the channels a last, partial one is
// slow, so it is better to halve them all.
static int lone_tile_width(const problem *p, int slot, int most) {
    int64_t length = p->layout.extent[slot];
    int width = (int)smaller(most, power_of_two_below(length));
    if (slot == INNER_ROW && width == 16 && length % 16 == 8)
        return 8;
    return width < 4 ? 1 : width;
}

// A team has no more members than its steps keep busy. Across the channels, a work-group has enough
// teams to read a cache line of each position together.
static int team_size(const problem *p, const channel_tiling *cut, int dtype_bytes) {
    enum { LINE_BYTES = 128, LEAST_TEAM = 8 };
    int64_t enough = larger(power_of_two_above(cut->steps / LEAST_STEPS), LEAST_TEAM);
    int64_t teams = 1;
    if (cut->slot == INNER_ROW)
        teams = smaller(power_of_two_above(channel_count(p) / cut->width),
                        LINE_BYTES / (cut->width * dtype_bytes));
    return (int)clamped(cut->group_size / teams, 1, enough);
}

// The tiling for a choice's values that suits the layout of the tensor `guide`.
static channel_tiling tiling_for(const problem *p, const target *on, int guide, const int *values) {
    enum { MOST_TEAM_WIDTH = 8 };
    int group_size = values[GROUP_SIZE];
    int width = values[WIDTH];
    channel_tiling cut = {lies_across(p, guide) ? INNER_ROW : INNER_COLUMN, group_size,
                          .wanted_groups = values[GROUPS_PER_UNIT] * core_count(on),
                          .streaming = values[STREAMING], .prefetch = values[PREFETCH]};
    if (p->layout.stride[guide][cut.slot] != 1)
        cut.width = 1;
    else if (group_size == 1)
        cut.width = lone_tile_width(p, cut.slot, width);
    else
        cut.width = (int)smaller(smaller(width, MOST_TEAM_WIDTH), aligned_width(p, cut.slot));
    cut.tile = cut.slot == INNER_ROW ? cut.width : 1;
    int64_t run = larger(p->layout.extent[INNER_COLUMN], 1);
    cut.steps = p->layout.columns / run * (cut.slot == INNER_ROW ? run : run / cut.width);
    cut.team = team_size(p, &cut, (int)dtype_size(p->tensors[X].dtype));
    cut.tiles_at_once = on->is_cpu && group_size == 1 ? CPU_TILES : 1;
    return cut;
}

// The channels that a work-group takes at once.
static int64_t turn_channels(const channel_tiling *cut) {
    return cut->tile * cut->tiles_at_once * (cut->group_size / cut->team);
}

// Vectors are defined as if all optional tensors were there, and each run were a whole row.
static void define_vectors(launch *step, const problem *p, const channel_tiling *cut) {
    problem seen = *p;
    for (EACH_TENSOR(t, p->op))
        seen.present |= p->op->tensors[t].shape == &primary_shape ? 0 : BIT(t);
    if (cut->group_size > 1) {
        launch_aligned_vectors(step, &seen, cut->width, cut->slot);
        return;
    }
    if (cut->slot == INNER_COLUMN && cut->width > 1)
        seen.layout.column_axes = 1;
    launch_vectors(step, &seen, cut->width, cut->slot);
}

// A streaming store must fill whole cache lines at once.
static bool can_stream(const problem *p, const channel_tiling *cut) {
    bool fills_lines =
        cut->slot == INNER_COLUMN || cut->width * dtype_size(p->tensors[X].dtype) == CPU_LINE_BYTES;
    return cut->group_size == 1 && cut->width > 1 && p->layout.stride[RESULT][cut->slot] == 1 &&
           aligned_width(p, cut->slot) == 16 && fills_lines;
}

// Launches a work-group for each part of each span, in each of so many images.
static launch *launch_tasks(plan *out, const char *kernel, const channel_tiling *cut,
                            int64_t images, work_split split) {
    const problem *p = out->problem;
    int64_t items = items_of_teams(images * split.spans * split.parts, cut->group_size);
    launch *step = plan_launch(out, kernel, items, cut->group_size);
    COPY_SPLIT(step, split);
    define_vectors(step, p, cut);
    launch_define(step, "GROUPED", is_group_norm(p));
    launch_define(step, "TEAM", cut->team);
    launch_define(step, "INTERLEAVED", cut->slot == INNER_ROW);
    launch_define(step, "TILES_AT_ONCE", cut->tiles_at_once);
    launch_define(step, "RAGGED_TILES", channel_count(p) % cut->tile != 0);
    launch_define(step, "STREAMING", cut->streaming && can_stream(p, cut));
    launch_define(step, "PREFETCH", cut->prefetch);
    step->local_bytes =
        cut->team > 1 ? 4 * (int64_t)sizeof(float) * cut->tile * cut->group_size : 0;
    return step;
}

// Sets the fields that all of a plan's launches share, and asks for their scratch.
static void lay_out_scratch(plan *out, work_split *split, int64_t widest_tile) {
    const problem *p = out->problem;
    split->summed_parts = needs_sums(p) ? split->parts : 0;
    split->pitch = divide_up(channel_count(p), widest_tile) * widest_tile;
    int64_t lines = needs_sums(p) ? SUMMARY_LINES + RECORD_LINES * split->parts : 0;
    plan_need_scratch(out, image_count(p) * lines * split->pitch * (int64_t)sizeof(float));
}

static void set_span(work_split *split, int64_t channels, int64_t span) {
    split->span = span;
    split->spans = divide_up(channels, span);
}

// Gives each work-group so many whole norm groups, and all their steps.
static void span_norm_groups(const problem *p, work_split *split, int64_t groups) {
    split->span = groups * larger(p->sizes[GROUP_CHANNELS_SIZE], 1);
    split->spans = divide_up(p->sizes[GROUPS_SIZE], groups);
    split->parts = 1;
}

// The write stage without its steps, which leaves only the outputs for each channel.
static void launch_channel_outputs(plan *out, const channel_tiling *cut, work_split split) {
    set_span(&split, channel_count(out->problem), turn_channels(cut));
    split.parts = 1;
    split.part_length = 0;
    launch_tasks(out, "split_channels_write", cut, 1, split);
}

// The elements that a CPU's work-item should take: its share of the problem, within limits that
// hide the cost of starting it and keep what it reads twice in the cache.
static int64_t elements_per_item(const problem *p, const channel_tiling *cut, int64_t most) {
    enum { LEAST_ELEMENTS = 8192 };
    return clamped(p->layout.rows * p->layout.columns / cut->wanted_groups, LEAST_ELEMENTS, most);
}

// The norm groups for each work-group of whole_channels: a multiple of the fewest that are whole
// tiles, and about the same for all.
static int64_t whole_groups(const problem *p, const channel_tiling *cut) {
    enum { CACHED_ELEMENTS = 16384 };
    int64_t each = larger(p->sizes[GROUP_CHANNELS_SIZE], 1);
    int64_t fewest = cut->tile / smaller(cut->tile, each & -each);
    int64_t channels = turn_channels(cut);
    if (cut->tiles_at_once > 1) {
        int64_t most = cut->slot == INNER_ROW ? INT64_MAX : CACHED_ELEMENTS;
        channels = elements_per_item(p, cut, most) / larger(p->layout.columns, 1);
    }
    int64_t most_spans = divide_up(larger(p->sizes[GROUPS_SIZE], 1), fewest);
    int64_t spans = divide_up(most_spans, larger(channels / (fewest * each), 1));
    return divide_up(most_spans, spans) * fewest;
}

static void launch_whole(plan *out, const channel_tiling *cut) {
    const problem *p = out->problem;
    work_split split = {.part_length = cut->steps};
    span_norm_groups(p, &split, whole_groups(p, cut));
    lay_out_scratch(out, &split, cut->tile);
    if (image_count(p) > 0)
        launch_tasks(out, "whole_channels", cut, image_count(p), split);
    if (image_count(p) != 1 && wants_channel_sums(p))
        launch_channel_outputs(out, cut, split);
}

// Each turn of a work-group waits for memory and for barriers, so its teams rather take a norm
// group's channels side by side.
static channel_tiling whole_tiling(const problem *p, const target *on, const int *values) {
    channel_tiling cut = tiling_for(p, on, X, values);
    int64_t each = larger(p->sizes[GROUP_CHANNELS_SIZE], 1);
    if (cut.slot == INNER_COLUMN)
        cut.team = (int)smaller(cut.team, larger(cut.group_size / (each & -each), SMALL_TEAM));
    return cut;
}

static bool plan_whole_channels(plan *out, const int *values) {
    channel_tiling cut = whole_tiling(out->problem, out->target, values);
    launch_whole(out, &cut);
    return true;
}

// Cuts the channels into spans and the steps into parts, for about the wanted work-groups.
static void cut_into_parts(const problem *p, const channel_tiling *cut, work_split *split) {
    enum { MOST_CPU_ELEMENTS = 262144, LEAST_CPU_STEPS = 32 };
    int64_t channels = channel_count(p);
    int64_t span = turn_channels(cut);
    int64_t length = 0;
    if (cut->tiles_at_once > 1) {
        int64_t elements = elements_per_item(p, cut, MOST_CPU_ELEMENTS);
        if (cut->slot == INNER_COLUMN)
            span = clamped(elements / p->layout.columns, 1, span);
        span = divide_up(divide_up(channels, cut->tile), divide_up(channels, span)) * cut->tile;
        length = larger(elements / (span / cut->tile * cut->width), LEAST_CPU_STEPS);
    } else {
        int64_t steps = image_count(p) * divide_up(channels, span) * cut->steps;
        length =
            clamped(steps / (cut->wanted_groups * cut->team), LEAST_STEPS, MOST_STEPS) * cut->team;
    }
    set_span(split, channels, span);
    int64_t whole = cut->team * (int64_t)LEAST_STEPS;
    split->part_length =
        divide_up(divide_up(cut->steps, divide_up(cut->steps, length)), whole) * whole;
    split->parts = divide_up(cut->steps, split->part_length);
}

// A team takes a norm group. On a CPU the lanes take several, if batch norm's tiles have them.
static void launch_merge(plan *out, const channel_tiling *of_sums, work_split split) {
    const problem *p = out->problem;
    channel_tiling cut = *of_sums;
    cut.prefetch = false;
    if (cut.group_size > 1 || cut.slot == INNER_COLUMN || is_group_norm(p)) {
        cut.slot = INNER_COLUMN;
        cut.tile = cut.width = 1;
    }
    bool are_many = p->sizes[GROUP_CHANNELS_SIZE] * split.parts > 8 * (int64_t)SMALL_TEAM;
    cut.team = are_many ? cut.group_size : (int)smaller(cut.group_size, SMALL_TEAM);
    span_norm_groups(p, &split, turn_channels(&cut));
    launch_tasks(out, "split_channels_merge", &cut, image_count(p), split)->keeps_inputs = true;
}

// The sums follow the layout of x and the results their own, so a call may mix the two.
static bool plan_split_channels(plan *out, const int *values) {
    const problem *p = out->problem;
    if (p->layout.rows == 0 || p->layout.columns == 0)
        return false;
    channel_tiling reading = tiling_for(p, out->target, X, values);
    channel_tiling writing =
        tiling_for(p, out->target, problem_has(p, RESULT) ? RESULT : X, values);
    reading.streaming = false;
    work_split split = {0};
    cut_into_parts(p, &reading, &split);
    lay_out_scratch(out, &split, larger(reading.tile, writing.tile));
    if (needs_sums(p))
        launch_tasks(out, "split_channels_sum", &reading, image_count(p), split)->keeps_inputs =
            true;
    if (is_training(p))
        launch_merge(out, &reading, split);
    cut_into_parts(p, &writing, &split);
    if (problem_has(p, RESULT))
        launch_tasks(out, "split_channels_write", &writing, image_count(p), split);
    else
        launch_channel_outputs(out, &writing, split);
    return true;
}

// Across the channels, a CPU's vector is a whole cache line even if that takes two registers.
// Prefetching slows a problem down that is in the cache already.
static bool suggest_split_channels(const problem *p, const target *on, int64_t *values) {
    values[GROUP_SIZE] = on->is_cpu ? 1 : suggest_group_size(on);
    values[WIDTH] = on->is_cpu && lies_across(p, X) ? 16 : suggest_width(p, on);
    values[GROUPS_PER_UNIT] = on->is_cpu ? 2 : 8;
    values[STREAMING] = suggest_streaming(p, on);
    values[PREFETCH] = on->is_cpu && 2 * problem_traffic(p) > (double)on->cache_bytes;
    return true;
}

// One launch is best if it fills the device, or if the problem is too small for that to matter. On
// a CPU, a span across the channels must also be wide enough for the prefetcher, unless the problem
// is in the cache.
static bool suggest_whole_channels(const problem *p, const target *on, int64_t *values) {
    enum { FEW_ELEMENTS = 131072, WIDE_SPAN = 256, TWO_LINES = 32, FEW_STEPS = 16 };
    suggest_split_channels(p, on, values);
    if (p->layout.rows == 0 || p->layout.columns == 0)
        return true;
    if (!needs_sums(p) || (problem_has(p, RESULT) && lies_across(p, RESULT) != lies_across(p, X)))
        return false;
    int suggested[] = {(int)power_of_two_below(values[GROUP_SIZE]), (int)values[WIDTH],
                       (int)values[GROUPS_PER_UNIT], 0, 0};
    channel_tiling cut = whole_tiling(p, on, suggested);
    work_split split = {0};
    span_norm_groups(p, &split, whole_groups(p, &cut));
    bool fills_device = image_count(p) * split.spans >= 2 * core_count(on);
    if (on->is_cpu) {
        bool is_wide =
            cut.slot == INNER_COLUMN || split.span >= smaller(channel_count(p), WIDE_SPAN);
        bool is_cached = 4 * problem_traffic(p) <= (double)on->cache_bytes &&
                         split.span >= TWO_LINES && image_count(p) * split.spans >= core_count(on);
        return (fills_device && is_wide) || is_cached ||
               p->layout.rows * p->layout.columns <= FEW_ELEMENTS;
    }
    int64_t turns = divide_up(split.span, turn_channels(&cut));
    return fills_device || turns * larger(cut.steps / cut.team, LEAST_STEPS) <= FEW_STEPS;
}

// A work-item takes a channel alone, one element at a time.
static bool plan_plain(plan *out, const int *values) {
    channel_tiling cut = {INNER_COLUMN,
                          values[GROUP_SIZE],
                          .width = 1,
                          .team = 1,
                          .tiles_at_once = 1,
                          .tile = 1,
                          .steps = out->problem->layout.columns};
    launch_whole(out, &cut);
    return true;
}

static bool suggest_plain_channels(const problem *p, const target *on, int64_t *values) {
    (void)p;
    values[GROUP_SIZE] = on->is_cpu ? 1 : smaller(on->max_group_size, SMALL_TEAM);
    return true;
}

// A work-group of 1 is a lone work-item. One above 256 might lack registers on a GPU.
static const parameter group_size = PARAMETER("group_size", 1, 32, 64, 128, 256);

#define PARAMETERS                                                                                 \
    {                                                                                              \
        &group_size, &width_parameter, &groups_per_unit_parameter, &streaming_parameter,           \
            &prefetch_parameter                                                                    \
    }

static const variant whole_channels = {
    "whole_channels", PARAMETERS, suggest_whole_channels, plan_whole_channels, FOR_ANY,
};
static const variant split_channels = {
    "split_channels", PARAMETERS, suggest_split_channels, plan_split_channels, FOR_ANY,
};
static const variant plain = {"plain", {&group_size}, suggest_plain_channels, plan_plain, FOR_ANY};

const variant *const channel_norm_variants[] = {&whole_channels, &split_channels, &plain, NULL};
