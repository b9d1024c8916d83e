#include "cl/ops/channel_norm_backward.h"
#include "ops/common/norm_groups.h"
#include "ops/families/channel_norms.h"

typedef ocellus_batch_norm_backward_args args_type;
ASSERT_ENDS_WITH(args_type, training);

enum { TRAINING };

static void arrange(problem *p) {
    arrange_norm_groups(p, (kernel_scalars){.training = p->scalars[TRAINING] != 0});
}

extern const kernel_source channel_norm_backward_source;

const descriptor batch_norm_backward_descriptor = {
    DESCRIBE(batch_norm_backward, OCELLUS_BATCH_NORM_BACKWARD_INIT, training),
    .source = &channel_norm_backward_source,
    .tensors =
        {
            [X] = {FIELD(args_type, x), INPUT, FLOAT_TYPES},
            [WEIGHT] = {FIELD(args_type, weight), INPUT, FOR_EACH_CHANNEL},
            [DY] = {FIELD(args_type, dy), INPUT, PRIMARY_TYPE, &primary_shape},
            [DX] = {FIELD(args_type, dx), OUTPUT, PRIMARY_TYPE, &primary_shape, .optional = true,
                    .may_be = BIT(DY)},
            [MEAN] = {FIELD(args_type, mean), INPUT, ONLY_F32, &channels_shape},
            [RSTD] = {FIELD(args_type, rstd), INPUT, ONLY_F32, &channels_shape},
            [DWEIGHT] = {FIELD(args_type, dweight), OUTPUT, FOR_EACH_CHANNEL},
            [DBIAS] = {FIELD(args_type, dbias), OUTPUT, FOR_EACH_CHANNEL},
        },
    .scalars = {[TRAINING] = {FIELD(args_type, training), IS_FLAG}},
    .primary = X,
    .varying = batch_of_images,
    .check = require_batch_and_channels,
    .arrange = arrange,
    .variants = channel_norm_variants,
};

ocellus_status ocellus_batch_norm_backward(ocellus_context *ctx,
                                           const ocellus_batch_norm_backward_args *args) {
    return dispatch(ctx, &batch_norm_backward_descriptor, args);
}
