// Dot products of bytes, of which each lane of a word has four. The host names the device's
// instruction, or none, which leaves plain arithmetic for tests on any device.
#include "cl/core/vectors.cl"

#ifdef BYTE_PRODUCTS
#if defined(X86_BYTES) && defined(CLANG_CPU) && WIDTH == 8 && defined(__AVX2__)
#define X86(instruction) __builtin_ia32_##instruction##256
#elif defined(X86_BYTES) && defined(AVX512) && !defined(X86_VNNI)
#define X86(instruction) __builtin_ia32_##instruction##512
#endif

#if defined(X86_VNNI) && defined(AVX512)
// The instruction's left factor is unsigned, so a signed one is raised. The compiler may not know
// that the processor has it, and so would refuse its built-in.
#define RAISED_BY(left_bits) ((left_bits) == 8 ? 128U : 0U)

INLINE ints add_four_products(ints sum, uints left, uint right) {
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(left), "v"((uints)(right)));
    return sum;
}
#elif defined(X86)
typedef char x86_bytes __attribute__((ext_vector_type(4 * WIDTH)));
typedef short x86_shorts __attribute__((ext_vector_type(2 * WIDTH)));

// Multiplies, and adds pairs in 16 bits. The instruction's left factor is unsigned, so the sign of
// one that is not moves to the right.
INLINE x86_shorts multiply_pairs(uints left, uint right, bool is_signed) {
    x86_bytes a = __builtin_astype(left, x86_bytes);
    x86_bytes b = __builtin_astype((uints)(right), x86_bytes);
    if (!is_signed)
        return X86(pmaddubsw)(a, b);
#if WIDTH == 8
    return X86(pmaddubsw)(X86(psignb)(a, a), X86(psignb)(b, a));
#else
    x86_bytes sign = a >> 7;
    return X86(pmaddubsw)((a ^ sign) - sign, (b ^ sign) - sign);
#endif
}
#else
// Both are signed.
INLINE ints add_four_products(ints sum, uints left, uint right) {
#if defined(NVIDIA_DP4A)
    __asm__("dp4a.s32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(left), "r"(right));
#elif defined(AMD_SDOT4)
    sum = __builtin_amdgcn_sdot4(as_int(left), as_int(right), sum, false);
#elif defined(AMD_SUDOT4)
    sum = __builtin_amdgcn_sudot4(true, as_int(left), true, as_int(right), sum, false);
#elif defined(KHR_DOT) && defined(__opencl_c_integer_dot_product_input_4x8bit_packed)
    sum += dot_4x8packed_ss_int(left, right);
#elif defined(ARM_DOT)
#pragma OPENCL EXTENSION cl_arm_integer_dot_product_int8 : enable
    sum += arm_dot(as_char4(left), as_char4(right));
#else
    // Some of Intel's drivers have the extension's function only from OpenCL C 2.0 on, but turn
    // this into the instruction.
    EACH(i, 4) sum += (as_ints(left << (24 - 8 * i)) >> 24) * (as_int(right << (24 - 8 * i)) >> 24);
#endif
    return sum;
}
#endif

#ifndef RAISED_BY
#define RAISED_BY(left_bits) 0U
#endif

// Adds the products of up to eight words. The left bytes have `left_bits` bits, and are signed if
// that is 8. Each counts as RAISED_BY more than it is. The right ones are -127 to 127.
INLINE ints add_byte_products(ints sum, const uints *left, const uint *right, int words,
                              int left_bits) {
#ifdef X86
    int together = min(left_bits == 8 ? 1 : 128 >> left_bits, words); // That 16 bits can hold.
    x86_shorts pairs = 0;
    EACH(i, 8) if (i < words) {
        pairs += multiply_pairs(left[i], right[i], left_bits == 8);
        if ((i + 1) % together == 0) {
            sum += __builtin_astype(X86(pmaddwd)(pairs, (x86_shorts)(1)), ints);
            pairs = 0;
        }
    }
#else
    EACH(i, 8) if (i < words) {
        sum = add_four_products(sum, left[i] ^ (RAISED_BY(left_bits) * 0x01010101U), right[i]);
    }
#endif
    return sum;
}
#endif
