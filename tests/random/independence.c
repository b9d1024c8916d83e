// Correlations, each of which a right sampler keeps below 5.33 standard errors for all but one seed
// in ten million.
#include "support/ways.h"

#include <gsl/gsl_statistics_float.h>
#include <math.h>

enum { SAMPLES = 1000000, MOST_LAG = 4096 };
#define MOST_ERRORS 5.33

static const struct {
    const char *operator_name, *fields;
} samplers[] = {
    {"random_uniform", ""},
    {"random_gaussian", ""},
    {"random_gamma", "shape=scalar"},
    {"random_beta", "alpha=scalar beta=scalar"},
    {"random_poisson", "rate=scalar"},
    {"random_permutation", ""},
};

static const float *sample(int sampler, const char *state) {
    fixture f = fixture_of(format("%s y=f32:%d %s %s", samplers[sampler].operator_name,
                                  SAMPLES + MOST_LAG, samplers[sampler].fields, state)
                               .chars);
    run_way(&f, ways_of(&f.call).each);
    return (const float *)after(&f, "y").data;
}

static double errors_apart(const float *a, const float *b) {
    return fabs(gsl_stats_float_correlation(a, 1, b, 1, SAMPLES)) * sqrt(SAMPLES);
}

// The lags are those of blocks, vectors, batches and runs.
TEST_LOOP(neighbours_are_uncorrelated, COUNT_OF(samplers)) {
    static const int lags[] = {1, 2, 3, 4, 16, 64, 128, MOST_LAG};
    const float *y = sample(_i, "seed=123");
    for (int i = 0; i < COUNT_OF(lags); i++)
        ck_assert_double_lt(errors_apart(y, y + lags[i]), MOST_ERRORS);
}

TEST_LOOP(seeds_streams_and_distributions_are_uncorrelated, COUNT_OF(samplers)) {
    static const char *const others[] = {"seed=124", "seed=4294967419", "seed=123 stream=1",
                                         "seed=123 stream=4294967296"};
    const float *y = sample(_i, "seed=123");
    for (int i = 0; i < COUNT_OF(others); i++)
        ck_assert_double_lt(errors_apart(y, sample(_i, others[i])), MOST_ERRORS);
    for (int other = 0; other < _i; other++)
        ck_assert_double_lt(errors_apart(y, sample(other, "seed=123")), MOST_ERRORS);
}

TEST_LOOP(repeating_one_value_in_eighty_would_be_found, COUNT_OF(samplers)) {
    const float *y = sample(_i, "seed=123");
    static float spoiled[SAMPLES + 1];
    for (int i = 0; i <= SAMPLES; i++)
        spoiled[i] = y[i % 80 == 1 ? i - 1 : i];
    ck_assert_double_gt(errors_apart(spoiled, spoiled + 1), MOST_ERRORS);
}
