#include "ops/convolution/product.h"
#include "ops/descriptors.h"

typedef ocellus_convolution_args args_type;
ASSERT_ENDS_WITH(args_type, precision);

enum { X = SOURCE, WEIGHT = FILTER, Y = RESULT };

static ocellus_status check(const problem *p) {
    TRY(check_convolution_fields(p));
    TRY(check_weight(p, X, WEIGHT));
    return check_weight_and_bias_types(p, WEIGHT, BIAS);
}

static void derive_y(const problem *p, ocellus_tensor *expected) {
    derive_output(p, X, WEIGHT, expected);
}

static void derive_bias(const problem *p, ocellus_tensor *expected) {
    *expected = (ocellus_tensor){.rank = 1, .shape = {p->tensors[WEIGHT].shape[WEIGHT_OUTPUTS]}};
}

static const shape_rule y_shape = {derive_y, "the convolution with weight of"};
static const shape_rule bias_shape = {derive_bias, "the output channels of the convolution of"};

static void arrange(problem *p) {
    arrange_product(p, FORWARD, X, WEIGHT, Y);
}

static void mend_shapes(problem *p) {
    mend_convolution(p, X, WEIGHT, Y);
}

extern const kernel_source convolution_source;

const descriptor convolution_descriptor = {
    DESCRIBE(convolution, OCELLUS_CONVOLUTION_INIT, precision),
    .source = &convolution_source,
    .children = (const descriptor *const[]){&matmul_descriptor, NULL},
    .tensors =
        {
            [X] = {FIELD(args_type, x), INPUT, FLOAT_TYPES},
            [WEIGHT] = {FIELD(args_type, weight), INPUT, PRIMARY_TYPE | FLOAT_TYPES,
                        .may_be_packed = true},
            [Y] = {FIELD(args_type, y), OUTPUT, PRIMARY_TYPE, &y_shape, .may_be = BIT(RESIDUAL)},
            [BIAS] = {FIELD(args_type, bias), INPUT, PRIMARY_TYPE | FLOAT_TYPES, &bias_shape,
                      .optional = true},
            [RESIDUAL] = {FIELD(args_type, residual), INPUT, PRIMARY_TYPE, &y_shape,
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

ocellus_status ocellus_convolution(ocellus_context *ctx, const ocellus_convolution_args *args) {
    return dispatch(ctx, &convolution_descriptor, args);
}
