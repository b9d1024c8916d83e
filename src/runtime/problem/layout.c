#include "runtime/problem/layout.h"

#include "runtime/problem/problem.h"
#include "runtime/tensor/dtype.h"

#include <string.h>

// Innermost first.
typedef struct axis_list {
    int count;
    shared_axis axes[OCELLUS_MAX_RANK];
} axis_list;

static shared_axis line_up(const problem *p, const ocellus_tensor *primary, int primary_axis) {
    shared_axis out = {.extent = primary->shape[primary_axis]};
    for (EACH_PRESENT(t, p)) {
        const ocellus_tensor *tensor = &p->tensors[t];
        const shape_rule *rule = p->op->tensors[t].shape;
        int axis = primary_axis - (rule && rule->per_row ? 0 : primary->rank - tensor->rank);
        if (axis >= 0 && axis < tensor->rank && tensor->shape[axis] > 1)
            out.stride[t] = tensor->strides[axis];
    }
    // In a sampler with `draws_rows`, a row's number is its position in the random sequence, so the
    // positions need no strides.
    if (p->op->rng_offset && !p->op->draws_rows) {
        out.stride[POSITION] = 1;
        for (int axis = primary_axis + 1; axis < primary->rank; axis++)
            out.stride[POSITION] *= primary->shape[axis];
    }
    return out;
}

frame layout_frame(const problem *p, int guide) {
    frame f;
    f.guide = guide;
    for (int axis = 0; axis < p->tensors[guide].rank; axis++)
        f.axes[axis] = line_up(p, &p->tensors[guide], axis);
    return f;
}

// Walks the axis from its other end.
static void reverse(problem *p, shared_axis *axis) {
    for (EACH_PRESENT(t, p)) {
        p->layout.offset[t] +=
            (axis->extent - 1) * axis->stride[t] * dtype_size(p->tensors[t].dtype);
        axis->stride[t] = -axis->stride[t];
    }
    uint64_t far_end = (uint64_t)((axis->extent - 1) * axis->stride[POSITION]);
    if (p->op->rng_offset) {
        p->layout.offset[POSITION] = (int64_t)((uint64_t)p->layout.offset[POSITION] + far_end);
        axis->stride[POSITION] = -axis->stride[POSITION];
    }
}

// An axis's sort key. One that the primary tensor repeats, with stride 0, goes outermost, where the
// other tensors probably have it.
static uint64_t place(const shared_axis *axis, int primary) {
    return (uint64_t)axis->stride[primary] - 1;
}

bool shared_axis_continues(const shared_axis *inner, const shared_axis *outer) {
    for (int t = 0; t <= POSITION; t++)
        if (outer->stride[t] != inner->stride[t] * inner->extent)
            return false;
    return true;
}

static void merge(axis_list *list) {
    int kept = 0;
    for (int i = 0; i < list->count; i++) {
        if (kept > 0 && shared_axis_continues(&list->axes[kept - 1], &list->axes[i]))
            list->axes[kept - 1].extent *= list->axes[i].extent;
        else
            list->axes[kept++] = list->axes[i];
    }
    list->count = kept;
}

// The guide's axes in `wanted`, as few as they can be made and in the order of its memory.
static void collect(problem *p, const frame *f, unsigned wanted, unsigned ordered,
                    axis_list *list) {
    const ocellus_tensor *guide = &p->tensors[f->guide];
    list->count = 0;
    for (int a = OCELLUS_MAX_RANK - 1; a >= 0; a--) {
        if (a >= guide->rank || !(wanted & BIT(a)) || f->axes[a].extent == 1)
            continue;
        if (f->axes[a].extent == 0) {
            list->count = 1;
            list->axes[0] = (shared_axis){.extent = 0};
            return;
        }
        shared_axis axis = f->axes[a];
        if (axis.stride[f->guide] < 0 && !(ordered & BIT(a)))
            reverse(p, &axis);
        int i = list->count++;
        for (; i > 0 && place(&list->axes[i - 1], f->guide) > place(&axis, f->guide); i--)
            list->axes[i] = list->axes[i - 1];
        list->axes[i] = axis;
    }
    merge(list);
}

shared_axis layout_axis(const layout *space, int slot) {
    shared_axis axis = {space->extent[slot]};
    for (int t = 0; t <= POSITION; t++)
        axis.stride[t] = space->stride[t][slot];
    return axis;
}

void layout_set_axis(layout *space, int slot, const shared_axis *axis) {
    space->extent[slot] = axis->extent;
    for (int t = 0; t <= POSITION; t++)
        space->stride[t][slot] = axis->stride[t];
}

