#include "reference/functions.h"

// A factor from 0 to 1, of which most activations are x times one.
typedef struct gate {
    double open, slope;
    double exponent; // Where it is nearly shut or flat, a relative error in x grows by this much.
} gate;

static gate logistic(double z, double z_slope) {
    return (gate){1 / (1 + exp(-z)), z_slope / (2 + exp(z) + exp(-z)), fabs(z)};
}

static gate gate_of(int function, double x) {
    if (function == OCELLUS_UNARY_GELU)
        return (gate){erfc(-x / sqrt(2)) / 2, exp(-x * x / 2) / sqrt(2 * M_PI), x * x / 2};
    if (function == OCELLUS_UNARY_GELU_TANH)
        return logistic(2 * sqrt(2 / M_PI) * (x + 0.044715 * x * x * x),
                        2 * sqrt(2 / M_PI) * (1 + 3 * 0.044715 * x * x));
    return logistic(x, 1);
}

static expectation within(double value, double roundings) {
    return (expectation){value, roundings * ROUNDING * fabs(value)};
}

// A gate that is shut gives 0, even beside an infinite factor.
static expectation gated(double factor, double share, double exponent) {
    return share == 0 ? within(0, 0) : within(factor * share, 16 + 4 * exponent);
}

expectation unary_value(int function, double x) {
    gate g = gate_of(function, x);
    switch (function) {
    case OCELLUS_UNARY_NONE:
        return within(x, 0);
    case OCELLUS_UNARY_RELU:
        return within(x < 0 ? 0 : x, 0);
    case OCELLUS_UNARY_SIGMOID:
        return within(g.open, 12);
    case OCELLUS_UNARY_TANH:
        return within(tanh(x), 12);
    case OCELLUS_UNARY_HARD_SWISH:
        return within(x <= -3 ? 0 : x * fmin(x + 3, 6) / 6, 4);
    case OCELLUS_UNARY_EXP:
        return within(exp(x), 3);
    case OCELLUS_UNARY_LOG:
        return within(log(x), BUILT_IN / ROUNDING);
    case OCELLUS_UNARY_SQRT:
        return within(sqrt(x), BUILT_IN / ROUNDING);
    case OCELLUS_UNARY_RSQRT:
        return within(1 / sqrt(x), BUILT_IN / ROUNDING);
    case OCELLUS_UNARY_ABS:
        return within(fabs(x), 0);
    case OCELLUS_UNARY_NEGATE:
        return within(-x, 0);
    default:
        return gated(x, g.open, x < 0 && function != OCELLUS_UNARY_SILU ? g.exponent : 0);
    }
}

bool unary_is_flat(int function, double x) {
    return (function == OCELLUS_UNARY_RELU && x <= 0) ||
           (function == OCELLUS_UNARY_HARD_SWISH && x <= -3);
}

expectation unary_slope(int function, double x) {
    if (isnan(x))
        return within(x, 0);
    if (function == OCELLUS_UNARY_RELU)
        return within(x > 0, 0);
    if (function == OCELLUS_UNARY_HARD_SWISH)
        return fabs(x) >= 3 ? within(x > 0, 0) : (expectation){x / 3 + 0.5, 3 * ROUNDING};
    if (function == OCELLUS_UNARY_TANH)
        return gated(4, logistic(2 * x, 1).slope, 0);
    gate g = gate_of(function, x);
    if (function == OCELLUS_UNARY_SIGMOID)
        return gated(1, g.slope, 0);
    expectation own = gated(1, g.open, x < 0 ? g.exponent : 0);
    // The slope of tanh GELU's argument is a factor of up to 100 more.
    expectation opening = gated(100 * x, g.slope / 100, g.exponent);
    return isinf(x) ? own : (expectation){own.value + opening.value, own.bound + opening.bound};
}

expectation activated(int activation, expectation product, term_sum added) {
    expectation wanted = unary_value(activation, product.value + added.sum);
    // No activation is steeper than 1.5.
    wanted.bound += (activation ? 1.5 : 1) * (product.bound + 4 * ROUNDING * added.magnitude);
    return wanted;
}
