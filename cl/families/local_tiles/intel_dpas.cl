// Intel's DPAS, through cl_intel_subgroup_matrix_multiply_accumulate. A block has 8 rows, and a
// column for each work-item of a sub-group: 8 on Alchemist, and 16 on later designs. The work-items
// share each row of the left operand.
#ifdef INTEL_DPAS
enum { LEFT_WORDS = 64 / UNIT_ITEMS, RIGHT_WORDS = 8 };
#define HAS_PAIRS(side) ((side) == RIGHT || UNIT_ITEMS == 8)

INLINE int2 place_of_factor(int side, int item, int i) {
    int share = UNIT_DEPTH / UNIT_ITEMS;
    return side == LEFT ? (int2)(i / share, item * share + i % share) : (int2)(item, i);
}

INLINE int2 place_of_sums(int item, int r) {
    return (int2)(r, item);
}

#if !UNIT_IS_MODELLED
#define UNIT_ATTRIBUTES __attribute__((intel_reqd_sub_group_size(UNIT_ITEMS)))

#if UNIT_ITEMS == 8
typedef int8 left_factors;
#define as_left_factors(a) as_int8(a)
#else
typedef short8 left_factors;
#define as_left_factors(a) as_short8((a).lo)
#endif

// Not every version of the compiler declares these.
float8 __attribute__((overloadable))
intel_sub_group_f16_f16_matrix_mad_k16(left_factors a, int8 b, float8 sums);
float8 __attribute__((overloadable))
intel_sub_group_bf16_bf16_matrix_mad_k16(left_factors a, int8 b, float8 sums);

INLINE float8 matrix_instruction(uint8 a, uint8 b, float8 sums) {
    if (FACTOR_TYPE == OCELLUS_F16)
        return intel_sub_group_f16_f16_matrix_mad_k16(as_left_factors(a), as_int8(b), sums);
    return intel_sub_group_bf16_bf16_matrix_mad_k16(as_left_factors(a), as_int8(b), sums);
}
#endif
#endif
