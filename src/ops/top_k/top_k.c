#include "cl/ops/top_k/top_k.h"
#include "ops/common/one_axis.h"
#include "ops/common/operator.h"
#include "ops/top_k/variants.h"

#include <inttypes.h>

typedef ocellus_top_k_args args_type;
ASSERT_ENDS_WITH(args_type, smallest);

enum { SMALLEST = AXIS + 1 };

// The output whose shape gives k.
static int first_output(const problem *p) {
    return problem_has(p, VALUES) ? VALUES : INDICES;
}

static ocellus_status check_shapes(const problem *p, int axis) {
    const ocellus_tensor *x = &p->tensors[X];
    const ocellus_tensor *first = &p->tensors[first_output(p)];
    ocellus_tensor expected = *x;
    expected.shape[axis] = smaller(first->shape[axis], x->shape[axis]);
    if (!geometry_same_shape(first, &expected))
        return INVALID("%s has shape %s, but must have that of x, %s, or less along axis %d",
                       p->op->tensors[first_output(p)].name, geometry_shape_text(first).chars,
                       geometry_shape_text(x).chars, axis);
    if (problem_has(p, INDICES) && !geometry_same_shape(&p->tensors[INDICES], first))
        return INVALID("indices has shape %s, but must have %s, the shape of values",
                       geometry_shape_text(&p->tensors[INDICES]).chars,
                       geometry_shape_text(first).chars);
    return OCELLUS_OK;
}

static ocellus_status check(const problem *p) {
    TRY(check_one_axis(p));
    if (!problem_has(p, first_output(p)))
        return INVALID("values and indices are both missing, but one must give k by its shape");
    int axis = axis_of(p, AXIS);
    TRY(check_shapes(p, axis));
    int64_t length = p->tensors[X].shape[axis];
    TRY(require_holds_indices(p, INDICES, length));
    if (length > UINT32_MAX)
        return FAIL(OCELLUS_UNSUPPORTED,
                    "x has %" PRId64 " elements along axis %d, but must have fewer than 2^32",
                    length, axis);
    return OCELLUS_OK;
}

static void arrange(problem *p) {
    int axis = axis_of(p, AXIS);
    layout_rows(p, BIT(axis), BIT(axis));
    int64_t k = p->sizes[KEPT_SIZE] = p->tensors[first_output(p)].shape[axis];
    p->size_class = k > LARGEST_HEAP;
    SET_KERNEL_SCALARS(p, .smallest = (int64_t)p->scalars[SMALLEST]);
}

extern const kernel_source top_k_source;

const descriptor top_k_descriptor = {
    DESCRIBE(top_k, OCELLUS_TOP_K_INIT, smallest),
    .source = &top_k_source,
    .tensors =
        {
            [X] = {FIELD(args_type, x), INPUT, FLOAT_TYPES | (INTEGER_TYPES & ~BIT(OCELLUS_I64))},
            [VALUES] = {FIELD(args_type, values), OUTPUT, PRIMARY_TYPE, .optional = true},
            [INDICES] = {FIELD(args_type, indices), OUTPUT, INDEX_TYPES, .optional = true},
        },
    .scalars =
        {
            [AXIS] = {FIELD(args_type, axis), INTEGER},
            [SMALLEST] = {FIELD(args_type, smallest), IS_FLAG},
        },
    .primary = X,
    .is_compute_bound = true,
    .check = check,
    .arrange = arrange,
    .variants = top_k_variants,
};

ocellus_status ocellus_top_k(ocellus_context *ctx, const ocellus_top_k_args *args) {
    return dispatch(ctx, &top_k_descriptor, args);
}
