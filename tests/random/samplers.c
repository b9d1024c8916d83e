// Where samplers go wrong at the edges of their parameters. Counts must lie within five deviations,
// which they do for all but one seed in a million.
#include "support/ways.h"

#include <gsl/gsl_statistics_float.h>
#include <math.h>

typedef struct span {
    double least, greatest;
} span;

// NaN if any element is.
static span span_of(const host_tensor *y) {
    span found = {INFINITY, -INFINITY};
    for (int64_t i = 0, count = host_count(y); i < count; i++) {
        double value = host_get(y, i);
        if (isnan(value))
            return (span){NAN, NAN};
        found = (span){fmin(found.least, value), fmax(found.greatest, value)};
    }
    return found;
}

static const struct {
    const char *line;
    span reached;
} ranges[] = {
    {"random_uniform y=f16:1048576 low=0.5", {0.5, 1 - 0x1p-11}},
    {"random_uniform y=bf16:1048576 low=-2 high=-1", {-2, -1 - 0x1p-7}},
    {"random_uniform y=f32:1048576 low=1024 high=1025", {1024, 1025 - 0x1p-13}},
};

TEST_LOOP(uniforms_reach_low_and_never_high, COUNT_OF(ranges)) {
    fixture f = fixture_of(ranges[_i].line);
    way_list ways = ways_of(&f.call);
    for (int w = 0; w < ways.count; w++) {
        run_way(&f, &ways.each[w]);
        host_tensor y = after(&f, "y");
        span found = span_of(&y);
        ck_assert_mem_eq(&found, &ranges[_i].reached, sizeof found);
    }
}

TEST(half_uniforms_never_round_to_one) {
    fixture f = fixture_of("random_uniform y=f16:1048576");
    way_list ways = ways_of(&f.call);
    for (int w = 0; w < ways.count; w++) {
        run_way(&f, &ways.each[w]);
        host_tensor y = after(&f, "y");
        ck_assert_double_eq(span_of(&y).greatest, 1 - 0x1p-11);
    }
}

TEST(small_gamma_shapes_give_small_numbers) {
    enum { COUNT = 1000000 };
    fixture f = fixture_of("random_gamma y=f32:1000000 shape=scalar seed=123");
    set_values(&f, "shape", "0.01");
    way_list ways = ways_of(&f.call);
    for (int w = 0; w < ways.count; w++) {
        run_way(&f, &ways.each[w]);
        host_tensor y = after(&f, "y");
        ck_assert_double_ge(span_of(&y).least, 0);
        double share = 0;
        for (int i = 0; i < COUNT; i++)
            share += (host_get(&y, i) < 1e-10) / (double)COUNT;
        ck_assert_double_eq_tol(share, 0.79886, 5 * sqrt(0.79886 * 0.20114 / COUNT));
    }
}

TEST(poisson_keeps_its_variance_at_large_rates) {
    fixture f = fixture_of("random_poisson y=f32:1000000 rate=scalar seed=123");
    set_values(&f, "rate", "5e6");
    way_list ways = ways_of(&f.call);
    for (int w = 0; w < ways.count; w++) {
        run_way(&f, &ways.each[w]);
        double variance = gsl_stats_float_variance((const float *)after(&f, "y").data, 1, 1000000);
        ck_assert_double_eq_tol(variance / 5e6, 1, 5 * 0.0014);
    }
}

static const struct {
    const char *line, *names[2], *values[2], *y;
} oddities[] = {
    {"random_poisson y=f32:4099", {"rate"}, {"nan inf -1 0"}, "nan nan nan 0"},
    {"random_poisson y=i32:4099", {"rate"}, {"nan inf -1 0 3e38"}, "-1 -1 -1 0 2147483647"},
    {"random_gamma y=f32:4099 scale",
     {"shape", "scale"},
     {"nan inf -1 0 2 2 2", "1 1 1 1 0 -1 inf"},
     "nan nan nan 0 0 nan nan"},
    {"random_beta y=f32:4099",
     {"alpha", "beta"},
     {"nan 2 -1 0 2 0", "2 inf 2 2 0 0"},
     "nan nan nan 0 1 nan"},
    {"random_categorical weights=f32:3x4 y=i32:3x1",
     {"weights"},
     {"0 0 0 0  nan -1 inf 0  nan 1e-44 inf -1"},
     "-1 -1 1"},
    {"dropout x=f32:333 probability=1", {"x"}, {"nan inf 1"}, "0"},
};

TEST_LOOP(odd_parameters_give_the_stated_results, COUNT_OF(oddities)) {
    fixture f = fixture_of(oddities[_i].line);
    for (int i = 0; i < 2 && oddities[_i].names[i]; i++)
        set_values(&f, oddities[_i].names[i], oddities[_i].values[i]);
    expect_every_way(&f, "y", oddities[_i].y, 0);
}

TEST(a_good_rate_among_bad_ones_gets_its_sample) {
    fixture f = fixture_of("random_poisson y=f32:4099");
    set_values(&f, "rate", "nan inf -1 0 4");
    way_list ways = ways_of(&f.call);
    for (int w = 0; w < ways.count; w++)
        check_way(&f, &ways.each[w]);
}

// The first three have parameters from all of their range, and the others 2.
static const char *const rejecting[] = {
    "random_gamma y=f32:5x30000 shape scale seed=123",
    "random_beta y=f32:5x30000 seed=123",
    "random_poisson y=f32:5x30000 seed=123",
    "random_gamma y=f32:5x3000 shape=scalar scale=scalar seed=123",
    "random_beta y=f32:5x3000 alpha=scalar beta=scalar seed=123",
    "random_poisson y=f32:5x3000 rate=scalar seed=123",
};

TEST_LOOP(the_reference_leaves_few_decisions_open, COUNT_OF(rejecting)) {
    fixture f = fixture_of(rejecting[_i]);
    verdict v = check_way(&f, ways_of(&f.call).each);
    ck_assert_double_lt((double)v.marked / (double)v.compared, 1e-3);
}

TEST(categories_come_in_proportion_and_never_with_weight_zero) {
    enum { COUNT = 400000 };
    fixture f = fixture_of("random_categorical weights=f32:5 y=i32:400000 seed=123");
    set_values(&f, "weights", "0 1 0 3 0");
    way_list ways = ways_of(&f.call);
    for (int w = 0; w < ways.count; w++) {
        run_way(&f, &ways.each[w]);
        const int32_t *y = (const int32_t *)after(&f, "y").data;
        int ones = 0;
        for (int i = 0; i < COUNT; i++) {
            REQUIRE(y[i] == 1 || y[i] == 3, "%s drew %d", last_run.chars, y[i]);
            ones += y[i] == 1;
        }
        ck_assert_double_eq_tol(ones, COUNT / 4.0, 5 * sqrt(COUNT * 3.0 / 16));
    }
}

TEST(dropout_drops_its_share_and_scales_the_rest) {
    enum { COUNT = 1000000 };
    fixture f = fixture_of("dropout x=f32:1000000 mask probability=0.2 seed=123");
    set_values(&f, "x", "4");
    run_way(&f, ways_of(&f.call).each);
    const float *y = (const float *)after(&f, "y").data;
    const char *mask = after(&f, "mask").data;
    int kept = 0;
    for (int i = 0; i < COUNT; i++) {
        REQUIRE(y[i] == 5.0F * (float)mask[i], "y[%d] is %g with a mask of %d", i, y[i], mask[i]);
        kept += mask[i];
    }
    ck_assert_double_eq_tol(kept, 0.8 * COUNT, 5 * sqrt(COUNT * 0.16));
}
