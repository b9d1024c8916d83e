// Unary and binary functions, conversions and lookups, on values with known results.
#include "ops/common/functions.h"
#include "support/ways.h"

#include <math.h>

// Each repeats its values along a length that takes whole vectors and a ragged end.
static const struct {
    const char *line, *x, *y;
    double tolerance;
} known[] = {
    {"unary x=37x211 function=gelu_tanh", "-14 -1 12 50", "0 -0.158808 12 50", 1e-6},
    {"unary x=37x211 function=gelu_tanh", "-3e38 3e38 inf nan", "0 3e38 inf nan", 1e-7},
    {"unary x=37x211 function=gelu", "-10 -1 0 3e38 nan", "-7.619853e-23 -0.1586553 0 3e38 nan",
     1e-6},
    {"unary x=37x211 function=gelu", "-inf inf -13", "0 inf -7.952314e-38", 1e-5},
    {"unary x=37x211 function=gelu_tanh", "-inf -10.0625", "0 -2.853436e-38", 1e-5},
    {"unary x=37x211 function=silu", "-inf -88 -91 1e-37 inf nan",
     "0 -5.32805e-37 -2.74312e-38 5e-38 inf nan", 1e-5},
    {"unary x=37x211 function=hard_swish", "-inf inf", "0 inf", 0},
    {"unary x=37x211 function=relu", "-inf -1 2 inf nan", "0 0 2 inf nan", 0},
    {"unary x=37x211 function=sigmoid", "-inf -200 0 200 inf nan", "0 0 0.5 1 1 nan", 0},
    {"unary x=37x211 function=tanh", "-inf 1e-30 0.5 100 nan", "-1 1e-30 0.46211716 1 nan", 2e-7},
    {"unary x=37x211 function=hard_swish", "-4 -1.5 3 3e38 nan", "0 -0.375 3 3e38 nan", 1e-7},
    {"unary x=37x211 function=exp", "-inf 0 88.5 88.73 inf nan", "0 1 2.72308783e38 inf inf nan",
     2e-7},
    {"unary x=37x211 function=log", "-1 0 1 inf", "nan -inf 0 inf", 0},
    {"unary x=37x211 function=rsqrt", "-1 0 4 inf", "nan inf 0.5 0", 2e-7},
    {"copy y=i32:7x1032 x=f32", "nan -inf 3e9 -1.9 2147483520",
     "0 -2147483648 2147483647 -1 2147483520", 0},
    {"copy y=i64:7x1032 x=f32", "nan inf -1e19", "0 9223372036854775807 -9223372036854775808", 0},
    {"copy y=u8:7x1032 x=f16", "-3 0.9 255 256 nan", "0 0 255 255 0", 0},
    {"copy y=i16:7x1032 x=i32", "32768 -32769 65537", "-32768 32767 1", 0},
    // Through f32, the first two would become a tie, and then the even neighbour.
    {"copy y=bf16:7x1032 x=i64", "1103806595073 -1103806595073 1103806595072",
     "1108101562368 -1108101562368 1099511627776", 0},
};

TEST_LOOP(known_values_give_known_results, COUNT_OF(known)) {
    fixture f = fixture_of(known[_i].line);
    set_values(&f, "x", known[_i].x);
    expect_every_way(&f, "y", known[_i].y, known[_i].tolerance);
}

// Every float whose low bits are these, which covers each exponent, both infinities and NaN.
static void check_all_magnitudes(const char *name, int function) {
    enum { COUNT = 1 << 18 };
    fixture f = fixture_of(format("%s x=%d function=%s", name, COUNT, unary_words[function]).chars);
    for (uint32_t i = 0; i < COUNT; i++) {
        uint32_t bits = i << 14 | (i % 2 ? (uint32_t)scramble(i) >> 18 : 0);
        float x = 0;
        memcpy(&x, &bits, sizeof x);
        host_set(before(&f, "x"), i, fpclassify(x) == FP_SUBNORMAL ? 0 : isnan(x) ? NAN : x);
    }
    check_way(&f, ways_of(&f.call).each);
    fixture_release(&f);
}

TEST_LOOP(functions_keep_their_bounds_over_all_magnitudes, OCELLUS_UNARY_NEGATE) {
    check_all_magnitudes("unary", _i + 1);
    if (BIT(_i + 1) & ACTIVATIONS)
        check_all_magnitudes("unary_backward", _i + 1);
}

TEST_LOOP(a_flat_activation_passes_no_gradient_on, 2) {
    fixture f =
        fixture_of(format("unary_backward x=37x211 function=%s", _i ? "hard_swish" : "relu").chars);
    set_values(&f, "x", "-5 -5 -inf 5 nan");
    set_values(&f, "dy", "inf nan -inf inf 1");
    expect_every_way(&f, "dx", "0 0 0 inf nan", 0);
}

TEST(min_and_max_keep_a_nan_on_either_side) {
    static const char *const cases[][2] = {{"min", "nan nan -inf 1"}, {"max", "nan nan 0 2"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        fixture f = fixture_of(format("binary y=4099 function=%s", cases[i][0]).chars);
        set_values(&f, "a", "nan 1 -inf 2");
        set_values(&f, "b", "1 nan 0 1");
        expect_every_way(&f, "y", cases[i][1], 0);
    }
}

TEST(an_index_that_is_valid_in_its_low_bits_alone_gives_zeros) {
    fixture f = fixture_of("gather x=3x1 indices=i64:6");
    set_values(&f, "x", "10 20 30");
    set_values(&f, "indices", "2 4294967297 -9223372036854775808 -1 3 0");
    expect_every_way(&f, "y", "30 0 0 0 0 10", 0);
}
