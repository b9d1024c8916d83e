// Element types and sets of them.
#pragma once

#include "base/text.h"
#include "cl/core/block_types.h"

#include <ocellus/tensor.h>

// A set has BIT(dtype) for each of its types.
enum {
    FLOAT_TYPES = BIT(OCELLUS_F32) | BIT(OCELLUS_F16) | BIT(OCELLUS_BF16),
    INTEGER_TYPES =
        BIT(OCELLUS_I8) | BIT(OCELLUS_U8) | BIT(OCELLUS_I16) | BIT(OCELLUS_I32) | BIT(OCELLUS_I64),
    ALL_TYPES = FLOAT_TYPES | INTEGER_TYPES, // All whose elements are single numbers.
    BLOCK_TYPES = BIT(OCELLUS_Q6_K + 1) - BIT(OCELLUS_Q4_0),
};

static inline bool dtype_is_float(ocellus_dtype dtype) {
    return (BIT(dtype) & FLOAT_TYPES) != 0;
}

static inline int64_t dtype_size(ocellus_dtype dtype) {
    return (int64_t)ocellus_dtype_size(dtype);
}

static inline bool dtype_is_block(ocellus_dtype dtype) {
    return IS_BLOCK_TYPE(dtype);
}

// The values in one element.
static inline int64_t dtype_length(ocellus_dtype dtype) {
    return BLOCK_LENGTH(dtype);
}

// The bytes that an element's address is a multiple of. It is a power of two.
static inline int64_t dtype_alignment(ocellus_dtype dtype) {
    return dtype_is_block(dtype) ? 2 : dtype_size(dtype);
}

const char *dtype_name(ocellus_dtype dtype);

// The type of that name, in any letter case.
bool dtype_find(const char *name, ocellus_dtype *dtype);

// As "f32, f16 or bf16".
text dtype_set_text(unsigned types);
