// The decoder of GGUF's block types, for all kernels. In each of them
//
//     value = scale * (code - zero) + minimum
//
// where a code has 4 to 8 bits. These functions take a sub-block's number s in its block, and the
// number j of one of its eight words of codes. Such a word has the codes of four values, a byte
// each.
//
// The product is exact in f32, so a value is rounded at most once.
#include "cl/core/block_words.cl"

#ifdef HAS_BLOCKS
typedef PER_BLOCK(uint) block_words;
typedef PER_BLOCK(float) block_floats;

enum { CODE_WORDS = SUB_BLOCK / 4 };

// Q8_0's codes are signed. All others count from 0.
INLINE int code_bits(int type) {
    if (type == OCELLUS_Q8_0 || type == OCELLUS_Q6_K)
        return type == OCELLUS_Q8_0 ? 8 : 6;
    return type == OCELLUS_Q5_0 || type == OCELLUS_Q5_1 || type == OCELLUS_Q5_K ? 5 : 4;
}

INLINE int zero_of(int type) {
    return type == OCELLUS_Q4_0 ? 8 : type == OCELLUS_Q5_0 ? 16 : type == OCELLUS_Q6_K ? 32 : 0;
}

INLINE bool has_minimum(int type) {
    return zero_of(type) == 0 && type != OCELLUS_Q8_0;
}

// `count` bits of each byte, from bit `first` on.
INLINE block_words bits_of_bytes(block_words word, uint first, int count) {
    return word >> first & 0x01010101U * ((1U << count) - 1);
}

// The low nibbles of 16 bytes are the first half of a sub-block, and the high ones the second.
INLINE block_words halved_nibbles(block_place in, uint byte, int j) {
    return bits_of_bytes(word_at(in, byte, j % 4), j / 4 * 4, 4);
}

// The same after a word that has each code's fifth bit. The multiplication deals four of those out.
INLINE block_words halved_five_bits(block_place in, uint byte, int j) {
    block_words fifth = (word_at(in, byte, 0) >> (4 * j) & 15U) * 0x02040810U & 0x10101010U;
    return halved_nibbles(in, byte + 4, j) | fifth;
}

// The low nibbles of 32 bytes are one sub-block, and the high ones the next.
INLINE block_words paired_nibbles(block_place in, uint byte, uint s, int j) {
    return bits_of_bytes(word_at(in, byte + s / 2 * 32, j), s % 2 * 4, 4);
}

INLINE block_words codes_of(int type, block_place in, uint s, int j) {
    switch (type) {
    case OCELLUS_Q4_0: // scale, nibbles
        return halved_nibbles(in, 2, j);
    case OCELLUS_Q4_1: // scale, minimum, nibbles
        return halved_nibbles(in, 4, j);
    case OCELLUS_Q5_0: // scale, fifth bits, nibbles
        return halved_five_bits(in, 2, j);
    case OCELLUS_Q5_1: // scale, minimum, fifth bits, nibbles
        return halved_five_bits(in, 4, j);
    case OCELLUS_Q8_0: // scale, bytes
        return word_at(in, 2, j);
    case OCELLUS_Q4_K: // scale, minimum, their multipliers, nibbles
        return paired_nibbles(in, 16, s, j);
    case OCELLUS_Q5_K: // scale, minimum, their multipliers, fifth bits, nibbles
        return paired_nibbles(in, 48, s, j) | bits_of_bytes(word_at(in, 16, j), s, 1) << 4;
    default: // Q6_K: nibbles, top two bits, multipliers, scale
        return bits_of_bytes(word_at(in, s / 4 * 64 + s % 2 * 32, j), s / 2 % 2 * 4, 4) |
               bits_of_bytes(word_at(in, 128 + s / 4 * 32, j), s % 4 * 2, 2) << 4;
    }
}

// An embedded device may read a subnormal f16 as zero, and real models have such scales.
INLINE block_floats scale_from_half(block_words word) {
#ifdef __EMBEDDED_PROFILE__
    block_floats tiny = convert_per_block(float, word & 0x3FFU) * 0x1p-24F;
    return (word & 0x7C00U) != 0U ? from_low_half(word) : (word & 0x8000U) != 0U ? -tiny : tiny;
#else
    return from_low_half(word);
#endif
}

INLINE block_floats signed_byte(block_words word, int i) {
    return convert_per_block(float, PER_BLOCK(as_int)(word << (24 - 8 * i)) >> 24);
}

// The scale (0) or the minimum (1) of Q4_K or Q5_K, times its multiplier of six bits. The first
// four of those have a byte each. The others have a nibble of a third word, and those bytes' rest.
INLINE block_floats multiplied(block_place in, uint s, int which) {
    block_words own = word_at(in, 0, 1 + which);
    block_words four =
        s < 4 ? own
              : bits_of_bytes(word_at(in, 0, 3), 4 * which, 4) | bits_of_bytes(own, 6, 2) << 4;
    return scale_from_half(word_at(in, 0, 0) >> (16 * which)) *
           convert_per_block(float, PER_BLOCK(as_int)(four >> (s % 4 * 8) & 63U));
}

// Only Q6_K has another scale for the second half of a sub-block. It reads both of its parts as the
// end of four words, which keeps word_at within the block.
INLINE block_floats scale_of(int type, block_place in, uint s, int j) {
    if (type == OCELLUS_Q6_K)
        return scale_from_half(word_at(in, 194, 3) >> 16) *
               signed_byte(word_at(in, 180 + s / 2 * 4, 3) >> (s % 2 * 16), j / 4);
    return BLOCK_LENGTH(type) > SUB_BLOCK ? multiplied(in, s, 0)
                                          : scale_from_half(word_at(in, 0, 0));
}

INLINE block_floats minimum_of(int type, block_place in, uint s) {
    return BLOCK_LENGTH(type) > SUB_BLOCK ? -multiplied(in, s, 1)
                                          : scale_from_half(word_at(in, 0, 0) >> 16);
}

// The four values of a word of codes.
INLINE void decode_word(int type, block_place in, uint s, int j, block_floats *values) {
    block_words codes = codes_of(type, in, s, j);
    block_floats scale = scale_of(type, in, s, j);
    block_floats minimum = has_minimum(type) ? minimum_of(type, in, s) : 0;
    EACH(i, 4) {
        block_floats code =
            type == OCELLUS_Q8_0
                ? signed_byte(codes, i)
                : convert_per_block(float,
                                    PER_BLOCK(as_int)(codes >> (8 * i) & 255U) - zero_of(type));
        values[i] = has_minimum(type) ? scale * code + minimum : scale * code;
    }
}

#if !defined(BLOCKS_IN_LANES) && !defined(BLOCKS_IN_LOCAL_MEMORY)
// The aligned four of a block's values that this one is among.
INLINE float4 decode_four(int tensor, global const char *block, uint value) {
    float four[4];
    decode_word(type_of(tensor), block, value / SUB_BLOCK, (int)(value % SUB_BLOCK / 4), four);
    return vload4(0, four);
}

// WIDTH of a block's values, from a multiple of that on.
INLINE floats decode_vector(int tensor, global const char *block, uint first) {
#if WIDTH >= 4
    float each[WIDTH];
    EACH(i, WIDTH / 4) vstore4(decode_four(tensor, block, first / WIDTH * WIDTH + 4 * i), i, each);
    return load_vector(private, float, each);
#else
    float4 four = decode_four(tensor, block, first);
    float2 two = first & 2 ? four.hi : four.lo;
#if WIDTH == 2
    return two;
#else
    return first & 1 ? two.y : two.x;
#endif
#endif
}
#endif
#endif
