// What the kernels for block weights share. Each lane has a column of b. It decodes one sub-block
// in registers, and multiplies that with some rows of a, whose elements all lanes have in common.
// So no sum has to cross lanes, and b is read as it lies.
//
// A kernel first makes a record of the elements that go with each sub-block, for each row. That has
// them in f32, or under BYTE_PRODUCTS as bytes with a scale.
#include "cl/ops/matmul/product.cl"

#include "cl/math/byte_products.cl"

#if defined(KERNEL_stream_blocks) || defined(KERNEL_local_blocks)
#ifdef KERNEL_local_blocks
#define RECORD_SPACE local
#define EACH_RECORD(r, rows) EACH(r, ROWS)
#else
#define RECORD_SPACE private
#define EACH_RECORD(r, rows)                                                                       \
    NO_UNROLL                                                                                      \
    for (int r = 0; r < (ONE_ROW ? 1 : (rows)); r++)
#endif

#ifdef BYTE_PRODUCTS
// The words of a record after its codes. Their sum goes with b's minimum. The offsets are what b's
// zero takes from the dot product, for each part of the sub-block that has a scale of its own.
enum { SCALE_WORD = CODE_WORDS, SUM_WORD, OFFSET_WORD };
enum { RECORD_WORDS = BYTE_RECORD_WORDS, HAS_TWO_SCALES = B_TYPE == OCELLUS_Q6_K };

// Returns the sum of the codes. Adding the constant rounds to a whole number in the low bits.
INLINE int store_codes(float16 scaled, RECORD_SPACE uint4 *to) {
    int16 codes = as_int16(scaled + 0x1.8p23F) - as_int(0x1.8p23F);
#ifdef CLANG_CPU
    *to = as_uint4(__builtin_convertvector(codes, char16));
#else
    *to = as_uint4(convert_char16(codes));
#endif
    int8 eight = codes.lo + codes.hi;
    int4 four = eight.lo + eight.hi;
    return (four.x + four.z) + (four.y + four.w);
}

// Magnitudes are compared as integers, so that a NaN is the greatest. It or an infinity makes the
// scale NaN.
INLINE void store_record(float16 low, float16 high, RECORD_SPACE uint4 *to) {
    int16 sixteen = max(as_int16(low) & INT_MAX, as_int16(high) & INT_MAX);
    int8 eight = max(sixteen.lo, sixteen.hi);
    int4 four = max(eight.lo, eight.hi);
    int2 two = max(four.lo, four.hi);
    float greatest = as_float(max(two.x, two.y));
    float inverse = greatest >= 0x1p-119F ? 127 / greatest : 0;
    uint first = (uint)store_codes(low * inverse, to);
    uint second = (uint)store_codes(high * inverse, to + 1);
    uint zero = (uint)zero_of(B_TYPE) + RAISED_BY(code_bits(B_TYPE));
    to[2] = (uint4)(as_uint(greatest < INFINITY ? greatest * (1 / 127.0F) : NAN),
                    as_uint((float)as_int(first + second)),
                    -zero * (HAS_TWO_SCALES ? first : first + second), -zero * second);
}

INLINE floats dot_words(const uints *codes, const uint *record, int first, int count) {
    return convert(float, add_byte_products(as_int(record[OFFSET_WORD + first / 4]), codes + first,
                                            record + first, count, code_bits(B_TYPE)));
}

// Adds one sub-block's products to the sums. The rows' records follow one another.
INLINE void multiply_sub_block(block_place in, uint s, RECORD_SPACE const uint4 *records, int rows,
                               floats *sums, floats *recent) {
    uints codes[CODE_WORDS];
    EACH(j, CODE_WORDS) codes[j] = codes_of(B_TYPE, in, s, j);
    floats scale = scale_of(B_TYPE, in, s, 0);
    floats second_scale = scale_of(B_TYPE, in, s, 4);
    floats minimum = has_minimum(B_TYPE) ? minimum_of(B_TYPE, in, s) : 0;
    EACH_RECORD(r, rows) {
        uint record[RECORD_WORDS];
        EACH(i, RECORD_WORDS)
        record[i] = ((RECORD_SPACE const uint *)records)[r * RECORD_WORDS + i];
        floats dot = scale * dot_words(codes, record, 0, HAS_TWO_SCALES ? 4 : 8);
        if (HAS_TWO_SCALES)
            dot += second_scale * dot_words(codes, record, 4, 4);
        if (has_minimum(B_TYPE))
            dot += minimum * as_float(record[SUM_WORD]);
        sums[r] += dot * as_float(record[SCALE_WORD]);
    }
}
#else
enum { RECORD_WORDS = FLOAT_RECORD_WORDS };

INLINE void store_record(float16 low, float16 high, RECORD_SPACE uint4 *to) {
    EACH(i, 2) {
        uint16 words = as_uint16(i == 0 ? low : high);
        to[4 * i] = words.lo.lo;
        to[4 * i + 1] = words.lo.hi;
        to[4 * i + 2] = words.hi.lo;
        to[4 * i + 3] = words.hi.hi;
    }
}

// A sub-block is four chains, and is carried from `recent` into the sum.
INLINE void multiply_sub_block(block_place in, uint s, RECORD_SPACE const uint4 *records, int rows,
                               floats *sums, floats *recent) {
    floats values[SUB_BLOCK];
    EACH(j, CODE_WORDS) decode_word(B_TYPE, in, s, j, values + 4 * j);
    EACH_RECORD(r, rows) {
        RECORD_SPACE const uint *record = (RECORD_SPACE const uint *)records + r * RECORD_WORDS;
        floats chains[4];
        EACH(i, SUB_BLOCK) {
            floats term = values[i] * as_float(record[i]);
            chains[i % 4] = i < 4 ? term : chains[i % 4] + term;
        }
        recent[r] += (chains[0] + chains[1]) + (chains[2] + chains[3]);
        carry(&sums[r], &recent[r]);
    }
}
#endif

enum { RECORD_PIECES = RECORD_WORDS / 4 };
#endif
