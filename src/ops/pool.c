// Pooling and its gradient, which share their scalars, rules and program.
#include "ops/descriptors.h"
#include "ops/families/taps.h"

enum {
    WINDOW = AFTER_WINDOW_FIELDS,
    FUNCTION = WINDOW + MOST_SPATIAL_AXES,
    ROUND_UP,
    COUNT_PADDING
};

static const char *const words[] = {NULL, "max", "average"};

#define POOL_SCALARS(args_type)                                                                    \
    WINDOW_FIELDS(args_type), [WINDOW] = {ARRAY_FIELD(args_type, window), INTEGER},                \
                              [FUNCTION] = {FIELD(args_type, function),                            \
                                            SELECTS(words, VALUES_FROM(OCELLUS_POOL_MAX,           \
                                                                       OCELLUS_POOL_AVERAGE)),     \
                                            .macro = "FUNCTION"},                                  \
                              [ROUND_UP] = {FIELD(args_type, round_up), IS_FLAG},                  \
                              [COUNT_PADDING] = {FIELD(args_type, count_padding), IS_FLAG}

#define EACH_SPATIAL_AXIS(axis, p)                                                                 \
    int axis = FIRST_SPATIAL_AXIS;                                                                 \
    (axis) < problem_primary(p)->rank;                                                             \
    (axis)++

// The place among the scalars of an array's entry for an axis.
static int entry(int array, int axis) {
    return array + axis - FIRST_SPATIAL_AXIS;
}

static int64_t window_of(const problem *p, int axis) {
    return (int64_t)p->scalars[entry(WINDOW, axis)];
}

static bool is_max(const problem *p) {
    return p->scalars[FUNCTION] == OCELLUS_POOL_MAX;
}

// A problem line may leave the output out, and then adaptive pooling is global. The output's own
// rule is checked last, so its rank and extents may still be anything.
static int64_t output_extent(const problem *p, int axis) {
    const ocellus_tensor *output = &p->tensors[output_side(p)];
    int64_t window = window_of(p, axis);
    if (window == 0)
        return problem_has(p, output_side(p)) && axis < output->rank ? output->shape[axis] : 1;
    window_axis along = window_axis_of(p, axis);
    int64_t input = problem_primary(p)->shape[axis];
    int64_t places = window_places(along, input, window);
    int64_t next_start = places * along.stride - along.before;
    int64_t last_end = next_start - along.stride + along.dilation * (window - 1) + 1;
    return places +
           (p->scalars[ROUND_UP] != 0 && last_end < input + along.after && next_start < input);
}

static void derive_output(const problem *p, ocellus_tensor *expected) {
    *expected = *problem_primary(p);
    for (EACH_SPATIAL_AXIS(axis, p))
        expected->shape[axis] = output_extent(p, axis);
}

static const shape_rule pooled_shape = {derive_output, "which these windows make of"};

static axis_map map_adaptive_axis(int64_t input, int64_t output) {
    int64_t scale = larger(input, 1);
    int64_t parts = larger(output, 1);
    int64_t common = greatest_common_divisor(scale, parts);
    // A window starts up to `parts - common` of `parts` into an element, and likewise backward.
    axis_map map =
        axis_map_of(input, output, scale, 0, parts, divide_up(scale + parts - common, parts));
    map.reach_back = smaller(divide_up(scale + parts - common, scale), output);
    return map;
}

static axis_map map_axis(const problem *p, int axis) {
    int64_t input = problem_primary(p)->shape[axis];
    int64_t window = window_of(p, axis);
    if (window == 0)
        return map_adaptive_axis(input, output_extent(p, axis));
    window_axis along = window_axis_of(p, axis);
    axis_map map = axis_map_of(input, output_extent(p, axis), along.stride, -along.before, 1,
                               along.dilation * (window - 1) + 1);
    map.window = window;
    map.dilation = divisor_of(along.dilation);
    map.period = divisor_of(along.dilation / greatest_common_divisor(along.dilation, along.stride));
    map.counted_begin = p->scalars[COUNT_PADDING] != 0 ? -along.before : 0;
    map.counted_end = input + (p->scalars[COUNT_PADDING] != 0 ? along.after : 0);
    return map;
}

static ocellus_status check_adaptive_axis(const problem *p, int axis) {
    for (int array = STRIDE; array < AFTER_WINDOW_FIELDS; array += MOST_SPATIAL_AXES) {
        bool is_padding = array >= PADDING_BEFORE;
        TRY(require_scalar(p, entry(array, axis), p->scalars[entry(array, axis)] == !is_padding,
                           is_padding ? "0 where the window is 0" : "1 where the window is 0"));
    }
    return require_positions_fit(p, axis, output_extent(p, axis));
}

