#include "cl/ops/layer_norm_backward.h"
#include "ops/common/normalized_axes.h"
#include "ops/common/operator.h"
#include "ops/families/column_sums.h"

typedef ocellus_layer_norm_backward_args args_type;
ASSERT_ENDS_WITH(args_type, normalized_rank);

static void arrange(problem *p) {
    arrange_normalized_axes(p);
    p->sums_need_first_pass = problem_has(p, DWEIGHT);
}

extern const kernel_source layer_norm_backward_source;

const descriptor layer_norm_backward_descriptor = {
    DESCRIBE(layer_norm_backward, OCELLUS_LAYER_NORM_BACKWARD_INIT, normalized_rank),
    .source = &layer_norm_backward_source,
    .tensors =
        {
            [DY] = {FIELD(args_type, dy), INPUT, PRIMARY_TYPE, &primary_shape},
            [X] = {FIELD(args_type, x), INPUT, FLOAT_TYPES},
            [WEIGHT] = {FIELD(args_type, weight), INPUT, ANY_FLOAT, &row_shape, .optional = true},
            [MEAN] = {FIELD(args_type, mean), INPUT, ONLY_F32, &leading_shape},
            [RSTD] = {FIELD(args_type, rstd), INPUT, ONLY_F32, &leading_shape},
            [DX] = {FIELD(args_type, dx), OUTPUT, PRIMARY_TYPE, &primary_shape, .optional = true,
                    .may_be = BIT(DY)},
            [DWEIGHT] = {FIELD(args_type, dweight), OUTPUT, ANY_FLOAT, &row_shape,
                         .optional = true},
            [DBIAS] = {FIELD(args_type, dbias), OUTPUT, ANY_FLOAT, &row_shape, .optional = true},
        },
    .scalars = {[NORMALIZED_RANK] = {FIELD(args_type, normalized_rank), INTEGER}},
    .primary = X,
    .check = check_normalized_rank,
    .arrange = arrange,
    .variants = column_sum_variants,
};

ocellus_status ocellus_layer_norm_backward(ocellus_context *ctx,
                                           const ocellus_layer_norm_backward_args *args) {
    return dispatch(ctx, &layer_norm_backward_descriptor, args);
}
