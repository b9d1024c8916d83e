// The tensors and scalars that the forward call has keep their indices here, so its descriptor
// checks and arranges them.
#include "ops/attention_backward/readers.h"
#include "ops/common/operator.h"
#include "ops/descriptors.h"

typedef ocellus_attention_backward_args args_type;
ASSERT_ENDS_WITH(args_type, softcap);

static ocellus_status check(const problem *p) {
    return attention_descriptor.check(p);
}

static void derive_keys(const problem *p, ocellus_tensor *expected) {
    *expected = p->tensors[K];
}

static void derive_values(const problem *p, ocellus_tensor *expected) {
    *expected = p->tensors[V];
}

static const shape_rule keys_shape = {derive_keys, "the shape of the keys k for"};
static const shape_rule values_shape = {derive_values, "the shape of the values v for"};

// The forward call takes dk and dv for tensors of queries, so their strides are moved.
static void arrange(problem *p) {
    attention_descriptor.arrange(p);
    for (int t = DK; t <= DV; t++) {
        const ocellus_tensor *tensor = &p->tensors[t];
        int64_t *stride = p->layout.stride[t];
        stride[KEY_SLOT] = stride[INNER_ROW];
        stride[INNER_ROW] = stride[INNER_ROW - SHARER_AXIS] = 0;
        stride[INNER_ROW - KEY_HEAD_AXIS] = tensor->shape[HEADS] > 1 ? tensor->strides[HEADS] : 0;
    }
    p->sizes[1] = key_head_count(p);
    p->operations *= 2.5; // Five products in place of two.
}

extern const kernel_source attention_backward_source;

const descriptor attention_backward_descriptor = {
    DESCRIBE(attention_backward, OCELLUS_ATTENTION_BACKWARD_INIT, softcap),
    .source = &attention_backward_source,
    .tensors =
        {
            [Q] = {FIELD(args_type, q), INPUT, FLOAT_TYPES},
            [K] = {FIELD(args_type, k), INPUT, ANY_FLOAT},
            [V] = {FIELD(args_type, v), INPUT, ANY_FLOAT},
            [Y] = {FIELD(args_type, y), INPUT, PRIMARY_TYPE, &attention_output_shape},
            [MASK] = {FIELD(args_type, mask), INPUT, ANY_FLOAT | ONLY_U8, &attention_scores_shape,
                      .broadcasts = true, .optional = true},
            [KEY_LENGTHS] = {FIELD(args_type, key_lengths), INPUT, BIT(OCELLUS_I32),
                             &attention_batch_shape, .optional = true},
            [LOGSUMEXP] = {FIELD(args_type, logsumexp), INPUT, ONLY_F32, &attention_queries_shape},
            [DY] = {FIELD(args_type, dy), INPUT, PRIMARY_TYPE, &attention_output_shape},
            [DQ] = {FIELD(args_type, dq), OUTPUT, PRIMARY_TYPE, &primary_shape},
            [DK] = {FIELD(args_type, dk), OUTPUT, ANY_FLOAT, &keys_shape},
            [DV] = {FIELD(args_type, dv), OUTPUT, ANY_FLOAT, &values_shape},
        },
    .scalars =
        {
            [SCALE] = {FIELD(args_type, scale), REAL},
            [CAUSAL] = {FIELD(args_type, causal), IS_FLAG},
            [PRECISION] = {FIELD(args_type, precision), IS_PRECISION},
            [SOFTCAP] = {FIELD(args_type, softcap), REAL},
        },
    .primary = Q,
    .varying = attention_varying_axes,
    .check = check,
    .arrange = arrange,
    .variants = attention_backward_variants,
};

ocellus_status ocellus_attention_backward(ocellus_context *ctx,
                                          const ocellus_attention_backward_args *args) {
    return dispatch(ctx, &attention_backward_descriptor, args);
}