static ocellus_status check(const problem *p) {
    TRY(check_window_fields(p));
    for (EACH_SPATIAL_AXIS(axis, p)) {
        int64_t window = window_of(p, axis);
        TRY(require_scalar(p, entry(WINDOW, axis), window >= 0, "0 or more"));
        TRY(window == 0 ? check_adaptive_axis(p, axis)
                        : require_window_fits(p, p->op->primary, axis, window));
    }
    return OCELLUS_OK;
}

static void arrange(problem *p) {
    arrange_taps(p, map_axis);
}

// An image that was cut may be too small for its window, or its output too small for the image.
static void mend_shapes(problem *p) {
    for (EACH_SPATIAL_AXIS(axis, p)) {
        int64_t *input = &p->tensors[p->op->primary].shape[axis];
        int64_t room = p->tensors[output_side(p)].shape[axis];
        if (window_of(p, axis) == 0 || *input == 0 || room == 0)
            continue;
        if (window_places(window_axis_of(p, axis), *input, window_of(p, axis)) > 0 &&
            output_extent(p, axis) <= room)
            continue;
        int64_t window = smaller(window_of(p, axis), *input);
        p->scalars[entry(WINDOW, axis)] = (double)window;
        p->scalars[entry(DILATION, axis)] = 1;
        p->scalars[entry(PADDING_BEFORE, axis)] = p->scalars[entry(PADDING_AFTER, axis)] = 0;
        *input = smaller(*input, (room - 1) * window_axis_of(p, axis).stride + window);
    }
}

// Whether an axis has equal windows at equal steps, all within the input. It then gives the view of
// a tensor two axes, for the windows and for their taps. `taps` has the input's strides.
static bool unfold_axis(const problem *p, int axis, ocellus_tensor *taps, ocellus_tensor *windows) {
    int64_t input = problem_primary(p)->shape[axis];
    int64_t output = output_extent(p, axis);
    int64_t window = window_of(p, axis);
    window_axis along = window_axis_of(p, axis);
    if (window == 0 && output > 0 && input % output == 0)
        window = along.stride = input / output;
    if (window == 0 || output == 0 || along.before > 0 ||
        (output - 1) * along.stride + (window - 1) * along.dilation >= input)
        return false;
    int inner = taps->rank++;
    int64_t stride = taps->strides[axis];
    taps->shape[axis] = output;
    taps->strides[axis] = output > 1 ? stride * along.stride : 0;
    taps->shape[inner] = window;
    taps->strides[inner] = window > 1 ? stride * along.dilation : 0;
    windows->shape[windows->rank] = 1;
    windows->strides[windows->rank++] = 0;
    return true;
}

// The two views, and the taps in a window. Returns 0 if there are no such views.
static int64_t unfold(const problem *p, ocellus_tensor *taps, ocellus_tensor *windows) {
    *taps = *problem_primary(p);
    *windows = p->tensors[output_side(p)];
    int64_t count = 1;
    for (EACH_SPATIAL_AXIS(axis, p)) {
        if (!unfold_axis(p, axis, taps, windows))
            return 0;
        count *= taps->shape[taps->rank - 1];
    }
    return count;
}

static bool is_global(const problem *p) {
    for (EACH_SPATIAL_AXIS(axis, p))
        if (output_extent(p, axis) != 1)
            return false;
    return true;
}

// A reduction shares a large window among work-items, which the family's variants do not.
// NOLINTNEXTLINE(readability-non-const-parameter): this variant has no parameters to set.
static bool suggest_as_reduction(const problem *p, const target *on, int64_t *values) {
    (void)values;
    enum { LARGE_WINDOW = 1024 };
    ocellus_tensor taps;
    ocellus_tensor windows;
    bool has_vectors_of_channels = on->is_cpu && is_channels_last(problem_primary(p));
    return (is_global(p) && !has_vectors_of_channels) || unfold(p, &taps, &windows) > LARGE_WINDOW;
}

static bool plan_as_reduction(plan *out, const int *values) {
    (void)values;
    ocellus_tensor taps;
    ocellus_tensor windows;
    ocellus_reduce_args args = {
        .x = &taps,
        .y = &windows,
        .function = is_max(out->problem) ? OCELLUS_REDUCE_MAX : OCELLUS_REDUCE_MEAN,
    };
    return unfold(out->problem, &taps, &windows) > 0 &&
           plan_child(out, &reduce_descriptor, &args, NULL);
}

