#include "cl/ops/lrn_backward.h"
#include "ops/common/operator.h"
#include "ops/families/windows.h"

typedef ocellus_lrn_backward_args args_type;
ASSERT_ENDS_WITH(args_type, axis);

extern const kernel_source lrn_backward_source;

const descriptor lrn_backward_descriptor = {
    DESCRIBE(lrn_backward, OCELLUS_LRN_BACKWARD_INIT, axis),
    .source = &lrn_backward_source,
    .tensors =
        {
            [DY] = {FIELD(args_type, dy), INPUT, PRIMARY_TYPE, &primary_shape},
            [X] = {FIELD(args_type, x), INPUT, FLOAT_TYPES},
            [DX] = {FIELD(args_type, dx), OUTPUT, PRIMARY_TYPE, &primary_shape},
        },
    .scalars = WINDOW_SCALARS(args_type),
    .primary = X,
    .varying = batch_of_images,
    .check = check_window,
    .arrange = arrange_window,
    .variants = window_gradient_variants,
};

ocellus_status ocellus_lrn_backward(ocellus_context *ctx, const ocellus_lrn_backward_args *args) {
    return dispatch(ctx, &lrn_backward_descriptor, args);
}
