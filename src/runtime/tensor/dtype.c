#include "runtime/tensor/dtype.h"

#define BLOCK_TYPE(type, name) [type] = {name, BLOCK_BYTES(type)}

static const struct {
    const char *name;
    size_t size;
} dtypes[] = {
    [OCELLUS_F32] = {"f32", 4},       [OCELLUS_F16] = {"f16", 2},
    [OCELLUS_BF16] = {"bf16", 2},     [OCELLUS_I8] = {"i8", 1},
    [OCELLUS_U8] = {"u8", 1},         [OCELLUS_I16] = {"i16", 2},
    [OCELLUS_I32] = {"i32", 4},       [OCELLUS_I64] = {"i64", 8},
    BLOCK_TYPE(OCELLUS_Q4_0, "q4_0"), BLOCK_TYPE(OCELLUS_Q4_1, "q4_1"),
    BLOCK_TYPE(OCELLUS_Q5_0, "q5_0"), BLOCK_TYPE(OCELLUS_Q5_1, "q5_1"),
    BLOCK_TYPE(OCELLUS_Q8_0, "q8_0"), BLOCK_TYPE(OCELLUS_Q4_K, "q4_k"),
    BLOCK_TYPE(OCELLUS_Q5_K, "q5_k"), BLOCK_TYPE(OCELLUS_Q6_K, "q6_k"),

};

size_t ocellus_dtype_size(ocellus_dtype dtype) {
    return (unsigned)dtype < (unsigned)COUNT_OF(dtypes) ? dtypes[dtype].size : 0;
}

size_t ocellus_dtype_block_length(ocellus_dtype dtype) {
    return ocellus_dtype_size(dtype) > 0 ? (size_t)dtype_length(dtype) : 0;
}

const char *dtype_name(ocellus_dtype dtype) {
    return dtypes[dtype].name;
}

bool dtype_find(const char *name, ocellus_dtype *dtype) {
    for (int i = OCELLUS_F32; i < COUNT_OF(dtypes); i++) {
        if (text_matches(name, dtypes[i].name)) {
            *dtype = (ocellus_dtype)i;
            return true;
        }
    }
    return false;
}

text dtype_set_text(unsigned types) {
    text out = {0};
    for (int i = OCELLUS_F32; i < COUNT_OF(dtypes); i++) {
        if (!(types & BIT(i)))
            continue;
        bool last = types < BIT(i + 1);
        if (last && out.length > 0)
            text_add(&out, " or %s", dtypes[i].name);
        else
            text_add_item(&out, dtypes[i].name);
    }
    return out;
}
