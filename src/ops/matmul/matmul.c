#include "ops/common/functions.h"
#include "ops/matmul/product.h"

typedef ocellus_matmul_args args_type;
ASSERT_ENDS_WITH(args_type, precision);

static ocellus_status check_ranks(const problem *p) {
    for (int t = A; t <= B; t++)
        if (p->tensors[t].rank < 2)
            return INVALID("%s has rank %d, but must have at least the two axes of a matrix",
                           p->op->tensors[t].name, p->tensors[t].rank);
    return OCELLUS_OK;
}

// The extent on an axis that is counted from the end, from 1.
static int64_t from_end(const ocellus_tensor *tensor, int axis) {
    return axis <= tensor->rank ? tensor->shape[tensor->rank - axis] : 1;
}

static ocellus_status check_shapes(const ocellus_tensor *a, const ocellus_tensor *b) {
    static const char *const depth_rules[] = {
        "b must have a row for each column of a",
        "b must have a row of blocks for each 32 columns of a",
        "b must have a row of blocks for each 256 columns of a"};
    int64_t length = dtype_length(b->dtype);
    const char *rule = from_end(a, 1) == from_end(b, 2) * length
                           ? NULL
                           : depth_rules[(length > 1) + (length > SUB_BLOCK)];
    for (int axis = 3; axis <= OCELLUS_MAX_RANK; axis++)
        if (from_end(a, axis) != from_end(b, axis) && from_end(a, axis) != 1 &&
            from_end(b, axis) != 1)
            rule = "their batch axes must broadcast";
    return rule ? INVALID("a has shape %s and b has %s, but %s", geometry_shape_text(a).chars,
                          geometry_shape_text(b).chars, rule)
                : OCELLUS_OK;
}

static ocellus_status check(const problem *p) {
    TRY(check_ranks(p));
    TRY(check_shapes(&p->tensors[A], &p->tensors[B]));
    if (!has_blocks(p))
        TRY(require_primary_type_or_narrower(p, B));
    TRY(require_fits_f32(p, ALPHA));
    return require_fits_f32(p, BETA);
}

static void derive_product(const problem *p, ocellus_tensor *expected) {
    const ocellus_tensor *a = &p->tensors[A];
    const ocellus_tensor *b = &p->tensors[B];
    expected->rank = (int)larger(a->rank, b->rank);
    for (int axis = 1; axis <= expected->rank; axis++) {
        bool is_of_b = axis == 1 || (axis > 2 && from_end(a, axis) == 1);
        expected->shape[expected->rank - axis] = from_end(is_of_b ? b : a, axis);
    }
}

static const shape_rule product_shape = {derive_product, "the product with b of"};

// Of the row axes along which b stays the same, moves the longest to the innermost slot. If there
// is none, the matrices have one row, and that axis is added.
static void choose_height(layout *space) {
    int outermost = INNER_ROW + 1 - space->row_axes;
    int found = outermost - 1;
    for (int slot = outermost; slot <= INNER_ROW; slot++)
        if (space->stride[B][slot] == 0 && space->extent[slot] >= space->extent[found])
            found = slot;
    if (found < outermost) {
        space->extent[found] = 1;
        space->row_axes++;
    }
    shared_axis height = layout_axis(space, found);
    for (int slot = found; slot < INNER_ROW; slot++) {
        shared_axis inner = layout_axis(space, slot + 1);
        layout_set_axis(space, slot, &inner);
    }
    layout_set_axis(space, INNER_ROW, &height);
}

static void arrange(problem *p) {
    int last = p->tensors[C].rank - 1;
    frame f = layout_frame(p, C);
    // With an alpha of 0 there is nothing to sum, so that a NaN in a or b is not read.
    shared_axis depth = {p->scalars[ALPHA] == 0 ? 0 : from_end(&p->tensors[A], 1),
                         {[A] = f.axes[last].stride[A], [B] = f.axes[last - 1].stride[B]}};
    f.axes[last].stride[A] = 0;
    f.axes[last - 1].stride[B] = 0;
    layout_frame_rows(p, &f, BIT(last), ~0U);
    choose_height(&p->layout);
    layout_add_own_axis(&p->layout, &depth);
    SET_KERNEL_SCALARS(p, .alpha = (float)p->scalars[ALPHA], .beta = (float)p->scalars[BETA],
                       .reads_c = p->scalars[BETA] != 0);

    int64_t height = product_height(p);
    int height_class = (height > 1) + (height > 4) + (height > 16);
    p->size_class = (uint64_t)(height_class + 4 * runs_along_depth(p, A) +
                               8 * runs_along_depth(p, B) + 16 * dtype_size(p->tensors[B].dtype));
    p->sizes[0] = depth.extent;
    p->operations = 2 * (double)geometry_count(&p->tensors[C]) * (double)depth.extent;
}

static void mend_shapes(problem *p) {
    int64_t *depth = &p->tensors[A].shape[p->tensors[A].rank - 1];
    int64_t *rows = &p->tensors[B].shape[p->tensors[B].rank - 2];
    *rows = *depth / dtype_length(p->tensors[B].dtype);
    *depth = *rows * dtype_length(p->tensors[B].dtype);
}

static unsigned unread(const problem *p) {
    return (p->scalars[ALPHA] == 0 ? BIT(A) | BIT(B) : 0) | (p->scalars[BETA] == 0 ? BIT(C) : 0);
}

extern const kernel_source matmul_source;

const descriptor matmul_descriptor = {
    DESCRIBE(matmul, OCELLUS_MATMUL_INIT, activation),
    .source = &matmul_source,
    .tensors =
        {
            [A] = {FIELD(args_type, a), INPUT, FLOAT_TYPES},
            [B] = {FIELD(args_type, b), INPUT, PRIMARY_TYPE | FLOAT_TYPES | BLOCK_TYPES,
                   .may_be_packed = true},
            [C] = {FIELD(args_type, c), IN_PLACE, PRIMARY_TYPE | FLOAT_TYPES, &product_shape},
            [BIAS] = {FIELD(args_type, bias), INPUT, PRIMARY_TYPE | FLOAT_TYPES, &product_shape,
                      .broadcasts = true, .optional = true},
        },
    .scalars =
        {
            [ALPHA] = {FIELD(args_type, alpha), REAL},
            [BETA] = {FIELD(args_type, beta), REAL},
            [ACTIVATION] = {FIELD(args_type, activation), IS_ACTIVATION},
            [PRECISION] = {FIELD(args_type, precision), IS_PRECISION},
        },
    .primary = A,
    .check = check,
    .arrange = arrange,
    .unread = unread,
    .mend_shapes = mend_shapes,
    .variants = matmul_variants,
};

ocellus_status ocellus_matmul(ocellus_context *ctx, const ocellus_matmul_args *args) {
    return dispatch(ctx, &matmul_descriptor, args);
}
