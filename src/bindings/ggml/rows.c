#include "rows.h"

#include "elements.h"

ocellus_status norm_compute(ocellus_context *ctx, const ggml_tensor *node) {
    ocellus_tensor x = view_of(node->src[0]);
    ocellus_tensor y = view_of(node);
    ocellus_layer_norm_args args = OCELLUS_LAYER_NORM_INIT;
    args.x = &x;
    args.y = &y;
    args.epsilon = ggml_get_op_params_f32(node, 0);
    return ocellus_layer_norm(ctx, &args);
}

ocellus_status rms_norm_into(ocellus_context *ctx, const ggml_tensor *node,
                             const ggml_tensor *weight, const ggml_tensor *output) {
    ocellus_tensor x = view_of(node->src[0]);
    ocellus_tensor y = view_of(output);
    ocellus_tensor row = weight ? vector_of(weight) : (ocellus_tensor){0};
    ocellus_rms_norm_args args = OCELLUS_RMS_NORM_INIT;
    args.x = &x;
    args.weight = weight ? &row : NULL;
    args.y = &y;
    args.epsilon = ggml_get_op_params_f32(node, 0);
    return ocellus_rms_norm(ctx, &args);
}

ocellus_status rms_norm_compute(ocellus_context *ctx, const ggml_tensor *node) {
    return rms_norm_into(ctx, node, NULL, node);
}

bool soft_max_is_claimed(const ggml_tensor *node) {
    return node->type == GGML_TYPE_F32 && node->src[0]->type == GGML_TYPE_F32;
}

// y = softmax(scale * x + mask). The mask may have more rows than x.
ocellus_status soft_max_compute(ocellus_context *ctx, const ggml_tensor *node) {
    const ggml_tensor *mask = node->src[1];
    double scale = ggml_get_op_params_f32(node, 0);
    ocellus_tensor x = view_of(node->src[0]);
    ocellus_tensor y = view_of(node);
    if (mask ? !is_same_memory(node->src[0], node) : scale != 1) {
        TRY(apply_update(ctx, 0, y, scale, x, 0));
        x = y;
        scale = 1;
    }
    if (mask) {
        ocellus_tensor tile = view_of(mask);
        tile.shape[2] = node->ne[1];
        TRY(apply_update(ctx, scale, view_tiled(y, &tile), 1, view_tiled(tile, &tile), 0));
    }
    ocellus_softmax_args args = OCELLUS_SOFTMAX_INIT;
    args.x = &x;
    args.y = &y;
    return ocellus_softmax(ctx, &args);
}

ocellus_status reduce_compute(ocellus_context *ctx, const ggml_tensor *node) {
    ocellus_tensor x = view_of(node->src[0]);
    ocellus_tensor y = view_of(node);
    ocellus_reduce_args args = OCELLUS_REDUCE_INIT;
    args.x = &x;
    args.y = &y;
    args.function = node->op == GGML_OP_MEAN ? OCELLUS_REDUCE_MEAN : OCELLUS_REDUCE_SUM;
    return ocellus_reduce(ctx, &args);
}
