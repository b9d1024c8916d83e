#include "ops/pool/windows.h"

const char *const pool_words[] = {NULL, "max", "average"};

// The place among the scalars of an array's entry for an axis.
static int entry(int array, int axis) {
    return array + axis - FIRST_SPATIAL_AXIS;
}

static int64_t window_of(const problem *p, int axis) {
    return (int64_t)p->scalars[entry(WINDOW, axis)];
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

const shape_rule pooled_shape = {derive_output, "which these windows make of"};

static axis_map map_adaptive_axis(int64_t input, int64_t output) {
    int64_t scale = larger(input, 1);
    int64_t parts = larger(output, 1);
    int64_t common = greatest_common_divisor(scale, parts);
    // A window's start has a fractional part of at most (parts - common) / parts, which widens its
    // reach. The same holds backward.
    axis_map map =
        axis_map_of(input, output, scale, 0, parts, divide_up(scale + parts - common, parts));
    map.reach_back = smaller(divide_up(scale + parts - common, scale), output);
    return map;
}

axis_map map_pool_axis(const problem *p, int axis) {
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

ocellus_status check_pool(const problem *p) {
    TRY(check_window_fields(p));
    for (EACH_SPATIAL_AXIS(axis, p)) {
        int64_t window = window_of(p, axis);
        TRY(require_scalar(p, entry(WINDOW, axis), window >= 0, "0 or more"));
        TRY(window == 0 ? check_adaptive_axis(p, axis)
                        : require_window_fits(p, p->op->primary, axis, window));
    }
    return OCELLUS_OK;
}

void arrange_pool(problem *p) {
    arrange_taps(p, map_pool_axis);
}

// An image that was cut may be too small for its window, or its output too small for the image.
void mend_pool_shapes(problem *p) {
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

int64_t unfold_windows(const problem *p, ocellus_tensor *taps, ocellus_tensor *windows) {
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

bool is_global_pool(const problem *p) {
    for (EACH_SPATIAL_AXIS(axis, p))
        if (output_extent(p, axis) != 1)
            return false;
    return true;
}
