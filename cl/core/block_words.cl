// Where the decoder of cl/core/blocks.cl gets its words from. word_at gives the i-th 32-bit word
// from an even byte of a block on, and may touch all of the four words that this one is among.
//
// A block lies in global memory, unless the host defines BLOCKS_IN_LOCAL_MEMORY. If it defines
// BLOCKS_IN_LANES, each lane of a vector decodes a block of its own. BLOCKS_OF_WORDS says that all
// blocks are aligned to words.
#include "cl/core/strided.cl"

#ifdef BLOCKS_IN_LANES
#define PER_BLOCK(name) VECTOR(name)
#define convert_per_block convert

typedef struct {
    global const char *start;
    long lane_bytes; // From one lane's block to the next.
    int lanes;
} block_place;

#ifdef CLANG_CPU
typedef uint4 unaligned_uint4 __attribute__((aligned(2)));
#define load_four_words(at) (*(global const unaligned_uint4 *)(at))
#else
#define load_four_words(at) as_uint4(vload8(0, (global const ushort *)(at)))
#endif

#if defined(AVX512) || (defined(CLANG_CPU) && defined(__AVX2__) && WIDTH == 8)
#define IN_ONE_REGISTER // A vector of words is one register of an x86 processor.
#endif

// LLVM would otherwise merge the steps of a transposition, into twice as many instructions.
INLINE uints as_computed(uints value) {
#ifdef IN_ONE_REGISTER
    HIDE("+v", value);
#endif
    return value;
}

// The four words of every fourth lane's block, from lane `first` on.
INLINE uints words_of_lanes(block_place in, uint byte, int first) {
#define OF_LANE(lane)                                                                              \
    load_four_words(in.start + min(first + (lane), in.lanes - 1) * in.lane_bytes + byte)
#if WIDTH == 4
    return OF_LANE(0);
#elif WIDTH == 8
    return as_computed((uints)(OF_LANE(0), OF_LANE(4)));
#else
    return as_computed((uints)(OF_LANE(0), OF_LANE(4), OF_LANE(8), OF_LANE(12)));
#endif
}

// The even or the odd lanes of both, within each four lanes. On PoCL, shuffle2 becomes one
// instruction, but the swizzles become a chain of permutations. Other drivers get the swizzles,
// since Intel's CPU runtime takes minutes to compile this shuffle2.
INLINE uints every_other(uints a, uints b, int is_odd) {
#ifdef IN_ONE_REGISTER
    uints lane = as_uints(lane_numbers());
    uints even = lane / 4 * 4 + lane % 2 * 2 + lane / 2 % 2 * WIDTH;
    return is_odd ? shuffle2(a, b, even + 1) : shuffle2(a, b, even);
#elif WIDTH == 4
    return is_odd ? (uints)(a.s13, b.s13) : (uints)(a.s02, b.s02);
#elif WIDTH == 8
    return is_odd ? (uints)(a.s13, b.s13, a.s57, b.s57) : (uints)(a.s02, b.s02, a.s46, b.s46);
#else
    return is_odd ? (uints)(a.s13, b.s13, a.s57, b.s57, a.s9b, b.s9b, a.sdf, b.sdf)
                  : (uints)(a.s02, b.s02, a.s46, b.s46, a.s8a, b.s8a, a.sce, b.sce);
#endif
}

// Transposes 4 x 4 words. With a constant i, the compiler shares that among the four.
INLINE uints word_at(block_place in, uint byte, int i) {
    byte += i / 4 * 16;
    uints low = every_other(words_of_lanes(in, byte, 0), words_of_lanes(in, byte, 1), i % 2);
    uints high = every_other(words_of_lanes(in, byte, 2), words_of_lanes(in, byte, 3), i % 2);
    return every_other(as_computed(low), as_computed(high), i / 2 % 2);
}

INLINE floats from_low_half(uints word) {
    return from_halves(convert(ushort, word));
}
#elif defined(HAS_BLOCKS)
#define PER_BLOCK(name) name
#define convert_per_block(type, value) ((type)(value))

#ifdef BLOCKS_IN_LOCAL_MEMORY
typedef struct {
    local const uint *words;
    uint byte; // Where the block starts in them.
} block_place;

// A word may lie across two. Where the compiler can tell that it does not, one load is left.
INLINE uint word_at(block_place in, uint byte, int i) {
    uint start = in.byte + byte;
    local const uint *first = in.words + start / 4 + i;
    return (uint)(upsample(first[1], first[0]) >> (start % 4 * 8));
}
#else
typedef global const char *block_place;

INLINE uint word_at(block_place in, uint byte, int i) {
#ifdef BLOCKS_OF_WORDS
    return ((global const uint *)(in + byte))[i];
#else
    return as_uint(vload2(i, (global const ushort *)(in + byte)));
#endif
}
#endif

INLINE float from_low_half(uint word) {
    return half_of_word(OCELLUS_F16, word, 0);
}
#endif
