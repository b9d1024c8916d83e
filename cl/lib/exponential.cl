// exp(x) to two roundings, inline and the same on every driver.
#include "lib/polynomial.cl"

// (exp(r) - 1 - r) / r^2 for r within ln(2) / 2 of zero: our own least-squares fit at Chebyshev
// nodes.
constant float exponential_rest[] = {0.499999881F, 0.166665182F, 0.0416695364F, 0.00836894196F,
                                     0.00137513143F};

// For x up to 88.72, beyond which exp(x) overflows. What is below f32's normal range becomes zero,
// which also spares a CPU its slow path for such numbers.
//
// With x = n * ln(2) + r, the result is exp(r) with n added to its exponent. Adding 1.5 * 2^23
// rounds n and leaves it in the low bits. ln(2) is split so that n times its first part is exact.
INLINE floats exp_below_overflow(floats x) {
    floats shifted = x * M_LOG2E_F + 0x1.8p23F;
    floats n = shifted - 0x1.8p23F;
    floats r = (x - n * 0x1.63p-1F) + n * 2.12194440e-4F;
    floats near_one = (r * r * POLYNOMIAL(r, exponential_rest) + r) + 1;
    floats power = as_floats(as_uints(near_one) + (as_uints(shifted) << 23));
    return x >= -87.3365F ? power : (x < 0 ? (floats)(0) : x);
}

INLINE floats exponential(floats x) {
    return x > 0x1.62e42ep6F ? (floats)(INFINITY) : exp_below_overflow(x);
}

// What to subtract from numbers before exponentiating them, given their greatest. If they are all
// -infinity, that itself would make NaN of them.
INLINE floats safe_center(floats greatest) {
    return greatest == -INFINITY ? (floats)(0) : greatest;
}
