// Gamma by Marsaglia and Tsang's method as they give it, and beta from two gammas.
#include "reference/parameters.h"
#include "reference/philox.h"

#include <math.h>

// The logarithms that the variate may have. A bound on a logarithm is a relative one on the
// variate.
static outcomes log_gammas(const ocellus_rng *rng, distribution of, int64_t index, double shape) {
    outcomes possible = {0};
    if (shape == 0) {
        add_outcome(&possible, (expectation){-INFINITY});
        return possible;
    }
    double d = (shape < 1 ? shape + 1 : shape) - 1.0 / 3;
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        philox_block drawn = block_for(rng, of, attempt, index);
        double z = gaussian_of(drawn.word[0]);
        double t = z / sqrt(9 * d);
        if (t <= -1)
            continue;
        double t_error = fabs(t) * (GAUSSIAN_ERROR + 6 * ROUNDING);
        double log_v = 3 * log1p(t);
        double log_v_error = 3 * t_error / (1 + t) + 8 * ROUNDING;
        double threshold = z * z / 2 + d * (log_v - expm1(log_v));
        double log_u = log(open_unit(drawn.word[1]));
        // The threshold's slope, the logarithms' own errors, and what cancels where t is not small.
        double doubt = 3 * d * t_error * fabs(t * t * t) / (1 + t) +
                       8 * ROUNDING * (fabs(log_u) + fabs(threshold)) +
                       (fabs(t) > 0.24 ? 24 * ROUNDING * d * (fabs(t) + fabs(t * t * t)) : 0) +
                       1e-14 * sqrt(d);
        if (log_u >= threshold + doubt)
            continue;
        double shrink = shape < 1 ? log(open_unit(drawn.word[2])) / fmax(shape, 1e-30) : 0;
        add_outcome(&possible, (expectation){log(d) + log_v + shrink,
                                             log_v_error + 10 * ROUNDING * fabs(shrink)});
        if (log_u < threshold - doubt)
            break;
    }
    return possible;
}

static void prepare_gamma(const reference_call *call) {
    fill_parameters(tensor_named(call, "shape"), 1e-3, 1e6);
    fill_parameters(tensor_named(call, "scale"), 0.01, 100);
}

static void compute_gamma(const reference_call *call) {
    const host_tensor *y = tensor_named(call, "y");
    const host_tensor *given_scales = tensor_named(call, "scale");
    host_tensor shapes = host_broadcast(tensor_named(call, "shape"), y);
    host_tensor scales = given_scales ? host_broadcast(given_scales, y) : shapes;
    int64_t count = host_count(y);
    for (EACH_SAMPLED(i, call, count, 8)) {
        double shape = host_get(&shapes, i);
        double scale = given_scales ? host_get(&scales, i) : 1;
        if (!is_valid_parameter(shape) || !is_valid_parameter(scale)) {
            expect_real(call, y, i, NAN, 0);
            continue;
        }
        outcomes possible = log_gammas(&call->rng, GAMMA, i, shape);
        for (expectation *e = possible.each; e < possible.each + possible.count; e++) {
            double error = e->bound + ROUNDING * (2 + (shape < 1 ? 4 + 6 * fabs(log(scale)) : 0));
            e->value = exp(e->value) * scale;
            // The factor that the variate is made with may be flushed to zero before it.
            e->bound = e->value > 0 ? e->value * expm1(error) + (shape < 1 ? 0x1p-120 : 0) : 0;
        }
        expect_one_of(call, y, i, &possible);
    }
}

const reference random_gamma_reference = {prepare_gamma, compute_gamma};

static void prepare_beta(const reference_call *call) {
    fill_parameters(tensor_named(call, "alpha"), 1e-3, 1e6);
    fill_parameters(tensor_named(call, "beta"), 1e-3, 1e6);
}

// `in_logs` says that a kernel too has to go through logarithms.
static expectation beta_of(expectation log_x, expectation log_y, bool in_logs) {
    double log_ratio = log_y.value - log_x.value;
    if (!isfinite(log_ratio))
        return (expectation){1 / (1 + exp(log_ratio)), log_ratio < 0 ? DIVISION : 0};
    double error = log_x.bound + log_y.bound + DIVISION + (in_logs ? 100 * ROUNDING : 0);
    double least = 1 / (1 + exp(log_ratio + error));
    double most = 1 / (1 + exp(log_ratio - error));
    return (expectation){(least + most) / 2, (most - least) / 2 + (ROUNDING + DIVISION) * most};
}

static void compute_beta(const reference_call *call) {
    const host_tensor *y = tensor_named(call, "y");
    host_tensor alphas = host_broadcast(tensor_named(call, "alpha"), y);
    host_tensor betas = host_broadcast(tensor_named(call, "beta"), y);
    int64_t count = host_count(y);
    for (EACH_SAMPLED(i, call, count, 16)) {
        double alpha = host_get(&alphas, i);
        double beta = host_get(&betas, i);
        if (!is_valid_parameter(alpha) || !is_valid_parameter(beta)) {
            expect_real(call, y, i, NAN, 0);
            continue;
        }
        outcomes first = log_gammas(&call->rng, BETA_FIRST, i, alpha);
        outcomes second = log_gammas(&call->rng, BETA_SECOND, i, beta);
        outcomes possible = {0};
        for (int a = 0; a < first.count; a++)
            for (int b = 0; b < second.count; b++)
                add_outcome(&possible,
                            beta_of(first.each[a], second.each[b], alpha < 1 || beta < 1));
        expect_one_of(call, y, i, &possible);
    }
}

const reference random_beta_reference = {prepare_beta, compute_beta};
