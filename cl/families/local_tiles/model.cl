// The matrix instructions in plain OpenCL C, so that tests can run their kernels on any device.
//
// The layouts here follow the vendors' manuals, and use nothing of the vendors' files: they say
// which register the instruction reads for each factor, where those files say which factor to put
// into each register. A work-item gets another's register by loading it as that one would.
// None of these layouts has been confirmed on the hardware.
#if UNIT_IS_MODELLED
// holder_of gives the work-item that holds a factor, and the factor's place in its fragment.
// place_of_result gives the row and the column of a work-item's i-th sum.
#if defined(NVIDIA_MMA)
// The PTX manual, "Matrix Fragments for mma.m16n8k16 with floating point type".
INLINE int2 holder_of(int side, int line, int k) {
    int group = line & 7;
    int in_group = (k & 7) >> 1;
    int word = side == LEFT ? (line >= 8) + 2 * (k >= 8) : k >= 8;
    return (int2)(group << 2 | in_group, 2 * word + (k & 1));
}

INLINE int2 place_of_result(int item, int i) {
    return (int2)((item >> 2) + (i < 2 ? 0 : 8), (item & 3) * 2 + (i & 1));
}
#elif defined(AMD_WMMA)
// The RDNA 3 instruction set, "Wave Matrix Multiply Accumulate". Both halves of the wavefront must
// have the same operands, so this reads from the half that the work-item is not in.
INLINE int2 holder_of(int side, int line, int k) {
    return (int2)(line + (place_in_unit() < 16 ? 16 : 0), k);
}

INLINE int2 place_of_result(int item, int i) {
    int number = 32 * i + item; // Among the block's sums, row by row.
    return (int2)(number >> 4, number & 15);
}
#else
// The specification of cl_intel_subgroup_matrix_multiply_accumulate.
INLINE int2 holder_of(int side, int line, int k) {
    if (side == RIGHT)
        return (int2)(line, k);
    return UNIT_ITEMS == 8 ? (int2)(k >> 1, 2 * line + (k & 1)) : (int2)(k, line);
}

INLINE int2 place_of_result(int item, int i) {
    return (int2)(i, item);
}
#endif

typedef struct {
    tile from;
    int line, k;
} fragment;

INLINE fragment load_fragment(int side, tile from, int line, int k) {
    return (fragment){from, line, k};
}

// A register that the fragment does not have reads as NaN.
INLINE float read_factor(int side, fragment block, int line, int k) {
    int2 holder = holder_of(side, line, k);
    if (holder.y / 2 >= (side == LEFT ? LEFT_WORDS : RIGHT_WORDS))
        return NAN;
    return half_of_word(FACTOR_TYPE,
                        load_word(side, block.from, block.line, block.k, holder.x, holder.y / 2),
                        holder.y % 2);
}

INLINE void multiply_block(fragment left, fragment right, floats *sums) {
    NO_UNROLL
    for (int i = 0; i < UNIT_ROWS * WIDTH; i++) {
        int2 place = place_of_result(place_in_unit(), i);
        NO_UNROLL
        for (int k = 0; k < UNIT_DEPTH; k++)
            ((float *)sums)[i] +=
                read_factor(LEFT, left, place.x, k) * read_factor(RIGHT, right, place.y, k);
    }
}
#endif
