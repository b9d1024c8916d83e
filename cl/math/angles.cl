// The cosine and sine of an integer times a float, where f32 could not hold the product.
//
// The float becomes a fraction of a full turn, in 64-bit fixed point. Multiplying that by the
// integer wraps around, which drops the whole turns exactly.
#include "cl/math/polynomial.cl"

typedef struct {
    floats cosine, sine;
} rotation;

// The high 32 bits of count * |radians| / (2 pi) * 2^64, modulo 2^64, from a float's bits. The
// factor of count has a relative error below 2^-59, before it is truncated.
INLINE uint phase_of(long count, uint radians) {
    const ulong per_radian = 0x28BE60DB9391054AUL;
    ulong mantissa = (radians & 0x7FFFFFU) | 0x800000U;
    ulong turns =
        (mantissa * (per_radian >> 32) << 8) + (mantissa * (per_radian & 0xFFFFFFFFUL) >> 24);
    int exponent = as_int((radians << 1) - (126U << 24)) >> 24;
    int up = exponent > 0 ? exponent : 0;
    int down = exponent > -63 ? up - exponent : 63;
    return (uint)((turns << up >> down) * (ulong)count >> 32);
}

// Taylor's series in x^2, for |x| up to pi / 4.
constant float cosine_terms[] = {1,           -1.0F / 2,    1.0F / 24,
                                 -1.0F / 720, 1.0F / 40320, -1.0F / 3628800};
constant float sine_terms[] = {1, -1.0F / 6, 1.0F / 120, -1.0F / 5040, 1.0F / 362880};

INLINE rotation rotation_by(long count, floats radians) {
    // The compiler for Intel's GPUs aborts on phase_of with vectors of 64-bit lanes.
    uint each[WIDTH];
    store_vector(private, uint, each, as_uints(radians));
    EACH(lane, WIDTH) {
        each[lane] = phase_of(count, each[lane]);
    }
    uints phase = load_vector(private, uint, each);
    phase = as_ints(radians) < 0 ? -phase : phase;
    uints quarters = (phase + 0x20000000U) >> 30;
    floats rest = convert(float, as_ints(phase - (quarters << 30))) * (M_PI_F * 0x1p-31F);
    floats square = rest * rest + (radians - radians); // NaN, unless they are finite.
    floats cosine = POLYNOMIAL(square, cosine_terms);
    floats sine = rest * POLYNOMIAL(square, sine_terms);
    ints swaps = (quarters & 1U) != 0U;
    return (rotation){as_floats(as_uints(swaps ? sine : cosine) ^ (quarters + 1U) >> 1 << 31),
                      as_floats(as_uints(swaps ? cosine : sine) ^ quarters >> 1 << 31)};
}
