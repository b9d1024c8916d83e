#include "cl/ops/softmax.h"
#include "ops/common/one_axis.h"
#include "ops/common/operator.h"
#include "ops/families/rows.h"

typedef ocellus_softmax_args args_type;
ASSERT_ENDS_WITH(args_type, log);

enum { LOG = AXIS + 1 };

// Log-softmax declines, since its results do not use the exponentials that would be kept.
static bool plan_keep_exponentials(plan *out, const int *values) {
    return out->problem->scalars[LOG] == 0 && plan_keep_terms(out, values);
}

static const variant keep_terms = {
    "keep_terms", LONE_ROW_PARAMETERS, suggest_keep_exponentials, plan_keep_exponentials,
    FOR_CPUS,     &needs_cpu_stack};
static const variant *const variants[] = {&lane_per_row, &keep_terms, ROW_VARIANTS};

extern const kernel_source softmax_source;

const descriptor softmax_descriptor = {
    DESCRIBE(softmax, OCELLUS_SOFTMAX_INIT, log),
    .source = &softmax_source,
    .tensors =
        {
            [X] = {FIELD(args_type, x), INPUT, FLOAT_TYPES},
            [Y] = {FIELD(args_type, y), OUTPUT, PRIMARY_TYPE, &primary_shape, .may_be = BIT(X)},
        },
    .scalars =
        {
            [AXIS] = {FIELD(args_type, axis), INTEGER},
            [LOG] = {FIELD(args_type, log), IS_FLAG, .macro = "LOGARITHM"},
        },
    .primary = X,
    .check = check_one_axis,
    .arrange = arrange_one_axis,
    .variants = variants,
};

ocellus_status ocellus_softmax(ocellus_context *ctx, const ocellus_softmax_args *args) {
    return dispatch(ctx, &softmax_descriptor, args);
}
