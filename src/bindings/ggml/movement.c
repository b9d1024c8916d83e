#include "movement.h"

static ocellus_status copy(ocellus_context *ctx, ocellus_tensor x, ocellus_tensor y) {
    ocellus_copy_args args = OCELLUS_COPY_INIT;
    args.x = &x;
    args.y = &y;
    return ocellus_copy(ctx, &args);
}

bool has_no_blocks(const ggml_tensor *node) {
    return !ggml_is_quantized(node->type);
}

// ggml copies in row-major order between any two shapes. A dense side can take the other's shape.
bool copy_is_claimed(const ggml_tensor *node) {
    const ggml_tensor *x = node->src[0];
    bool is_same_shape = ggml_are_same_shape(x, node);
    if (!has_no_blocks(x))
        return is_float(node) && is_same_shape;
    return has_no_blocks(node) &&
           (is_same_shape || ggml_is_contiguous(x) || ggml_is_contiguous(node));
}

ocellus_status copy_compute(ocellus_context *ctx, const ggml_tensor *node) {
    ocellus_tensor x = view_of(node->src[0]);
    ocellus_tensor y = view_of(node);
    if (ggml_are_same_shape(node->src[0], node))
        return copy(ctx, x, y);
    if (ggml_is_contiguous(node))
        TRY(ocellus_tensor_reshape(&y, x.rank, x.shape, &y));
    else
        TRY(ocellus_tensor_reshape(&x, y.rank, y.shape, &x));
    return copy(ctx, x, y);
}

ocellus_status repeat_compute(ocellus_context *ctx, const ggml_tensor *node) {
    ocellus_tensor tile = view_of(node->src[0]);
    return copy(ctx, view_tiled(tile, &tile), view_tiled(view_of(node), &tile));
}

ocellus_status concat_compute(ocellus_context *ctx, const ggml_tensor *node) {
    int axis = GGML_MAX_DIMS - 1 - ggml_get_op_params_i32(node, 0);
    int64_t start = 0;
    for (int i = 0; i < 2; i++) {
        ocellus_tensor x = view_of(node->src[i]);
        ocellus_tensor y = view_of(node);
        TRY(ocellus_tensor_slice(&y, axis, start, x.shape[axis], 1, &y));
        TRY(copy(ctx, x, y));
        start += x.shape[axis];
    }
    return OCELLUS_OK;
}

// GET_ROWS and SET_ROWS work on a batch of matrices, each with a row of indices, which may repeat.
typedef struct indexed_matrix {
    ocellus_tensor x, indices, y;
} indexed_matrix;

static indexed_matrix matrix_at(const ggml_tensor *node, int64_t batch) {
    const ggml_tensor *indices = node->src[1];
    int64_t outer = batch / node->ne[2];
    int64_t inner = batch % node->ne[2];
    ocellus_tensor all_indices = view_at(view_of(indices), 0);
    return (indexed_matrix){
        view_at(view_at(view_of(node->src[0]), outer), inner),
        view_at(view_at(all_indices, outer % indices->ne[2]), inner % indices->ne[1]),
        view_at(view_at(view_of(node), outer), inner)};
}

bool get_rows_is_claimed(const ggml_tensor *node) {
    const ggml_tensor *x = node->src[0];
    return x->type == node->type || (node->type == GGML_TYPE_F32 && is_float(x)) ||
           (is_float(node) && !has_no_blocks(x));
}

ocellus_status get_rows_compute(ocellus_context *ctx, const ggml_tensor *node) {
    for (int64_t batch = 0; batch < node->ne[2] * node->ne[3]; batch++) {
        indexed_matrix matrix = matrix_at(node, batch);
        ocellus_gather_args args = OCELLUS_GATHER_INIT;
        args.x = &matrix.x;
        args.indices = &matrix.indices;
        args.y = &matrix.y;
        TRY(ocellus_gather(ctx, &args));
    }
    return OCELLUS_OK;
}

ocellus_status set_rows_compute(ocellus_context *ctx, const ggml_tensor *node) {
    for (int64_t batch = 0; batch < node->ne[2] * node->ne[3]; batch++) {
        indexed_matrix matrix = matrix_at(node, batch);
        ocellus_scatter_args args = OCELLUS_SCATTER_INIT;
        args.x = &matrix.x;
        args.indices = &matrix.indices;
        args.y = &matrix.y;
        TRY(ocellus_scatter(ctx, &args));
    }
    return OCELLUS_OK;
}
