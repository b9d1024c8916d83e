// Turns a formula's text into the steps of cl/ops/expression.h.
#pragma once

#include "cl/ops/expression.h"

#include <ocellus/base.h>

typedef struct formula_step {
    int operation, left, right;
} formula_step;

typedef struct parsed_formula {
    formula_step steps[MOST_STEPS];
    float numbers[MOST_NUMBERS];
    int results[OUTPUTS]; // Each output's value.
    int step_count, number_count, output_count;
    unsigned inputs; // BIT(index) of each that it names.
} parsed_formula;

// The text has no white space but spaces. An error names the column, from 1.
ocellus_status formula_parse(const char *source, parsed_formula *out);
