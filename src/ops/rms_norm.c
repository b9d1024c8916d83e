#include "cl/ops/rms_norm.h"
#include "ops/common/normalized_axes.h"
#include "ops/common/operator.h"
#include "ops/families/rows.h"

typedef ocellus_rms_norm_args args_type;
ASSERT_ENDS_WITH(args_type, epsilon);

static void arrange(problem *p) {
    arrange_normalized_axes(p);
    SET_KERNEL_SCALARS(p, .epsilon = (float)p->scalars[EPSILON]);
}

extern const kernel_source rms_norm_source;

const descriptor rms_norm_descriptor = {
    DESCRIBE(rms_norm, OCELLUS_RMS_NORM_INIT, epsilon),
    .source = &rms_norm_source,
    .tensors =
        {
            [X] = {FIELD(args_type, x), INPUT, FLOAT_TYPES},
            [WEIGHT] = {FIELD(args_type, weight), INPUT, ANY_FLOAT, &row_shape, .optional = true},
            [Y] = {FIELD(args_type, y), OUTPUT, PRIMARY_TYPE, &primary_shape, .may_be = BIT(X)},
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
    .variants = row_variants,
};

ocellus_status ocellus_rms_norm(ocellus_context *ctx, const ocellus_rms_norm_args *args) {
    return dispatch(ctx, &rms_norm_descriptor, args);
}
