// Pearson's test of a million samples against GSL's distribution functions.
//
// Each test has a false-alarm rate of one in a million, so the suite passes for all but one seed in
// 20,000; FIT_SEED in the environment tries another. Each also rejects a slightly wrong sampler.
#include "support/ways.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <stdlib.h>

#define FALSE_ALARM_RATE 1e-6

enum { SAMPLES = 1000000, QUANTILES = 64, LEAST_EXPECTED = 50 };

typedef struct law {
    const char *operator_name;
    const char *parameters[2];
    double (*below)(double x, const double *parameters); // The probability of x or less.

    // Samples underflow or round to 1 beyond these, so all that lie there share a bin.
    float least_edge, greatest_edge;
} law;

static double uniform_below(double x, const double *p) {
    return gsl_cdf_flat_P(x, p[0], p[1]);
}

static double gaussian_below(double x, const double *p) {
    return gsl_cdf_gaussian_P(x - p[0], p[1]);
}

// GSL's series fail for large shapes. There the cube root is normal to within 1e-8.
static double gamma_below(double x, const double *p) {
    if (p[0] >= 1e6)
        return gsl_cdf_ugaussian_P((cbrt(x / p[1] / p[0]) - 1 + 1 / (9 * p[0])) * sqrt(9 * p[0]));
    return gsl_cdf_gamma_P(x, p[0], p[1]);
}

// GSL's continued fraction gives up on large parameters. If they are equal, Student's t will do.
static double beta_below(double x, const double *p) {
    if (p[0] == p[1] && p[0] > 1000)
        return gsl_cdf_tdist_P((x - 0.5) * sqrt(2 * p[0] / (x * (1 - x))), 2 * p[0]);
    return gsl_cdf_beta_P(x, p[0], p[1]);
}

static double poisson_below(double x, const double *p) {
    if (x >= 1e6)
        return 1 - gamma_below(p[0], (double[]){floor(x) + 1, 1});
    return gsl_cdf_poisson_P((unsigned)x, p[0]);
}

static const law uniform = {"random_uniform", {"low", "high"}, uniform_below, -1e9F, 1e9F};
static const law gaussian = {"random_gaussian", {"mean", "std"}, gaussian_below, -1e9F, 1e9F};
static const law gamma_law = {"random_gamma", {"shape", "scale"}, gamma_below, 1e-30F, 1e9F};
static const law beta = {"random_beta", {"alpha", "beta"}, beta_below, 1e-30F, 0.9999F};
static const law poisson = {"random_poisson", {"rate"}, poisson_below, 0, 1e9F};

static const struct {
    const law *of;
    double right[2], slightly_wrong[2];
} fits[] = {
    {&uniform, {0, 1}, {0, 0.999}},
    {&uniform, {-3, 5}, {-2.99, 5}},
    {&gaussian, {0, 1}, {0.02, 1}},
    {&gaussian, {2, 3}, {2, 3.045}},
    {&gamma_law, {1e-3, 1}, {1.08e-3, 1}},
    {&gamma_law, {0.01, 1}, {0.0103, 1}},
    {&gamma_law, {0.5, 3}, {0.5, 3.09}},
    {&gamma_law, {0.999, 1}, {0.98, 1}},
    {&gamma_law, {1, 1}, {1.02, 1}},
    {&gamma_law, {2, 2}, {2.03, 2}},
    {&gamma_law, {1000, 0.25}, {1000.6, 0.25}},
    {&gamma_law, {1e6, 1}, {1000020, 1}},
    {&beta, {1e-3, 1e-3}, {1.04e-3, 1e-3}},
    {&beta, {1e-3, 1e6}, {1.09e-3, 1e6}},
    {&beta, {0.5, 0.5}, {0.51, 0.5}},
    {&beta, {2, 2}, {2, 2.04}},
    {&beta, {30, 0.7}, {30, 0.715}},
    {&beta, {1, 1e6}, {1, 1.02e6}},
    {&beta, {1e6, 1e6}, {1000030, 1e6}},
    {&poisson, {0.01}, {0.0115}},
    {&poisson, {2}, {2.025}},
    {&poisson, {9.999}, {9.94}},
    {&poisson, {10}, {10.06}},
    {&poisson, {47.5}, {47.64}},
    {&poisson, {1000}, {1000.6}},
    {&poisson, {5e6}, {5000045}},
    {&poisson, {1e7}, {10000065}},
};

