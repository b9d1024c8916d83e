// platform/compiler.h in plain C11, for MSVC.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define PRINTF_LIKE(format_index)

#define SIZE_OF_FIELD(type, field) sizeof(((type *)0)->field)

static inline int highest_bit(uint64_t bits) {
    int place = 0;
    for (int step = 32; step > 0; step /= 2)
        if (bits >> (place + step))
            place += step;
    return place;
}

static inline int lowest_bit(uint64_t bits) {
    return highest_bit(bits & ~(bits - 1));
}

static inline bool sum_overflows(int64_t a, int64_t b, int64_t *sum) {
    *sum = (int64_t)((uint64_t)a + (uint64_t)b);
    return b < 0 ? a < INT64_MIN - b : a > INT64_MAX - b;
}

static inline bool product_overflows(int64_t a, int64_t b, int64_t *product) {
    *product = (int64_t)((uint64_t)a * (uint64_t)b);
    // Dividing INT64_MIN by -1 would itself overflow.
    return b == -1 ? a == INT64_MIN : b != 0 && *product / b != a;
}

// Standard C cannot ask.
static inline const char *newer_x86_features(void) {
    return "";
}
