#include "ops/shared/operator.h"

#include <float.h>
#include <math.h>

ocellus_status require_scalar(const problem *p, int scalar, bool holds, const char *rule) {
    if (holds)
        return OCELLUS_OK;
    return INVALID("%s is %s, but must be %s", p->op->scalars[scalar].name,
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
