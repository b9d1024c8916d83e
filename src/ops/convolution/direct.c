// The variant of cl/ops/convolution/direct/.
#include "ops/convolution/product.h"

#include <stdlib.h>

enum { GROUP_SIZE, WIDTH, SUM_ROWS, SUM_VECTORS, PREFETCH };

// The most terms that one lane of a work-item adds up, and the most that need no chains: those
// of a 7 x 7 window.
enum { MOST_TERMS = 1024, ONE_CHAIN = 49 };

// The product as the kernel sees it.
typedef struct direct_product {
    product of;
    int lanes_along;
    int64_t channels; // Of the source, in a group.
} direct_product;

static direct_product direct_product_of(const problem *p) {
    direct_product d = {product_of(p)};
    product *of = &d.of;
    bool is_gradient = of->kind == WEIGHT_GRADIENT;
    d.channels = (is_gradient ? of->rows : of->depth)[FLAT];
    of->is_depthwise = d.channels == 1 && of->scalars.groups > 1;
    of->along_depth = true;
    of->along_flat = !is_gradient && d.channels > 1;
    // The tensor whose vectors are loaded or stored most decides.
    const int64_t *strides = p->layout.stride[is_gradient ? FILTER : RESULT];
    int slot = is_gradient ? DEPTH_SLOT(0) : ROW_SLOT(0);
    bool are_columns_adjacent =
        of->is_depthwise ? of->is_channels_last
                         : of->columns > 1 && llabs(strides[INNER_COLUMN]) < llabs(strides[slot]);
    d.lanes_along = are_columns_adjacent || p->layout.extent[slot] == 1 ? COLUMN_LANES
                    : is_gradient                                       ? DEPTH_LANES
                                                                        : ROW_LANES;
    return d;
}

static int64_t count_columns(const product *of) {
    return of->is_depthwise ? of->scalars.groups : of->columns;
}

// Whether the windows of a depthwise tile's rows overlap, and are short enough to unroll.
static bool slides(const direct_product *d) {
    enum { MOST_TAPS = 7 };
    int axis = d->lanes_along == ROW_LANES;
    const spatial_axis *along = &d->of.scalars.axes[axis];
    return d->of.is_depthwise && d->of.kind != WEIGHT_GRADIENT && along->phases == 1 &&
           abs(along->depth_step) == 1 && along->row_step < d->of.depth[axis] &&
           d->of.depth[axis] <= MOST_TAPS;
}

// The greatest count up to `most` that divides a number, or else `most`.
static int64_t divisor_up_to(int64_t number, int64_t most) {
    for (int64_t divisor = most; divisor > 1; divisor--)
        if (number % divisor == 0)
            return divisor;
    return smaller(number, most);
}

// In elements, from where its buffer is aligned.
static int64_t start_of(const problem *p, int tensor) {
    return problem_has(p, tensor) ? (p->layout.offset[tensor] | p->misalignment[tensor]) /
                                        dtype_size(p->tensors[tensor].dtype)
                                  : 0;
}

// The window along the width.
typedef struct shifting {
    int64_t taps, stride, padding;
} shifting;

// Its taps are 0 unless the lanes of a depthwise tile run along the width, in whole and aligned
// vectors of this many lanes.
static shifting shifting_of(const problem *p, const direct_product *d, int64_t width) {
    enum { MOST_TAPS = 5 };
    const layout *space = &p->layout;
    const spatial_axis *along = &d->of.scalars.axes[0];
    bool is_gradient = d->lanes_along == DEPTH_LANES;
    int64_t taps = (is_gradient ? d->of.rows : d->of.depth)[0];
    int64_t tap_step = is_gradient ? along->row_step : along->depth_step;
    shifting s = {taps, is_gradient ? along->depth_step : along->row_step,
                  -along->origin - smaller((taps - 1) * tap_step, 0)};
    bool shifts = d->of.is_depthwise && width > 1 &&
                  (is_gradient ||
                   (d->lanes_along == ROW_LANES && slides(d) && d->of.depth[1] <= MOST_TAPS)) &&
                  along->phases == 1 && llabs(tap_step) == 1 && taps <= MOST_TAPS &&
                  s.stride <= 2 && s.padding >= 0 && s.padding < taps;
    int64_t starts = along->extent | space->extent[is_gradient ? DEPTH_SLOT(0) : ROW_SLOT(0)];
    for (int t = SOURCE; t <= RESIDUAL && shifts; t++) {
        if (t != SOURCE &&
            (is_gradient ? t != FILTER : t == FILTER || t == BIAS || !problem_has(p, t)))
            continue;
        shifts &= space->stride[t][is_gradient ? DEPTH_SLOT(0) : ROW_SLOT(0)] == 1;
        starts |= start_of(p, t) | d->of.scalars.group_strides[t];
        for (int slot = 0; slot < LAYOUT_SLOTS; slot++)
            starts |= slot == DEPTH_SLOT(0) || slot == ROW_SLOT(0) ? 0 : space->stride[t][slot];
    }
    return shifts && starts % width == 0 ? s : (shifting){0};
}

