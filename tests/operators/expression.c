#include "runtime/problem/problem_text.h"
#include "support/ways.h"

#include <stdio.h>

// The formula in the row of the manual's table that has this name.
static text from_manual(const char *name) {
    text path = format("%.*s/../../docs/expressions.md", (int)(strrchr(__FILE__, '/') - __FILE__),
                       __FILE__);
    FILE *manual = fopen(path.chars, "r");
    REQUIRE(manual, "cannot read %s", path.chars);
    text start = format("| %s | `", name);
    char line[TEXT_CAPACITY] = "";
    while (strncmp(line, start.chars, (size_t)start.length) != 0)
        REQUIRE(fgets(line, sizeof line, manual), "the manual has no formula for %s", name);
    fclose(manual);
    return format("%.*s", (int)strcspn(line + start.length, "`"), line + start.length);
}

static fixture fixture_with(const char *fields, const char *formula) {
    return fixture_of(format("expression %s formula=\"%s\"", fields, formula).chars);
}

TEST(swiglu_and_its_gradient) {
    fixture f = fixture_with("y0=3 x0 x1", from_manual("SwiGLU").chars);
    set_values(&f, "x0", "-1 0 2");
    set_values(&f, "x1", "3");
    expect_every_way(&f, "y0", "-0.80682426 0 5.28478247", 1e-6);
    f = fixture_with("y0=3 x0 x1 x2 y1", from_manual("Its gradient").chars);
    set_values(&f, "x0", "-1 0 2");
    set_values(&f, "x1", "3");
    set_values(&f, "x2", "2");
    expect_every_way(&f, "y0", "0.43397693 3 6.54470549", 2e-6);
    expect_values(&f, "y1", "-0.53788284 0 3.52318831", 1e-6);
}

TEST(adamw_adds_epsilon_after_the_bias_correction) {
    fixture f = fixture_with("y0=2 x0=y0 x1 x2 x3 y1=x2 y2=x3 s=0.1,0.001,0.99,1,31.6227766,1e-8",
                             from_manual("AdamW").chars);
    set_values(&f, "x0", "1");
    set_values(&f, "x1", "1e-8 2");
    set_values(&f, "x2", "0");
    set_values(&f, "x3", "0");
    expect_every_way(&f, "y0", "0.94 0.89", 1e-6);
    expect_values(&f, "y1", "1e-9 0.2", 1e-6);
    expect_values(&f, "y2", "1e-19 0.004", 1e-6);
}

TEST(momentum_clipping_and_masking) {
    fixture f =
        fixture_with("y0=2 x0=y0 x1 x2 y1=x2 s=0.5,0.25", from_manual("SGD with momentum").chars);
    set_values(&f, "x0", "10");
    set_values(&f, "x1", "1 -3");
    set_values(&f, "x2", "6");
    expect_every_way(&f, "y0", "9 10", 0);
    expect_values(&f, "y1", "4 0", 0);

    f = fixture_with("y0=2 x0=y0 x1=scalar s=2", from_manual("Clipping").chars);
    set_values(&f, "x0", "3 -4");
    set_values(&f, "x1", "25");
    expect_every_way(&f, "y0", "1.2 -1.6", 1e-6);
    set_values(&f, "x1", "1");
    expect_every_way(&f, "y0", "3 -4", 0);

    f = fixture_with("y0=3 x0 x1=u8", from_manual("Masking").chars);
    set_values(&f, "x0", "5 nan 7");
    set_values(&f, "x1", "1 0 255");
    expect_every_way(&f, "y0", "5 -inf 7", 0);
}

TEST(the_edges_of_the_language) {
    fixture f = fixture_with("y0=5 x0 x1 y1 y2 y3=i8",
                             "y0 = (x0 < x1) + 2 * (x0 <= x1) + 4 * (x0 > x1) + 8 * (x0 >= x1) + "
                             "16 * (x0 == x1) + 32 * (x0 != x1); y1 = clamp(round(x0), -1, x1); "
                             "y2 = where(x0, 24 / 4 / 2 - 1 - -1 * 2, 9); y3 = x0 * 101");
    set_values(&f, "x0", "0.5 2.5 -1.5 nan 0");
    set_values(&f, "x1", "1 2.5 -7 1 nan");
    expect_every_way(&f, "y0", "35 26 44 32 32", 0);
    expect_values(&f, "y1", "0 2 -7 nan nan", 0);
    expect_values(&f, "y2", "4 4 4 4 9", 0);
    expect_values(&f, "y3", "50 127 -128 0 0", 0);
}

TEST(outputs_may_swap_their_inputs) {
    fixture f = fixture_with("y0=100 x0=y0 x1 y1=x1", "y0 = x1; y1 = x0");
    set_values(&f, "x0", "1");
    set_values(&f, "x1", "2");
    expect_every_way(&f, "y0", "2", 0);
    expect_values(&f, "y1", "1", 0);
    REFUSED(problem_parse("expression y0=9 x0=y0 y1=x0 formula=\"y0 = 1; y1 = 2\"", catalog_ops,
                          &f.call),
            "y0 and y1 are both the same view as x0");
}

static text options_of(const char *line) {
    problem p = problem_of(line);
    plan steps;
    plan_guess(&steps, &p, &context()->target);
    return compiler_options(&steps.launches[0].kernel);
}

