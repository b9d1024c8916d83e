// Loads by address and stride, for kernels that walk more axes than a cursor has. All give floats,
// also of a u8 tensor.
#include "cl/core/row_tiles.cl"

INLINE global const char *ahead(global const char *start, int tensor, index elements) {
    return start + (long)elements * size_of(tensor);
}

INLINE float load_scalar(int tensor, global const char *start, index element) {
    if (type_of(tensor) == OCELLUS_F32)
        return ((global const float *)start)[element];
    if (type_of(tensor) == OCELLUS_F16)
        return vload_half(0, (global const half *)start + element);
    if (type_of(tensor) == OCELLUS_BF16)
        return as_float((uint)((global const ushort *)start)[element] << 16);
    return ((global const uchar *)start)[element];
}

// One of the two f16 or bf16 in a word.
INLINE float half_of_word(int type, uint word, int which) {
    if (type == OCELLUS_BF16)
        return as_float(which ? word & 0xFFFF0000U : word << 16);
    uchar2 packed = as_uchar2((ushort)(which ? word >> 16 : word));
    return vload_half(0, (const half *)&packed);
}

INLINE floats decode_or_convert(int tensor, bits stored) {
    return type_of(tensor) == OCELLUS_U8 ? convert(float, stored) : decode(type_of(tensor), stored);
}

INLINE floats load_full_vector(int tensor, global const char *start) {
    return decode_or_convert(tensor, load_adjacent(size_of(tensor), start));
}

// The first `count` elements that lie `step` apart, and zeros in any lanes beyond them.
INLINE floats load_run(int tensor, global const char *start, index step, index count) {
    if (step == 1 && count >= WIDTH)
        return load_full_vector(tensor, start);
#ifdef HAS_MASKED_LOAD
    if (HAS_MASKED_LOAD(size_of(tensor)) && is_float(tensor) && step == 1 && count > 0)
        return decode(type_of(tensor),
                      convert(lane_bits, load_masked(size_of(tensor), start, (int)count, 0)));
#endif
    float each[WIDTH];
    store_vector(private, float, each, (floats)(0));
    NO_UNROLL
    for (int lane = 0; lane < min(count, (index)WIDTH); lane++)
        each[lane] = load_scalar(tensor, start, lane * step);
    return load_vector(private, float, each);
}

// Stores the first `count` lanes, at least one, `step` apart.
INLINE void store_run(int tensor, global char *start, index step, index count, floats value) {
    bits stored = encode(type_of(tensor), value);
    if (step == 1 && count >= WIDTH)
        store_adjacent(size_of(tensor), start, stored);
    else if (step == 1)
        store_partial(size_of(tensor), start, (int)count, stored);
    else
        scatter(size_of(tensor), start, step, (int)min(count, (index)WIDTH), stored);
}