static void suggest_cpu_tile(const direct_product *d, int64_t *values) {
    bool has_column_lanes = d->lanes_along == COLUMN_LANES;
    int64_t vectors = divide_up(count_columns(&d->of), has_column_lanes ? values[WIDTH] : 1);
    if (slides(d)) {
        values[SUM_VECTORS] = 1;
        values[SUM_ROWS] = d->of.scalars.axes[0].row_step > 1 ? 4 : 7;
        return;
    }
    if (d->of.is_depthwise)
        values[SUM_VECTORS] = has_column_lanes ? divisor_up_to(vectors, 3) : 1;
    else
        values[SUM_VECTORS] = divisor_up_to(vectors, has_column_lanes ? 2 : 4);
    values[SUM_ROWS] = clamped(12 / values[SUM_VECTORS], 1, 6);
}

// Lanes along the width must make whole, aligned vectors.
static void suggest_gpu_tile(const problem *p, const direct_product *d, int64_t *values) {
    bool has_column_lanes = d->lanes_along == COLUMN_LANES;
    while (!has_column_lanes && values[WIDTH] > 1 && shifting_of(p, d, values[WIDTH]).taps == 0)
        values[WIDTH] /= 2;
    int64_t vectors = divide_up(count_columns(&d->of), has_column_lanes ? values[WIDTH] : 1);
    values[SUM_VECTORS] =
        d->of.is_depthwise ? 1 : divisor_up_to(vectors, has_column_lanes ? 8 / values[WIDTH] : 4);
    values[SUM_ROWS] = has_column_lanes || values[WIDTH] < 8 ? 4 : 2;
}

static bool suggest_direct(const problem *p, const target *on, int64_t *values) {
    enum { FEW_CHANNELS = 4, FEW_COLUMNS = 64, CORE_CACHE_BYTES = 1 << 22 };
    direct_product d = direct_product_of(p);
    bool is_gradient = d.of.kind == WEIGHT_GRADIENT;
    values[GROUP_SIZE] = on->is_cpu ? 1 : smaller(on->max_group_size, 128);
    values[WIDTH] = suggest_width(p, on);
    values[PREFETCH] = on->is_cpu && problem_traffic(p) > CORE_CACHE_BYTES;
    if (on->is_cpu)
        suggest_cpu_tile(&d, values);
    else
        suggest_gpu_tile(p, &d, values);
    if (is_gradient)
        values[SUM_ROWS] = shifting_of(p, &d, values[WIDTH]).taps > 0 ? d.of.rows[0] : 3;
    if (d.of.rows[d.lanes_along == ROW_LANES] == 1)
        values[SUM_ROWS] = 1;
    if (d.of.is_depthwise || d.channels > FEW_CHANNELS || d.lanes_along != COLUMN_LANES)
        return d.of.is_depthwise;
    // A first layer's weight gradient pays on a CPU whose registers hold a row of the window.
    bool holds_taps = is_gradient && on->is_cpu && d.of.columns <= FEW_COLUMNS &&
                      d.of.rows[0] <= (on->vector_width == 16 ? 7 : 3);
    if (holds_taps)
        values[SUM_ROWS] = d.of.rows[0];
    return !is_gradient || holds_taps;
}

// Cuts a digit of `extent` into about `wanted` parts, and returns the extent of the largest.
static int64_t cut_digit(int64_t extent, int64_t wanted, int digit, work_split *split) {
    int64_t each = divide_up(extent, clamped(wanted, 1, larger(extent, 1)));
    split->digit_parts[digit] = each > 0 ? (int)smaller(divide_up(extent, each), MAX_ITEMS) : 1;
    split->parts *= split->digit_parts[digit];
    return each;
}