TEST(spelling_and_scalars_change_no_program) {
    text clean = options_of("expression y0=9 x0 formula=\"t = silu(x0); y0 = t * s0 + 0.5\" s=1");
    ck_assert_str_eq(
        options_of("expression y0=9 x0 formula=\" ;Kernel=SiLU (X0)\r\n\tY0 =kernel*S0+5E-1;\" s=7")
            .chars,
        clean.chars);
    LACKS(clean.chars, "silu");
}

static const char *const refused[][2] = {
    {" ", "formula does not set y0"},
    {"y0 = 1; y2 = 1", "formula does not set y1"},
    {"y0 = ", "column 6: expected a number, a name or (, but the formula ends"},
    {"x0 + 1", "column 1: expected = after x0"},
    {"y0 = x0 x1", "column 9: expected an operator before or = after x1"},
    {"y0 = x0 ^ 2", "column 9: expected an operator, or a name to set, but found \"^ 2\""},
    {"y0 = (x0", "column 9: expected an operator or )"},
    {"y0 = x0 * silu(x0, x1)", "column 11: silu takes 1 argument, but has 2"},
    {"y0 = tan(x0)", "column 6: tan is no function; expected one of relu,"},
    {"y0 = y0 + t", "column 6: y0 has not been set"},
    {"y0 = x8", "column 6: there is no x8, but only x0 to x7"},
    {"y4 = 1", "column 1: there is no y4, but only y0 to y3"},
    {"s0 = 1", "column 1: s0 can only be read"},
    {"y0 = 0 < x0 < 1", "column 13: comparisons do not chain"},
    {"y0 = 0x10", "column 6: expected a decimal number"},
    {"y0 = 1.5f", "column 6: expected a decimal number"},
    {"y0 = 1e39", "column 6: 1e39 is beyond the range of f32"},
    {"y0 = 1 # one", "the byte 0x23 in column 8"},
};

TEST_LOOP(a_mistake_is_refused_with_its_column, COUNT_OF(refused)) {
    REFUSED(ocellus_expression_output_count(refused[_i][0], &(int){0}), refused[_i][1]);
}

// The start, and then `before` so many times. If `after` is not empty, a count and that follow
// each.
static text repeated(const char *start, const char *before, const char *after, int count) {
    text formula = format("%s", start);
    for (int i = 1; i <= count; i++)
        text_add(&formula, "%s%.0d%s", before, *after ? i : 0, after);
    return formula;
}

TEST(each_limit_is_reached_and_then_refused) {
    int count = 0;
    for (int more = 0; more < 2; more++) {
        text nested = repeated("y0 = ", "(", "", 32 + more);
        text_add(&nested, "%s", repeated("x0", ")", "", 32 + more).chars);
        const text formulas[] = {repeated("y0 = x0", "+x0", "", 64 + more),
                                 repeated("y0 = x0", "*", " ", 24 + more),
                                 repeated("y0 = x0", ";t", "=x0", 63 + more), nested,
                                 repeated("y0 = x0", " ", "", 993 + more)};
        static const char *const limits[] = {"64 operations", "24 numbers", "64 names",
                                             "deeper than the limit of 32", "1000 bytes"};
        for (int i = 0; i < COUNT_OF(formulas); i++) {
            if (more)
                REFUSED(ocellus_expression_output_count(formulas[i].chars, &count), limits[i]);
            else
                MUST(ocellus_expression_output_count(formulas[i].chars, &count));
        }
    }
    MUST(ocellus_expression_output_count("y1 = 1; y0 = 2; y2 = y1", &count));
    ck_assert_int_eq(count, 3);

    fixture f = fixture_with("y0=3 x0", repeated("y0 = x0", "+x0", "", 64).chars);
    set_values(&f, "x0", "1 -2");
    expect_every_way(&f, "y0", "65 -130", 0);
}

TEST(the_tensors_must_be_those_of_the_formula) {
    fixture f = fixture_with("y0=3 x0 y1", "y0 = x0; y1 = x0");
    any_args words = fixture_args(&f);
    ocellus_expression_args args;
    memcpy(&args, &words, sizeof args);
    args.formula = "y0 = x0 + x5; y1 = 1";
    REFUSED(ocellus_expression(context(), &args), "formula reads x5, which is missing");
    args.formula = "y0 = x0";
    REFUSED(ocellus_expression(context(), &args), "y1 is given, but formula does not set it");
    args.formula = "y0 = 1; y1 = 1; y2 = 1";
    REFUSED(ocellus_expression(context(), &args), "formula sets y2, which is missing");
    args.formula = NULL;
    REFUSED(ocellus_expression(context(), &args), "formula is required");
}

// An interval that grew to hold everything would pass any result.
TEST(the_reference_notices_an_error_of_a_few_roundings) {
    fixture f = fixture_with("y0=1000 x0 x1", "y0 = silu(x0) * x1");
    verdict v = check_way(&f, ways_of(&f.call).each);
    ck_assert_int_eq(v.marked, 0);
    strcpy(f.call.text, "y0 = silu(x0) * x1 * 1.000003"); // NOLINT: it is short.
    MUST(judge(&f, 0, &v));
    ck_assert(!v.right);
}
