#include "runtime/prepare/other_sizes.h"

#include "runtime/problem/problem_text.h"
#include "runtime/tensor/geometry.h"

// Choices change at round sizes, and alignment changes with them. So after the small sizes come 16,
// 17, 24, 25, 32, 33, 48 and so on, and last the greatest.
static int64_t next_size(int64_t size, int64_t greatest) {
    enum { SMALL = 16 };
    int64_t next =
        size < SMALL || size % 2 == 0 ? size + 1 : size - 1 + power_of_two_below(size) / 2;
    return size < greatest ? smaller(next, greatest) : 0;
}

// An axis that had one element has no known stride, and is put outside the others.
static void follow_with_strides(const ocellus_tensor *before, ocellus_tensor *after) {
    int64_t span = 1;
    for (int axis = 0; axis < before->rank; axis++) {
        after->strides[axis] = geometry_resized_stride(before, axis, after->shape);
        if (before->shape[axis] > 1)
            span = larger(span, after->strides[axis] * after->shape[axis]);
    }
    for (int axis = before->rank - 1; axis >= 0; axis--) {
        if (before->shape[axis] == 1 && after->shape[axis] > 1) {
            after->strides[axis] = span;
            span *= after->shape[axis];
        }
    }
}

// A tensor that broadcasts goes on repeating along the axes where it has one element.
static void follow_shape_rule(problem *p, int t) {
    const tensor_field *field = &p->op->tensors[t];
    ocellus_tensor *tensor = &p->tensors[t];
    ocellus_tensor expected = *tensor;
    field->shape->derive(p, &expected);
    int skipped = field->broadcasts ? expected.rank - tensor->rank : 0;
    for (int axis = 0; axis < tensor->rank; axis++)
        if (!field->broadcasts || tensor->shape[axis] > 1)
            tensor->shape[axis] = expected.shape[axis + skipped];
}

// `p` is the recorded problem with new extents in its tensors that have no shape rule. Returns
// whether that makes a call that could be made, and has work.
static bool complete(const size_sweep *sweep, const problem *recorded, problem *p) {
    for (EACH_PRESENT(t, p)) {
        if (p->op->tensors[t].shape)
            follow_shape_rule(p, t);
        double elements = 1;
        for (int axis = 0; axis < p->tensors[t].rank; axis++)
            elements *= (double)p->tensors[t].shape[axis];
        if (elements > (double)sweep->max_bytes)
            return false;
        follow_with_strides(&recorded->tensors[t], &p->tensors[t]);
    }
    if (problem_prepare(p) != OCELLUS_OK || !problem_has_work(p))
        return false;
    for (EACH_PRESENT(t, p))
        if (geometry_bytes(&p->tensors[t]) > sweep->max_bytes)
            return false;
    return true;
}

// The tensor whose leading axes count the problem's rows.
static int leading_tensor(const problem *p) {
    for (EACH_PRESENT(t, p))
        if (p->op->tensors[p->op->primary].is_table && !p->op->tensors[t].is_table &&
            !p->op->tensors[t].shape)
            return t;
    return p->op->primary;
}

// The leading tensor, and those without a shape rule that match it on the axis, but for weights.
static unsigned matching_tensors(const problem *p, int axis) {
    const ocellus_tensor *leader = &p->tensors[leading_tensor(p)];
    unsigned matching = BIT(leading_tensor(p));
    for (EACH_PRESENT(t, p)) {
        const tensor_field *field = &p->op->tensors[t];
        if (!field->shape && !field->is_table && !field->may_be_packed &&
            p->tensors[t].rank == leader->rank && p->tensors[t].shape[axis] == leader->shape[axis])
            matching |= BIT(t);
    }
    return matching;
}

static int64_t greatest_size(const size_sweep *sweep, const varying_axis *varying) {
    return (varying->counts & COUNTS_BATCH ? sweep->max_batch : 1) *
           (varying->counts & COUNTS_LENGTH ? sweep->max_length : 1);
}

static void resize(const size_sweep *sweep, const problem *recorded, const varying_axis *varying,
                   int64_t size, problem *p) {
    unsigned tensors =
        varying->tensors ? varying->tensors : matching_tensors(recorded, varying->axis);
    for (EACH_PRESENT(t, p))
        if ((tensors & BIT(t)) && greatest_size(sweep, varying) > 1)
            p->tensors[t].shape[varying->axis] = size;
}

// Goes through every combination of sizes for the axes from `varying` on.
static bool sweep_axes(const size_sweep *sweep, const problem *recorded, problem p,
                       const varying_axis *varying) {
    if (!varying->counts)
        return !complete(sweep, recorded, &p) || sweep->visit(&p, sweep->listener);
    for (int64_t size = 1; size > 0; size = next_size(size, greatest_size(sweep, varying))) {
        resize(sweep, recorded, varying, size, &p);
        if (!sweep_axes(sweep, recorded, p, varying + 1))
            return false;
    }
    return true;
}

// A recording has many lines that differ only in the sizes that vary, and so have the same sweep.
static bool sweep_if_new(const size_sweep *sweep, const problem *recorded,
                         const varying_axis *axes) {
    problem p = *recorded;
    text key = {0};
    for (const varying_axis *varying = axes; varying->counts; varying++) {
        resize(sweep, recorded, varying, 2, &p);
        text_add(&key, "%d ", varying->axis);
    }
    text_add(&key, "%s", problem_text(complete(sweep, recorded, &p) ? &p : recorded).chars);
    if (json_object_get(sweep->swept, key.chars))
        return true;
    json_object_set_new(sweep->swept, key.chars, json_true());
    return sweep_axes(sweep, recorded, *recorded, axes);
}

bool sweep_sizes(const size_sweep *sweep, const problem *recorded) {
    if (recorded->op->varying)
        return sweep_if_new(sweep, recorded, recorded->op->varying);
    // Any axis but the last may be the one that counts tokens, and so may any of a table's indices.
    int leader = leading_tensor(recorded);
    int axes = (int)larger(recorded->tensors[leader].rank - (leader == recorded->op->primary), 0);
    for (int axis = 0; axis < axes; axis++)
        if (!sweep_if_new(sweep, recorded,
                          (varying_axis[]){{COUNTS_BATCH | COUNTS_LENGTH, axis}, {0}}))
            return false;
    return true;
}
