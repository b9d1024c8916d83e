#include "rows.h"

#include "elements.h"

// dst = alpha * dst + beta * delta
static ocellus_status apply_update(ocellus_context *ctx, double alpha, ocellus_tensor dst,
                                   double beta, ocellus_tensor delta) {
    ocellus_add_update_args args = OCELLUS_ADD_UPDATE_INIT;
    args.dst = &dst;
    args.delta = &delta;
    args.alpha = alpha;
    args.beta = beta;
    return ocellus_add_update(ctx, &args);
}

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

// y = scale * x + mask. ggml may have put y in the place of either, and the mask may have more
// rows.
static ocellus_status prepare_scores(ocellus_context *ctx, const ggml_tensor *node, double scale) {
    const ggml_tensor *x = node->src[0];
    const ggml_tensor *mask = node->src[1];
    ocellus_tensor y = view_of(node);
    if (!mask)
        return apply_update(ctx, 0, y, scale, view_of(x));
    if (is_same_memory(mask, node))
        return apply_update(ctx, 1, y, scale, view_of(x));
    if (!is_same_memory(x, node))
        TRY(apply_update(ctx, 0, y, 1, view_of(x)));
    ocellus_tensor tile = view_of(mask);
    tile.shape[2] = node->ne[1];
    return apply_update(ctx, scale, view_tiled(y, &tile), 1, view_tiled(tile, &tile));
}

ocellus_status soft_max_compute(ocellus_context *ctx, const ggml_tensor *node) {
    double scale = ggml_get_op_params_f32(node, 0);
    bool has_terms = node->src[1] || scale != 1;
    if (has_terms)
        TRY(prepare_scores(ctx, node, scale));
    ocellus_tensor x = view_of(has_terms ? node : node->src[0]);
    ocellus_tensor y = view_of(node);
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

ocellus_status cumsum_compute(ocellus_context *ctx, const ggml_tensor *node) {
    ocellus_tensor x = view_of(node->src[0]);
    ocellus_tensor y = view_of(node);
    ocellus_cumulative_sum_args args = OCELLUS_CUMULATIVE_SUM_INIT;
    args.x = &x;
    args.y = &y;
    return ocellus_cumulative_sum(ctx, &args);
}

bool sort_is_claimed(const ggml_tensor *node) {
    return is_float(node->src[0]);
}

ocellus_status sort_compute(ocellus_context *ctx, const ggml_tensor *node) {
    ocellus_tensor x = view_of(node->src[0]);
    ocellus_tensor indices = view_of(node);
    ocellus_top_k_args args = OCELLUS_TOP_K_INIT;
    args.x = &x;
    args.indices = &indices;
    args.smallest =
        node->op == GGML_OP_ARGSORT && ggml_get_op_params_i32(node, 0) == GGML_SORT_ORDER_ASC;
    return ocellus_top_k(ctx, &args);
}
