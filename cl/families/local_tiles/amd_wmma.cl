// AMD's WMMA of 16 x 16 x 16 on RDNA 3, in a wavefront of 32. Each half of the wavefront holds all
// of both operands, a line in each work-item, and every other row of the sums.
#ifdef AMD_WMMA
enum { LEFT_WORDS = 8, RIGHT_WORDS = 8 };
#define HAS_PAIRS(side) true

INLINE int2 place_of_factor(int side, int item, int i) {
    return (int2)(item % 16, i);
}

INLINE int2 place_of_sums(int item, int r) {
    return (int2)(2 * r + item / 16, item % 16);
}

#if !UNIT_IS_MODELLED
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

INLINE float8 matrix_instruction(uint8 a, uint8 b, float8 sums) {
    if (FACTOR_TYPE == OCELLUS_F16)
        return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(as_half16(a), as_half16(b), sums);
    return __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32(as_short16(a), as_short16(b), sums);
}
#endif
#endif
