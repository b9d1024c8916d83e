#include "cl/ops/channel_norm.h"
#include "ops/common/norm_groups.h"
#include "ops/families/channel_norms.h"

typedef ocellus_batch_norm_args args_type;
ASSERT_ENDS_WITH(args_type, epsilon);

enum { TRAINING, MOMENTUM, EPSILON };

static ocellus_status check(const problem *p) {
    TRY(require_batch_and_channels(p));
    double momentum = p->scalars[MOMENTUM];
    TRY(require_scalar(p, MOMENTUM, momentum >= 0 && momentum <= 1, "from 0 to 1"));
    // A problem line is also checked before its derived tensors exist. y is absent then.
    for (int t = RUNNING_MEAN; t <= RUNNING_VARIANCE; t++)
        if (p->scalars[TRAINING] == 0 && problem_has(p, Y) && !problem_has(p, t))
            return INVALID("%s is missing, but is required when training is 0",
                           p->op->tensors[t].name);
    return require_finite_and_not_negative(p, EPSILON);
}

static void arrange(problem *p) {
    arrange_norm_groups(p, (kernel_scalars){
                               .epsilon = (float)p->scalars[EPSILON],
                               .momentum = (float)p->scalars[MOMENTUM],
                               .retention = (float)(1 - p->scalars[MOMENTUM]),
                               .training = p->scalars[TRAINING] != 0,
                           });
}

static unsigned unwritten(const problem *p) {
    return p->scalars[TRAINING] == 0 ? BIT(RUNNING_MEAN) | BIT(RUNNING_VARIANCE) : 0;
}

extern const kernel_source channel_norm_source;

const descriptor batch_norm_descriptor = {
    DESCRIBE(batch_norm, OCELLUS_BATCH_NORM_INIT, epsilon),
    .source = &channel_norm_source,
    .tensors =
        {
            [X] = {FIELD(args_type, x), INPUT, FLOAT_TYPES},
            [WEIGHT] = {FIELD(args_type, weight), INPUT, FOR_EACH_CHANNEL},
            [BIAS] = {FIELD(args_type, bias), INPUT, FOR_EACH_CHANNEL},
            [Y] = {FIELD(args_type, y), OUTPUT, PRIMARY_TYPE, &primary_shape, .may_be = BIT(X)},
            [MEAN] = {FIELD(args_type, mean), OUTPUT, ONLY_F32, &channels_shape, .optional = true},
            [RSTD] = {FIELD(args_type, rstd), OUTPUT, ONLY_F32, &channels_shape, .optional = true},
            [RUNNING_MEAN] = {FIELD(args_type, running_mean), IN_PLACE, FOR_EACH_CHANNEL},
            [RUNNING_VARIANCE] = {FIELD(args_type, running_variance), IN_PLACE, FOR_EACH_CHANNEL},
        },
    .scalars =
        {
            [TRAINING] = {FIELD(args_type, training), IS_FLAG},
            [MOMENTUM] = {FIELD(args_type, momentum), REAL},
            [EPSILON] = {FIELD(args_type, epsilon), REAL},
        },
    .primary = X,
    .varying = batch_of_images,
    .check = check,
    .arrange = arrange,
    .unwritten = unwritten,
    .variants = channel_norm_variants,
};

ocellus_status ocellus_batch_norm(ocellus_context *ctx, const ocellus_batch_norm_args *args) {
    return dispatch(ctx, &batch_norm_descriptor, args);
}
