#include "support/ways.h"

// A hard case runs as one short row, and repeated along rows that take vectors, teams and parts.
static const char *const shapes[] = {"4", "37x2200", "2x300008"};

static fixture of_shape(int shape, const char *fields) {
    return fixture_of(format("layer_norm x=f32:%s %s", shapes[shape], fields).chars);
}

TEST_LOOP(the_variance_survives_a_large_mean, COUNT_OF(shapes)) {
    fixture f = of_shape(_i, "");
    set_values(&f, "x", "65533 65535 65537 65539");
    expect_every_way(&f, "y", "-1.341639 -0.447213 0.447213 1.341639", 1e-6);
}

TEST_LOOP(weight_and_bias_are_independent, COUNT_OF(shapes)) {
    fixture f = of_shape(_i, "weight epsilon=0");
    set_values(&f, "x", "0 0 2 2");
    set_values(&f, "weight", "2 3 4 5");
    expect_every_way(&f, "y", "-2 -3 4 5", 3e-7);
    f = of_shape(_i, "bias epsilon=0");
    set_values(&f, "x", "0 0 2 2");
    set_values(&f, "bias", "10 20 30 40");
    expect_every_way(&f, "y", "9 19 31 41", 3e-7);
}

TEST(squares_do_not_overflow_in_half) {
    fixture f = fixture_of("layer_norm x=f16:9x776");
    set_values(&f, "x", "3000 -4000");
    expect_every_way(&f, "y", "1 -1", 0);
    f = fixture_of("rms_norm x=f16:64");
    set_values(&f, "x", "3000 -4000");
    expect_every_way(&f, "y", "0.848528 -1.131371", 0x1p-11);
}

TEST(rms_norm_tells_infinity_from_an_overflow) {
    fixture f = fixture_of("rms_norm x=f32:40x4 epsilon=0");
    set_values(&f, "x", "0 nan 2 2  2 -2 2 2  inf 0 2 2  3e30 -3e30 0 0");
    expect_every_way(&f, "y", "nan nan nan nan  1 -1 1 1  nan 0 0 0  nan nan nan nan", 3e-7);
}

TEST_LOOP(a_constant_row_gives_the_bias, COUNT_OF(shapes)) {
    fixture f = of_shape(_i, "bias");
    set_values(&f, "x", "1234.567");
    set_values(&f, "bias", "1 2");
    expect_every_way(&f, "y", "1 2", 0);
}

TEST(a_nan_or_an_overflow_spoils_its_own_row_alone) {
    fixture f = fixture_of("layer_norm x=f32:40x4 epsilon=0");
    set_values(&f, "x", "0 nan 2 2  0 0 2 2  inf 0 2 2  3e30 -3e30 0 0");
    expect_every_way(&f, "y", "nan nan nan nan  -1 -1 1 1  nan nan nan nan  nan nan nan nan", 3e-7);
}

TEST(rows_of_small_whole_numbers_have_exact_statistics) {
    fixture f = fixture_of("layer_norm x=f32:6x3072 mean rstd epsilon=0");
    set_values(&f, "x", "1 5 5 1 5 1");
    expect_every_way(&f, "mean", "3", 0);
    expect_every_way(&f, "rstd", "0.5", 3e-7);
    expect_every_way(&f, "y", "-1 1 1 -1 1 -1", 3e-7);
}

TEST(column_sums_assume_no_width) {
    fixture f = fixture_of("layer_norm_backward x=f32:130x68 dx dweight dbias");
    set_values(&f, "x", "-1 1");
    set_values(&f, "dy", "1");
    set_values(&f, "mean", "0");
    set_values(&f, "rstd", "1");
    expect_every_way(&f, "dbias", "130", 0);
    expect_every_way(&f, "dweight", "-130 130", 0);
    expect_every_way(&f, "dx", "0", 0);
}

TEST(sums_over_no_rows_are_zero) {
    fixture f = fixture_of("layer_norm_backward x=f32:0x8 dweight dbias");
    expect_every_way(&f, "dweight", "0", 0);
    expect_every_way(&f, "dbias", "0", 0);
}

static void check_each_mix(const char *start, const char *const *optional) {
    for (unsigned mix = 0; mix < 16; mix++) {
        text line = format("%s", start);
        for (int i = 0; i < 4; i++)
            if (mix & BIT(i))
                text_add(&line, " %s", optional[i]);
        check_every_way(line.chars);
    }
}

TEST(each_mix_of_optional_tensors) {
    check_each_mix("layer_norm x=f32:37x2200", LINES("weight", "bias", "mean", "rstd"));
    check_each_mix("layer_norm_backward x=f32:150x2200", LINES("weight", "dx", "dweight", "dbias"));
}

TEST(a_long_column_of_equal_terms_stays_within_its_bound) {
    fixture f = fixture_of("layer_norm_backward x=f32:8192x16 dx dweight dbias");
    set_values(&f, "dy", "0.1");
    way w = {.target = context()->target};
    MUST(choice_parse(
        f.call.op, "item_per_band group_size=1 width=16 rows_per_item=1024 streaming=0 prefetch=1",
        &w.choice));
    check_way(&f, &w);
}

TEST_LOOP(a_huge_constant_row_gives_zeros, COUNT_OF(shapes) + 1) {
    fixture f = _i < COUNT_OF(shapes) ? of_shape(_i, "") : fixture_of("layer_norm x=f32:40x3");
    set_values(&f, "x", "1e30");
    expect_every_way(&f, "y", "0", 0);
    set_values(&f, "x", "-3e38");
    expect_every_way(&f, "y", "0", 0);
}

// The mean, 10000.0021973, is saved as 10000.0019531. A lone row has dweight = dy * h.
TEST_LOOP(the_gradients_survive_a_rounded_mean, 4) {
    static const char *const fields[] = {"1x4 dweight", "1x4 dx dweight", "128x2200 dx dweight",
                                         "1x300008 dx dweight"};
    fixture f = fixture_of(format("layer_norm_backward x=f32:%s", fields[_i]).chars);
    set_values(&f, "x", "10000 10000.001 10000.003 10000.005");
    set_values(&f, "dy", _i == 2 ? "0.0078125 0 0 0" : "1 0 0 0");
    set_values(&f, "mean", "10000.0019531");
    set_values(&f, "rstd", "271.9976");
    expect_every_way(&f, "dweight", "-0.597651 0 0 0", 2e-6);
    way_list ways = ways_of(&f.call);
    for (int i = 0; i < ways.count; i++)
        check_way(&f, &ways.each[i]);
}

TEST(a_mean_that_is_not_the_rows_own_is_taken_as_given) {
    fixture f = fixture_of("layer_norm_backward x=f32:1x4 dweight");
    set_values(&f, "x", "100 101 102 103");
    set_values(&f, "dy", "1");
    set_values(&f, "mean", "100");
    set_values(&f, "rstd", "1");
    expect_every_way(&f, "dweight", "0 1 2 3", 0);
}

TEST(the_gradients_need_no_scratch_if_none_is_allowed) {
    int64_t limit = context()->target.scratch_limit;
    context()->target.scratch_limit = 1;
    check_every_way("layer_norm_backward x=f32:37x50 dx dweight");
    check_every_way("layer_norm_backward x=f32:37x5 dweight");
    context()->target.scratch_limit = limit;
}

TEST_LOOP(an_infinite_first_element_makes_the_mean_infinite, COUNT_OF(shapes)) {
    fixture f = of_shape(_i, "mean");
    set_values(&f, "x", "inf 1 2 3");
    expect_every_way(&f, "mean", "inf", 0);
}
