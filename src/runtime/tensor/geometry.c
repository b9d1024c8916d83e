#include "runtime/tensor/geometry.h"

#include "base/error.h"
#include "runtime/tensor/dtype.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// The most elements in a tensor. Even a broadcast view of this many could be made dense within
// GEOMETRY_LIMIT, and a plan can pad and count them without overflow.
#define MOST_ELEMENTS (INT64_C(1) << 52)

static bool multiply_within_limit(int64_t a, int64_t b, int64_t *product) {
    return !product_overflows(a, b, product) && *product <= GEOMETRY_LIMIT &&
           *product >= -GEOMETRY_LIMIT;
}

static ocellus_status check_rank(const char *name, int rank) {
    if (rank < 0 || rank > OCELLUS_MAX_RANK)
        return INVALID("%s has rank %d, but ranks are 0 to %d", name, rank, OCELLUS_MAX_RANK);
    return OCELLUS_OK;
}

static ocellus_status check_shape(const char *name, const ocellus_tensor *tensor) {
    TRY(check_rank(name, tensor->rank));
    // Extents of zero are skipped, so that the product of any subset of the axes is safe too.
    int64_t count = 1;
    for (int axis = 0; axis < tensor->rank; axis++) {
        int64_t extent = tensor->shape[axis];
        if (extent < 0)
            return INVALID("%s has extent %" PRId64 " on axis %d, but extents cannot be negative",
                           name, extent, axis);
        if (!multiply_within_limit(count, larger(extent, 1), &count) || count > MOST_ELEMENTS)
            return INVALID("%s has shape %s, whose extents multiply to more than 2^52", name,
                           geometry_shape_text(tensor).chars);
    }
    return OCELLUS_OK;
}

static bool span_within_limit(const ocellus_tensor *tensor) {
    int64_t span = 0;
    for (int axis = 0; axis < tensor->rank; axis++) {
        int64_t reach = 0;
        if (!multiply_within_limit(tensor->strides[axis], larger(tensor->shape[axis] - 1, 0),
                                   &reach))
            return false;
        span += llabs(reach);
        if (span > GEOMETRY_LIMIT)
            return false;
    }
    return multiply_within_limit(span, dtype_size(tensor->dtype), &span);
}

ocellus_status geometry_check(const char *name, const ocellus_tensor *tensor) {
    if (!tensor)
        return INVALID("%s is NULL", name);
    int64_t size = dtype_size(tensor->dtype);
    if (size == 0)
        return FAIL((int)tensor->dtype > 0 ? OCELLUS_UNSUPPORTED : OCELLUS_INVALID,
                    "%s has dtype %d, which is no ocellus_dtype of this version", name,
                    (int)tensor->dtype);
    TRY(check_shape(name, tensor));
    if (!span_within_limit(tensor))
        return INVALID("%s has shape %s and strides %s, which span more than 2^60 bytes", name,
                       geometry_shape_text(tensor).chars, geometry_strides_text(tensor).chars);
    if (tensor->offset < 0 || tensor->offset > GEOMETRY_LIMIT)
        return INVALID("%s has offset %" PRId64 ", but offsets are 0 to 2^60", name,
                       tensor->offset);
    int64_t alignment = dtype_alignment(tensor->dtype);
    if ((tensor->offset & (alignment - 1)) != 0)
        return INVALID("%s has offset %" PRId64 ", but %s needs a multiple of %" PRId64 " bytes",
                       name, tensor->offset, dtype_name(tensor->dtype), alignment);
    return OCELLUS_OK;
}

ocellus_status geometry_dense(const char *name, ocellus_dtype dtype, int rank, const int64_t *shape,
                              ocellus_tensor *tensor) {
    TRY(check_rank(name, rank));
    if (rank > 0 && !shape)
        return INVALID("%s has rank %d, but its shape is NULL", name, rank);
    ocellus_tensor dense = {.dtype = dtype, .rank = rank};
    for (int axis = 0; axis < rank; axis++)
        dense.shape[axis] = shape[axis];
    TRY(check_shape(name, &dense));
    int64_t stride = 1;
    for (int axis = rank - 1; axis >= 0; axis--) {
        dense.strides[axis] = stride;
        stride *= larger(dense.shape[axis], 1);
    }
    TRY(geometry_check(name, &dense));
    *tensor = dense;
    return OCELLUS_OK;
}