static const float *sample(const law *of, const double *parameters) {
    const char *seed = getenv("FIT_SEED");
    text line = format("%s y=f32:%d seed=%s", of->operator_name, SAMPLES, seed ? seed : "123");
    bool takes_tensors = of != &uniform && of != &gaussian;
    for (int i = 0; i < 2 && of->parameters[i]; i++)
        text_add(&line, " %s=%s", of->parameters[i],
                 takes_tensors ? "scalar" : text_of_number(parameters[i]).chars);
    fixture f = fixture_of(line.chars);
    for (int i = 0; takes_tensors && i < 2 && of->parameters[i]; i++)
        host_set(before(&f, of->parameters[i]), 0, parameters[i]);
    run_way(&f, ways_of(&f.call).each);
    return (const float *)after(&f, "y").data;
}

// The least float at which the distribution reaches a probability.
static float quantile(const law *of, const double *parameters, double probability) {
    float low = of->least_edge;
    float high = of->greatest_edge;
    while (nextafterf(low, high) < high) {
        float middle = (float)(((double)low + high) / 2);
        *(of->below(middle, parameters) < probability ? &low : &high) = middle;
    }
    return of->below(low, parameters) < probability ? high : low;
}

// The chance that a right sampler fits no better than these samples do.
static double p_value(const law *of, const double *parameters, const float *samples) {
    double statistic = 0;
    double before_bin = 0;
    int counted = 0;
    int bins = 0;
    // Even quantiles, and ever finer ones into both tails.
    for (int i = -8; i <= QUANTILES + 9; i++) {
        double goal = i < 1           ? ldexp(1.0 / QUANTILES, i - 1)
                      : i < QUANTILES ? (double)i / QUANTILES
                                      : 1 - ldexp(1.0 / QUANTILES, QUANTILES - i - 1);
        bool is_last = i == QUANTILES + 9;
        float edge = is_last ? INFINITY : quantile(of, parameters, goal);
        double rounds_to_edge = ((double)edge + nextafterf(edge, INFINITY)) / 2;
        double through_bin = is_last ? 1 : of->below(rounds_to_edge, parameters);
        double expected = SAMPLES * (through_bin - before_bin);
        if (!is_last && fmin(expected, SAMPLES * (1 - through_bin)) < LEAST_EXPECTED)
            continue;
        int count = 0;
        for (int s = 0; s < SAMPLES; s++)
            count += samples[s] <= edge;
        statistic += pow(count - counted - expected, 2) / expected;
        counted = count;
        before_bin = through_bin;
        bins++;
    }
    ck_assert_int_eq(counted, SAMPLES);
    return gsl_cdf_chisq_Q(statistic, bins - 1);
}

TEST_LOOP(samples_fit_and_slightly_wrong_ones_do_not, COUNT_OF(fits)) {
    const law *of = fits[_i].of;
    ck_assert_double_gt(p_value(of, fits[_i].right, sample(of, fits[_i].right)), FALSE_ALARM_RATE);
    ck_assert_double_lt(p_value(of, fits[_i].right, sample(of, fits[_i].slightly_wrong)),
                        FALSE_ALARM_RATE);
}

TEST(a_normal_approximation_would_not_pass_for_poisson) {
    const float *normal = sample(&gaussian, (double[]){500, sqrt(500)});
    static float rounded[SAMPLES];
    for (int i = 0; i < SAMPLES; i++)
        rounded[i] = roundf(normal[i]);
    ck_assert_double_lt(p_value(&poisson, (double[]){500}, rounded), FALSE_ALARM_RATE);
}
