#include "cl/ops/reduce.h"
#include "ops/common/operator.h"
#include "ops/families/row_totals.h"

typedef ocellus_reduce_args args_type;
ASSERT_ENDS_WITH(args_type, function);

static const char *const words[] = {NULL, "sum", "mean", "sum_of_squares", "min", "max", "argmax"};

// Axes on which x has extent 1 as well are left out.
static unsigned reduced_axes(const problem *p) {
    unsigned axes = 0;
    for (int axis = 0; axis < p->tensors[X].rank; axis++)
        if (p->tensors[Y].shape[axis] != p->tensors[X].shape[axis])
            axes |= BIT(axis);
    return axes;
}

static ocellus_status check_argmax(const problem *p, int64_t length) {
    ocellus_dtype dtype = p->tensors[Y].dtype;
    if (!(BIT(dtype) & INDEX_TYPES))
        return INVALID("y is %s, but must be i32 or i64 for argmax", dtype_name(dtype));
    unsigned axes = reduced_axes(p);
    if (axes & (axes - 1))
        return INVALID("y has shape %s and x has %s, but argmax reduces one axis",
                       geometry_shape_text(&p->tensors[Y]).chars,
                       geometry_shape_text(&p->tensors[X]).chars);
    if (length > UINT32_MAX)
        return FAIL(OCELLUS_UNSUPPORTED,
                    "x has shape %s, but the axis of argmax must be shorter than 2^32",
                    geometry_shape_text(&p->tensors[X]).chars);
    return require_holds_indices(p, Y, length);
}

static ocellus_status check(const problem *p) {
    const ocellus_tensor *x = &p->tensors[X];
    const ocellus_tensor *y = &p->tensors[Y];
    if (y->rank != x->rank || !geometry_broadcasts_to(y, x))
        return INVALID("y has shape %s, but must have that of x, %s, with 1 on the reduced axes",
                       geometry_shape_text(y).chars, geometry_shape_text(x).chars);
    int64_t length = 1;
    for (int axis = 0; axis < x->rank; axis++)
        length *= y->shape[axis] == 1 ? x->shape[axis] : 1;
    int function = (int)p->scalars[REDUCE_FUNCTION];
    if (length == 0 && function >= OCELLUS_REDUCE_MIN)
        return INVALID("x has shape %s, but there is no %s of nothing",
                       geometry_shape_text(x).chars, words[function]);
    return function == OCELLUS_REDUCE_ARGMAX ? check_argmax(p, length)
                                             : require_type(p, Y, BIT(x->dtype) | ONLY_F32, X);
}

static void arrange(problem *p) {
    unsigned axes = reduced_axes(p);
    layout_rows(p, axes, p->scalars[REDUCE_FUNCTION] == OCELLUS_REDUCE_ARGMAX ? axes : 0);
}

extern const kernel_source reduce_source;

const descriptor reduce_descriptor = {
    DESCRIBE(reduce, OCELLUS_REDUCE_INIT, function),
    .source = &reduce_source,
    .tensors =
        {
            [X] = {FIELD(args_type, x), INPUT, FLOAT_TYPES},
            [Y] = {FIELD(args_type, y), OUTPUT, PRIMARY_TYPE | ALL_TYPES},
        },
    .scalars =
        {
            [REDUCE_FUNCTION] = {FIELD(args_type, function),
                                 SELECTS(words,
                                         VALUES_FROM(OCELLUS_REDUCE_SUM, OCELLUS_REDUCE_ARGMAX)),
                                 .macro = "FUNCTION"},
        },
    .primary = X,
    .check = check,
    .arrange = arrange,
    .variants = row_total_variants,
};

ocellus_status ocellus_reduce(ocellus_context *ctx, const ocellus_reduce_args *args) {
    return dispatch(ctx, &reduce_descriptor, args);
}
