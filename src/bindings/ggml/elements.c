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
