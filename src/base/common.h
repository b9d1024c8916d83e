// Small things that every part of the project uses.
#pragma once

#include "platform/compiler.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define BIT(index) (1U << (unsigned)(index))

static inline int64_t smaller(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t clamped(int64_t value, int64_t low, int64_t high) {
    return smaller(larger(value, low), high);
}

static inline int64_t divide_up(int64_t total, int64_t part) {
    return (total + part - 1) / part;
}

// The greatest power of two that is at most value, or 1.
static inline int64_t power_of_two_below(int64_t value) {
    return value < 1 ? 1 : INT64_C(1) << highest_bit((uint64_t)value);
}

// The least power of two that is at least value.
static inline int64_t power_of_two_above(int64_t value) {
    return power_of_two_below(2 * value - 1);
}

static inline int64_t greatest_common_divisor(int64_t a, int64_t b) {
    return b == 0 ? larger(a, -a) : greatest_common_divisor(b, a % b);
}
