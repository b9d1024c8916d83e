// exp(x) to two roundings, inline and the same on every driver.
#include "cl/math/polynomial.cl"

// exp(r) for r within ln(2) / 2 of zero: our own least-squares fit at Chebyshev nodes.
constant float exp_near_zero[] = {
    1, 1, 0.499999881F, 0.166665182F, 0.0416695364F, 0.00836894196F, 0.00137513143F};

// The logarithm of the least normal f32.
#define LOG_OF_LEAST (-87.3365F)

// exp(x) * 2^(bias - 127), or zero if x is below `least`. That must cut off what is below f32's
// normal range, which also spares a CPU its slow path for such numbers.
//
// With x = n * ln(2) + r, that is exp(r) times a float whose exponent field is n + bias. Adding
// 1.5 * 2^23 rounds this and leaves it in the low bits. ln(2) is split so that n times its first
// part is exact.
INLINE floats scaled_exp(floats x, floats bias, float least) {
    floats shifted = x * M_LOG2E_F + (0x1.8p23F + bias);
    floats n = shifted - (0x1.8p23F + bias);
    floats r = (x - n * 0x1.63p-1F) + n * 2.12194440e-4F;
    floats power = POLYNOMIAL(r, exp_near_zero) * as_floats(as_uints(shifted) << 23);
    return x < least ? (floats)(0) : power;
}

INLINE floats exp_of_negative(floats x) {
    return scaled_exp(x, 127, LOG_OF_LEAST);
}

// exp(x) for any x. Just below the overflow n is 128, which is no float's exponent, so for a
// positive x this computes half the result and doubles it.
INLINE floats exponential(floats x) {
    floats part = scaled_exp(x, x > 0 ? (floats)(126) : (floats)(127), LOG_OF_LEAST);
    return x > 0x1.62e42ep6F ? (floats)(INFINITY) : (x > 0 ? 2 * part : part);
}

// What to subtract from numbers before exponentiating them, given their greatest. If they are all
// -infinity it is 0, since subtracting -infinity would make them NaN.
INLINE floats safe_center(floats greatest) {
    return greatest == -INFINITY ? (floats)(0) : greatest;
}