void layout_add_own_axis(layout *space, const shared_axis *axis) {
    layout_set_axis(space, space->column_axes + space->own_axes++, axis);
}

// Fills slots from `first` on, in the given direction, and returns the product of the extents.
static int64_t fill_slots(layout *space, const shared_axis *axes, int count, int first,
                          int direction) {
    int64_t product = 1;
    space->extent[first] = 1;
    for (int i = 0, slot = first; i < count; i++, slot += direction) {
        layout_set_axis(space, slot, &axes[i]);
        product *= axes[i].extent;
    }
    return product;
}

static void set_axes(layout *space, const shared_axis *columns, int column_axes,
                     const shared_axis *rows, int row_axes) {
    space->columns = fill_slots(space, columns, column_axes, INNER_COLUMN, 1);
    space->rows = fill_slots(space, rows, row_axes, INNER_ROW, -1);
    space->column_axes = (int)larger(column_axes, 1);
    space->row_axes = (int)larger(row_axes, 1);
}

void layout_start(problem *p) {
    p->layout = (layout){0};
    p->layout.offset[POSITION] = (int64_t)p->rng.offset;
    for (EACH_PRESENT(t, p))
        p->layout.offset[t] = p->tensors[t].offset;
}

void layout_frame_rows(problem *p, const frame *f, unsigned column_axes, unsigned ordered_axes) {
    layout_start(p);
    axis_list columns;
    axis_list rows;
    collect(p, f, column_axes, ordered_axes, &columns);
    collect(p, f, ~column_axes, ordered_axes, &rows);
    set_axes(&p->layout, columns.axes, columns.count, rows.axes, rows.count);
}

void layout_rows(problem *p, unsigned column_axes, unsigned ordered_axes) {
    frame f = layout_frame(p, p->op->primary);
    layout_frame_rows(p, &f, column_axes, ordered_axes);
}

// Finds a transposed tensor: one that is strided along the innermost axis and dense along another.
// That other axis moves to second place, where item_per_tile expects it.
static void bring_crossing_axis_in(const problem *p, axis_list *list) {
    for (EACH_PRESENT(t, p)) {
        for (int i = 1; i < list->count && list->axes[0].stride[t] > 1; i++) {
            if (list->axes[i].stride[t] != 1)
                continue;
            shared_axis crossing = list->axes[i];
            memmove(&list->axes[2], &list->axes[1], (size_t)(i - 1) * sizeof crossing);
            list->axes[1] = crossing;
            return;
        }
    }
}

void layout_elements(problem *p) {
    layout_start(p);
    axis_list all;
    frame f = layout_frame(p, p->op->primary);
    collect(p, &f, ~0U, 0, &all);
    bring_crossing_axis_in(p, &all);
    int column_axes = all.count > 0;
    set_axes(&p->layout, all.axes, column_axes, all.axes + column_axes, all.count - column_axes);
}

spacing layout_spacing(const layout *space, int tensor, int slot) {
    if (slot == INNER_COLUMN && space->column_axes > 1)
        return STRIDED;
    int64_t stride = space->stride[tensor][slot];
    if (stride == 1)
        return DENSE;
    return stride == 0 ? REPEATED : STRIDED;
}

int layout_alignment(const problem *p, int slot) {
    const layout *space = &p->layout;
    uint64_t starts = 16 | (uint64_t)p->table_stride;
    for (EACH_PRESENT(t, p)) {
        if (space->stride[t][slot] != 1 || dtype_is_block(p->tensors[t].dtype))
            continue;
        // The offset and the misalignment are ORed, not added, so that they cannot cancel: a
        // discrete GPU works on an aligned copy of the caller's host memory.
        starts |= (uint64_t)(space->offset[t] | p->misalignment[t]) >>
                  lowest_bit((uint64_t)dtype_size(p->tensors[t].dtype));
        for (int i = 0; i < space->row_axes; i++)
            starts |= INNER_ROW - i == slot ? 0 : (uint64_t)space->stride[t][INNER_ROW - i];
        for (int i = 0; i < space->column_axes; i++)
            starts |= INNER_COLUMN + i == slot ? 0 : (uint64_t)space->stride[t][INNER_COLUMN + i];
    }
    return 1 << lowest_bit(starts);
}

int layout_row_alignment(const problem *p) {
    return p->layout.column_axes > 1 ? 1 << lowest_bit(16 | (uint64_t)p->table_stride)
                                     : layout_alignment(p, INNER_COLUMN);
}

int64_t layout_row_tiles(const layout *space, int height, int slot) {
    if (slot != INNER_ROW || space->rows == 0)
        return space->rows;
    return space->rows / space->extent[slot] * divide_up(space->extent[slot], height);
}
