// What the vendors' matrix units share. Each multiplies 16 steps of f16 or bf16 factors, and adds
// them in f32. A vendor's file defines place_of_sums and these:
//
//   LEFT_WORDS, RIGHT_WORDS   the registers of a fragment, each with two factors
//   place_of_factor           the line and the depth in a block of each factor of a fragment
//   HAS_PAIRS                 whether a register's two factors are neighbours along the depth
//   matrix_instruction        the instruction itself
#if HAS_MATRIX_UNIT
enum { UNIT_DEPTH = 16 };
#define UNROLL_STEPS NO_UNROLL

#include "cl/families/local_tiles/amd_wmma.cl"
#include "cl/families/local_tiles/intel_dpas.cl"
#include "cl/families/local_tiles/nvidia_mma.cl"

// One register of some work-item's fragment, of the block that starts at this line and depth.
INLINE uint load_word(int side, tile from, int line, int k, int item, int word) {
    int2 low = (int2)(line, k) + place_of_factor(side, item, 2 * word);
    int2 high = (int2)(line, k) + place_of_factor(side, item, 2 * word + 1);
    if (from.along_depth && HAS_PAIRS(side))
        return *(local const uint *)factor_at(from, low.x, low.y);
    return *factor_at(from, low.x, low.y) | (uint)*factor_at(from, high.x, high.y) << 16;
}

#include "cl/families/local_tiles/model.cl"

#if !UNIT_IS_MODELLED
typedef uint8 fragment;

INLINE fragment load_fragment(int side, tile from, int line, int k) {
    uint words[8];
    UNROLL
    for (int i = 0; i < 8; i++)
        words[i] = i < (side == LEFT ? LEFT_WORDS : RIGHT_WORDS)
                       ? load_word(side, from, line, k, place_in_unit(), i)
                       : 0;
    return vload8(0, words);
}

INLINE void multiply_block(fragment left, fragment right, floats *sums) {
#if WIDTH == 2
    float4 block = matrix_instruction(left, right, (float4)(sums[0], sums[1]));
    sums[0] = block.lo;
    sums[1] = block.hi;
#else
    vstore8(matrix_instruction(left, right, vload8(0, sums)), 0, sums);
#endif
}
#endif
#endif
