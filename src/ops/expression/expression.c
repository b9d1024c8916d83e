#include "ops/common/operator.h"
#include "ops/expression/formula.h"
#include "ops/families/elements.h"

typedef ocellus_expression_args args_type;
ASSERT_ENDS_WITH(args_type, s);

static ocellus_status check(const problem *p) {
    for (int s = 0; s < SCALARS; s++)
        TRY(require_fits_f32(p, s));
    return OCELLUS_OK;
}

static ocellus_status check_presence(const problem *p, const parsed_formula *parsed) {
    for (int i = 0; i < INPUTS; i++)
        if ((parsed->inputs & BIT(i)) && !problem_has(p, X0 + i))
            return INVALID("formula reads x%d, which is missing", i);
    for (int i = 0; i < OUTPUTS; i++)
        if (problem_has(p, Y0 + i) != (i < parsed->output_count))
            return INVALID(i < parsed->output_count ? "formula sets y%d, which is missing"
                                                    : "y%d is given, but formula does not set it",
                           i);
    return OCELLUS_OK;
}

static void set_field(int64_t *word, int field, int value) {
    *word |= (int64_t)value << (FIELD_BITS * field);
}

static void encode(const parsed_formula *parsed, problem *p) {
    _Static_assert((MAX_CODE_WORDS - 1) * STEPS_PER_WORD >= MOST_STEPS, "the steps do not fit");
    p->has_code = true;
    memset(p->code, 0, sizeof p->code);
    set_field(&p->code[0], STEP_COUNT_FIELD, parsed->step_count);
    for (int i = 0; i < parsed->output_count; i++)
        set_field(&p->code[0], FIRST_OUTPUT_FIELD + i, parsed->results[i]);
    for (int i = 0; i < parsed->step_count; i++) {
        int64_t *word = &p->code[1 + i / STEPS_PER_WORD];
        int first = i % STEPS_PER_WORD * STEP_FIELDS;
        set_field(word, first, parsed->steps[i].operation);
        set_field(word, first + 1, parsed->steps[i].left);
        set_field(word, first + 2, parsed->steps[i].right);
    }
}

static ocellus_status translate(problem *p) {
    parsed_formula parsed;
    TRY(formula_parse(p->text, &parsed));
    TRY(check_presence(p, &parsed));
    encode(&parsed, p);
    kernel_scalars given;
    for (int s = 0; s < SCALARS; s++)
        given.numbers[s] = (float)p->scalars[s];
    memcpy(given.numbers + SCALARS, parsed.numbers, sizeof parsed.numbers);
    COPY_KERNEL_SCALARS(p, given);
    return OCELLUS_OK;
}

enum {
    TYPES = FLOAT_TYPES | BIT(OCELLUS_I8) | BIT(OCELLUS_U8) | BIT(OCELLUS_I16),
    ANY_INPUT = BIT(INPUTS) - 1
};

#define INPUT_FIELD(i)                                                                             \
    [X0 +                                                                                          \
        (i)] = {"x" #i,         offsetof(args_type, x[i]), INPUT,           PRIMARY_TYPE | TYPES,  \
                &primary_shape, .broadcasts = true,        .optional = true}
#define OUTPUT_FIELD(i)                                                                            \
    [Y0 + (i)] = {                                                                                 \
        "y" #i,           offsetof(args_type, y[i]), OUTPUT, PRIMARY_TYPE | TYPES, &primary_shape, \
        .optional = true, .may_be = ANY_INPUT}

extern const kernel_source expression_source;

const descriptor expression_descriptor = {
    DESCRIBE(expression, OCELLUS_EXPRESSION_INIT, s),
    .source = &expression_source,
    .tensors = {INPUT_FIELD(0), INPUT_FIELD(1), INPUT_FIELD(2), INPUT_FIELD(3), INPUT_FIELD(4),
                INPUT_FIELD(5), INPUT_FIELD(6), INPUT_FIELD(7),
                [Y0] = {"y0", offsetof(args_type, y[0]), OUTPUT, TYPES, .may_be = ANY_INPUT},
                OUTPUT_FIELD(1), OUTPUT_FIELD(2), OUTPUT_FIELD(3)},
    .scalars = {{ARRAY_FIELD(args_type, s), REAL}},
    .text = {FIELD(args_type, formula), translate},
    .primary = Y0,
    .check = check,
    .arrange = layout_elements,
    .variants = transposing_element_variants,
};

ocellus_status ocellus_expression(ocellus_context *ctx, const ocellus_expression_args *args) {
    return dispatch(ctx, &expression_descriptor, args);
}

static ocellus_status count_outputs(const char *source, int *count) {
    if (!source || !count)
        return INVALID("%s is NULL", source ? "count" : "formula");
    problem p;
    parsed_formula parsed;
    problem_start(&p, &expression_descriptor, expression_descriptor.defaults);
    TRY(problem_set_text(&p, source, strnlen(source, MAX_TEXT_LENGTH + 1)));
    TRY(formula_parse(p.text, &parsed));
    *count = parsed.output_count;
    return OCELLUS_OK;
}

ocellus_status ocellus_expression_output_count(const char *formula, int *count) {
    return error_within("expression_output_count", count_outputs(formula, count));
}
