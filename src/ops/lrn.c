#include "cl/ops/lrn.h"
#include "ops/common/operator.h"
#include "ops/families/windows.h"

typedef ocellus_lrn_args args_type;
ASSERT_ENDS_WITH(args_type, axis);

extern const kernel_source lrn_source;

const descriptor lrn_descriptor = {
    DESCRIBE(lrn, OCELLUS_LRN_INIT, axis),
    .source = &lrn_source,
    .tensors =
        {
            [X] = {FIELD(args_type, x), INPUT, FLOAT_TYPES},
            [Y] = {FIELD(args_type, y), OUTPUT, PRIMARY_TYPE, &primary_shape},
        },
    .scalars = WINDOW_SCALARS(args_type),
    .primary = X,
    .varying = batch_of_images,
    .check = check_window,
    .arrange = arrange_window,
    .variants = window_variants,
};

ocellus_status ocellus_lrn(ocellus_context *ctx, const ocellus_lrn_args *args) {
    return dispatch(ctx, &lrn_descriptor, args);
}
