#include "cl/ops/rms_norm_backward.h"
#include "ops/common/normalized_axes.h"
#include "ops/common/operator.h"
#include "ops/families/column_sums.h"

typedef ocellus_rms_norm_backward_args args_type;
ASSERT_ENDS_WITH(args_type, normalized_rank);

extern const kernel_source rms_norm_backward_source;

const descriptor rms_norm_backward_descriptor = {
    DESCRIBE(rms_norm_backward, OCELLUS_RMS_NORM_BACKWARD_INIT, normalized_rank),
    .source = &rms_norm_backward_source,
    .tensors =
        {
            [DY] = {FIELD(args_type, dy), INPUT, PRIMARY_TYPE, &primary_shape},
            [X] = {FIELD(args_type, x), INPUT, FLOAT_TYPES},
            [WEIGHT] = {FIELD(args_type, weight), INPUT, ANY_FLOAT, &row_shape, .optional = true},
            [RSTD] = {FIELD(args_type, rstd), INPUT, ONLY_F32, &leading_shape},
            [DX] = {FIELD(args_type, dx), OUTPUT, PRIMARY_TYPE, &primary_shape, .optional = true,
                    .may_be = BIT(DY)},
            [DWEIGHT] = {FIELD(args_type, dweight), OUTPUT, ANY_FLOAT, &row_shape,
                         .optional = true},
        },
    .scalars =
        {
            [NORMALIZED_RANK] = {FIELD(args_type, normalized_rank), INTEGER},
        },
    .primary = X,
    .check = check_normalized_rank,
    .arrange = arrange_normalized_axes,
    .variants = column_sum_variants,
};

ocellus_status ocellus_rms_norm_backward(ocellus_context *ctx,
                                         const ocellus_rms_norm_backward_args *args) {
    return dispatch(ctx, &rms_norm_backward_descriptor, args);
}
