#include "runtime/plan/arguments.h"

#include "base/error.h"

static int64_t no_real_buffers[2];
// NOLINTBEGIN(bugprone-reserved-identifier)
struct _cl_mem *const SCRATCH_BUFFER = (cl_mem)&no_real_buffers[0];
struct _cl_mem *const KEPT_BUFFER = (cl_mem)&no_real_buffers[1];
// NOLINTEND(bugprone-reserved-identifier)

int tensor_count(const descriptor *op) {
    int count = 0;
    for (EACH_TENSOR(t, op))
        count++;
    return count;
}

// SLOTS is a build option, and is rounded up to a multiple of three. So most layouts have few
// slots, and similar ones still share a program.
int slot_count(const layout *space) {
    return (space->column_axes + space->own_axes + space->row_axes + 2) / 3 * 3;
}

enum { MOST_LAYOUT_WORDS = STRIDE_WORD(LAYOUT_SLOTS, POSITION + 1, 0) };

// A sampler's positions have their strides after those of the tensors.
static int layout_word_count(const problem *p) {
    return STRIDE_WORD(slot_count(&p->layout), tensor_count(p->op) + (p->op->rng_offset != 0), 0);
}

static size_t layout_bytes(const launch *step) {
    return (size_t)layout_word_count(step->problem) *
           (step->is_narrow ? sizeof(cl_int) : sizeof(cl_long));
}

// Each argument may be padded to eight bytes, and a buffer takes that much.
int64_t launch_argument_bytes(const launch *step) {
    const problem *p = step->problem;
    return 8 * (2 * (tensor_count(p->op) + INT64_C(1)) + divide_up((int64_t)layout_bytes(step), 8) +
                divide_up((int64_t)p->kernel_scalar_bytes, 8) +
                divide_up((int64_t)step->split_bytes, 8));
}

static void pack_layout(const problem *p, cl_long *words) {
    const layout *space = &p->layout;
    int slots = slot_count(space);
    int tensors = tensor_count(p->op);
    words[ROWS_WORD] = space->rows;
    words[COLUMNS_WORD] = space->columns;
    words[ROW_AXES_WORD] = space->row_axes;
    words[COLUMN_AXES_WORD] = space->column_axes;
    words[PRESENT_WORD] = p->present;
    for (int slot = 0; slot < slots; slot++) {
        int ours = slot < space->column_axes + space->own_axes ? slot : slot + LAYOUT_SLOTS - slots;
        words[FIRST_EXTENT_WORD + slot] = space->extent[ours];
        for (int t = 0; t < tensors; t++)
            words[STRIDE_WORD(slots, t, slot)] = space->stride[t][ours];
        words[STRIDE_WORD(slots, tensors, slot)] = space->stride[POSITION][ours];
    }
}

static ocellus_status set_layout(const launch *step, cl_kernel kernel, cl_uint index) {
    cl_long wide[MOST_LAYOUT_WORDS];
    cl_int narrow[MOST_LAYOUT_WORDS];
    pack_layout(step->problem, wide);
    for (int i = 0, count = layout_word_count(step->problem); i < count; i++)
        narrow[i] = (cl_int)wide[i];
    return OPENCL(clSetKernelArg, kernel, index, layout_bytes(step),
                  step->is_narrow ? (const void *)narrow : wide);
}

// cl/core/arguments.h lists the arguments.
ocellus_status launch_set_arguments(const launch *step, cl_kernel kernel, cl_mem scratch,
                                    cl_mem kept) {
    const problem *p = step->problem;
    cl_long offsets[MAX_TENSORS + 1];
    cl_uint index = 0;
    for (int t = 0, count = tensor_count(p->op); t <= count; t++) {
        buffer_place place = t == count ? step->scratch
                             : step->reads_packed & BIT(t)
                                 ? step->packed
                                 : (buffer_place){p->tensors[t].buffer, p->layout.offset[t]};
        cl_mem buffer = place.buffer == SCRATCH_BUFFER ? scratch
                        : place.buffer == KEPT_BUFFER  ? kept
                                                       : place.buffer;
        offsets[t] = place.offset;
        TRY(OPENCL(clSetKernelArg, kernel, index++, sizeof(cl_mem), &buffer));
    }
    size_t offset_bytes = index * sizeof offsets[0];
    TRY(OPENCL(clSetKernelArg, kernel, index++, offset_bytes, offsets));
    TRY(set_layout(step, kernel, index++));
    TRY(OPENCL(clSetKernelArg, kernel, index++, p->kernel_scalar_bytes, p->packed_scalars));
    return OPENCL(clSetKernelArg, kernel, index, step->split_bytes, step->split);
}
