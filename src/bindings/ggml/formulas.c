#include "formulas.h"

#include "elements.h"

// The scalars s0 to s3 are the node's first parameters, as floats.
enum { PARAMETERS = 4 };

static const char *const of_operations[GGML_OP_COUNT] = {[GGML_OP_SQR] = "y0 = x0 * x0",
                                                         [GGML_OP_SQRT] = "y0 = sqrt(x0)",
                                                         [GGML_OP_LOG] = "y0 = log(x0)",
                                                         [GGML_OP_SIN] = "y0 = sin(x0)",
                                                         [GGML_OP_COS] = "y0 = cos(x0)",
                                                         [GGML_OP_SCALE] = "y0 = s0 * x0 + s1",
                                                         [GGML_OP_CLAMP] = "y0 = clamp(x0, s0, s1)",
                                                         [GGML_OP_LEAKY_RELU] =
                                                             "y0 = where(x0 > 0, x0, s0 * x0)"};

static const char *const of_unary[GGML_UNARY_OP_COUNT] = {
    [GGML_UNARY_OP_ABS] = "y0 = abs(x0)",
    [GGML_UNARY_OP_SGN] = "y0 = (x0 > 0) - (x0 < 0)",
    [GGML_UNARY_OP_NEG] = "y0 = -x0",
    [GGML_UNARY_OP_STEP] = "y0 = x0 > 0",
    [GGML_UNARY_OP_TANH] = "y0 = tanh(x0)",
    [GGML_UNARY_OP_RELU] = "y0 = relu(x0)",
    [GGML_UNARY_OP_SIGMOID] = "y0 = sigmoid(x0)",
    [GGML_UNARY_OP_GELU] = "y0 = gelu_tanh(x0)",
    [GGML_UNARY_OP_GELU_QUICK] = "y0 = x0 * sigmoid(1.702 * x0)",
    [GGML_UNARY_OP_SILU] = "y0 = silu(x0)",
    [GGML_UNARY_OP_HARDSWISH] = "y0 = hard_swish(x0)",
    [GGML_UNARY_OP_HARDSIGMOID] = "y0 = clamp((x0 + 3) / 6, 0, 1)",
    [GGML_UNARY_OP_EXP] = "y0 = exp(x0)",
    [GGML_UNARY_OP_GELU_ERF] = "y0 = gelu(x0)",
    [GGML_UNARY_OP_FLOOR] = "y0 = floor(x0)",
    [GGML_UNARY_OP_CEIL] = "y0 = -floor(-x0)"};

// x0 is the gate.
static const char *const of_units[GGML_GLU_OP_COUNT] = {
    [GGML_GLU_OP_REGLU] = "y0 = relu(x0) * x1",
    [GGML_GLU_OP_GEGLU] = "y0 = gelu_tanh(x0) * x1",
    [GGML_GLU_OP_SWIGLU] = "y0 = silu(x0) * x1",
    [GGML_GLU_OP_SWIGLU_OAI] =
        "g = min(x0, s3); y0 = g * sigmoid(s2 * g) * (clamp(x1, -s3, s3) + 1)",
    [GGML_GLU_OP_GEGLU_ERF] = "y0 = gelu(x0) * x1",
    [GGML_GLU_OP_GEGLU_QUICK] = "y0 = x0 * sigmoid(1.702 * x0) * x1"};

// NULL if there is none.
static const char *formula_of(const ggml_tensor *node) {
    size_t kind = (size_t)ggml_get_op_params_i32(node, 0);
    if (node->op == GGML_OP_UNARY)
        return kind < COUNT_OF(of_unary) ? of_unary[kind] : NULL;
    if (node->op == GGML_OP_GLU)
        return kind < COUNT_OF(of_units) ? of_units[kind] : NULL;
    return of_operations[node->op];
}

bool formula_is_claimed(const ggml_tensor *node) {
    return is_of_one_float_type(node) && formula_of(node);
}

ocellus_status formula_compute(ocellus_context *ctx, const ggml_tensor *node) {
    ocellus_tensor y = view_of(node);
    ocellus_tensor x = view_of(node->src[0]);
    ocellus_tensor gated = node->src[1] ? view_of(node->src[1]) : x;
    // A unit with one source has its two inputs as the halves of the rows.
    if (node->op == GGML_OP_GLU && !node->src[1]) {
        int64_t half = node->ne[0];
        bool is_swapped = ggml_get_op_params_i32(node, 1);
        TRY(ocellus_tensor_slice(&x, -1, is_swapped ? half : 0, half, 1, &x));
        TRY(ocellus_tensor_slice(&gated, -1, is_swapped ? 0 : half, half, 1, &gated));
    }
    ocellus_expression_args args = OCELLUS_EXPRESSION_INIT;
    args.formula = formula_of(node);
    args.x[0] = &x;
    args.x[1] = node->op == GGML_OP_GLU ? &gated : NULL;
    args.y[0] = &y;
    // The first parameters of those two kinds are integers, and must not be recorded as scalars.
    int first = node->op == GGML_OP_UNARY || node->op == GGML_OP_GLU ? 2 : 0;
    for (int i = first; i < PARAMETERS; i++)
        args.s[i] = ggml_get_op_params_f32(node, (uint32_t)i);
    return ocellus_expression(ctx, &args);
}
