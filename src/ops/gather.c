#include "cl/ops/gather.h"
#include "ops/common/blocks.h"
#include "ops/common/operator.h"
#include "ops/families/elements.h"

typedef ocellus_gather_args args_type;
ASSERT_ENDS_WITH(args_type, y);

static ocellus_status check(const problem *p) {
    const ocellus_tensor *x = &p->tensors[X];
    TRY(require_an_axis(p, X));
    int rank = p->tensors[INDICES].rank + x->rank - 1;
    if (rank > OCELLUS_MAX_RANK)
        return INVALID("indices and the rows of x have %d axes together, but y can have %d", rank,
                       OCELLUS_MAX_RANK);
    if (dtype_is_block(x->dtype) && x->rank < 2)
        return INVALID("x has rank 1, but must have an axis for its blocks after that of its rows");
    if (dtype_is_block(x->dtype))
        return require_type(p, Y, FLOAT_TYPES, X);
    return require_type(p, Y, BIT(x->dtype) | (dtype_is_float(x->dtype) ? ONLY_F32 : 0), X);
}

static void derive_rows(const problem *p, ocellus_tensor *expected) {
    *expected = p->tensors[INDICES];
    for (int axis = 1; axis < p->tensors[X].rank; axis++)
        expected->shape[expected->rank++] = p->tensors[X].shape[axis];
    if (p->tensors[X].rank > 1)
        expected->shape[expected->rank - 1] *= dtype_length(p->tensors[X].dtype);
}

static const shape_rule rows_shape = {derive_rows, "for each of the indices a row of"};

static void arrange(problem *p) {
    const ocellus_tensor *x = &p->tensors[X];
    const ocellus_tensor *indices = &p->tensors[INDICES];
    frame f = layout_frame(p, Y);
    for (int axis = 0; axis < p->tensors[Y].rank; axis++) {
        bool is_row = axis < indices->rank;
        f.axes[axis].stride[INDICES] = is_row ? indices->strides[axis] : 0;
        if (is_row)
            f.axes[axis].stride[X] = 0;
    }
    int64_t table_stride = x->shape[0] > 1 ? x->strides[0] : 0;
    if (dtype_is_block(x->dtype)) {
        layout_blocks(p, &f, X);
    } else {
        layout_frame_rows(p, &f, ~0U << indices->rank, 0);
        p->table_stride = table_stride;
    }
    SET_KERNEL_SCALARS(p, .table_rows = x->shape[0], .table_stride = table_stride);
}

static void mend_shapes(problem *p) {
    ocellus_tensor *x = &p->tensors[X];
    if (dtype_is_block(x->dtype))
        x->shape[x->rank - 1] =
            p->tensors[Y].shape[p->tensors[Y].rank - 1] / dtype_length(x->dtype);
}

extern const kernel_source gather_source;

const descriptor gather_descriptor = {
    DESCRIBE(gather, OCELLUS_GATHER_INIT, y),
    .source = &gather_source,
    .tensors =
        {
            [X] = {FIELD(args_type, x), INPUT, ALL_TYPES | BLOCK_TYPES, .is_table = true},
            [INDICES] = {FIELD(args_type, indices), INPUT, INDEX_TYPES},
            [Y] = {FIELD(args_type, y), OUTPUT, PRIMARY_TYPE | ALL_TYPES, &rows_shape},
        },
    .primary = X,
    .check = check,
    .arrange = arrange,
    .mend_shapes = mend_shapes,
    .variants = element_variants,
};

ocellus_status ocellus_gather(ocellus_context *ctx, const ocellus_gather_args *args) {
    return dispatch(ctx, &gather_descriptor, args);
}
