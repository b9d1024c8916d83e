// From the tensors of a convolution to the digits of its implicit product.
#include "ops/convolution/product.h"

#include <math.h>
#include <stdlib.h>

// The tensors by their roles in the product. An absent one has strides of 0.
typedef struct operands {
    product_kind kind;
    ocellus_tensor of[RESIDUAL + 1];
    int64_t groups;
} operands;

// Which axis of each tensor a digit moves along, or -1.
typedef struct digit_axes {
    int of[RESIDUAL + 1];
} digit_axes;

static int64_t stride_on(const ocellus_tensor *tensor, int axis) {
    return axis >= 0 && axis < tensor->rank && tensor->shape[axis] > 1 ? tensor->strides[axis] : 0;
}

static shared_axis digit_along(const operands *in, int64_t extent, digit_axes axes) {
    shared_axis digit = {extent};
    for (int t = 0; t <= RESIDUAL; t++)
        digit.stride[t] = stride_on(&in->of[t], axes.of[t]);
    return digit;
}

// A convolution has three flat axes: the batch, the source's channels and the result's. The last
// is always the columns, and the weight gradient swaps the roles of the others.
static void arrange_flat_digits(problem *p, const operands *in, kernel_scalars *scalars) {
    static const digit_axes rows[] = {[FORWARD] = {{0, -1, 0, -1, 0}},
                                      [TRANSPOSED] = {{0, -1, 0, -1, 0}},
                                      [WEIGHT_GRADIENT] = {{1, -1, 1, -1, -1}}};
    static const digit_axes depth[] = {[FORWARD] = {{1, 1, -1, -1, -1}},
                                       [TRANSPOSED] = {{1, 0, -1, -1, -1}},
                                       [WEIGHT_GRADIENT] = {{0, 0, -1, -1, -1}}};
    static const digit_axes columns[] = {[FORWARD] = {{-1, 0, 1, 0, 1}},
                                         [TRANSPOSED] = {{-1, 1, 1, 0, -1}},
                                         [WEIGHT_GRADIENT] = {{-1, 1, 0, -1, -1}}};
    bool is_gradient = in->kind == WEIGHT_GRADIENT;
    int64_t batch = in->of[SOURCE].shape[BATCH_AXIS];
    int64_t channels = in->of[SOURCE].shape[CHANNEL_AXIS] / in->groups;
    shared_axis row = digit_along(in, is_gradient ? channels : batch, rows[in->kind]);
    shared_axis step = digit_along(in, is_gradient ? batch : channels, depth[in->kind]);
    shared_axis column = digit_along(
        in, in->of[RESULT].shape[columns[in->kind].of[RESULT]] / in->groups, columns[in->kind]);
    layout_set_axis(&p->layout, ROW_SLOT(FLAT), &row);
    layout_set_axis(&p->layout, DEPTH_SLOT(FLAT), &step);
    layout_set_axis(&p->layout, INNER_COLUMN, &column);

    scalars->groups = in->groups;
    for (int t = 0; t <= RESIDUAL && in->groups > 1; t++) {
        bool follows_source = t == SOURCE || (t == FILTER && in->kind == TRANSPOSED);
        scalars->group_strides[t] = follows_source ? channels * (is_gradient ? row : step).stride[t]
                                                   : column.extent * column.stride[t];
    }
}

static spatial_axis spatial_axis_of(product_kind kind, window_axis w, int64_t extent) {
    int common = (int)greatest_common_divisor(w.stride, w.dilation);
    if (kind == FORWARD)
        return (spatial_axis){extent, (int)-w.before, (int)w.stride, (int)w.dilation, 1, 1};
    if (kind == WEIGHT_GRADIENT)
        return (spatial_axis){extent, (int)-w.before, (int)w.dilation, (int)w.stride, 1, 1};
    return (spatial_axis){extent,
                          (int)w.before,
                          1,
                          (int)-w.dilation / common,
                          (int)w.stride,
                          (int)w.stride / common,
                          (int)w.dilation};
}

// Returns how far the coordinates may lead from the source's start, in elements.
static double arrange_spatial_digits(problem *p, const operands *in, int axis, spatial_axis *out) {
    int own = in->of[SOURCE].rank - 1 - axis;
    if (own < FIRST_SPATIAL_AXIS) {
        p->layout.extent[ROW_SLOT(axis)] = p->layout.extent[DEPTH_SLOT(axis)] = 1;
        *out = spatial_axis_of(in->kind, (window_axis){1, 1}, 1);
        return 0;
    }
    window_axis w = window_axis_of(p, own);
    shared_axis row =
        digit_along(in, in->of[RESULT].shape[own], (digit_axes){{own, -1, own, -1, own}});
    shared_axis step =
        digit_along(in, in->of[FILTER].shape[own], (digit_axes){{own, own, -1, -1, -1}});
    layout_set_axis(&p->layout, ROW_SLOT(axis), &row);
    layout_set_axis(&p->layout, DEPTH_SLOT(axis), &step);
    *out = spatial_axis_of(in->kind, w, in->of[SOURCE].shape[own]);
    // A vector's lanes, or a tile's rows, may overshoot by this many.
    enum { OVERSHOOT = 32 };
    double coordinates =
        (double)(w.before + w.after) + (double)(row.extent + OVERSHOOT) * out->row_step +
        (double)(step.extent + OVERSHOOT) * (double)larger(w.dilation, out->depth_step);
    return coordinates * (double)larger(llabs(row.stride[SOURCE]), 1);
}

