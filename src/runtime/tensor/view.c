// The public functions that make one view from another.
#include "base/error.h"
#include "runtime/tensor/dtype.h"
#include "runtime/tensor/geometry.h"

#include <inttypes.h>

static ocellus_status deliver(const ocellus_tensor *result, ocellus_tensor *view) {
    if (!view)
        return INVALID("view is NULL");
    TRY(geometry_check("the view", result));
    *view = *result;
    return OCELLUS_OK;
}

// Checks the tensor, and turns a negative axis into the one that it means.
static ocellus_status find_axis(const ocellus_tensor *tensor, int *axis) {
    TRY(geometry_check("tensor", tensor));
    if (*axis < -tensor->rank || *axis >= tensor->rank)
        return INVALID("axis is %d, but the tensor has rank %d", *axis, tensor->rank);
    if (*axis < 0)
        *axis += tensor->rank;
    return OCELLUS_OK;
}

// Starts a dense view with the tensor's buffer, offset and type, and a new shape.
static ocellus_status with_shape(const ocellus_tensor *tensor, int rank, const int64_t *shape,
                                 ocellus_tensor *result) {
    TRY(geometry_check("tensor", tensor));
    TRY(geometry_dense("the view", tensor->dtype, rank, shape, result));
    result->buffer = tensor->buffer;
    result->offset = tensor->offset;
    return OCELLUS_OK;
}

static ocellus_status wrap(cl_mem buffer, int64_t offset, ocellus_dtype dtype, int rank,
                           const int64_t *shape, ocellus_tensor *view) {
    ocellus_tensor result;
    TRY(geometry_dense("the view", dtype, rank, shape, &result));
    result.buffer = buffer;
    result.offset = offset;
    return deliver(&result, view);
}

static bool indices_exist(int64_t extent, int64_t start, int64_t count, int64_t step) {
    if (count <= 0)
        return count == 0 && start >= 0 && start <= extent;
    int64_t last = 0;
    return start >= 0 && start < extent && !product_overflows(count - 1, step, &last) &&
           !sum_overflows(last, start, &last) && last >= 0 && last < extent;
}

static ocellus_status slice(const ocellus_tensor *tensor, int axis, int64_t start, int64_t count,
                            int64_t step, ocellus_tensor *view) {
    TRY(find_axis(tensor, &axis));
    if (step == 0)
        return INVALID("step is 0, but must be positive or negative");
    if (!indices_exist(tensor->shape[axis], start, count, step))
        return INVALID("start %" PRId64 ", count %" PRId64 " and step %" PRId64
                       " do not fit axis %d, of extent %" PRId64,
                       start, count, step, axis, tensor->shape[axis]);
    ocellus_tensor result = *tensor;
    result.shape[axis] = count;
    if (geometry_count(&result) > 0)
        result.offset += start * tensor->strides[axis] * dtype_size(tensor->dtype);
    if (count > 1)
        result.strides[axis] *= step;
    return deliver(&result, view);
}

static ocellus_status select_index(const ocellus_tensor *tensor, int axis, int64_t index,
                                   ocellus_tensor *view) {
    TRY(find_axis(tensor, &axis));
    int64_t from_start = index < 0 ? index + tensor->shape[axis] : index;
    if (!indices_exist(tensor->shape[axis], from_start, 1, 1))
        return INVALID("index is %" PRId64 ", but axis %d has extent %" PRId64, index, axis,
                       tensor->shape[axis]);
    ocellus_tensor result;
    TRY(slice(tensor, axis, from_start, 1, 1, &result));
    result.rank--;
    for (int i = axis; i < result.rank; i++) {
        result.shape[i] = result.shape[i + 1];
        result.strides[i] = result.strides[i + 1];
    }
    return deliver(&result, view);
}

static ocellus_status transpose(const ocellus_tensor *tensor, int axis, int other_axis,
                                ocellus_tensor *view) {
    TRY(find_axis(tensor, &axis));
    TRY(find_axis(tensor, &other_axis));
    ocellus_tensor result = *tensor;
    result.shape[axis] = tensor->shape[other_axis];
    result.strides[axis] = tensor->strides[other_axis];
    result.shape[other_axis] = tensor->shape[axis];
    result.strides[other_axis] = tensor->strides[axis];
    return deliver(&result, view);
}

static ocellus_status permute(const ocellus_tensor *tensor, int rank, const int *order,
                              ocellus_tensor *view) {
    TRY(geometry_check("tensor", tensor));
    if (rank != tensor->rank)
        return INVALID("rank is %d, but the tensor has rank %d", rank, tensor->rank);
    if (rank > 0 && !order)
        return INVALID("order is NULL");
    ocellus_tensor result = *tensor;
    unsigned taken = 0;
    for (int i = 0; i < rank; i++) {
        int axis = order[i];
        TRY(find_axis(tensor, &axis));
        if (taken & BIT(axis))
            return INVALID("order has axis %d twice", axis);
        taken |= BIT(axis);
        result.shape[i] = tensor->shape[axis];
        result.strides[i] = tensor->strides[axis];
    }
    return deliver(&result, view);
}

