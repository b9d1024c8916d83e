#include "cl/ops/add_update.h"
#include "ops/common/operator.h"
#include "ops/families/elements.h"

typedef ocellus_add_update_args args_type;
ASSERT_ENDS_WITH(args_type, bias);

enum { ALPHA, BETA, BIAS };

static ocellus_status check(const problem *p) {
    for (EACH_SCALAR(s, p->op)) {
        if (dtype_is_float(p->tensors[DST].dtype))
            TRY(require_fits_f32(p, s));
        else
            TRY(require_scalar(p, s, scalar_is_integer(p->scalars[s]),
                               "a whole number of at most 2^53 in magnitude for an integer dst"));
    }
    return require_primary_type_or_narrower(p, DELTA);
}

static int64_t integer_or_zero(double value) {
    return scalar_is_integer(value) ? (int64_t)value : 0;
}

static void arrange(problem *p) {
    const double *given = p->scalars;
    layout_elements(p);
    SET_KERNEL_SCALARS(p, .integer_alpha = integer_or_zero(given[ALPHA]),
                       .integer_beta = integer_or_zero(given[BETA]),
                       .integer_bias = integer_or_zero(given[BIAS]), .alpha = (float)given[ALPHA],
                       .beta = (float)given[BETA], .bias = (float)given[BIAS],
                       .reads_dst = given[ALPHA] != 0, .reads_delta = given[BETA] != 0);
}

static unsigned unread(const problem *p) {
    return (p->scalars[ALPHA] == 0 ? BIT(DST) : 0) | (p->scalars[BETA] == 0 ? BIT(DELTA) : 0);
}

extern const kernel_source add_update_source;

const descriptor add_update_descriptor = {
    DESCRIBE(add_update, OCELLUS_ADD_UPDATE_INIT, bias),
    .source = &add_update_source,
    .tensors =
        {
            [DST] = {FIELD(args_type, dst), IN_PLACE, ALL_TYPES, .may_be = BIT(DELTA)},
            [DELTA] = {FIELD(args_type, delta), INPUT, PRIMARY_TYPE | FLOAT_TYPES, &primary_shape,
                       .broadcasts = true},
        },
    .scalars =
        {
            [ALPHA] = {FIELD(args_type, alpha), REAL},
            [BETA] = {FIELD(args_type, beta), REAL},
            [BIAS] = {FIELD(args_type, bias), REAL},
        },
    .primary = DST,
    .check = check,
    .arrange = arrange,
    .unread = unread,
    .variants = transposing_element_variants,
};

ocellus_status ocellus_add_update(ocellus_context *ctx, const ocellus_add_update_args *args) {
    return dispatch(ctx, &add_update_descriptor, args);
}
