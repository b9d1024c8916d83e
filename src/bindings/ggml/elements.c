#include "elements.h"

ocellus_status apply_binary(ocellus_context *ctx, ocellus_binary_function function,
                            ocellus_tensor a, ocellus_tensor b, ocellus_tensor y) {
    ocellus_binary_args args = OCELLUS_BINARY_INIT;
    args.a = &a;
    args.b = &b;
    args.y = &y;
    args.function = function;
    return ocellus_binary(ctx, &args);
}

ocellus_status apply_update(ocellus_context *ctx, double alpha, ocellus_tensor dst, double beta,
                            ocellus_tensor delta, double bias) {
    ocellus_add_update_args args = OCELLUS_ADD_UPDATE_INIT;
    args.dst = &dst;
    args.delta = &delta;
    args.alpha = alpha;
    args.beta = beta;
    args.bias = bias;
    return ocellus_add_update(ctx, &args);
}

static ocellus_status apply_unary(ocellus_context *ctx, ocellus_unary_function function,
                                  ocellus_tensor x, ocellus_tensor y) {
    ocellus_unary_args args = OCELLUS_UNARY_INIT;
    args.x = &x;
    args.y = &y;
    args.function = function;
    return ocellus_unary(ctx, &args);
}

bool is_of_one_float_type(const ggml_tensor *node) {
    for (int i = 0; i < GGML_MAX_SRC; i++)
        if (node->src[i] && node->src[i]->type != node->type)
            return false;
    return is_float(node);
}

ocellus_status binary_compute(ocellus_context *ctx, const ggml_tensor *node) {
    static const ocellus_binary_function functions[] = {[GGML_OP_ADD] = OCELLUS_BINARY_ADD,
                                                        [GGML_OP_SUB] = OCELLUS_BINARY_SUBTRACT,
                                                        [GGML_OP_MUL] = OCELLUS_BINARY_MULTIPLY,
                                                        [GGML_OP_DIV] = OCELLUS_BINARY_DIVIDE};
    ocellus_tensor tile = view_of(node->src[1]);
    return apply_binary(ctx, functions[node->op], view_tiled(view_of(node->src[0]), &tile),
                        view_tiled(tile, &tile), view_tiled(view_of(node), &tile));
}

ocellus_status square_compute(ocellus_context *ctx, const ggml_tensor *node) {
    ocellus_tensor x = view_of(node->src[0]);
    return apply_binary(ctx, OCELLUS_BINARY_MULTIPLY, x, x, view_of(node));
}

ocellus_status scale_compute(ocellus_context *ctx, const ggml_tensor *node) {
    return apply_update(ctx, 0, view_of(node), ggml_get_op_params_f32(node, 0),
                        view_of(node->src[0]), ggml_get_op_params_f32(node, 1));
}

static ocellus_unary_function unary_function(const ggml_tensor *node) {
    static const ocellus_unary_function functions[] = {
        [GGML_UNARY_OP_ABS] = OCELLUS_UNARY_ABS,
        [GGML_UNARY_OP_NEG] = OCELLUS_UNARY_NEGATE,
        [GGML_UNARY_OP_TANH] = OCELLUS_UNARY_TANH,
        [GGML_UNARY_OP_RELU] = OCELLUS_UNARY_RELU,
        [GGML_UNARY_OP_SIGMOID] = OCELLUS_UNARY_SIGMOID,
        [GGML_UNARY_OP_GELU] = OCELLUS_UNARY_GELU_TANH,
        [GGML_UNARY_OP_SILU] = OCELLUS_UNARY_SILU,
        [GGML_UNARY_OP_HARDSWISH] = OCELLUS_UNARY_HARD_SWISH,
        [GGML_UNARY_OP_EXP] = OCELLUS_UNARY_EXP,
        [GGML_UNARY_OP_GELU_ERF] = OCELLUS_UNARY_GELU};
    if (node->op != GGML_OP_UNARY)
        return node->op == GGML_OP_SQRT ? OCELLUS_UNARY_SQRT : OCELLUS_UNARY_LOG;
    size_t kind = ggml_get_unary_op(node);
    return kind < COUNT_OF(functions) ? functions[kind] : OCELLUS_UNARY_NONE;
}

bool unary_is_claimed(const ggml_tensor *node) {
    return is_of_one_float_type(node) && unary_function(node) != OCELLUS_UNARY_NONE;
}

ocellus_status unary_compute(ocellus_context *ctx, const ggml_tensor *node) {
    return apply_unary(ctx, unary_function(node), view_of(node->src[0]), view_of(node));
}

ocellus_unary_function glu_activation(const ggml_tensor *node) {
    static const ocellus_unary_function functions[] = {
        [GGML_GLU_OP_REGLU] = OCELLUS_UNARY_RELU,
        [GGML_GLU_OP_GEGLU] = OCELLUS_UNARY_GELU_TANH,
        [GGML_GLU_OP_SWIGLU] = OCELLUS_UNARY_SILU,
        [GGML_GLU_OP_GEGLU_ERF] = OCELLUS_UNARY_GELU};
    size_t kind = ggml_get_glu_op(node);
    return kind < COUNT_OF(functions) ? functions[kind] : OCELLUS_UNARY_NONE;
}

bool glu_is_claimed(const ggml_tensor *node) {
    return is_of_one_float_type(node) && glu_activation(node) != OCELLUS_UNARY_NONE;
}

// With one source, gate and up are the halves of its rows. ggml never runs a GLU in place, so y can
// hold the activation.
ocellus_status glu_compute(ocellus_context *ctx, const ggml_tensor *node) {
    ocellus_tensor y = view_of(node);
    ocellus_tensor gate = view_of(node->src[0]);
    ocellus_tensor up = node->src[1] ? view_of(node->src[1]) : gate;
    if (!node->src[1]) {
        int64_t half = node->ne[0];
        bool is_swapped = ggml_get_op_params_i32(node, 1);
        TRY(ocellus_tensor_slice(&gate, -1, is_swapped ? half : 0, half, 1, &gate));
        TRY(ocellus_tensor_slice(&up, -1, is_swapped ? 0 : half, half, 1, &up));
    }
    TRY(apply_unary(ctx, glu_activation(node), gate, y));
    return apply_binary(ctx, OCELLUS_BINARY_MULTIPLY, y, up, y);
}
