#include "products.h"

// Relaxed precision may round activations to 8 bits, which a graph can also forbid by itself.
static ocellus_precision precision_of(const ggml_tensor *node) {
    enum ggml_prec activations = ggml_prec_get_src(node, 1);
    bool is_strict = ggml_prec_get_acc(node) == GGML_PREC_F32 ||
                     (activations != GGML_PREC_UNDEFINED && activations < GGML_PREC_Q8);
    return is_strict ? OCELLUS_PRECISION_STRICT : OCELLUS_PRECISION_RELAXED;
}

bool mul_mat_is_claimed(const ggml_tensor *node) {
    const ggml_tensor *weights = node->src[0];
    const ggml_tensor *x = node->src[1];
    if (!is_float(x) || !is_float(node))
        return false;
    return ggml_is_quantized(weights->type) ||
           (is_float(weights) && (x->type == GGML_TYPE_F32 || x->type == weights->type));
}

// Consecutive matrices of a batch share one of the weights'. This gives each such group an axis.
static ocellus_tensor grouped(const ggml_tensor *tensor, const ggml_tensor *weights) {
    ocellus_tensor view = view_split(view_of(tensor), 1, tensor->ne[2] / weights->ne[2]);
    return view_split(view, 0, tensor->ne[3] / weights->ne[3]);
}

ocellus_status mul_mat_into(ocellus_context *ctx, const ggml_tensor *node,
                            const ggml_tensor *addend, const ggml_tensor *output) {
    const ggml_tensor *weights = node->src[0];
    ocellus_tensor a = grouped(node->src[1], weights);
    ocellus_tensor b = view_transposed(grouped(weights, weights), -1, -2);
    ocellus_tensor c = grouped(output, weights);
    ocellus_tensor bias;
    ocellus_matmul_args args = OCELLUS_MATMUL_INIT;
    args.a = &a;
    args.b = &b;
    args.c = &c;
    if (addend && is_same_memory(addend, output)) {
        args.beta = 1;
    } else if (addend) {
        bias = view_of(addend);
        args.bias = &bias;
    }
    args.precision = precision_of(node);
    return ocellus_matmul(ctx, &args);
}

ocellus_status mul_mat_compute(ocellus_context *ctx, const ggml_tensor *node) {
    return mul_mat_into(ctx, node, NULL, node);
}

enum { SCALE, ALIBI_BIAS, SOFTCAP };

bool attention_is_claimed(const ggml_tensor *node) {
    const ggml_tensor *q = node->src[0];
    const ggml_tensor *k = node->src[1];
    const ggml_tensor *v = node->src[2];
    const ggml_tensor *mask = node->src[3];
    for (int axis = 2; mask && axis < GGML_MAX_DIMS; axis++)
        if (mask->ne[axis] != 1 && mask->ne[axis] != q->ne[axis])
            return false;
    // To Ocellus a scale of zero means the default.
    return q->type == node->type && is_float(k) && v->type == k->type && v->ne[2] == k->ne[2] &&
           ggml_get_op_params_f32(node, SCALE) != 0 &&
           ggml_get_op_params_f32(node, ALIBI_BIAS) == 0;
}

ocellus_status attention_compute(ocellus_context *ctx, const ggml_tensor *node) {
    ocellus_tensor q = view_of(node->src[0]);
    ocellus_tensor k = view_of(node->src[1]);
    ocellus_tensor v = view_of(node->src[2]);
    ocellus_tensor y = view_transposed(view_of(node), 1, 2);
    ocellus_tensor mask;
    ocellus_attention_args args = OCELLUS_ATTENTION_INIT;
    args.q = &q;
    args.k = &k;
    args.v = &v;
    args.y = &y;
    if (node->src[3]) {
        mask = view_of(node->src[3]);
        TRY(ocellus_tensor_slice(&mask, 2, 0, q.shape[2], 1, &mask));
        args.mask = &mask;
    }
    args.scale = ggml_get_op_params_f32(node, SCALE);
    args.softcap = ggml_get_op_params_f32(node, SOFTCAP);
    args.precision = precision_of(node);
    return ocellus_attention(ctx, &args);
}
