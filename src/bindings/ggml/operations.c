#include "operations.h"

#include "buffer.h"
#include "elements.h"
#include "formulas.h"
#include "movement.h"
#include "products.h"
#include "rows.h"

// ggml extends an operation with further sources and parameters, such as attention's sinks. A node
// that sets any beyond the counts here is left to the CPU.
typedef struct operation {
    const char *name;
    int source_count, parameter_count;
    bool (*is_claimed)(const ggml_tensor *node);
    ocellus_status (*compute)(ocellus_context *ctx, const ggml_tensor *node);
} operation;

#define OPERATION(NAME, ...) [GGML_OP_##NAME] = {#NAME, __VA_ARGS__}

static const operation operations[GGML_OP_COUNT] = {
    OPERATION(ADD, 2, 0, is_of_one_float_type, binary_compute),
    OPERATION(SUB, 2, 0, is_of_one_float_type, binary_compute),
    OPERATION(MUL, 2, 0, is_of_one_float_type, binary_compute),
    OPERATION(DIV, 2, 0, is_of_one_float_type, binary_compute),

    OPERATION(SQR, 1, 0, formula_is_claimed, formula_compute),
    OPERATION(SQRT, 1, 0, formula_is_claimed, formula_compute),
    OPERATION(LOG, 1, 0, formula_is_claimed, formula_compute),
    OPERATION(SIN, 1, 0, formula_is_claimed, formula_compute),
    OPERATION(COS, 1, 0, formula_is_claimed, formula_compute),
    OPERATION(SCALE, 1, 2, formula_is_claimed, formula_compute),
    OPERATION(CLAMP, 1, 2, formula_is_claimed, formula_compute),
    OPERATION(LEAKY_RELU, 1, 1, formula_is_claimed, formula_compute),
    OPERATION(UNARY, 1, 1, formula_is_claimed, formula_compute),
    OPERATION(GLU, 2, 4, formula_is_claimed, formula_compute),

    OPERATION(CPY, 2, 0, copy_is_claimed, copy_compute),
    OPERATION(CONT, 1, 0, copy_is_claimed, copy_compute),
    OPERATION(DUP, 1, 0, copy_is_claimed, copy_compute),
    OPERATION(REPEAT, 1, 0, has_no_blocks, repeat_compute),
    OPERATION(CONCAT, 2, 1, has_no_blocks, concat_compute),
    OPERATION(GET_ROWS, 2, 0, get_rows_is_claimed, get_rows_compute),
    OPERATION(SET_ROWS, 3, 0, is_float, set_rows_compute),

    OPERATION(NORM, 1, 1, is_of_one_float_type, norm_compute),
    OPERATION(RMS_NORM, 1, 1, is_of_one_float_type, rms_norm_compute),
    OPERATION(SOFT_MAX, 2, 1, soft_max_is_claimed, soft_max_compute),
    OPERATION(SUM, 1, 0, is_of_one_float_type, reduce_compute),
    OPERATION(SUM_ROWS, 1, 0, is_of_one_float_type, reduce_compute),
    OPERATION(MEAN, 1, 0, is_of_one_float_type, reduce_compute),
    OPERATION(CUMSUM, 1, 0, is_of_one_float_type, cumsum_compute),
    OPERATION(ARGSORT, 1, 1, sort_is_claimed, sort_compute),
    OPERATION(TOP_K, 1, 0, sort_is_claimed, sort_compute),

    OPERATION(MUL_MAT, 2, 4, mul_mat_is_claimed, mul_mat_compute),
    OPERATION(FLASH_ATTN_EXT, 4, 5, attention_is_claimed, attention_compute),

    // These need the stream's tables, and so have a call of their own.
    OPERATION(ROPE, 3, sizeof(rope_settings) / sizeof(int32_t), rope_is_claimed, NULL),
    OPERATION(ROPE_BACK, 3, sizeof(rope_settings) / sizeof(int32_t), rope_is_claimed, NULL),
};

static bool fits(const device *owner, const ggml_tensor *tensor) {
    const ggml_tensor *whole = tensor->view_src ? tensor->view_src : tensor;
    return has_view(tensor) && ggml_nbytes(whole) <= buffer_tensor_limit(owner);
}

bool operation_is_claimed(const device *owner, const ggml_tensor *node) {
    if (ggml_op_is_empty(node->op))
        return true;
    if (node->op >= GGML_OP_COUNT || !operations[node->op].name || !fits(owner, node))
        return false;
    const operation *op = &operations[node->op];
    for (int i = 0; i < GGML_MAX_SRC; i++) {
        const ggml_tensor *source = node->src[i];
        if (source && (i >= op->source_count || !fits(owner, source)))
            return false;
        if (source && ggml_is_empty(source) && !ggml_is_empty(node))
            return false;
    }
    for (size_t i = (size_t)op->parameter_count; i < COUNT_OF(node->op_params); i++)
        if (node->op_params[i] != 0)
            return false;
    return op->is_claimed(node);
}

ocellus_status operation_compute(stream *self, const ggml_tensor *node) {
    const operation *op = &operations[node->op];
    GGML_ASSERT(op->name && "the graph has an operation that Ocellus does not claim");
    return op->compute ? op->compute(self->ctx, node) : rope_compute(self->ctx, &self->rope, node);
}

bool operations_have_same_numbers(void) {
    for (enum ggml_op op = 0; op < GGML_OP_COUNT; op++)
        if (operations[op].name && strcmp(operations[op].name, ggml_op_name(op)) != 0)
            return false;
    // The last of each kind moves if another is put before it.
    return strcmp(ggml_unary_op_name(GGML_UNARY_OP_CEIL), "CEIL") == 0 &&
           strcmp(ggml_glu_op_name(GGML_GLU_OP_GEGLU_QUICK), "GEGLU_QUICK") == 0;
}
