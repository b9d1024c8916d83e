#include "reference/interval.h"

#include "reference/functions.h"

#include <float.h>
#include <string.h>

static const interval anything = {-INFINITY, INFINITY, true};
static const interval nothing = {NAN, NAN, false};

// fmin and fmax pass over an end that is NaN.
static interval either(interval a, interval b) {
    return (interval){fmin(a.low, b.low), fmax(a.high, b.high), a.may_be_nan || b.may_be_nan};
}

// The f32 numbers around a value and its error. A device may flush a subnormal one, and a product
// that is fused with a sum is not rounded at all, nor does it overflow.
static interval around(double value, double error) {
    if (!isfinite(value))
        return (interval){value, value, isnan(value)};
    if (fabs(value) + error > FLT_MAX)
        return fabs(value) - error > FLT_MAX
                   ? (interval){fmin(value, value * INFINITY), fmax(value, value * INFINITY)}
                   : anything;
    float low = (float)(value - error);
    float high = (float)(value + error);
    interval near = {low > value - error ? nextafterf(low, -INFINITY) : low,
                     high < value + error ? nextafterf(high, INFINITY) : high};
    return fabs(value) - error < FLT_MIN ? either(near, (interval){0, 0}) : near;
}

interval interval_of(double value) {
    return around(value, 0);
}

static bool is_exact(interval a) {
    return isnan(a.low) || (a.low == a.high && !a.may_be_nan);
}

static bool may_be_zero(interval a) {
    return a.low <= 0 && a.high >= 0;
}

// A sum of two f32 may need more bits than a double has, but then stays between its neighbours.
static interval combine_numbers(char operation, double a, double b) {
    switch (operation) {
    case '+':
        return around(a + b, 0);
    case '-':
        return around(a - b, 0);
    case '*':
        return around(a * b, 0);
    case '/':
        return around(a / b, DIVISION * fabs(a / b));
    case '^': // OpenCL allows 16 units in the last place.
        return around(pow(a, b), 32 * ROUNDING * fabs(pow(a, b)));
    default:
        return around(isnan(a) || isnan(b) ? NAN : operation == 'm' ? fmin(a, b) : fmax(a, b), 0);
    }
}

// Away from the places that are left out here, each operation is monotonic in each argument.
interval interval_combine(char operation, interval a, interval b) {
    bool is_singular = (operation == '/' && may_be_zero(b)) ||
                       (operation == '^' && (may_be_zero(a) || (a.low < 0 && !is_exact(b)))) ||
                       (operation == '*' && (may_be_zero(a) || may_be_zero(b)) &&
                        isinf(fabs(a.low) + fabs(a.high) + fabs(b.low) + fabs(b.high)));
    if (is_singular && !(is_exact(a) && is_exact(b)))
        return anything;
    interval all = nothing;
    for (int corner = 0; corner < 4; corner++)
        all = either(all, combine_numbers(operation, corner & 1 ? a.high : a.low,
                                          corner & 2 ? b.high : b.low));
    bool may_pass_nan = (a.may_be_nan && !is_exact(a)) || (b.may_be_nan && !is_exact(b));
    if (may_pass_nan)
        return operation == '^' ? anything : either(all, interval_of(NAN));
    // The sign of a zero is not followed, and decides that of an infinite result.
    return is_singular && isinf(all.low) ? anything : all;
}

interval interval_compare(relations wanted, interval a, interval b) {
    interval all = nothing;
    if (a.low < b.high)
        all = either(all, interval_of(wanted.is_less));
    if (a.low <= b.high && b.low <= a.high)
        all = either(all, interval_of(wanted.is_equal));
    if (a.high > b.low)
        all = either(all, interval_of(wanted.is_greater));
    return a.may_be_nan || b.may_be_nan ? either(all, interval_of(wanted.is_unordered)) : all;
}

interval interval_where(interval condition, interval a, interval b) {
    bool may_hold = condition.may_be_nan || condition.low != 0 || condition.high != 0;
    return either(may_hold ? a : nothing, may_be_zero(condition) ? b : nothing);
}

static const struct {
    const char *name;
    double steepest; // Of a function that is not monotonic, and else 0.
    int unary;
    double (*exact)(double);
    double roundings; // Those that OpenCL allows it.
} functions[] = {
    {"relu", 0, OCELLUS_UNARY_RELU},
    {"gelu", 1.5, OCELLUS_UNARY_GELU},
    {"gelu_tanh", 1.5, OCELLUS_UNARY_GELU_TANH},
    {"silu", 1.5, OCELLUS_UNARY_SILU},
    {"sigmoid", 0, OCELLUS_UNARY_SIGMOID},
    {"tanh", 0, OCELLUS_UNARY_TANH},
    {"hard_swish", 1.5, OCELLUS_UNARY_HARD_SWISH},
    {"exp", 0, OCELLUS_UNARY_EXP},
    {"log", 0, OCELLUS_UNARY_LOG},
    {"sqrt", 0, OCELLUS_UNARY_SQRT},
    {"rsqrt", 0, OCELLUS_UNARY_RSQRT},
    {"abs", 1, OCELLUS_UNARY_ABS},
    {"negate", 0, OCELLUS_UNARY_NEGATE},
    {"sin", 1, .exact = sin, 8},
    {"cos", 1, .exact = cos, 8},
    {"erf", .exact = erf, 32},
    {"floor", .exact = floor},
    {"round", .exact = nearbyint},
};

static interval apply_to_number(int f, double x, double more_error) {
    if (functions[f].exact) {
        double value = functions[f].exact(x);
        return around(value, functions[f].roundings * ROUNDING * fabs(value) + more_error);
    }
    expectation wanted = unary_value(functions[f].unary, x);
    return around(wanted.value, wanted.bound + more_error);
}

interval interval_apply(const char *function, interval a) {
    int f = 0;
    while (strcmp(functions[f].name, function) != 0)
        f++;
    double spread = is_exact(a) ? 0 : functions[f].steepest * (a.high - a.low) / 2;
    if (!isfinite(spread))
        return anything;
    interval all = either(apply_to_number(f, a.low, spread), apply_to_number(f, a.high, spread));
    // An interval across the end of the domain has results near that end, which these two miss.
    bool is_at_edge = functions[f].unary == OCELLUS_UNARY_RSQRT && may_be_zero(a);
    if (is_at_edge || (all.may_be_nan && !isnan(all.low)))
        return anything;
    all.may_be_nan |= a.may_be_nan;
    return all;
}
