#include "cl/ops/channel_norm.h"
#include "ops/common/norm_groups.h"
#include "ops/families/channel_norms.h"

typedef ocellus_group_norm_args args_type;
ASSERT_ENDS_WITH(args_type, epsilon);

enum { EPSILON = GROUPS + 1 };

static ocellus_status check(const problem *p) {
    TRY(check_groups(p));
    return require_finite_and_not_negative(p, EPSILON);
}

static void arrange(problem *p) {
    arrange_norm_groups(p, (kernel_scalars){.epsilon = (float)p->scalars[EPSILON], .training = 1});
}

extern const kernel_source channel_norm_source;

const descriptor group_norm_descriptor = {
    DESCRIBE(group_norm, OCELLUS_GROUP_NORM_INIT, epsilon),
    .source = &channel_norm_source,
    .tensors =
        {
            [X] = {FIELD(args_type, x), INPUT, FLOAT_TYPES},
            [WEIGHT] = {FIELD(args_type, weight), INPUT, FOR_EACH_CHANNEL},
            [BIAS] = {FIELD(args_type, bias), INPUT, FOR_EACH_CHANNEL},
            [Y] = {FIELD(args_type, y), OUTPUT, PRIMARY_TYPE, &primary_shape, .may_be = BIT(X)},
            [MEAN] = {FIELD(args_type, mean), OUTPUT, ONLY_F32, &groups_shape, .optional = true},
            [RSTD] = {FIELD(args_type, rstd), OUTPUT, ONLY_F32, &groups_shape, .optional = true},
        },
    .scalars =
        {
            [GROUPS] = {FIELD(args_type, groups), INTEGER},
            [EPSILON] = {FIELD(args_type, epsilon), REAL},
        },
    .primary = X,
    .varying = batch_of_images,
    .check = check,
    .arrange = arrange,
    .mend_shapes = mend_groups,
    .variants = channel_norm_variants,
};

ocellus_status ocellus_group_norm(ocellus_context *ctx, const ocellus_group_norm_args *args) {
    return dispatch(ctx, &group_norm_descriptor, args);
}
