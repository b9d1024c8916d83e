#include "ops/shared/one_axis.h"
#include "ops/shared/operator.h"
#include "ops/shared/rows.h"

typedef ocellus_softmax_args args_type;
ASSERT_ENDS_WITH(args_type, log);

enum { X, Y };
enum { LOG = AXIS + 1 };

extern const kernel_source softmax_source;

const descriptor softmax_descriptor = {
    DESCRIBE(softmax, OCELLUS_SOFTMAX_INIT, log),
    .tensors =
        {
            [X] = {FIELD(args_type, x), INPUT, FLOAT_TYPES},
            [Y] = {FIELD(args_type, y), OUTPUT, LEAD_TYPE, &lead_shape, .may_be = BIT(X)},
        },
    .scalars =
        {
            [AXIS] = {FIELD(args_type, axis), WHOLE},
            [LOG] = {FIELD(args_type, log), IS_FLAG, .macro = "LOGARITHM"},
        },
    .lead = X,
    .check = check_one_axis,
    .arrange = arrange_one_axis,
    .variants = row_variants,
};

ocellus_status ocellus_softmax(ocellus_context *ctx, const ocellus_softmax_args *args) {
    return dispatch(ctx, &softmax_descriptor, args);
}