static const variant as_reduction = {
    "as_reduction", {NULL}, suggest_as_reduction, plan_as_reduction, FOR_ANY};

extern const kernel_source pool_source;

ASSERT_ENDS_WITH(ocellus_pool_args, count_padding);
#define args_type ocellus_pool_args

const descriptor pool_descriptor = {
    DESCRIBE(pool, OCELLUS_POOL_INIT, count_padding),
    .source = &pool_source,
    .children = (const descriptor *const[]){&reduce_descriptor, NULL},
    .tensors =
        {
            [SOURCE] = {FIELD(args_type, x), INPUT, FLOAT_TYPES},
            [RESULT] = {FIELD(args_type, y), OUTPUT, PRIMARY_TYPE, &pooled_shape},
        },
    .scalars = {POOL_SCALARS(args_type)},
    .primary = SOURCE,
    .varying = batch_of_images,
    .check = check,
    .arrange = arrange,
    .mend_shapes = mend_shapes,
    .variants = (const variant *const[]){&as_reduction, TAP_VARIANTS},
};

ocellus_status ocellus_pool(ocellus_context *ctx, const ocellus_pool_args *args) {
    return dispatch(ctx, &pool_descriptor, args);
}

static ocellus_status check_backward(const problem *p) {
    TRY(check(p));
    if (!is_max(p))
        return OCELLUS_OK;
    // Without dy, this is the check of a problem line whose other tensors are yet to be read.
    if (problem_has(p, SOURCE) && !problem_has(p, X))
        return INVALID("x is required for max, but missing");
    double covered = 1;
    for (EACH_SPATIAL_AXIS(axis, p))
        covered *= (double)map_axis(p, axis).reach;
    if (covered > INT32_MAX)
        return FAIL(OCELLUS_UNSUPPORTED,
                    "a window covers %.0f elements, but for max must cover fewer than 2^31",
                    covered);
    return OCELLUS_OK;
}

static unsigned unread(const problem *p) {
    return is_max(p) ? 0 : BIT(X);
}

// NOLINTNEXTLINE(readability-non-const-parameter): this variant has no parameters to set.
static bool suggest_as_broadcast(const problem *p, const target *on, int64_t *values) {
    (void)on, (void)values;
    return is_global(p);
}

// The gradient of a global average is dy times a constant, broadcast over each plane.
static bool plan_as_broadcast(plan *out, const int *values) {
    (void)values;
    const problem *p = out->problem;
    ocellus_tensor taps;
    ocellus_tensor windows;
    int64_t count = unfold(p, &taps, &windows);
    if (is_max(p) || !is_global(p) || count == 0 ||
        geometry_count(&taps) != geometry_count(&p->tensors[RESULT]))
        return false;
    ocellus_add_update_args args = {
        .dst = &p->tensors[RESULT], .delta = &p->tensors[SOURCE], .beta = 1 / (double)count};
    return plan_child(out, &add_update_descriptor, &args, NULL);
}

static const variant as_broadcast = {
    "as_broadcast", {NULL}, suggest_as_broadcast, plan_as_broadcast, FOR_ANY};

#undef args_type
ASSERT_ENDS_WITH(ocellus_pool_backward_args, count_padding);
#define args_type ocellus_pool_backward_args

const descriptor pool_backward_descriptor = {
    DESCRIBE(pool_backward, OCELLUS_POOL_BACKWARD_INIT, count_padding),
    .source = &pool_source,
    .children = (const descriptor *const[]){&add_update_descriptor, NULL},
    .tensors =
        {
            [SOURCE] = {FIELD(args_type, dy), INPUT, PRIMARY_TYPE, &pooled_shape},
            [RESULT] = {FIELD(args_type, dx), OUTPUT, FLOAT_TYPES},
            [X] = {FIELD(args_type, x), INPUT, PRIMARY_TYPE, &primary_shape, .optional = true},
        },
    .scalars = {POOL_SCALARS(args_type)},
    .primary = RESULT,
    .varying = batch_of_images,
    .check = check_backward,
    .arrange = arrange,
    .unread = unread,
    .mend_shapes = mend_shapes,
    .variants = (const variant *const[]){&as_broadcast, TAP_VARIANTS},
};

ocellus_status ocellus_pool_backward(ocellus_context *ctx, const ocellus_pool_backward_args *args) {
    return dispatch(ctx, &pool_backward_descriptor, args);
}
