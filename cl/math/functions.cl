// The functions of ocellus_unary_function, and the slopes of the activations among them. None of
// them overflows on the way to a finite result.
#include "cl/math/exponential.cl"
#include "cl/math/logarithm.cl"

#include <ocellus/elementwise.h>

// Unlike clamp, this keeps a NaN.
INLINE floats limited(floats x, float low, float high) {
    return x < low ? (floats)(low) : (x > high ? (floats)(high) : x);
}

// (1 + tanh(u)) / 2 is sigmoid(2 * u), and in GELU's tanh form 2 * u is
// x * (GELU_LINEAR + GELU_CUBIC * x^2).
#define GELU_LINEAR 1.5957691216F
#define GELU_CUBIC 0.0713548162726F

// In a tail, an exponential that is below f32's normal range still makes a normal result, once it
// is multiplied by x or a slope. So it is kept times 2^8, and scaled back by this at the end.
#define SCALE_BACK 0x1p-8F

INLINE floats scaled_tail(floats exponent) {
    return scaled_exp(exponent, 127 + 8, LOG_OF_LEAST - 8 * M_LN2_F);
}

// The one exponential, at most 1 before its scaling, that an activation and its slope are built on.
// The functions below take it as `small`.
INLINE floats small_exponential(int function, floats x) {
    switch (function) {
    case OCELLUS_UNARY_GELU:
        return scaled_tail(-0.5F * x * x);
    case OCELLUS_UNARY_GELU_TANH:
        return scaled_tail(-fabs(x * (GELU_LINEAR + GELU_CUBIC * x * x)));
    case OCELLUS_UNARY_TANH:
        return scaled_tail(-2 * fabs(x));
    default:
        return scaled_tail(-fabs(x));
    }
}

// Every activation has reached its limit of 0 long before this. Infinity times that would be NaN.
INLINE floats above_minus_infinity(floats x) {
    return x < -200 ? (floats)(-200) : x;
}

// x * sigmoid(u), where u has x's sign and `small` is from exp(-|u|).
INLINE floats times_sigmoid(floats x, floats small) {
    return (x < 0 ? above_minus_infinity(x) * small * SCALE_BACK : x) / (1 + small * SCALE_BACK);
}

// sigmoid(u) and its slope, both scaled. sigmoid * (1 - sigmoid) would cancel for a large number.
INLINE floats scaled_sigmoid(floats x, floats small) {
    return (x < 0 ? small : (floats)(1 / SCALE_BACK)) / (1 + small * SCALE_BACK);
}

INLINE floats scaled_sigmoid_slope(floats small) {
    return small / ((1 + small * SCALE_BACK) * (1 + small * SCALE_BACK));
}

// (tanh(x) / x - 1) / x^2 as a series in x^2, for small x, where exponentials would cancel.
constant float tanh_series[] = {-1.0F / 3,
                                2.0F / 15,
                                -17.0F / 315,
                                62.0F / 2835,
                                -1382.0F / 155925,
                                21844.0F / 6081075,
                                -929569.0F / 638512875.0F};

INLINE floats hyperbolic_tangent(floats x, floats small) {
    floats far = (1 / SCALE_BACK - small) / (1 / SCALE_BACK + small);
    floats near = x + x * (x * x) * POLYNOMIAL(x * x, tanh_series);
    return fabs(x) < 0.5F ? near : (x < 0 ? -far : far);
}

// The Gaussian's tail beyond x is exp(-x^2 / 2) * t times a smooth function of t = 1 / (1 + x / 4).
// This is our own fit to that, good to one rounding, so the tail keeps its relative accuracy
// however small it is.
constant float tail_ratio[] = {0.0997468978F,  0.0995119512F, 0.0953550711F, 0.072747767F,
                               0.0844940096F,  0.0167401321F, 0.0235923175F, 0.0552849285F,
                               -0.0643372834F, 0.0168642085F};

