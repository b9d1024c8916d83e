#include "ops/common/operator.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

const char *const flag_words[] = {"0", "1"};
const char *const precision_words[] = {"strict", "relaxed"};

const varying_axis batch_of_images[] = {{COUNTS_BATCH, 0}, {0}};

ocellus_status require_type(const problem *p, int tensor, unsigned types, int other) {
    ocellus_dtype dtype = p->tensors[tensor].dtype;
    // An invalid dtype is left to geometry_check, which has a better message.
    if (!problem_has(p, tensor) || dtype_size(dtype) == 0 || (types & BIT(dtype)))
        return OCELLUS_OK;
    return INVALID("%s is %s, but must be %s when %s is %s", p->op->tensors[tensor].name,
                   dtype_name(dtype), dtype_set_text(types).chars, p->op->tensors[other].name,
                   dtype_name(p->tensors[other].dtype));
}

ocellus_status require_primary_type_or_narrower(const problem *p, int tensor) {
    ocellus_dtype primary = problem_primary(p)->dtype;
    return require_type(p, tensor, primary == OCELLUS_F32 ? FLOAT_TYPES : BIT(primary),
                        p->op->primary);
}

ocellus_status require_an_axis(const problem *p, int tensor) {
    if (p->tensors[tensor].rank > 0)
        return OCELLUS_OK;
    return INVALID("%s has rank 0, but must have an axis", p->op->tensors[tensor].name);
}

ocellus_status require_scalar(const problem *p, int scalar, bool holds, const char *rule) {
    if (holds)
        return OCELLUS_OK;
    return INVALID("%s is %s, but must be %s", scalar_name(p->op, scalar).chars,
                   text_of_number(p->scalars[scalar]).chars, rule);
}

ocellus_status require_fits_f32(const problem *p, int scalar) {
    double value = p->scalars[scalar];
    return require_scalar(p, scalar, !isfinite(value) || fabs(value) <= FLT_MAX,
                          "within the range of f32");
}

ocellus_status require_finite(const problem *p, int scalar) {
    TRY(require_scalar(p, scalar, isfinite(p->scalars[scalar]), "finite"));
    return require_fits_f32(p, scalar);
}

ocellus_status require_finite_and_not_negative(const problem *p, int scalar) {
    TRY(require_finite(p, scalar));
    return require_scalar(p, scalar, p->scalars[scalar] >= 0, "0 or more");
}

ocellus_status require_axis(const problem *p, int scalar) {
    int rank = problem_primary(p)->rank;
    if (p->scalars[scalar] >= -rank && p->scalars[scalar] < rank)
        return OCELLUS_OK;
    return INVALID("%s is %s, but %s has rank %d", p->op->scalars[scalar].name,
                   text_of_number(p->scalars[scalar]).chars, p->op->tensors[p->op->primary].name,
                   rank);
}

int axis_of(const problem *p, int scalar) {
    int axis = (int)p->scalars[scalar];
    return axis < 0 ? axis + problem_primary(p)->rank : axis;
}

ocellus_status require_holds_indices(const problem *p, int tensor, int64_t count) {
    static const int64_t greatest[] = {
        [OCELLUS_F32] = 1 << 24,   [OCELLUS_F16] = 1 << 11,   [OCELLUS_BF16] = 1 << 8,
        [OCELLUS_I8] = INT8_MAX,   [OCELLUS_U8] = UINT8_MAX,  [OCELLUS_I16] = INT16_MAX,
        [OCELLUS_I32] = INT32_MAX, [OCELLUS_I64] = INT64_MAX,
    };
    ocellus_dtype dtype = p->tensors[tensor].dtype;
    // Any other dtype is left to the check of types, which has a better message.
    if (!problem_has(p, tensor) || dtype_size(dtype) == 0 || dtype_is_block(dtype) ||
        count - 1 <= greatest[dtype])
        return OCELLUS_OK;
    return INVALID("%s is %s, which holds every index only up to %" PRId64
                   ", but must hold %" PRId64,
                   p->op->tensors[tensor].name, dtype_name(dtype), greatest[dtype], count - 1);
}
