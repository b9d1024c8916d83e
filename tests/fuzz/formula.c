// The input is an expression's formula. One that is accepted must have only steps that a kernel can
// run, on values that are there by then.
#include "ops/expression/formula.h"
#include "base/error.h"
#include "support.h"

#include <ocellus/expression.h>
#include <string.h>

static void check_value(const parsed_formula *parsed, int value, int steps_before) {
    INSIST(value >= 0 && value < FIRST_RESULT + steps_before);
    INSIST(value >= INPUTS || (parsed->inputs & BIT(value)));
    INSIST(value >= FIRST_RESULT || value < FIRST_NUMBER + parsed->number_count);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *source = strndup((const char *)data, size);
    int count = 0;
    parsed_formula parsed;
    error_set("%s", "");
    if (ocellus_expression_output_count(source, &count) != OCELLUS_OK) {
        INSIST(*ocellus_last_error());
    } else if (formula_parse(source, &parsed) == OCELLUS_OK) {
        for (int i = 0; i < parsed.step_count; i++) {
            INSIST(parsed.steps[i].operation >= 0 && parsed.steps[i].operation <= ROUND);
            check_value(&parsed, parsed.steps[i].left, i);
            check_value(&parsed, parsed.steps[i].right, i);
        }
        for (int i = 0; i < count; i++)
            check_value(&parsed, parsed.results[i], parsed.step_count);
    }
    free(source);
    return 0;
}
