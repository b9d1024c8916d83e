// How the kernels of the implicit product find their elements. The host defines:
//
//   AXES           the spatial axes, 2 or 3. A single one has a second of extent 1
//   IS_PHASED      whether it is a transpose with a stride
//   ALONG_DEPTH    whether the source is read in runs along the depth, or else along the rows
//   ALONG_FLAT    whether the flat digit is the innermost of those, as channels are if they are
//                  last. Otherwise, and in the other number, it is the outermost
//
// and may define:
//
//   RUN_MULTIPLE   the innermost digit of the runs is padded to a multiple of this
//   DEPTHWISE      each group has one input channel. Groups and columns then change places, so
//                  that each column has a source of its own
//   PANEL          the filter is a packed copy, in panels of so many columns
#include "cl/ops/convolution/convolution.h"

#define MAIN_OUTPUT RESULT
#include "cl/core/strided.cl"

#ifndef RUN_MULTIPLE
#define RUN_MULTIPLE 1
#endif
#ifndef DEPTHWISE
#define DEPTHWISE 0
#endif
#ifndef PANEL
#define PANEL 0
#endif

// An element in each tensor, and the source's coordinates. Places add up: that of a term is the
// origin's, plus its row's, its depth's and its column's. They are vectors so that + does that.
#if NARROW
typedef int8 place;
#define natural uint
#else
typedef long8 place;
#define natural ulong
#endif
#define IN_SOURCE s0
#define IN_FILTER s1
#define IN_RESULT s2
#define IN_BIAS s3
#define IN_RESIDUAL s4
#define X s5
#define Y s6
#define Z s7

// The digits of the rows or of the depth, innermost first.
typedef struct {
    index extent[MOST_DIGITS];
    place step[MOST_DIGITS];
    index run; // The innermost extent with its padding, and at least 1.
    index count;
} numbering;

// One matrix.
typedef struct {
    cursor at;
    place origin, column_step;
    index columns;
    numbering rows, depth;
} product;

// Takes the lowest digit off a number.
INLINE index take_digit(index *number, index extent) {
    index whole = *number;
    *number = (index)((natural)whole / (natural)extent);
    return whole - *number * extent;
}

INLINE place place_of(const numbering *digits, index number) {
    place at = 0;
    EACH(d, AXES) {
        at += take_digit(&number, d == 0 ? digits->run : max(digits->extent[d], (index)1)) *
              digits->step[d];
    }
    return at + number * digits->step[AXES];
}

// How many numbers from this one on differ only in the innermost digit. In padding it is 0 or less.
INLINE index left_in_run(const numbering *digits, index number) {
    return digits->extent[0] - take_digit(&number, digits->run);
}

INLINE bool is_within(const product *p, int axis, index coordinate) {
    return (natural)coordinate < (natural)p->at.scalars->axes[axis].extent;
}

INLINE bool is_within_outer_axes(const product *p, place at) {
    return (AXES == 2 || is_within(p, 2, at.Z)) && is_within(p, 1, at.Y);
}

INLINE bool is_inside(const product *p, place at) {
    return is_within(p, 0, at.X) && is_within_outer_axes(p, at);
}

INLINE global char *element_at(const product *p, int tensor, index element) {
    return p->at.row[tensor] + (long)element * size_of(tensor);
}

INLINE index stride_if_any(cursor at, int tensor, int slot) {
    return tensor < TENSOR_COUNT ? stride_of(at, tensor, slot) : 0;
}

INLINE place step_of(cursor at, int slot, int axis) {
    return (place)(stride_of(at, SOURCE, slot), stride_of(at, FILTER, slot),
                   stride_of(at, RESULT, slot), stride_of(at, BIAS, slot),
                   stride_if_any(at, RESIDUAL, slot), (index)(axis == 0), (index)(axis == 1),
                   (index)(axis == 2));
}

// Multiplies the source's lanes by one factor, and the other tensors' by another.
INLINE place scaled(place step, index source, index others) {
    return step * (place)(source, others, others, others, others, source, source, source);
}

INLINE void set_digit(numbering *digits, bool has_runs, int axis, index extent, place step) {
    bool is_flat_first = has_runs && ALONG_FLAT;
    int d = axis == FLAT ? (is_flat_first ? 0 : AXES) : axis + is_flat_first;
    digits->extent[d] = extent;
    digits->step[d] = step;
}