// The tail beyond |x|, over `small`'s unscaled exponential.
INLINE floats gaussian_tail_ratio(floats x) {
    floats t = 4 / (4 + fabs(x));
    return t * POLYNOMIAL_BY_PAIRS(t, tail_ratio);
}

// GELU is max(x, 0) less |x| times the tail.
INLINE floats gelu(floats x, floats small) {
    floats tail = -above_minus_infinity(-fabs(x)) * gaussian_tail_ratio(x) * small;
    return (x < 0 ? (floats)(-0.0F) : x) - tail * SCALE_BACK;
}

INLINE floats gelu_slope(floats x, floats small) {
    floats tail = (gaussian_tail_ratio(x) - 0.3989422804F * fabs(x)) * small * SCALE_BACK;
    return x < 0 ? tail : 1 - tail;
}

INLINE floats function_given(int function, floats x, floats small) {
    switch (function) {
    case OCELLUS_UNARY_RELU:
        return x < 0 ? (floats)(0) : x;
    case OCELLUS_UNARY_GELU:
        return gelu(x, small);
    case OCELLUS_UNARY_GELU_TANH:
    case OCELLUS_UNARY_SILU:
        return times_sigmoid(x, small);
    case OCELLUS_UNARY_SIGMOID:
        return scaled_sigmoid(x, small) * SCALE_BACK;
    case OCELLUS_UNARY_TANH:
        return hyperbolic_tangent(x, small);
    case OCELLUS_UNARY_HARD_SWISH:
        return above_minus_infinity(x) * (limited(x + 3, 0, 6) * (1.0F / 6));
    case OCELLUS_UNARY_EXP:
        return exponential(x);
    case OCELLUS_UNARY_LOG:
        return logarithm(x);
    case OCELLUS_UNARY_SQRT:
        return sqrt(x);
    case OCELLUS_UNARY_RSQRT:
        return rsqrt(x);
    case OCELLUS_UNARY_ABS:
        return fabs(x);
    case OCELLUS_UNARY_NEGATE:
        return -x;
    default:
        return x;
    }
}

// The rest is for an operator whose one function the host defines.
#ifdef FUNCTION
INLINE floats function_of(floats x) {
    return function_given(FUNCTION, x, small_exponential(FUNCTION, x));
}

INLINE floats slope_at(floats x) {
    // Every slope is constant long before these limits, and within them no power of x overflows.
    x = limited(x, -200, 200);
    floats small = small_exponential(FUNCTION, x);
    switch (FUNCTION) {
    case OCELLUS_UNARY_RELU:
        return x > 0 ? (floats)(1) : (x <= 0 ? (floats)(0) : x);
    case OCELLUS_UNARY_GELU:
        return gelu_slope(x, small);
    case OCELLUS_UNARY_GELU_TANH:
        return SCALE_BACK * (scaled_sigmoid(x, small) + x * (GELU_LINEAR + 3 * GELU_CUBIC * x * x) *
                                                            scaled_sigmoid_slope(small));
    case OCELLUS_UNARY_SILU:
        return SCALE_BACK * (scaled_sigmoid(x, small) + x * scaled_sigmoid_slope(small));
    case OCELLUS_UNARY_SIGMOID:
        return SCALE_BACK * scaled_sigmoid_slope(small);
    case OCELLUS_UNARY_TANH:
        return 4 * SCALE_BACK * scaled_sigmoid_slope(small);
    default:
        return x <= -3 ? (floats)(0) : (x >= 3 ? (floats)(1) : x * (1.0F / 3) + 0.5F);
    }
}

// Where an activation is flat, it passes nothing on, not even an infinite or NaN gradient.
INLINE floats gradient_at(floats x, floats gradient) {
    floats passed = gradient * slope_at(x);
    if (FUNCTION == OCELLUS_UNARY_RELU)
        return x <= 0 ? (floats)(0) : passed;
    return FUNCTION == OCELLUS_UNARY_HARD_SWISH ? (x <= -3 ? (floats)(0) : passed) : passed;
}
#endif
