// A formula reaches the compiler as numbers alone. It is a list of steps, each of which applies an
// operation to two values and makes a new one. The values are numbered: the inputs, the scalars,
// the formula's own numbers, and then the steps' results.
#pragma once

#include "cl/core/arguments.h"

enum { X0, INPUTS = 8, Y0 = INPUTS, OUTPUTS = 4, SCALARS = 8, MOST_NUMBERS = 24, MOST_STEPS = 64 };
enum {
    FIRST_SCALAR = INPUTS,
    FIRST_NUMBER = FIRST_SCALAR + SCALARS,
    FIRST_RESULT = FIRST_NUMBER + MOST_NUMBERS
};

// Those below ADD are the ocellus_unary_functions. WHERE's condition is the step before it.
enum {
    ADD = 14,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    LESS,
    AT_MOST,
    EQUAL,
    UNEQUAL,
    WHERE,
    LESSER,
    GREATER
};
enum { POWER = GREATER + 1, SINE, COSINE, ERROR_FUNCTION, FLOOR, ROUND };

// The build option CODE_0 has fields with the count of the steps, and then each output's value.
// Each later one has three steps, as an operation and two values.
enum { FIELD_BITS = 7, STEPS_PER_WORD = 3, STEP_FIELDS = 3 };
enum { STEP_COUNT_FIELD, FIRST_OUTPUT_FIELD };

typedef struct {
    cl_float numbers[SCALARS + MOST_NUMBERS];
} kernel_scalars;