// Cuts a weight gradient's depth into at least `wanted` parts of at most MOST_TERMS, and returns
// the terms of the largest. The outermost digit goes first. But if a GPU's lanes run along the
// width, each of its vectors becomes a part before that, so that neighbours read neighbours.
static int64_t cut_depth(const plan *out, const direct_product *d, int width, int64_t wanted,
                         work_split *split) {
    enum { LEAST_TERMS = 32, MOST_NEIGHBOURS = 64 };
    int64_t extents[MOST_DIGITS] = {1, 1, 1, 1};
    for (int digit = 0; digit <= d->of.axes; digit++)
        extents[digit] = d->of.depth[digit < d->of.axes ? digit : FLAT];
    if (d->lanes_along == DEPTH_LANES)
        extents[0] = divide_up(extents[0], width);
    bool is_width_first =
        d->lanes_along == DEPTH_LANES && !out->target->is_cpu && extents[0] <= MOST_NEIGHBOURS;
    split->parts = 1;
    if (is_width_first)
        extents[0] = cut_digit(extents[0], extents[0], 0, split);
    for (int digit = MOST_DIGITS - 1; digit >= is_width_first && d->of.kind == WEIGHT_GRADIENT;
         digit--) {
        int64_t terms = extents[0] * extents[1] * extents[2] * extents[3];
        int64_t needed = terms > MOST_TERMS ? divide_up(2 * terms, MOST_TERMS) : 1;
        extents[digit] = cut_digit(
            extents[digit], larger(needed, smaller(wanted / split->parts, terms / LEAST_TERMS)),
            digit, split);
    }
    return extents[0] * extents[1] * extents[2] * extents[3];
}

// Whether all full vectors lie at multiples of their size.
static bool is_aligned(const problem *p, const direct_product *d, int width, unsigned tensors) {
    int64_t starts = count_columns(&d->of);
    for (EACH_PRESENT(t, p)) {
        if (!(tensors & BIT(t)))
            continue;
        starts |= start_of(p, t);
        starts |= d->of.is_depthwise ? p->layout.stride[t][INNER_COLUMN] * (d->of.columns > 1)
                                     : d->of.scalars.group_strides[t];
        for (int slot = INNER_COLUMN + 1; slot < LAYOUT_SLOTS; slot++)
            starts |= p->layout.extent[slot] > 1 ||
                              (t == SOURCE && slot != DEPTH_SLOT(FLAT) && slot != ROW_SLOT(FLAT))
                          ? p->layout.stride[t][slot]
                          : 0;
    }
    return starts % width == 0;
}

static int64_t column_stride(const problem *p, const product *of, int tensor) {
    return of->is_depthwise ? of->scalars.group_strides[tensor]
                            : p->layout.stride[tensor][INNER_COLUMN];
}

static void define_lanes(plan *out, launch *step, const direct_product *d, int width,
                         bool is_packed) {
    const problem *p = out->problem;
    if (d->lanes_along != COLUMN_LANES) {
        bool along_depth = d->lanes_along == DEPTH_LANES;
        unsigned others = along_depth ? dense_along(p, BIT(FILTER), DEPTH_SLOT(0))
                                      : dense_outputs(p, &d->of, true);
        launch_own_vectors(step, width, launch_source_runs(step, &d->of, along_depth) | others);
        return;
    }
    unsigned dense = dense_outputs(p, &d->of, false);
    dense |= column_stride(p, &d->of, SOURCE) == 1 ? BIT(SOURCE) : 0;
    dense |= column_stride(p, &d->of, FILTER) == 1 || is_packed ? BIT(FILTER) : 0;
    launch_own_vectors(step, width, dense);
    // A vector whose stride turns out to be 1 is loaded whole, also if it is not known as dense.
    unsigned whole = 0;
    for (int t = 0; t <= RESIDUAL; t++)
        whole |= column_stride(p, &d->of, t) == 1 && !(t == FILTER && is_packed) ? BIT(t) : 0;
    if (!out->target->is_cpu)
        launch_define(step, "ALIGNED", is_aligned(p, d, width, whole));
}

static void define_sliding(launch *step, const direct_product *d) {
    int axis = d->lanes_along == ROW_LANES;
    const spatial_axis *along = &d->of.scalars.axes[axis];
    if (!slides(d))
        return;
    launch_define(step, "TAPS", d->of.depth[axis]);
    launch_define(step, "TAP_STRIDE", along->row_step);
    launch_define(step, "IS_FLIPPED", along->depth_step < 0);
}

static void define_shifting(const plan *out, launch *step, const direct_product *d,
                            const int *values) {
    shifting s = shifting_of(step->problem, d, values[WIDTH]);
    if (s.taps == 0 || values[SUM_VECTORS] > 1 ||
        (d->lanes_along == DEPTH_LANES && values[SUM_ROWS] != s.taps))
        return;
    launch_define(step, "SHIFTS", s.taps);
    launch_define(step, "SHIFT_STRIDE", s.stride);
    launch_define(step, "SHIFT_PADDING", s.padding);
    launch_define(step, "ALIGNED", !out->target->is_cpu);
}

