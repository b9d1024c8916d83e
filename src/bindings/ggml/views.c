#include "views.h"

#include "buffer.h"

static ocellus_dtype dtype_of(const ggml_tensor *tensor) {
    static const ocellus_dtype dtypes[GGML_TYPE_COUNT] = {
        [GGML_TYPE_F32] = OCELLUS_F32,   [GGML_TYPE_F16] = OCELLUS_F16,
        [GGML_TYPE_BF16] = OCELLUS_BF16, [GGML_TYPE_I8] = OCELLUS_I8,
        [GGML_TYPE_I16] = OCELLUS_I16,   [GGML_TYPE_I32] = OCELLUS_I32,
        [GGML_TYPE_I64] = OCELLUS_I64,   [GGML_TYPE_Q4_0] = OCELLUS_Q4_0,
        [GGML_TYPE_Q4_1] = OCELLUS_Q4_1, [GGML_TYPE_Q5_0] = OCELLUS_Q5_0,
        [GGML_TYPE_Q5_1] = OCELLUS_Q5_1, [GGML_TYPE_Q8_0] = OCELLUS_Q8_0,
        [GGML_TYPE_Q4_K] = OCELLUS_Q4_K, [GGML_TYPE_Q5_K] = OCELLUS_Q5_K,
        [GGML_TYPE_Q6_K] = OCELLUS_Q6_K};
    return tensor->type < GGML_TYPE_COUNT ? dtypes[tensor->type] : (ocellus_dtype)0;
}

bool has_view(const ggml_tensor *tensor) {
    size_t size = ocellus_dtype_size(dtype_of(tensor));
    if (size == 0 || tensor->view_offs % size != 0)
        return false;
    for (int axis = 0; axis < GGML_MAX_DIMS; axis++)
        if (tensor->nb[axis] % size != 0)
            return false;
    // A permutation may have moved the axis that the blocks run along.
    return !ggml_is_quantized(tensor->type) ||
           (tensor->nb[0] == size && tensor->ne[0] % ggml_blck_size(tensor->type) == 0);
}

bool is_float(const ggml_tensor *tensor) {
    return tensor->type == GGML_TYPE_F32 || tensor->type == GGML_TYPE_F16 ||
           tensor->type == GGML_TYPE_BF16;
}

bool broadcasts_to(const ggml_tensor *tensor, const ggml_tensor *whole) {
    for (int axis = 0; axis < GGML_MAX_DIMS; axis++)
        if (tensor->ne[axis] != 1 && tensor->ne[axis] != whole->ne[axis])
            return false;
    return true;
}

bool share_memory(const ggml_tensor *a, const ggml_tensor *b) {
    uintptr_t in_a = (uintptr_t)a->data;
    uintptr_t in_b = (uintptr_t)b->data;
    return a->buffer == b->buffer && in_a < in_b + ggml_nbytes(b) && in_b < in_a + ggml_nbytes(a);
}

bool is_same_memory(const ggml_tensor *a, const ggml_tensor *b) {
    return a->buffer == b->buffer && a->data == b->data && ggml_are_same_layout(a, b);
}

ocellus_tensor view_of(const ggml_tensor *tensor) {
    ocellus_tensor view = {.dtype = dtype_of(tensor), .rank = GGML_MAX_DIMS};
    size_t size = ggml_type_size(tensor->type);
    for (int axis = 0; axis < view.rank; axis++) {
        view.shape[view.rank - 1 - axis] = tensor->ne[axis];
        view.strides[view.rank - 1 - axis] = (int64_t)(tensor->nb[axis] / size);
    }
    view.shape[view.rank - 1] /= ggml_blck_size(tensor->type);
    buffer_locate(tensor, &view);
    return view;
}

ocellus_tensor view_at(ocellus_tensor view, int64_t index) {
    abort_on_failure(ocellus_tensor_select(&view, 0, index, &view));
    return view;
}

ocellus_tensor vector_of(const ggml_tensor *tensor) {
    return view_at(view_at(view_at(view_of(tensor), 0), 0), 0);
}

ocellus_tensor view_transposed(ocellus_tensor view, int axis, int other_axis) {
    abort_on_failure(ocellus_tensor_transpose(&view, axis, other_axis, &view));
    return view;
}

ocellus_tensor view_split(ocellus_tensor view, int axis, int64_t inner) {
    for (int moved = view.rank++; moved > axis; moved--) {
        view.shape[moved] = view.shape[moved - 1];
        view.strides[moved] = view.strides[moved - 1];
    }
    view.shape[axis + 1] = inner;
    view.shape[axis] /= inner;
    view.strides[axis] *= inner;
    return view;
}

ocellus_tensor view_tiled(ocellus_tensor view, const ocellus_tensor *tile) {
    for (int axis = GGML_MAX_DIMS - 1; axis >= 0; axis--)
        view = view_split(view, axis, tile->shape[axis]);
    return view;
}
