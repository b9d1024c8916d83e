// The variant that leaves a 1 x 1 window to matmul, on views of the tensors.
#include "ops/convolution/product.h"
#include "ops/descriptors.h"

// On a CPU, packed_tiles is as fast with channels-last, unless transposing the weight gradient
// would outweigh its products.
// NOLINTNEXTLINE(readability-non-const-parameter): every variant has this signature.
static bool suggest_matmul(const problem *p, const target *on, int64_t *values) {
    enum { SHALLOW = 256 };
    (void)values;
    product of = product_of(p);
    const int64_t *strides = p->layout.stride[SOURCE];
    bool has_dense_pixels =
        !of.is_channels_last && p->scalars[STRIDE] == 1 && strides[ROW_SLOT(1)] == of.rows[0];
    if (of.kind == WEIGHT_GRADIENT)
        return on->is_cpu && (!of.is_channels_last || count_depth(&of) <= SHALLOW);
    return has_dense_pixels || (of.is_channels_last && !on->is_cpu);
}

// The batch and the pixels of an operand as few axes as they can be, outermost first.
typedef struct pixel_axes {
    int count;
    shared_axis each[MOST_DIGITS];
} pixel_axes;

static pixel_axes merge_pixels(const problem *p, const product *of) {
    bool is_gradient = of->kind == WEIGHT_GRADIENT;
    pixel_axes axes = {0};
    for (int d = FLAT; d >= 0; d--) {
        shared_axis axis = layout_axis(&p->layout, is_gradient ? DEPTH_SLOT(d) : ROW_SLOT(d));
        if (axis.extent == 1)
            continue;
        if (d < FLAT)
            axis.stride[SOURCE] *=
                is_gradient ? of->scalars.axes[d].depth_step : of->scalars.axes[d].row_step;
        if (axes.count > 0 && shared_axis_continues(&axis, &axes.each[axes.count - 1]))
            axis.extent *= axes.each[--axes.count].extent;
        axes.each[axes.count++] = axis;
    }
    if (axes.count == 0)
        axes.each[axes.count++] = (shared_axis){1};
    return axes;
}

// A tensor as groups, outer pixel axes, and a matrix.
static ocellus_tensor as_matrices(const problem *p, const product *of, int t,
                                  const pixel_axes *pixels, const shared_axis *down,
                                  const shared_axis *across) {
    ocellus_tensor view = p->tensors[t];
    shared_axis groups = {of->scalars.groups};
    groups.stride[t] = of->scalars.group_strides[t];
    view.rank = pixels->count + 2;
    for (int i = 0; i < view.rank; i++) {
        const shared_axis *axis = i == 0               ? &groups
                                  : i < pixels->count  ? &pixels->each[i - 1]
                                  : i == pixels->count ? down
                                                       : across;
        view.shape[i] = axis->extent;
        view.strides[i] = axis->stride[t];
    }
    return view;
}

// The result's adjacent elements become the columns of matmul's c.
static bool plan_matmul(plan *out, const int *values) {
    (void)values;
    const problem *p = out->problem;
    product of = product_of(p);
    if (!is_pointwise(p, &of) || count_depth(&of) == 0)
        return false;
    bool is_gradient = of.kind == WEIGHT_GRADIENT;
    pixel_axes pixels = merge_pixels(p, &of);
    shared_axis channels = layout_axis(&p->layout, is_gradient ? ROW_SLOT(FLAT) : DEPTH_SLOT(FLAT));
    shared_axis columns = layout_axis(&p->layout, INNER_COLUMN);
    const shared_axis *rows = is_gradient ? &channels : &pixels.each[pixels.count - 1];
    const shared_axis *depth = is_gradient ? &pixels.each[0] : &channels;
    bool is_swapped = rows->stride[RESULT] == 1;
    const shared_axis *down = is_swapped ? &columns : rows;
    const shared_axis *across = is_swapped ? rows : &columns;

    // Beside c itself, matmul adds only one tensor.
    bool has_bias = !is_gradient && problem_has(p, BIAS);
    bool has_residual = !is_gradient && problem_has(p, RESIDUAL) && !p->same_as[RESULT];
    ocellus_tensor a = as_matrices(p, &of, is_swapped ? FILTER : SOURCE, &pixels, down, depth);
    ocellus_tensor b = as_matrices(p, &of, is_swapped ? SOURCE : FILTER, &pixels, depth, across);
    ocellus_tensor c = as_matrices(p, &of, RESULT, &pixels, down, across);
    ocellus_tensor added = as_matrices(p, &of, has_bias ? BIAS : RESIDUAL, &pixels, down, across);
    ocellus_matmul_args args = {.a = &a,
                                .b = &b,
                                .c = &c,
                                .bias = has_bias || has_residual ? &added : NULL,
                                .alpha = 1,
                                .beta = p->same_as[RESULT] != 0,
                                .activation = (int64_t)p->scalars[ACTIVATION],
                                .precision = (int64_t)p->scalars[PRECISION]};
    return !(has_bias && has_residual) && (!is_gradient || pixels.count == 1) &&
           plan_child(out, &matmul_descriptor, &args, NULL) &&
           out->scratch_bytes - out->scratch_taken <= larger(scratch_left(out), 0);
}

const variant as_matmul_variant = {"as_matmul", {NULL}, suggest_matmul, plan_matmul, FOR_ANY};
