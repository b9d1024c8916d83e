// Unary and binary functions.
#include "reference/functions.h"

#include <float.h>

static int function_of(const reference_call *call) {
    return (int)scalar_named(call, "function");
}

// From tiny numbers to those whose exponential overflows. Most arguments of roots and logarithms
// are positive.
static void spread_x(const reference_call *call) {
    static const double factors[] = {1, 1, 2, 4, 8, 50, 1e-3, 1e-6};
    const host_tensor *x = tensor_named(call, "x");
    int function = function_of(call);
    bool wants_positive = function >= OCELLUS_UNARY_LOG && function <= OCELLUS_UNARY_RSQRT;
    for (int64_t i = 0, count = wants_positive ? host_count(x) : varied_count(x); i < count; i++) {
        double value = host_get(x, i);
        // An element that is repeated must not grow each time.
        if (fabs(value) <= 2 && fabs(value) > 1e-3 && i < varied_count(x))
            value *= factors[scramble((uint64_t)i) % 8];
        host_set(x, i, wants_positive && i != 5 ? fabs(value) : value);
    }
}

static void compute_unary(const reference_call *call) {
    const host_tensor *x = tensor_named(call, "x");
    const host_tensor *y = tensor_named(call, "y");
    int function = function_of(call);
    for (EACH_SAMPLED(i, call, host_count(x), 1)) {
        expectation wanted = unary_value(function, host_get(x, i));
        expect_real(call, y, i, wanted.value, wanted.bound);
    }
}

const reference unary_reference = {spread_x, compute_unary};

static void compute_unary_backward(const reference_call *call) {
    const host_tensor *x = tensor_named(call, "x");
    const host_tensor *dy = tensor_named(call, "dy");
    const host_tensor *dx = tensor_named(call, "dx");
    int function = function_of(call);
    for (EACH_SAMPLED(i, call, host_count(x), 1)) {
        expectation slope = unary_slope(function, host_get(x, i));
        double gradient = unary_is_flat(function, host_get(x, i)) ? 0 : host_get(dy, i);
        // A slope below f32's normal range may be flushed before it is multiplied.
        slope.bound += fabs(slope.value) < 2 * FLT_MIN ? fabs(slope.value) : 0;
        expect_real(call, dx, i, gradient * slope.value,
                    fabs(gradient) * (slope.bound + ROUNDING * fabs(slope.value)));
    }
}

const reference unary_backward_reference = {spread_x, compute_unary_backward};

static expectation of_floats(int function, double a, double b) {
    if (function == OCELLUS_BINARY_DIVIDE)
        return (expectation){a / b, DIVISION * fabs(a / b)};
    if (isnan(a) || isnan(b))
        return (expectation){NAN};
    if (function == OCELLUS_BINARY_MIN || function == OCELLUS_BINARY_MAX)
        return (expectation){function == OCELLUS_BINARY_MIN ? fmin(a, b) : fmax(a, b)};
    double value = function == OCELLUS_BINARY_ADD        ? a + b
                   : function == OCELLUS_BINARY_SUBTRACT ? a - b
                                                         : a * b;
    return (expectation){value, ROUNDING * fabs(value)};
}

static uint64_t of_integers(int function, int64_t a, int64_t b) {
    switch (function) {
    case OCELLUS_BINARY_ADD:
        return (uint64_t)a + (uint64_t)b;
    case OCELLUS_BINARY_SUBTRACT:
        return (uint64_t)a - (uint64_t)b;
    case OCELLUS_BINARY_MULTIPLY:
        return (uint64_t)a * (uint64_t)b;
    default:
        return (uint64_t)((a < b) == (function == OCELLUS_BINARY_MIN) ? a : b);
    }
}

static void compute_binary(const reference_call *call) {
    const host_tensor *y = tensor_named(call, "y");
    host_tensor a = host_broadcast(tensor_named(call, "a"), y);
    host_tensor b = host_broadcast(tensor_named(call, "b"), y);
    int function = function_of(call);
    for (EACH_SAMPLED(i, call, host_count(y), 1)) {
        if (host_is_float(y->dtype)) {
            expectation wanted = of_floats(function, host_get(&a, i), host_get(&b, i));
            expect_real(call, y, i, wanted.value, wanted.bound);
        } else {
            uint64_t bits = of_integers(function, host_get_integer(&a, i), host_get_integer(&b, i));
            expect_integer(call, y, i, host_wrap(y->dtype, bits));
        }
    }
}

const reference binary_reference = {.compute = compute_binary};
