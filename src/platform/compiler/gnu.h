// platform/compiler.h for GCC and Clang.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// To MinGW's GCC, `printf` means the formats of Windows before C99.
#if defined __MINGW32__ && !defined __clang__
#define PRINTF_STYLE gnu_printf
#else
#define PRINTF_STYLE printf
#endif

#define PRINTF_LIKE(format_index)                                                                  \
    __attribute__((format(PRINTF_STYLE, (format_index), (format_index) + 1)))

#define SIZE_OF_FIELD(type, field) sizeof(__typeof__(((type *)0)->field))

static inline int lowest_bit(uint64_t bits) {
    return __builtin_ctzll(bits);
}

static inline int highest_bit(uint64_t bits) {
    return 63 - __builtin_clzll(bits);
}

static inline bool sum_overflows(int64_t a, int64_t b, int64_t *sum) {
    return __builtin_add_overflow(a, b, sum);
}

static inline bool product_overflows(int64_t a, int64_t b, int64_t *product) {
    return __builtin_mul_overflow(a, b, product);
}

static inline const char *newer_x86_features(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512vnni"))
        return __builtin_cpu_supports("avx512bf16") ? "avx512vnni avx512bf16" : "avx512vnni";
#endif
    return "";
}
