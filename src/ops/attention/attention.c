#include "ops/attention/heads.h"
#include "ops/common/operator.h"

#include <math.h>

typedef ocellus_attention_args args_type;
ASSERT_ENDS_WITH(args_type, logsumexp);

static const char *broken_rule(const int64_t *q, const int64_t *k, const int64_t *v) {
    if (k[BATCH] != q[BATCH] && k[BATCH] != 1)
        return "the batch of k must be that of q, or 1";
    if (k[DEPTH] != q[DEPTH])
        return "q and k must have the same depth";
    if (v[BATCH] != k[BATCH] || v[HEADS] != k[HEADS] || v[LENGTH] != k[LENGTH])
        return "k and v must have the same batch, heads and length";
    if (k[HEADS] > 0 ? q[HEADS] % k[HEADS] != 0 : q[HEADS] > 0)
        return "the heads of k must divide those of q";
    return NULL;
}

static ocellus_status check(const problem *p) {
    const ocellus_tensor *given = p->tensors;
    for (int t = Q; t <= V; t++)
        if (given[t].rank != RANK)
            return INVALID("%s has rank %d, but must have 4 axes: batch, heads, length and depth",
                           p->op->tensors[t].name, given[t].rank);
    const char *rule = broken_rule(given[Q].shape, given[K].shape, given[V].shape);
    if (rule)
        return INVALID("q has shape %s, k has %s and v has %s, but %s",
                       geometry_shape_text(&given[Q]).chars, geometry_shape_text(&given[K]).chars,
                       geometry_shape_text(&given[V]).chars, rule);
    TRY(require_primary_type_or_narrower(p, K));
    TRY(require_type(p, V, BIT(given[K].dtype), K));
    // Within these limits, a score over the cap underflows only where the score is negligible.
    double cap = p->scalars[SOFTCAP];
    TRY(require_scalar(p, SOFTCAP, cap == 0 || (cap >= 1e-18 && cap <= 1e18),
                       "0, or from 1e-18 to 1e18"));
    return require_finite(p, SCALE);
}

static void derive_output(const problem *p, ocellus_tensor *expected) {
    *expected = p->tensors[Q];
    expected->shape[DEPTH] = p->tensors[V].shape[DEPTH];
}

static void derive_scores(const problem *p, ocellus_tensor *expected) {
    *expected = p->tensors[Q];
    expected->shape[DEPTH] = p->tensors[K].shape[LENGTH];
}

static void derive_batch(const problem *p, ocellus_tensor *expected) {
    *expected = p->tensors[Q];
    expected->rank = BATCH + 1;
}

static void derive_queries(const problem *p, ocellus_tensor *expected) {
    *expected = p->tensors[Q];
    expected->rank = LENGTH + 1;
}

const shape_rule attention_batch_shape = {derive_batch, "the batch of", .per_row = true};
const shape_rule attention_queries_shape = {derive_queries, "the leading axes of", .per_row = true};
const shape_rule attention_output_shape = {derive_output, "with v's depth the shape of"};
const shape_rule attention_scores_shape = {derive_scores, "a score for each key and each row of"};

const varying_axis attention_varying_axes[] = {
    {COUNTS_BATCH, BATCH},
    {COUNTS_LENGTH, LENGTH, BIT(Q)},
    {COUNTS_LENGTH, LENGTH, BIT(K) | BIT(V)},
    {0},
};

static void set_axes(problem *p) {
    frame f = layout_frame(p, Y);
    shared_axis *axes = f.axes;
    shared_axis keys = {p->tensors[K].shape[LENGTH], {[MASK] = axes[DEPTH].stride[MASK]}};
    shared_axis sharing = axes[HEADS];
    axes[DEPTH].stride[MASK] = 0;
    axes[HEADS].extent = p->tensors[K].shape[HEADS];
    sharing.extent /= larger(axes[HEADS].extent, 1);
    for (EACH_PRESENT(t, p)) {
        if (t == K || t == V) {
            keys.stride[t] = axes[LENGTH].stride[t];
            axes[LENGTH].stride[t] = sharing.stride[t] = 0;
        } else {
            axes[HEADS].stride[t] *= sharing.extent;
        }
    }
    layout *space = &p->layout;
    layout_set_axis(space, INNER_COLUMN, &axes[DEPTH]);
    space->columns = axes[DEPTH].extent;
    space->column_axes = 1;
    layout_add_own_axis(space, &keys);
    const shared_axis *rows[] = {&axes[LENGTH], &sharing, &axes[HEADS], &axes[BATCH]};
    space->rows = 1;
    space->row_axes = COUNT_OF(rows);
    for (int i = 0; i < COUNT_OF(rows); i++) {
        layout_set_axis(space, INNER_ROW - i, rows[i]);
        space->rows *= rows[i]->extent;
    }
}

static void arrange(problem *p) {
    layout_start(p);
    set_axes(p);
    layout *space = &p->layout;
    int64_t depth = p->tensors[Q].shape[DEPTH];
    double scale = p->scalars[SCALE] != 0 ? p->scalars[SCALE] : 1 / sqrt((double)larger(depth, 1));
    double cap = p->scalars[SOFTCAP];
    SET_KERNEL_SCALARS(p, .key_depth = depth, .scale = (float)scale,
                       .causal = p->scalars[CAUSAL] != 0, .softcap = (float)cap,
                       .inverse_softcap = cap != 0 ? (float)(1 / cap) : 0);

    int64_t queries = query_count(p);
    int length_class = (queries > 1) + (queries > 4) + (queries > 32);
    p->size_class =
        (uint64_t)(length_class + 4 * dtype_size(p->tensors[K].dtype)) + 32 * (uint64_t)depth;
    p->sizes[0] = key_count(p);
    double keys = (double)key_count(p);
    double seeing = p->scalars[CAUSAL] != 0 ? fmin((double)queries, keys) : 0;
    double pairs = seeing > 0 ? seeing * (keys - (seeing - 1) / 2) : (double)queries * keys;
    p->operations = 2 * pairs * (double)(depth + space->columns) * (double)space->rows /
                    (double)larger(queries, 1);
}

extern const kernel_source attention_source;

const descriptor attention_descriptor = {
    DESCRIBE(attention, OCELLUS_ATTENTION_INIT, causal),
    .source = &attention_source,
    .tensors =
        {
            [Q] = {FIELD(args_type, q), INPUT, FLOAT_TYPES},
            [K] = {FIELD(args_type, k), INPUT, ANY_FLOAT},
            [V] = {FIELD(args_type, v), INPUT, ANY_FLOAT},
            [Y] = {FIELD(args_type, y), OUTPUT, PRIMARY_TYPE, &attention_output_shape},
            [MASK] = {FIELD(args_type, mask), INPUT, ANY_FLOAT | ONLY_U8, &attention_scores_shape,
                      .broadcasts = true, .optional = true},
            [KEY_LENGTHS] = {FIELD(args_type, key_lengths), INPUT, BIT(OCELLUS_I32),
                             &attention_batch_shape, .optional = true},
            [LOGSUMEXP] = {FIELD(args_type, logsumexp), OUTPUT, ONLY_F32, &attention_queries_shape,
                           .optional = true},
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
    .variants = attention_variants,
};

ocellus_status ocellus_attention(ocellus_context *ctx, const ocellus_attention_args *args) {
    return dispatch(ctx, &attention_descriptor, args);
}
