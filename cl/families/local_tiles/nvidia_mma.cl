// NVIDIA's mma.sync of 16 x 8 x 16, from compute capability 8.0 on. Four neighbours of a warp share
// a line.
#ifdef NVIDIA_MMA
enum { LEFT_WORDS = 4, RIGHT_WORDS = 2 };
#define HAS_PAIRS(side) true

INLINE int2 place_of_factor(int side, int item, int i) {
    int2 first = (int2)(item / 4, item % 4 * 2 + i % 2);
    return first + (side == LEFT ? (int2)(i / 2 % 2 * 8, i / 4 * 8) : (int2)(0, i / 2 * 8));
}

INLINE int2 place_of_sums(int item, int r) {
    return (int2)(item / 4 + 8 * r, item % 4 * 2);
}

#if !UNIT_IS_MODELLED
#define MMA(type)                                                                                  \
    __asm__ volatile("mma.sync.aligned.m16n8k16.row.col.f32." type "." type ".f32 "                \
                     "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"             \
                     : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])                              \
                     : "r"(a.s0), "r"(a.s1), "r"(a.s2), "r"(a.s3), "r"(b.s0), "r"(b.s1))

INLINE float4 matrix_instruction(uint8 a, uint8 b, float4 sums) {
    float c[4] = {sums.x, sums.y, sums.z, sums.w};
    if (FACTOR_TYPE == OCELLUS_F16)
        MMA("f16");
    else
        MMA("bf16");
    return (float4)(c[0], c[1], c[2], c[3]);
}
#endif
#endif
