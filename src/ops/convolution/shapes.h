// What the three convolutions share: their scalars, and the rules between their shapes.
#pragma once

#include "ops/common/functions.h"
#include "ops/common/images.h"

enum { GROUPS = AFTER_WINDOW_FIELDS, PRECISION, ACTIVATION };

#define CONVOLUTION_FIELDS(args_type)                                                              \
    WINDOW_FIELDS(args_type), [GROUPS] = {FIELD(args_type, groups), INTEGER},                      \
                              [PRECISION] = {FIELD(args_type, precision), IS_PRECISION}

// A weight's first two axes. For the transpose, x and y change places.
enum { WEIGHT_OUTPUTS, WEIGHT_INPUTS };

// In all of these, `input`, `weight` and `output` are the indices of the tensors that have these
// roles in the convolution, also if the operator is its transpose or its gradient.

// Checks the window fields and groups.
ocellus_status check_convolution_fields(const problem *p);

// Checks a weight against the input's rank, channels and extents.
ocellus_status check_weight(const problem *p, int input, int weight);

// Sets the shape that the output must have.
void derive_output(const problem *p, int input, int weight, ocellus_tensor *expected);

// check_weight, and a check of an output that has no shape rule.
ocellus_status check_shapes(const problem *p, int input, int weight, int output);

// The descriptor's mend_shapes.
void mend_convolution(problem *p, int input, int weight, int output);

// A bias has x's type, the weight's or f32.
ocellus_status check_weight_and_bias_types(const problem *p, int weight, int bias);