INLINE void count_digits(numbering *digits, index multiple) {
    if (AXES < MOST_AXES) {
        digits->extent[MOST_AXES] = 1;
        digits->step[MOST_AXES] = 0;
    }
    index run = divide_up(digits->extent[0], multiple) * multiple;
    digits->run = max(run, (index)1);
    digits->count = run * digits->extent[1] * digits->extent[2] * digits->extent[3];
}

// Takes the axis's phase off the matrix's number.
INLINE void set_spatial_digits(product *p, int axis, index *matrix) {
    index shift = p->at.scalars->axes[axis].origin;
    index extent = extent_of(p->at, ROW_SLOT(axis));
    index taps = extent_of(p->at, DEPTH_SLOT(axis));
    place output = step_of(p->at, ROW_SLOT(axis), axis);
    place tap = step_of(p->at, DEPTH_SLOT(axis), axis);
    index phases = IS_PHASED ? p->at.scalars->axes[axis].phases : 1;
    index period = IS_PHASED ? p->at.scalars->axes[axis].tap_period : 1;
    if (IS_PHASED) {
        index phase = take_digit(matrix, min(phases, extent));
        index first_tap = 0;
        for (shift += phase; first_tap < taps && shift % phases != 0; first_tap++)
            shift -= p->at.scalars->axes[axis].dilation;
        shift /= phases;
        extent = divide_up(extent - phase, phases);
        taps = divide_up(taps - first_tap, period);
        p->origin += scaled(output, 0, phase) + scaled(tap, 0, first_tap);
    }
    p->origin += scaled(output, shift, 0);
    set_digit(&p->rows, !ALONG_DEPTH, axis, extent,
              scaled(output, p->at.scalars->axes[axis].row_step, phases));
    set_digit(&p->depth, ALONG_DEPTH, axis, taps,
              scaled(tap, p->at.scalars->axes[axis].depth_step, period));
}

// A panel has its columns side by side, for each step of the depth in turn.
INLINE void lay_out_panels(product *p, index matrix, index pitch) {
    index stride = PANEL;
    EACH(d, AXES + 1) {
        p->depth.step[d].IN_FILTER = stride;
        stride *= p->depth.extent[d];
    }
    p->origin.IN_FILTER = matrix * divide_up(p->columns, max(PANEL, 1)) * pitch;
    p->column_step.IN_FILTER = 1;
}

INLINE void start_product(product *p, cursor at, index matrix, index panel_pitch) {
    p->at = at;
    p->origin = 0;
    index group = matrix;
    set_spatial_digits(p, 0, &group);
    set_spatial_digits(p, 1, &group);
    if (AXES == 3)
        set_spatial_digits(p, 2, &group);
    set_digit(&p->rows, !ALONG_DEPTH, FLAT, extent_of(at, ROW_SLOT(FLAT)),
              step_of(at, ROW_SLOT(FLAT), FLAT));
    set_digit(&p->depth, ALONG_DEPTH, FLAT, extent_of(at, DEPTH_SLOT(FLAT)),
              step_of(at, DEPTH_SLOT(FLAT), FLAT));
    count_digits(&p->rows, ALONG_DEPTH ? 1 : RUN_MULTIPLE);
    count_digits(&p->depth, ALONG_DEPTH ? RUN_MULTIPLE : 1);

    const cl_long *strides = at.scalars->group_strides;
    place group_step =
        (place)((index)strides[SOURCE], (index)strides[FILTER], (index)strides[RESULT],
                (index)strides[BIAS], (index)strides[RESIDUAL], (index)0, (index)0, (index)0);
    place column_step = scaled(step_of(at, INNER_COLUMN, FLAT), 0, 1);
    p->origin += group * (DEPTHWISE ? column_step : group_step);
    p->column_step = DEPTHWISE ? group_step : column_step;
    p->columns = DEPTHWISE ? (index)at.scalars->groups : column_count(at);
    if (PANEL > 0)
        lay_out_panels(p, matrix, panel_pitch);
}

// The origin, moved to a column. In a packed filter, that must be the first of a panel.
INLINE place at_panel(const product *p, index column, index panel_pitch) {
    place at = p->origin + column * p->column_step;
    if (PANEL > 0)
        at.IN_FILTER = p->origin.IN_FILTER + column / max(PANEL, 1) * panel_pitch;
    return at;
}
