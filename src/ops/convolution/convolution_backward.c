// Its own kernels make dweight. dx is a transposed convolution with the same choice, and dbias a
// reduction.
#include "ops/convolution/product.h"
#include "ops/descriptors.h"

typedef ocellus_convolution_backward_args args_type;
ASSERT_ENDS_WITH(args_type, precision);

enum { X = SOURCE, DY = FILTER, DWEIGHT = RESULT, WEIGHT, DX, DBIAS };

static ocellus_status require_with(const problem *p, int needed, int output) {
    if (problem_has(p, needed) || !problem_has(p, output))
        return OCELLUS_OK;
    return INVALID("%s is required for %s, but missing", p->op->tensors[needed].name,
                   p->op->tensors[output].name);
}

static ocellus_status require_shape_of(const problem *p, int gradient, int of) {
    if (!problem_has(p, gradient) || !problem_has(p, of) ||
        geometry_same_shape(&p->tensors[gradient], &p->tensors[of]))
        return OCELLUS_OK;
    return INVALID("%s has shape %s, but must have %s, the shape of %s",
                   p->op->tensors[gradient].name, geometry_shape_text(&p->tensors[gradient]).chars,
                   geometry_shape_text(&p->tensors[of]).chars, p->op->tensors[of].name);
}

static int either(const problem *p, int gradient, int of) {
    return problem_has(p, gradient) ? gradient : of;
}

static bool has_product(const problem *p) {
    return problem_has(p, DX) || problem_has(p, DWEIGHT);
}

static ocellus_status check(const problem *p) {
    TRY(check_convolution_fields(p));
    TRY(require_with(p, WEIGHT, DX));
    TRY(require_with(p, X, DWEIGHT));
    TRY(require_shape_of(p, DX, X));
    TRY(require_shape_of(p, DWEIGHT, WEIGHT));
    if (has_product(p))
        TRY(check_shapes(p, either(p, DX, X), either(p, DWEIGHT, WEIGHT), DY));
    unsigned types =
        p->tensors[DY].dtype == OCELLUS_F32 ? FLOAT_TYPES : BIT(p->tensors[DY].dtype) | ONLY_F32;
    TRY(require_type(p, DWEIGHT, types, DY));
    TRY(require_type(p, DBIAS, types, DY));
    return require_primary_type_or_narrower(p, WEIGHT);
}

static bool fills(const problem *p, int output) {
    return problem_has(p, output) && geometry_count(&p->tensors[output]) > 0;
}

// The layout is that of dweight's product, or else of dx's, which then only decides the choice.
// With neither, any product of dy's size will do.
static void arrange(problem *p) {
    if (fills(p, DWEIGHT))
        arrange_product(p, WEIGHT_GRADIENT, X, DY, DWEIGHT);
    else if (fills(p, DX))
        arrange_product(p, TRANSPOSED, DY, WEIGHT, DX);
    else
        arrange_product(p, FORWARD, DY, DY, DY);
    p->operations *= fills(p, DWEIGHT) + fills(p, DX);
}

static void mend_shapes(problem *p) {
    if (!has_product(p))
        return;
    mend_convolution(p, either(p, DX, X), either(p, DWEIGHT, WEIGHT), DY);
    memmove(p->tensors[X].shape, p->tensors[either(p, DX, X)].shape, sizeof p->tensors[X].shape);
    memmove(p->tensors[WEIGHT].shape, p->tensors[either(p, DWEIGHT, WEIGHT)].shape,
            sizeof p->tensors[X].shape);
}

static bool plan_dx(plan *out, const choice *c) {
    const problem *p = out->problem;
    ocellus_convolution_transpose_args args = {.x = &p->tensors[DY],
                                               .weight = &p->tensors[WEIGHT],
                                               .y = &p->tensors[DX],
                                               .groups = (int64_t)p->scalars[GROUPS],
                                               .precision = (int64_t)p->scalars[PRECISION]};
    for (int axis = 0; axis < MOST_SPATIAL_AXES; axis++) {
        window_axis w = window_axis_of(p, FIRST_SPATIAL_AXIS + axis);
        args.stride[axis] = w.stride;
        args.dilation[axis] = w.dilation;
        args.padding_before[axis] = w.before;
        args.padding_after[axis] = w.after;
    }
    return plan_child(out, &convolution_transpose_descriptor, &args, c);
}

