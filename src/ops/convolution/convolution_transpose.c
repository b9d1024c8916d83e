#include "ops/convolution/product.h"
#include "ops/descriptors.h"

#include <inttypes.h>

typedef ocellus_convolution_transpose_args args_type;
ASSERT_ENDS_WITH(args_type, precision);

enum { X = SOURCE, WEIGHT = FILTER, Y = RESULT };

// Tells the extents that y may have, since a convolution's rules would only tell x's.
static ocellus_status check_extents(const problem *p) {
    const ocellus_tensor *x = &p->tensors[X];
    const ocellus_tensor *y = &p->tensors[Y];
    for (int axis = FIRST_SPATIAL_AXIS;
         axis < x->rank && y->rank == x->rank && p->tensors[WEIGHT].rank == x->rank; axis++) {
        window_axis w = window_axis_of(p, axis);
        int64_t window = p->tensors[WEIGHT].shape[axis];
        double least = (double)(x->shape[axis] - 1) * (double)w.stride +
                       (double)(window - 1) * (double)w.dilation + (double)(1 - w.before - w.after);
        if (window > 0 && window_places(w, y->shape[axis], window) != x->shape[axis])
            return INVALID(
                "y has shape %s, but axis %d must be from %.0f to %.0f for x's extent of %" PRId64,
                geometry_shape_text(y).chars, axis, least, least + (double)(w.stride - 1),
                x->shape[axis]);
    }
    return OCELLUS_OK;
}

static ocellus_status check(const problem *p) {
    TRY(check_convolution_fields(p));
    TRY(check_extents(p));
    TRY(check_shapes(p, Y, WEIGHT, X));
    return check_weight_and_bias_types(p, WEIGHT, BIAS);
}

static void derive_bias(const problem *p, ocellus_tensor *expected) {
    *expected = (ocellus_tensor){.rank = 1, .shape = {p->tensors[Y].shape[CHANNEL_AXIS]}};
}

static const shape_rule bias_shape = {derive_bias,
                                      "the output channels of the transposed convolution of"};

static void arrange(problem *p) {
    arrange_product(p, TRANSPOSED, X, WEIGHT, Y);
}

static void mend_shapes(problem *p) {
    mend_convolution(p, Y, WEIGHT, X);
}

extern const kernel_source convolution_source;

const descriptor convolution_transpose_descriptor = {
    DESCRIBE(convolution_transpose, OCELLUS_CONVOLUTION_TRANSPOSE_INIT, precision),
    .source = &convolution_source,
    .children = (const descriptor *const[]){&matmul_descriptor, NULL},
    .tensors =
        {
            [X] = {FIELD(args_type, x), INPUT, FLOAT_TYPES},
            [WEIGHT] = {FIELD(args_type, weight), INPUT, PRIMARY_TYPE | FLOAT_TYPES,
                        .may_be_packed = true},
            [Y] = {FIELD(args_type, y), OUTPUT, PRIMARY_TYPE},
            [BIAS] = {FIELD(args_type, bias), INPUT, PRIMARY_TYPE | FLOAT_TYPES, &bias_shape,
                      .optional = true},
        },
    .scalars = {CONVOLUTION_FIELDS(args_type), [ACTIVATION] = {FIELD(args_type, activation),
                                                               IS_ACTIVATION}},
    .primary = X,
    .varying = batch_of_images,
    .check = check,
    .arrange = arrange,
    .mend_shapes = mend_shapes,
    .variants = convolution_variants,
};

ocellus_status ocellus_convolution_transpose(ocellus_context *ctx,
                                             const ocellus_convolution_transpose_args *args) {
    return dispatch(ctx, &convolution_transpose_descriptor, args);
}
