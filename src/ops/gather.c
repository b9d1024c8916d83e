#include "cl/ops/gather.h"
#include "ops/common/blocks.h"
#include "ops/common/operator.h"
#include "ops/common/table_rows.h"
#include "ops/families/elements.h"

typedef ocellus_gather_args args_type;
ASSERT_ENDS_WITH(args_type, y);

static ocellus_status check(const problem *p) {
    const ocellus_tensor *x = &p->tensors[X];
    TRY(check_table(p, Y));
    if (dtype_is_block(x->dtype) && x->rank < 2)
        return INVALID("x has rank 1, but must have an axis for its blocks after that of its rows");
    if (dtype_is_block(x->dtype))
        return require_type(p, Y, FLOAT_TYPES, X);
    return require_type(p, Y, BIT(x->dtype) | (dtype_is_float(x->dtype) ? ONLY_F32 : 0), X);
}

static void arrange(problem *p) {
    frame f = table_frame(p, Y);
    SET_KERNEL_SCALARS(p, .table_rows = p->tensors[X].shape[0], .table_stride = p->table_stride);
    if (dtype_is_block(p->tensors[X].dtype)) {
        // Blocks are not loaded as vectors, so the table's stride must not limit the alignment.
        p->table_stride = 0;
        layout_blocks(p, &f, X);
    } else {
        layout_frame_rows(p, &f, ~0U << p->tensors[INDICES].rank, 0);
    }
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
            [Y] = {FIELD(args_type, y), OUTPUT, PRIMARY_TYPE | ALL_TYPES, &table_rows_shape},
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
