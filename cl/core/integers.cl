// Integers as signed numbers, in lanes as wide as those of `bits`.
#include "cl/core/access.cl"

#if HAS_I64
#define lane_integer long
#else
#define lane_integer int
#endif
typedef VECTOR(lane_integer) integers;
#define as_integers JOIN(as_, VECTOR(lane_integer))
#define as_bits JOIN(as_, VECTOR(lane_bits))

INLINE integers load_integer(cursor at, int tensor) {
    int spare = type_of(tensor) == OCELLUS_U8 ? 0 : 8 * ((int)sizeof(lane_bits) - size_of(tensor));
    return as_integers(load_bits(at, tensor) << spare) >> spare;
}

// Converting a float that is out of the integer type's range is undefined, so such lanes and NaN
// are replaced before the conversion.
INLINE bits truncate_and_saturate(int tensor, floats x) {
    int value_bits = type_of(tensor) == OCELLUS_U8 ? 8 : 8 * size_of(tensor) - 1;
    lane_bits beyond = (lane_bits)1 << value_bits;
    float least = type_of(tensor) == OCELLUS_U8 ? 0 : -(float)beyond;
    ints too_great = x >= (float)beyond;
    floats safe = x < least ? (floats)(least) : (x < (float)beyond ? x : (floats)(0));
    return convert(lane_integer, too_great) != 0 ? (bits)(beyond - 1)
                                                 : as_bits(convert(lane_integer, safe));
}

// An element of an i32 or i64 tensor.
INLINE long index_at(int tensor, global const char *place) {
    return type_of(tensor) == OCELLUS_I32 ? *(global const int *)place
                                          : *(global const long *)place;
}
