#include "ops/convolution/shapes.h"

#include <inttypes.h>

static const char *name_of(const problem *p, int tensor) {
    return p->op->tensors[tensor].name;
}

ocellus_status check_convolution_fields(const problem *p) {
    TRY(check_window_fields(p));
    return require_scalar(p, GROUPS, p->scalars[GROUPS] >= 1, "1 or more");
}

// The rule that a weight breaks, or NULL.
static const char *broken_rule(const ocellus_tensor *input, const ocellus_tensor *weight,
                               int64_t groups) {
    if (weight->rank != input->rank)
        return "they must have the same rank";
    if (input->shape[CHANNEL_AXIS] % groups != 0 || weight->shape[WEIGHT_OUTPUTS] % groups != 0)
        return "groups must divide the weight's first axis and the image's channels";
    if (weight->shape[WEIGHT_INPUTS] != input->shape[CHANNEL_AXIS] / groups)
        return "the weight's second axis must be the image's channels / groups";
    for (int axis = FIRST_SPATIAL_AXIS; axis < weight->rank; axis++)
        if (weight->shape[axis] == 0)
            return "a window must not be empty";
    return NULL;
}

ocellus_status check_weight(const problem *p, int input, int weight) {
    const ocellus_tensor *image = &p->tensors[input];
    int64_t groups = (int64_t)p->scalars[GROUPS];
    TRY(require_image(p, input));
    const char *rule = broken_rule(image, &p->tensors[weight], groups);
    if (rule)
        return INVALID("%s has shape %s, %s has %s and groups is %" PRId64 ", but %s",
                       name_of(p, input), geometry_shape_text(image).chars, name_of(p, weight),
                       geometry_shape_text(&p->tensors[weight]).chars, groups, rule);
    for (int axis = FIRST_SPATIAL_AXIS; axis < image->rank; axis++)
        TRY(require_window_fits(p, input, axis, p->tensors[weight].shape[axis]));
    return OCELLUS_OK;
}

void derive_output(const problem *p, int input, int weight, ocellus_tensor *expected) {
    const ocellus_tensor *image = &p->tensors[input];
    expected->rank = image->rank;
    expected->shape[BATCH_AXIS] = image->shape[BATCH_AXIS];
    expected->shape[CHANNEL_AXIS] = p->tensors[weight].shape[WEIGHT_OUTPUTS];
    for (int axis = FIRST_SPATIAL_AXIS; axis < image->rank; axis++)
        expected->shape[axis] = window_places(window_axis_of(p, axis), image->shape[axis],
                                              p->tensors[weight].shape[axis]);
}

static ocellus_status require_same_rank(const problem *p, int tensor, int other) {
    if (p->tensors[tensor].rank == p->tensors[other].rank)
        return OCELLUS_OK;
    return INVALID("%s has rank %d, but must have %s's rank of %d", name_of(p, tensor),
                   p->tensors[tensor].rank, name_of(p, other), p->tensors[other].rank);
}

ocellus_status check_shapes(const problem *p, int input, int weight, int output) {
    TRY(require_same_rank(p, input, output));
    TRY(check_weight(p, input, weight));
    ocellus_tensor expected;
    derive_output(p, input, weight, &expected);
    if (geometry_same_shape(&p->tensors[output], &expected))
        return OCELLUS_OK;
    return INVALID("%s has shape %s, but must have %s, the convolution of %s with %s",
                   name_of(p, output), geometry_shape_text(&p->tensors[output]).chars,
                   geometry_shape_text(&expected).chars, name_of(p, input), name_of(p, weight));
}

void mend_convolution(problem *p, int input, int weight, int output) {
    int64_t *inputs = p->tensors[input].shape;
    int64_t *weights = p->tensors[weight].shape;
    int64_t *outputs = p->tensors[output].shape;
    int64_t groups = clamped(
        smaller(inputs[CHANNEL_AXIS] / larger(weights[WEIGHT_INPUTS], 1), outputs[CHANNEL_AXIS]), 1,
        (int64_t)p->scalars[GROUPS]);
    p->scalars[GROUPS] = (double)groups;
    inputs[CHANNEL_AXIS] = weights[WEIGHT_INPUTS] * groups;
    outputs[CHANNEL_AXIS] = weights[WEIGHT_OUTPUTS] = outputs[CHANNEL_AXIS] / groups * groups;
    for (int axis = FIRST_SPATIAL_AXIS; axis < p->tensors[input].rank; axis++) {
        // Without padding, the output is no larger than the input, which has been cut.
        double *entries = p->scalars + axis - FIRST_SPATIAL_AXIS;
        entries[PADDING_BEFORE] = entries[PADDING_AFTER] = 0;
        entries[DILATION] = 1;
        weights[axis] = clamped(inputs[axis], 1, weights[axis]);
        outputs[axis] = smaller(
            outputs[axis], window_places(window_axis_of(p, axis), inputs[axis], weights[axis]));
        inputs[axis] =
            smaller(inputs[axis], outputs[axis] * (int64_t)entries[STRIDE] + weights[axis] - 1);
    }
}

ocellus_status check_weight_and_bias_types(const problem *p, int weight, int bias) {
    TRY(require_primary_type_or_narrower(p, weight));
    return require_type(p, bias, BIT(p->tensors[weight].dtype) | ONLY_F32, weight);
}
