#include "cl/ops/copy.h"
#include "ops/common/blocks.h"
#include "ops/common/operator.h"
#include "ops/families/elements.h"

#include <inttypes.h>

typedef ocellus_copy_args args_type;
ASSERT_ENDS_WITH(args_type, y);

static bool decodes(const problem *p) {
    return problem_has(p, X) && dtype_is_block(p->tensors[X].dtype) &&
           p->tensors[X].dtype != p->tensors[Y].dtype;
}

static ocellus_status check(const problem *p) {
    const ocellus_tensor *y = &p->tensors[Y];
    if (dtype_is_block(y->dtype))
        return require_type(p, X, BIT(y->dtype), Y);
    if (!decodes(p) || dtype_size(p->tensors[X].dtype) == 0)
        return OCELLUS_OK;
    TRY(require_type(p, Y, FLOAT_TYPES, X));
    TRY(require_an_axis(p, Y));
    int64_t length = dtype_length(p->tensors[X].dtype);
    int64_t values = y->shape[y->rank - 1];
    if (values % length != 0)
        return INVALID("y has shape %s, but its last axis must hold whole blocks of %" PRId64
                       " values",
                       geometry_shape_text(y).chars, length);
    ocellus_tensor blocks = *y;
    blocks.shape[y->rank - 1] /= length;
    TRY(geometry_check("x", &p->tensors[X]));
    if (geometry_broadcasts_to(&p->tensors[X], &blocks))
        return OCELLUS_OK;
    return INVALID("x has shape %s, but must broadcast to %s, which are the blocks of y's %s",
                   geometry_shape_text(&p->tensors[X]).chars, geometry_shape_text(&blocks).chars,
                   geometry_shape_text(y).chars);
}

static void derive_source(const problem *p, ocellus_tensor *expected) {
    *expected = p->tensors[Y];
    if (decodes(p))
        expected->shape[expected->rank - 1] /= dtype_length(p->tensors[X].dtype);
}

static const shape_rule source_shape = {derive_source, "the shape of"};

static void arrange(problem *p) {
    if (decodes(p)) {
        frame f = layout_frame(p, Y);
        layout_blocks(p, &f, X);
    } else {
        layout_elements(p);
    }
}

static void mend_shapes(problem *p) {
    if (!decodes(p))
        return;
    int64_t length = dtype_length(p->tensors[X].dtype);
    int64_t *values = &p->tensors[Y].shape[p->tensors[Y].rank - 1];
    int64_t *blocks = &p->tensors[X].shape[larger(p->tensors[X].rank - 1, 0)];
    *blocks = smaller(*blocks, *values / length);
    *values = *values / length * length;
}

extern const kernel_source copy_source;

const descriptor copy_descriptor = {
    DESCRIBE(copy, OCELLUS_COPY_INIT, y),
    .source = &copy_source,
    .tensors =
        {
            [X] = {FIELD(args_type, x), INPUT, PRIMARY_TYPE | ALL_TYPES | BLOCK_TYPES,
                   &source_shape, .broadcasts = true},
            [Y] = {FIELD(args_type, y), OUTPUT, ALL_TYPES | BLOCK_TYPES, .may_be = BIT(X)},
        },
    .primary = Y,
    .check = check,
    .arrange = arrange,
    .mend_shapes = mend_shapes,
    .variants = transposing_element_variants,
};

ocellus_status ocellus_copy(ocellus_context *ctx, const ocellus_copy_args *args) {
    return dispatch(ctx, &copy_descriptor, args);
}
