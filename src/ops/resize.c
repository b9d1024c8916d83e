// Resizing and its gradient, which share their scalars, rules and program.
#include "ops/descriptors.h"
#include "ops/families/taps.h"

enum { FUNCTION, COORDINATES };

static const char *const function_words[] = {NULL, "nearest", "linear"};
static const char *const coordinate_words[] = {NULL, "half_pixel", "corners", "asymmetric"};

#define RESIZE_SCALARS(args_type)                                                                  \
    [FUNCTION] = {FIELD(args_type, function),                                                      \
                  SELECTS(function_words,                                                          \
                          VALUES_FROM(OCELLUS_RESIZE_NEAREST, OCELLUS_RESIZE_LINEAR)),             \
                  .macro = "FUNCTION"},                                                            \
    [COORDINATES] = {FIELD(args_type, coordinates),                                                \
                     SELECTS(coordinate_words, VALUES_FROM(OCELLUS_COORDINATES_HALF_PIXEL,         \
                                                           OCELLUS_COORDINATES_ASYMMETRIC))}

static ocellus_status check(const problem *p) {
    TRY(require_image(p, p->op->primary));
    const ocellus_tensor *input = problem_primary(p);
    const ocellus_tensor *output = &p->tensors[output_side(p)];
    const char *rule = NULL;
    if (output->rank != input->rank || output->shape[BATCH_AXIS] != input->shape[BATCH_AXIS] ||
        output->shape[CHANNEL_AXIS] != input->shape[CHANNEL_AXIS])
        rule = "must have the rank, batch and channels of";
    else if (geometry_count(input) == 0 && geometry_count(output) > 0)
        rule = "must be empty like";
    if (rule)
        return INVALID("%s has shape %s, but %s %s, %s", p->op->tensors[output_side(p)].name,
                       geometry_shape_text(output).chars, rule, p->op->tensors[p->op->primary].name,
                       geometry_shape_text(input).chars);
    for (int axis = FIRST_SPATIAL_AXIS; axis < input->rank; axis++)
        TRY(require_positions_fit(p, axis, output->shape[axis]));
    return OCELLUS_OK;
}

static axis_map map_axis(const problem *p, int axis) {
    int64_t input = problem_primary(p)->shape[axis];
    int64_t output = p->tensors[output_side(p)].shape[axis];
    int coordinates = (int)p->scalars[COORDINATES];
    bool is_linear = p->scalars[FUNCTION] == OCELLUS_RESIZE_LINEAR;
    // With a single input or a single corner every position is 0, as it is with asymmetric
    // coordinates. Those avoid a scale or a denominator of 0.
    if (input <= 1 || output < 1 || (coordinates == OCELLUS_COORDINATES_CORNERS && output == 1))
        coordinates = OCELLUS_COORDINATES_ASYMMETRIC;
    int64_t corners = coordinates == OCELLUS_COORDINATES_CORNERS;
    int64_t scale = 2 * larger(input - corners, 1);
    int64_t denominator = 2 * larger(output - corners, 1);
    int64_t offset = coordinates == OCELLUS_COORDINATES_HALF_PIXEL ? input - output : 0;
    if (!is_linear && coordinates != OCELLUS_COORDINATES_ASYMMETRIC)
        offset += denominator / 2;
    // Lowest terms keep the positions of long axes within 32 bits.
    int64_t common = greatest_common_divisor(greatest_common_divisor(scale, denominator), offset);
    return axis_map_of(input, output, scale / common, offset / common, denominator / common,
                       is_linear ? 2 : 1);
}

static void arrange(problem *p) {
    arrange_taps(p, map_axis);
}

extern const kernel_source resize_source;

ASSERT_ENDS_WITH(ocellus_resize_args, coordinates);
#define args_type ocellus_resize_args

const descriptor resize_descriptor = {
    DESCRIBE(resize, OCELLUS_RESIZE_INIT, coordinates),
    .source = &resize_source,
    .tensors =
        {
            [SOURCE] = {FIELD(args_type, x), INPUT, FLOAT_TYPES},
            [RESULT] = {FIELD(args_type, y), OUTPUT, PRIMARY_TYPE},
        },
    .scalars = {RESIZE_SCALARS(args_type)},
    .primary = SOURCE,
    .varying = batch_of_images,
    .check = check,
    .arrange = arrange,
    .variants = (const variant *const[]){TAP_VARIANTS},
};

ocellus_status ocellus_resize(ocellus_context *ctx, const ocellus_resize_args *args) {
    return dispatch(ctx, &resize_descriptor, args);
}

// Where each axis is kept or comes from a single element, as after global pooling, dx is a plain
// sum of dy. A reduction shares that among work-items. It declines any other shapes.
// NOLINTNEXTLINE(readability-non-const-parameter): this variant has no parameters to set.
static bool suggest_as_reduction(const problem *p, const target *on, int64_t *values) {
    (void)on, (void)values;
    return geometry_broadcasts_to(&p->tensors[RESULT], &p->tensors[SOURCE]);
}

static bool plan_as_reduction(plan *out, const int *values) {
    (void)values;
    const ocellus_tensor *tensors = out->problem->tensors;
    ocellus_reduce_args args = {
        .x = &tensors[SOURCE], .y = &tensors[RESULT], .function = OCELLUS_REDUCE_SUM};
    return plan_child(out, &reduce_descriptor, &args, NULL);
}

static const variant as_reduction = {
    "as_reduction", {NULL}, suggest_as_reduction, plan_as_reduction, FOR_ANY};

#undef args_type
ASSERT_ENDS_WITH(ocellus_resize_backward_args, coordinates);
#define args_type ocellus_resize_backward_args

const descriptor resize_backward_descriptor = {
    DESCRIBE(resize_backward, OCELLUS_RESIZE_BACKWARD_INIT, coordinates),
    .source = &resize_source,
    .children = (const descriptor *const[]){&reduce_descriptor, NULL},
    .tensors =
        {
            [SOURCE] = {FIELD(args_type, dy), INPUT, PRIMARY_TYPE},
            [RESULT] = {FIELD(args_type, dx), OUTPUT, FLOAT_TYPES},
        },
    .scalars = {RESIZE_SCALARS(args_type)},
    .primary = RESULT,
    .varying = batch_of_images,
    .check = check,
    .arrange = arrange,
    .variants = (const variant *const[]){&as_reduction, TAP_VARIANTS},
};

ocellus_status ocellus_resize_backward(ocellus_context *ctx,
                                       const ocellus_resize_backward_args *args) {
    return dispatch(ctx, &resize_backward_descriptor, args);
}
