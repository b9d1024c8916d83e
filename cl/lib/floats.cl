// Between f32 and the float types that are only storage. None of this needs a device extension.
#include "lib/vectors.cl"

// The half passes through a variable of a vector type, which compilers let alias anything.
#if WIDTH == 1
typedef uchar2 halves;
#define as_halves as_uchar2
#else
typedef VECTOR(ushort) halves;
#define as_halves
#endif

INLINE floats decode(int type, bits stored) {
    if (type == F32)
        return as_floats(to_uints(stored));
    if (type == BF16)
        return as_floats(to_uints(stored) << 16);
    halves packed = as_halves(NARROWED(ushort, stored));
    return VECTOR(vload_half)(0, (const half *)&packed);
}

// Rounds to the nearest, and to even on a tie.
INLINE bits encode(int type, floats value) {
    uints exact = as_uints(value);
    if (type == F32)
        return to_bits(exact);
    if (type == BF16) {
        uints rounded = (exact + 0x7FFFU + ((exact >> 16) & 1U)) >> 16;
        return to_bits(value == value ? rounded : (uints)(0x7FC0U));
    }
    halves packed;
    VECTOR(vstore_half)(value, 0, (half *)&packed);
    return to_bits(VECTOR(as_ushort)(packed));
}

INLINE floats if_finite(floats value, floats then, floats otherwise) {
    return fabs(value) < INFINITY ? then : otherwise;
}
