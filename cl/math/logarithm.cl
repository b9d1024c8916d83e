// log(x) to two roundings, inline.
#include "cl/math/polynomial.cl"

// log_of_normal is for a positive, normal, finite number. Leaving out the other cases makes it
// several times as fast as a CPU's built-in. With x = 2^e * m, m near 1 and s = (m - 1) / (m + 1),
// log m = 2 * (s + s^3 / 3 + s^5 / 5 + ...).
constant float odd_reciprocals[] = {2.0F / 3, 2.0F / 5, 2.0F / 7, 2.0F / 9};

INLINE floats log_of_normal(floats x) {
    ints exponent = (as_ints(x) - as_int(M_SQRT1_2_F)) >> 23;
    floats m = as_floats(as_ints(x) - (exponent << 23));
    floats s = (m - 1) / (m + 1);
    floats rest = s * (s * s) * POLYNOMIAL(s * s, odd_reciprocals);
    return convert(float, exponent) * M_LN2_F + (2 * s + rest);
}

INLINE floats logarithm(floats x) {
    // Zero, negative, subnormal, infinite or NaN.
    ints is_special = as_uints(x) - as_uint(FLT_MIN) >= as_uint(INFINITY) - as_uint(FLT_MIN);
    floats usual = log_of_normal(x);
    return any_lane(is_special) ? (is_special ? log(x) : usual) : usual;
}