int64_t ocellus_tensor_count(const ocellus_tensor *tensor) {
    return tensor && check_shape("tensor", tensor) == OCELLUS_OK ? geometry_count(tensor) : -1;
}

int64_t geometry_count(const ocellus_tensor *tensor) {
    int64_t count = 1;
    for (int axis = 0; axis < tensor->rank; axis++)
        count *= tensor->shape[axis];
    return count;
}

int64_t geometry_bytes(const ocellus_tensor *tensor) {
    return geometry_count(tensor) * dtype_size(tensor->dtype);
}

byte_range geometry_range(const ocellus_tensor *tensor) {
    int64_t size = dtype_size(tensor->dtype);
    byte_range range = {tensor->offset, tensor->offset + size};
    for (int axis = 0; axis < tensor->rank; axis++) {
        if (tensor->shape[axis] == 0)
            return (byte_range){tensor->offset, tensor->offset};
        int64_t reach = (tensor->shape[axis] - 1) * tensor->strides[axis] * size;
        range.begin += smaller(reach, 0);
        range.end += larger(reach, 0);
    }
    return range;
}

ocellus_tensor geometry_channels_last(const ocellus_tensor *tensor) {
    ocellus_tensor moved = *tensor;
    int64_t stride = 1;
    for (int i = tensor->rank; i > 0; i--) {
        int axis = i == tensor->rank && i > 1 ? 1 : i > 1 ? i : 0;
        moved.strides[axis] = stride;
        stride *= larger(tensor->shape[axis], 1);
    }
    return moved;
}

int64_t geometry_resized_stride(const ocellus_tensor *tensor, int axis, const int64_t *shape) {
    for (int inner = 0; inner < tensor->rank; inner++)
        if (tensor->shape[inner] > 1 && tensor->strides[inner] > 0 &&
            tensor->strides[axis] == tensor->strides[inner] * tensor->shape[inner])
            return geometry_resized_stride(tensor, inner, shape) * shape[inner];
    return tensor->strides[axis];
}

bool geometry_is_dense(const ocellus_tensor *tensor) {
    int64_t stride = 1;
    for (int axis = tensor->rank - 1; axis >= 0; axis--) {
        if (tensor->shape[axis] > 1 && tensor->strides[axis] != stride)
            return geometry_count(tensor) == 0;
        stride *= tensor->shape[axis];
    }
    return true;
}

bool geometry_same_shape(const ocellus_tensor *a, const ocellus_tensor *b) {
    return a->rank == b->rank &&
           memcmp(a->shape, b->shape, (size_t)a->rank * sizeof a->shape[0]) == 0;
}

bool geometry_broadcasts_to(const ocellus_tensor *tensor, const ocellus_tensor *target) {
    int skipped = target->rank - tensor->rank;
    if (skipped < 0)
        return false;
    for (int axis = 0; axis < tensor->rank; axis++)
        if (tensor->shape[axis] != 1 && tensor->shape[axis] != target->shape[skipped + axis])
            return false;
    return true;
}

static text joined(const int64_t *numbers, int count, const char *separator) {
    text out = {0};
    for (int i = 0; i < count; i++)
        text_add(&out, "%s%" PRId64, i > 0 ? separator : "", numbers[i]);
    return out;
}

text geometry_shape_text(const ocellus_tensor *tensor) {
    text out = joined(tensor->shape, tensor->rank, "x");
    if (tensor->rank == 0)
        text_add(&out, "scalar");
    return out;
}

text geometry_strides_text(const ocellus_tensor *tensor) {
    return joined(tensor->strides, tensor->rank, ",");
}
