// What the project wants of a C compiler beyond C11:
//
//   PRINTF_LIKE(index)               marks a function whose argument at that index is a format
//   SIZE_OF_FIELD(type, field)       the size of a struct's field
//   lowest_bit, highest_bit          the place of a bit that is set. One must be
//   sum_overflows, product_overflows whether the result needs over 64 bits. If not, it is stored
//   newer_x86_features               which of "avx512vnni avx512bf16" this processor has
#pragma once

#ifdef __GNUC__
#include "platform/compiler/gnu.h"
#else
#include "platform/compiler/plain.h"
#endif