// A sum of f32 is not rounded to a narrower type, so that takes a copy.
static bool plan_dbias(plan *out, const choice *c) {
    const problem *p = out->problem;
    const ocellus_tensor *dy = &p->tensors[DY];
    ocellus_tensor dbias = p->tensors[DBIAS];
    dbias.rank = dy->rank;
    for (int axis = 0; axis < dy->rank; axis++) {
        dbias.shape[axis] = axis == CHANNEL_AXIS ? dy->shape[axis] : 1;
        dbias.strides[axis] = p->tensors[DBIAS].strides[0];
    }
    bool needs_copy = dy->dtype == OCELLUS_F32 && dbias.dtype != OCELLUS_F32;
    ocellus_tensor sums =
        needs_copy ? plan_scratch_tensor(out, OCELLUS_F32, dbias.rank, dbias.shape) : dbias;
    ocellus_reduce_args sum = {.x = dy, .y = &sums, .function = OCELLUS_REDUCE_SUM};
    return plan_step(out, &reduce_descriptor, &sum, c) &&
           (!needs_copy ||
            plan_step(out, &copy_descriptor, &(ocellus_copy_args){.x = &sums, .y = &dbias}, c));
}

// With dbias alone, the variants would all do the same, so only the last resort accepts.
static bool plan_gradients(plan *out, const choice *c) {
    const problem *p = out->problem;
    if (!fills(p, DX) && !fills(p, DWEIGHT) && c->variant != choice_of_last_resort(p->op).variant)
        return false;
    return (!fills(p, DX) || plan_dx(out, c)) &&
           (!fills(p, DWEIGHT) || c->variant->plan(out, c->values)) &&
           (!fills(p, DBIAS) || plan_dbias(out, c));
}

static unsigned unread(const problem *p) {
    return (problem_has(p, DWEIGHT) ? 0 : BIT(X)) | (problem_has(p, DX) ? 0 : BIT(WEIGHT));
}

extern const kernel_source convolution_source;

const descriptor convolution_backward_descriptor = {
    DESCRIBE(convolution_backward, OCELLUS_CONVOLUTION_BACKWARD_INIT, precision),
    .source = &convolution_source,
    .children = (const descriptor *const[]){&convolution_transpose_descriptor, &matmul_descriptor,
                                            &reduce_descriptor, &copy_descriptor, NULL},
    .tensors =
        {
            [X] = {FIELD(args_type, x), INPUT, PRIMARY_TYPE, .optional = true},
            [DY] = {FIELD(args_type, dy), INPUT, FLOAT_TYPES},
            [DWEIGHT] = {FIELD(args_type, dweight), OUTPUT, PRIMARY_TYPE | FLOAT_TYPES,
                         .optional = true},
            [WEIGHT] = {FIELD(args_type, weight), INPUT, PRIMARY_TYPE | FLOAT_TYPES,
                        .optional = true, .may_be_packed = true},
            [DX] = {FIELD(args_type, dx), OUTPUT, PRIMARY_TYPE, .optional = true},
            [DBIAS] = {FIELD(args_type, dbias), OUTPUT, PRIMARY_TYPE | FLOAT_TYPES, &channels_shape,
                       .optional = true},
        },
    .scalars = {CONVOLUTION_FIELDS(args_type)},
    .primary = DY,
    .varying = batch_of_images,
    .check = check,
    .arrange = arrange,
    .unread = unread,
    .mend_shapes = mend_shapes,
    .plan = plan_gradients,
    .variants = convolution_variants,
};

ocellus_status ocellus_convolution_backward(ocellus_context *ctx,
                                            const ocellus_convolution_backward_args *args) {
    return dispatch(ctx, &convolution_backward_descriptor, args);
}