// The bits of a problem's size class. product_of reads the first two back.
enum {
    KIND_MASK = 3,
    CHANNELS_LAST = BIT(2),
    POINTWISE = BIT(3),
    ONE_CHANNEL = BIT(4),
    FEW_CHANNELS = BIT(5),
    PHASED = BIT(6),
    NARROW_FILTER = BIT(7)
};

static void describe_speed(problem *p, product_kind kind, const operands *in) {
    p->size_class = kind | (is_channels_last(&in->of[SOURCE]) ? CHANNELS_LAST : 0);
    product of = product_of(p);
    int64_t taps = count_taps(p);
    int64_t channels = (kind == WEIGHT_GRADIENT ? of.rows : of.depth)[FLAT];
    p->size_class |= (taps == 1 ? POINTWISE : 0) |
                     (channels == 1  ? ONE_CHANNEL
                      : channels < 8 ? FEW_CHANNELS
                                     : 0) |
                     (of.phases > 1 ? PHASED : 0) |
                     (in->of[FILTER].dtype != OCELLUS_F32 ? NARROW_FILTER : 0);
    p->sizes[0] = count_depth(&of);
    p->sizes[1] = taps;
    p->sizes[2] = of.scalars.groups;
    p->sizes[3] = of.scalars.axes[0].extent;
    p->sizes[4] = (int64_t)p->scalars[STRIDE];
    p->operations = 2.0 * (double)of.scalars.groups * (double)of.columns * (double)p->layout.rows;
    for (int axis = 0; axis <= FLAT; axis++)
        p->operations *= (double)p->layout.extent[DEPTH_SLOT(axis)] /
                         (axis < FLAT ? of.scalars.axes[axis].phases : 1);
}

void arrange_product(problem *p, product_kind kind, int source, int filter, int result) {
    operands in = {kind,
                   {p->tensors[source], p->tensors[filter], p->tensors[result]},
                   (int64_t)p->scalars[GROUPS]};
    for (int t = BIAS; t <= RESIDUAL && p->op->scalars[ACTIVATION].name; t++)
        if (problem_has(p, t))
            in.of[t] = p->tensors[t];
    for (int t = 0; t <= RESIDUAL; t++) // A problem's line does not keep an empty tensor's strides.
        if (geometry_count(&in.of[t]) == 0)
            memset(in.of[t].strides, 0, sizeof in.of[t].strides);
    if (geometry_count(&in.of[RESULT]) == 0) // Any number of groups then passes the check.
        in.groups = 1;
    layout *space = &p->layout;
    layout_start(p);
    space->column_axes = 1;
    space->own_axes = space->row_axes = MOST_DIGITS;
    kernel_scalars scalars = {0};
    arrange_flat_digits(p, &in, &scalars);
    space->columns = space->extent[INNER_COLUMN];
    space->rows = space->extent[ROW_SLOT(FLAT)];

    byte_range range = geometry_range(&in.of[SOURCE]);
    scalars.source_begin = (range.begin - in.of[SOURCE].offset) / dtype_size(in.of[SOURCE].dtype);
    scalars.source_end = (range.end - in.of[SOURCE].offset) / dtype_size(in.of[SOURCE].dtype);
    scalars.filter_end = (geometry_range(&in.of[FILTER]).end - in.of[FILTER].offset) /
                         dtype_size(in.of[FILTER].dtype);
    double greatest = (double)(scalars.source_end - scalars.source_begin);
    for (int axis = 0; axis < MOST_AXES; axis++) {
        greatest += arrange_spatial_digits(p, &in, axis, &scalars.axes[axis]);
        space->rows *= space->extent[ROW_SLOT(axis)];
    }
    COPY_KERNEL_SCALARS(p, scalars);
    describe_speed(p, kind, &in);

    // Runs are padded to at most eight, and the smaller phases to the largest.
    product padded = product_of(p);
    greatest =
        fmax(greatest, (double)(padded.matrices * padded.columns) * (double)count_rows(&padded));
    padded.run_multiple = 8;
    p->greatest_index = (int64_t)fmin(
        fmax(greatest, (double)larger(count_rows(&padded), count_depth(&padded))), 0x1p62);
}

product product_of(const problem *p) {
    const layout *space = &p->layout;
    product of = {.kind = (product_kind)(p->size_class & KIND_MASK),
                  .is_channels_last = p->size_class & CHANNELS_LAST,
                  .phases = 1,
                  .columns = space->columns,
                  .run_multiple = 1};
    memcpy(&of.scalars, p->packed_scalars, sizeof of.scalars);
    of.axes = (int)larger(problem_primary(p)->rank - FIRST_SPATIAL_AXIS, 2);
    of.rows[FLAT] = space->extent[ROW_SLOT(FLAT)];
    of.depth[FLAT] = space->extent[DEPTH_SLOT(FLAT)];
    for (int axis = 0; axis < MOST_AXES; axis++) {
        const spatial_axis *along = &of.scalars.axes[axis];
        of.rows[axis] = divide_up(space->extent[ROW_SLOT(axis)], along->phases);
        of.depth[axis] = divide_up(space->extent[DEPTH_SLOT(axis)], along->tap_period);
        of.phases *= smaller(along->phases, space->extent[ROW_SLOT(axis)]);
    }
    of.matrices = of.phases * of.scalars.groups;

    // Runs follow the source's memory, unless they would be shorter than a piece and the others
    // not.
    bool is_gradient = of.kind == WEIGHT_GRADIENT;
    int64_t channels = (is_gradient ? of.rows : of.depth)[FLAT];
    int64_t width = (is_gradient ? of.depth : of.rows)[0];
    of.along_flat =
        of.is_channels_last ? channels >= smaller(width, 3) : width < smaller(channels, 4);
    of.along_depth = of.along_flat != is_gradient;
    return of;
}
