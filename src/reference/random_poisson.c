// Poisson by inversion below a rate of 10, and by Hormann's PTRS as he gives it from there on.
#include "reference/parameters.h"
#include "reference/philox.h"

#include <math.h>

// Any count from `least` to `most`. Two neighbours are listed apart, so that they count as marked.
static void add_counts(outcomes *list, double least, double most) {
    if (most - least > 1 || most > 0x1p53) {
        add_outcome(list, (expectation){(least + most) / 2, (most - least) / 2 + 1});
        return;
    }
    add_outcome(list, (expectation){least, 0, (int64_t)least});
    if (most > least)
        add_outcome(list, (expectation){most, 0, (int64_t)most});
}

// Each of these adds the counts that an attempt may give, and returns whether it surely gives one.

static bool invert(uint32_t word, double rate, outcomes *possible) {
    double share = exp(-rate) * (0x1p32 - 0x1p16);
    double total = 0;
    double doubt = 0;
    for (int k = 0; share >= 0.5; k++) {
        total += share;
        doubt += 1 + share * ROUNDING * (8 + 5 * k);
        if (word < total + doubt)
            add_counts(possible, k, k);
        if (word < total - doubt)
            return true;
        share *= rate / (k + 1);
    }
    return false;
}

typedef enum decision { REJECTS, MAY_ACCEPT, ACCEPTS } decision;

// Whether a <= b, if they are further apart than the doubt.
static decision at_most(double a, double b, double doubt) {
    if (fabs(a - b) <= doubt)
        return MAY_ACCEPT;
    return a <= b ? ACCEPTS : REJECTS;
}

static decision either(decision a, decision b) {
    return a > b ? a : b;
}

static decision both(decision a, decision b) {
    return a < b ? a : b;
}

static decision decide(double k, double rate, double a, double b, double edge, double v) {
    decision squeeze =
        both(at_most(0.07, edge, ROUNDING), at_most(v, 0.9277 - 3.6224 / (b - 2), 8 * ROUNDING));
    if (k < 0)
        return squeeze;
    decision is_open = either(at_most(0.013, edge, ROUNDING), at_most(v, edge, ROUNDING));
    double log_hat = log(v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (edge * edge) + b));
    double log_probability = k * log(rate) - rate - lgamma(k + 1);
    // Beyond the logarithms' own errors: the end of Stirling's series, what cancels in a kernel far
    // from the mean, and what cancels here.
    double t = fabs(k - rate) / rate;
    double doubt = ROUNDING * (32 + 8 * fabs(log_hat) + 8 * fabs(log_probability)) +
                   1e-3 / pow(fmax(k, 2), 7) +
                   (t > 0.24 ? 8 * ROUNDING * rate * (t + pow(t, 4)) : 0) +
                   0x1p-50 * rate * log(rate);
    return either(squeeze, both(is_open, at_most(log_hat, log_probability, doubt)));
}

static bool transform(philox_block drawn, double rate, outcomes *possible) {
    double b = 0.931 + 2.53 * sqrt(rate);
    double a = -0.059 + 0.02483 * b;
    double edge = ((drawn.word[0] & 0x7FFFFFFF) + 0.5) * 0x1p-32;
    double u = drawn.word[0] >> 31 ? edge - 0.5 : 0.5 - edge;
    double offset = (2 * a / edge + b) * u;
    double doubt = 12 * ROUNDING * (fabs(offset) + 1) + 0x1p-52 * rate;
    double least = floor(rate + offset + 0.43 - doubt);
    double most = floor(rate + offset + 0.43 + doubt);
    double v = open_unit(drawn.word[1]);
    decision at_least = decide(least, rate, a, b, edge, v);
    decision at_greatest = decide(most, rate, a, b, edge, v);
    if (either(at_least, at_greatest) != REJECTS)
        add_counts(possible, least, most);
    return both(at_least, at_greatest) == ACCEPTS;
}

static void clamp_to_type(ocellus_dtype dtype, outcomes *possible) {
    int64_t most = dtype == OCELLUS_I32 ? INT32_MAX : INT64_MAX;
    for (expectation *e = possible->each; e < possible->each + possible->count; e++)
        if (!host_is_float(dtype) && e->value - e->bound >= (double)most)
            *e = (expectation){(double)most, 0, most};
}

static void prepare(const reference_call *call) {
    fill_parameters(tensor_named(call, "rate"), 1e-2, 1e7);
}

static void compute(const reference_call *call) {
    const host_tensor *y = tensor_named(call, "y");
    host_tensor rates = host_broadcast(tensor_named(call, "rate"), y);
    int64_t count = host_count(y);
    for (EACH_SAMPLED(i, call, count, 8)) {
        double rate = host_get(&rates, i);
        outcomes possible = {0};
        bool is_certain = !is_valid_parameter(rate);
        if (is_certain)
            add_outcome(&possible, (expectation){NAN, 0, -1});
        for (int attempt = 0; attempt < MAX_ATTEMPTS && !is_certain; attempt++) {
            philox_block drawn = block_for(&call->rng, POISSON, attempt, i);
            is_certain = rate < 10 ? invert(drawn.word[0], rate, &possible)
                                   : transform(drawn, rate, &possible);
        }
        clamp_to_type(y->dtype, &possible);
        expect_one_of(call, y, i, &possible);
    }
}

const reference random_poisson_reference = {prepare, compute};
