#include "ops/common/axis_maps.h"

#include <math.h>

divisor divisor_of(int64_t value) {
    if (value < 1 || value > INT32_MAX)
        return (divisor){value};
    int shift = highest_bit((uint64_t)power_of_two_above(value));
    return (divisor){value, (cl_uint)divide_up(INT64_C(1) << (31 + shift), value), (cl_uint)shift};
}

axis_map axis_map_of(int64_t input, int64_t output, int64_t scale, int64_t offset,
                     int64_t denominator, int64_t reach) {
    return (axis_map){
        .input = divisor_of(input),
        .output = divisor_of(output),
        .scale = divisor_of(scale),
        .denominator = divisor_of(denominator),
        .offset = offset,
        .reach = smaller(reach, input),
        .reach_back = smaller(divide_up(reach * denominator, scale), output),
        .dilation = divisor_of(1),
        .period = divisor_of(1),
    };
}

ocellus_status require_positions_fit(const problem *p, int axis, int64_t output) {
    if (fmax((double)problem_primary(p)->shape[axis], 1) * (double)output < 0x1p60)
        return OCELLUS_OK;
    return FAIL(OCELLUS_UNSUPPORTED,
                "the extents of %s and %s on axis %d must have a product below 2^60",
                p->op->tensors[p->op->primary].name, p->op->tensors[output_side(p)].name, axis);
}

pass last_pass(const problem *p) {
    pass s = {p, .is_backward = is_backward(p), .read = SOURCE, .written = RESULT};
    memcpy(&s.axes, p->packed_scalars, sizeof s.axes);
    if (problem_has(p, X) && problem_reads(p, X))
        s.winner_bytes =
            s.axes.width.reach * s.axes.height.reach * s.axes.depth.reach > 256 ? 4 : 1;
    return s;
}

int64_t result_extent(const pass *s, const axis_map *axis) {
    return s->is_backward ? axis->input.value : axis->output.value;
}

int64_t source_extent(const pass *s, const axis_map *axis) {
    return s->is_backward ? axis->output.value : axis->input.value;
}

int64_t result_rows(const pass *s) {
    return s->p->tensors[RESULT].shape[BATCH_AXIS] * result_extent(s, &s->axes.depth) *
           result_extent(s, &s->axes.height);
}

int64_t most_taps(const pass *s, const axis_map *axis) {
    return s->is_backward ? divide_up(axis->reach_back, axis->period.value)
                          : divide_up(axis->reach, axis->dilation.value);
}

int64_t taps_per_element(const pass *s) {
    return most_taps(s, &s->axes.width) * most_taps(s, &s->axes.height) *
           most_taps(s, &s->axes.depth);
}

double taps_of_pass(const pass *s) {
    return (double)result_rows(s) * (double)result_extent(s, &s->axes.width) *
           (double)s->p->layout.columns * (double)taps_per_element(s);
}

static void set_slot(problem *p, int slot, int axis) {
    shared_axis shared = {.extent = p->tensors[RESULT].shape[axis]};
    for (EACH_PRESENT(t, p))
        shared.stride[t] = p->tensors[t].shape[axis] > 1 ? p->tensors[t].strides[axis] : 0;
    layout_set_axis(&p->layout, slot, &shared);
}

void arrange_taps(problem *p, axis_map (*map_axis)(const problem *p, int axis)) {
    layout *space = &p->layout;
    layout_start(p);
    set_slot(p, INNER_COLUMN, CHANNEL_AXIS);
    set_slot(p, INNER_ROW - ALONG_BATCH, BATCH_AXIS);
    space->column_axes = 1;
    space->row_axes = ALONG_BATCH + 1;
    space->columns = space->extent[INNER_COLUMN];
    space->rows = space->extent[INNER_ROW - ALONG_BATCH];
    axis_map maps[MOST_SPATIAL_AXES];
    for (int along = 0; along < MOST_SPATIAL_AXES; along++) {
        int axis = problem_primary(p)->rank - 1 - along;
        maps[along] = axis < FIRST_SPATIAL_AXIS ? axis_map_of(1, 1, 1, 0, 1, 1) : map_axis(p, axis);
        space->extent[INNER_ROW - along] = 1;
        if (axis >= FIRST_SPATIAL_AXIS)
            set_slot(p, INNER_ROW - along, axis);
        space->rows *= space->extent[INNER_ROW - along];
    }
    SET_KERNEL_SCALARS(p, maps[ALONG_WIDTH], maps[ALONG_HEIGHT], maps[ALONG_DEPTH]);
    p->sizes[0] = maps[ALONG_WIDTH].input.value;
    p->sizes[1] = maps[ALONG_WIDTH].output.value;
    p->sizes[2] = maps[ALONG_WIDTH].reach;
    p->sizes[3] = maps[ALONG_HEIGHT].reach * maps[ALONG_DEPTH].reach;
    p->size_class = (uint64_t)problem_primary(p)->rank;
    // Only windows that overlap a lot take more time than their traffic does.
    enum { MANY_TAPS_PER_ELEMENT = 16 };
    pass s = last_pass(p);
    if (taps_of_pass(&s) > MANY_TAPS_PER_ELEMENT * (double)geometry_count(problem_primary(p)))
        p->operations = 2 * taps_of_pass(&s);
}