// From the innermost axis outwards, each new axis takes its extent out of a run of evenly spaced
// elements. When the run is too short, the next old axis has to continue it.
static bool restride(const ocellus_tensor *tensor, ocellus_tensor *result) {
    int old_axis = tensor->rank - 1;
    int64_t run = 1;
    int64_t stride = 1;
    for (int axis = result->rank - 1; axis >= 0; axis--) {
        for (; run % result->shape[axis] != 0; old_axis--) {
            if (tensor->shape[old_axis] == 1)
                continue;
            if (run == 1)
                stride = tensor->strides[old_axis];
            else if (tensor->strides[old_axis] != stride * run)
                return false;
            run *= tensor->shape[old_axis];
        }
        result->strides[axis] = stride;
        stride *= result->shape[axis];
        run /= result->shape[axis];
    }
    return true;
}

// Like with_shape, but an extent of -1 takes the elements that the others leave.
static ocellus_status with_inferred_shape(const ocellus_tensor *tensor, int rank,
                                          const int64_t *shape, ocellus_tensor *result) {
    int64_t known[OCELLUS_MAX_RANK];
    int open_axis = -1;
    for (int axis = 0; shape && axis < smaller(rank, OCELLUS_MAX_RANK); axis++) {
        if (shape[axis] == -1 && open_axis >= 0)
            return INVALID("shape has -1 on axes %d and %d, but only one extent can be inferred",
                           open_axis, axis);
        open_axis = shape[axis] == -1 ? axis : open_axis;
        known[axis] = shape[axis] == -1 ? 1 : shape[axis];
    }
    if (open_axis < 0)
        return with_shape(tensor, rank, shape, result);
    TRY(with_shape(tensor, rank, known, result));
    int64_t others = geometry_count(result);
    if (others == 0)
        return INVALID("shape has -1 on axis %d, which cannot be inferred beside an extent of 0",
                       open_axis);
    if (geometry_count(tensor) % others != 0)
        return INVALID("shape has -1 on axis %d, but its other extents multiply to %" PRId64
                       ", which does not divide the %" PRId64 " elements of %s",
                       open_axis, others, geometry_count(tensor),
                       geometry_shape_text(tensor).chars);
    known[open_axis] = geometry_count(tensor) / others;
    return with_shape(tensor, rank, known, result);
}

static ocellus_status reshape(const ocellus_tensor *tensor, int rank, const int64_t *shape,
                              ocellus_tensor *view) {
    ocellus_tensor result;
    TRY(with_inferred_shape(tensor, rank, shape, &result));
    if (geometry_count(&result) != geometry_count(tensor))
        return INVALID("shape %s does not have the %" PRId64 " elements of %s",
                       geometry_shape_text(&result).chars, geometry_count(tensor),
                       geometry_shape_text(tensor).chars);
    if (geometry_count(tensor) > 0 && !restride(tensor, &result))
        return INVALID("shape %s with strides %s cannot become %s without a copy",
                       geometry_shape_text(tensor).chars, geometry_strides_text(tensor).chars,
                       geometry_shape_text(&result).chars);
    return deliver(&result, view);
}

static ocellus_status broadcast(const ocellus_tensor *tensor, int rank, const int64_t *shape,
                                ocellus_tensor *view) {
    ocellus_tensor result;
    TRY(with_shape(tensor, rank, shape, &result));
    if (!geometry_broadcasts_to(tensor, &result))
        return INVALID("shape %s does not broadcast to %s", geometry_shape_text(tensor).chars,
                       geometry_shape_text(&result).chars);
    for (int axis = 0; axis < rank; axis++) {
        int old_axis = axis - (rank - tensor->rank);
        bool kept = old_axis >= 0 && tensor->shape[old_axis] != 1;
        result.strides[axis] = kept ? tensor->strides[old_axis] : 0;
    }
    return deliver(&result, view);
}

ocellus_status ocellus_tensor_wrap(cl_mem buffer, int64_t offset, ocellus_dtype dtype, int rank,
                                   const int64_t *shape, ocellus_tensor *view) {
    return error_within("tensor_wrap", wrap(buffer, offset, dtype, rank, shape, view));
}

ocellus_status ocellus_tensor_slice(const ocellus_tensor *tensor, int axis, int64_t start,
                                    int64_t count, int64_t step, ocellus_tensor *view) {
    return error_within("tensor_slice", slice(tensor, axis, start, count, step, view));
}

ocellus_status ocellus_tensor_select(const ocellus_tensor *tensor, int axis, int64_t index,
                                     ocellus_tensor *view) {
    return error_within("tensor_select", select_index(tensor, axis, index, view));
}

ocellus_status ocellus_tensor_transpose(const ocellus_tensor *tensor, int axis, int other_axis,
                                        ocellus_tensor *view) {
    return error_within("tensor_transpose", transpose(tensor, axis, other_axis, view));
}

ocellus_status ocellus_tensor_permute(const ocellus_tensor *tensor, int rank, const int *order,
                                      ocellus_tensor *view) {
    return error_within("tensor_permute", permute(tensor, rank, order, view));
}

ocellus_status ocellus_tensor_reshape(const ocellus_tensor *tensor, int rank, const int64_t *shape,
                                      ocellus_tensor *view) {
    return error_within("tensor_reshape", reshape(tensor, rank, shape, view));
}

ocellus_status ocellus_tensor_broadcast(const ocellus_tensor *tensor, int rank,
                                        const int64_t *shape, ocellus_tensor *view) {
    return error_within("tensor_broadcast", broadcast(tensor, rank, shape, view));
}
