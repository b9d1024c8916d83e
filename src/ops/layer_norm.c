#include "cl/ops/layer_norm.h"
#include "ops/common/normalized_axes.h"
#include "ops/common/operator.h"
#include "ops/families/rows.h"

typedef ocellus_layer_norm_args args_type;
ASSERT_ENDS_WITH(args_type, epsilon);

// Keeping the deviations saves converting x a third time, which is costly only for bf16.
static bool suggest_keep_terms(const problem *p, const target *on, int64_t *values) {
    return pipeline_rows.suggest(p, on, values) && p->tensors[X].dtype == OCELLUS_BF16;
}

static const variant keep_terms = {"keep_terms",       LONE_ROW_PARAMETERS,
                                   suggest_keep_terms, plan_keep_terms,
                                   FOR_CPUS,           &needs_cpu_stack};
static const variant *const variants[] = {&lane_per_row, &keep_terms, ROW_VARIANTS};

static void arrange(problem *p) {
    arrange_normalized_axes(p);
    SET_KERNEL_SCALARS(p, .epsilon = (float)p->scalars[EPSILON]);
}

extern const kernel_source layer_norm_source;

const descriptor layer_norm_descriptor = {
    DESCRIBE(layer_norm, OCELLUS_LAYER_NORM_INIT, epsilon),
    .source = &layer_norm_source,
    .tensors =
        {
            [X] = {FIELD(args_type, x), INPUT, FLOAT_TYPES},
            [WEIGHT] = {FIELD(args_type, weight), INPUT, ANY_FLOAT, &row_shape, .optional = true},
            [BIAS] = {FIELD(args_type, bias), INPUT, ANY_FLOAT, &row_shape, .optional = true},
            [Y] = {FIELD(args_type, y), OUTPUT, PRIMARY_TYPE, &primary_shape, .may_be = BIT(X)},
            [MEAN] = {FIELD(args_type, mean), OUTPUT, ONLY_F32, &leading_shape, .optional = true},
            [RSTD] = {FIELD(args_type, rstd), OUTPUT, ONLY_F32, &leading_shape, .optional = true},
        },
    .scalars =
        {
            [NORMALIZED_RANK] = {FIELD(args_type, normalized_rank), INTEGER},
            [EPSILON] = {FIELD(args_type, epsilon), REAL},
        },
    .primary = X,
    .check = check_rank_and_epsilon,
    .arrange = arrange,
    .variants = variants,
};

ocellus_status ocellus_layer_norm(ocellus_context *ctx, const ocellus_layer_norm_args *args) {
    return dispatch(ctx, &layer_norm_descriptor, args);
}
