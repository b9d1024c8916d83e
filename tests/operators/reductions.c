// Reductions and softmax, on values with known results.
#include "support/ways.h"

#include <math.h>

static const char *const shapes[] = {"4", "37x2200", "2x300008"};

TEST_LOOP(softmax_neither_overflows_nor_makes_nan_of_masks, COUNT_OF(shapes)) {
    fixture f = fixture_of(format("softmax x=f32:%s", shapes[_i]).chars);
    const host_tensor *x = before(&f, "x");
    double share = 2 / (double)x->shape[x->rank - 1];
    set_values(&f, "x", "3e38 -inf -3e38 3e38");
    expect_every_way(&f, "y", format("%.9g 0 0 %.9g", share, share).chars, 2e-7);
    set_values(&f, "x", "-inf");
    expect_every_way(&f, "y", "0", 0);
    set_values(&f, "x", "-inf -inf nan -inf");
    expect_every_way(&f, "y", "nan", 0);
    set_values(&f, "x", "1 inf 2 3");
    expect_every_way(&f, "y", "nan", 0);
}

TEST(log_softmax_is_exact_for_a_certain_row_and_a_masked_one) {
    fixture f = fixture_of("softmax x=f32:40x4 log=1");
    set_values(&f, "x", "-inf -inf -inf -inf  1000 0 -inf 500");
    expect_every_way(&f, "y", "-inf -inf -inf -inf  0 -1000 -inf -500", 0);
}

// Rows along memory and across it, short and long.
static const char *const reductions[] = {"3x2200", "3x50257", "3x5000/1,3"};

static fixture reduction(int shape, const char *type, const char *function) {
    return fixture_of(
        format("reduce x=%s y=%s:3x1 function=%s", reductions[shape], type, function).chars);
}

// Row 0 has three equal greatest, row 1 two NaNs after infinity, and row 2 nothing but -infinity.
static void plant_extremes(const fixture *f) {
    const host_tensor *x = before(f, "x");
    int64_t length = x->shape[1];
    set_values(f, "x", "-inf");
    static const int64_t places[] = {1030, 1031, 2199};
    for (int i = 0; i < COUNT_OF(places); i++) {
        host_set(x, places[i], -5);
        host_set(x, length + places[i], i == 0 ? INFINITY : NAN);
    }
    host_set(x, length - 1, -5);
}

TEST_LOOP(the_first_greatest_wins_and_nan_is_greatest, COUNT_OF(reductions)) {
    fixture f = reduction(_i, "i32", "argmax");
    plant_extremes(&f);
    expect_every_way(&f, "y", "1030 1031 0", 0);
    f = reduction(_i, "f32", "max");
    plant_extremes(&f);
    expect_every_way(&f, "y", "-5 nan -inf", 0);
}

TEST_LOOP(a_sum_takes_each_element_once, COUNT_OF(reductions)) {
    fixture f = reduction(_i, "f32", "sum");
    set_values(&f, "x", "1");
    expect_every_way(&f, "y", format("%ld", (long)before(&f, "x")->shape[1]).chars, 0);
}

TEST(a_mean_whose_sum_overflows_is_infinite) {
    fixture f = fixture_of("reduce x=37x2 y=37x1 function=mean");
    set_values(&f, "x", "3e38");
    expect_every_way(&f, "y", "inf", 0);
}