static bool plan_direct(plan *out, const int *values) {
    enum {
        CPU_ITEMS_PER_CORE = 4,
        GPU_ITEMS_PER_CORE = 1024,
        MOST_CPU_SUMS = 32,
        CACHED_ELEMENTS = 1 << 15
    };
    const problem *p = out->problem;
    const target *on = out->target;
    direct_product d = direct_product_of(p);
    const product *of = &d.of;
    int width = values[WIDTH];
    int64_t rows = values[SUM_ROWS];
    bool has_column_lanes = d.lanes_along == COLUMN_LANES;
    int64_t columns = (int64_t)values[SUM_VECTORS] * (has_column_lanes ? width : 1);
    int64_t many = on->is_cpu ? MOST_TILES_ACROSS : 1;
    int64_t tiles =
        divide_up(count_columns(of), columns * (has_column_lanes ? many : 1)) *
        divide_up(of->rows[0], (d.lanes_along == ROW_LANES ? width : rows) * many) *
        divide_up(of->rows[1], (d.lanes_along == ROW_LANES ? rows : 1) *
                                   (has_column_lanes && of->kind != WEIGHT_GRADIENT ? 1 : many)) *
        of->rows[2] * of->rows[FLAT];

    work_split split = {.matrices = of->is_depthwise ? of->phases * of->columns : of->matrices,
                        .result_count = geometry_count(&p->tensors[RESULT])};
    int64_t wanted = core_count(on) * (on->is_cpu ? CPU_ITEMS_PER_CORE : GPU_ITEMS_PER_CORE) /
                     (tiles * split.matrices);
    if (on->is_cpu &&
        has_column_lanes) // Each panel passes over the part, which must stay in the cache.
        wanted = larger(wanted, count_depth(of) * count_columns(of) / CACHED_ELEMENTS);
    int64_t terms = cut_depth(out, &d, width, allowed_parts(out, wanted), &split);
    if (terms > MOST_TERMS || allowed_parts(out, split.parts) < split.parts ||
        rows * values[SUM_VECTORS] * (on->is_cpu ? 1 : width) >
            (on->is_cpu ? MOST_CPU_SUMS : most_sums(on)))
        return false;

    if (has_column_lanes && column_stride(p, of, FILTER) != 1 && (p->constant || on->is_cpu))
        split.panel_pitch = launch_pack_filter(out, of, columns, on->is_cpu);
    int64_t groups = split.matrices * divide_up(tiles * split.parts, values[GROUP_SIZE]);
    launch *step =
        plan_launch(out, "direct", items_of_teams(groups, values[GROUP_SIZE]), values[GROUP_SIZE]);
    COPY_SPLIT(step, split);
    launch_describe_product(step, of);
    define_lanes(out, step, &d, width, split.panel_pitch > 0);
    launch_read_panels(out, step, columns, on->is_cpu, split.panel_pitch);
    define_sliding(step, &d);
    define_shifting(out, step, &d, values);
    launch_define(step, "PREFETCH",
                  values[PREFETCH] && on->is_cpu && has_column_lanes && of->phases == 1 &&
                      of->kind != WEIGHT_GRADIENT);
    launch_define(step, "JOINS_TAPS",
                  on->is_cpu && of->along_flat && split.panel_pitch > 0 &&
                      of->scalars.axes[0].depth_step == 1 &&
                      p->layout.stride[SOURCE][DEPTH_SLOT(0)] ==
                          d.channels * p->layout.stride[SOURCE][DEPTH_SLOT(FLAT)]);
    launch_define(step, "LANES_ALONG", d.lanes_along);
    launch_define(step, "SUM_ROWS", rows);
    launch_define(step, "SUM_VECTORS", values[SUM_VECTORS]);
    launch_define(step, "IS_RAGGED", count_columns(of) % columns != 0);
    launch_define(step, "MAY_SPLIT", of->kind == WEIGHT_GRADIENT);
    launch_define(step, "IS_LONG", terms > ONE_CHAIN);
    launch_join_parts(out, split.parts);
    return true;
}

static const parameter group_size = PARAMETER("group_size", 1, 4, 32, 64, 128, 256);
static const parameter tile_rows = PARAMETER("tile_rows", 1, 2, 3, 4, 5, 6, 7, 8);
static const parameter tile_vectors = PARAMETER("tile_vectors", 1, 2, 3, 4, 8);

const variant direct_variant = {
    "direct",       {&group_size, &width_parameter, &tile_rows, &tile_vectors, &prefetch_parameter},
    suggest_direct, plan_direct,
    FOR_ANY,
};
