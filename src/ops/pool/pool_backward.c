#include "ops/descriptors.h"
#include "ops/pool/windows.h"

typedef ocellus_pool_backward_args args_type;
ASSERT_ENDS_WITH(args_type, count_padding);

static ocellus_status check_backward(const problem *p) {
    TRY(check_pool(p));
    if (!is_max(p))
        return OCELLUS_OK;
    // Without dy, this is the check of a problem line whose other tensors are yet to be read.
    if (problem_has(p, SOURCE) && !problem_has(p, X))
        return INVALID("x is required for max, but missing");
    double covered = 1;
    for (EACH_SPATIAL_AXIS(axis, p))
        covered *= (double)map_pool_axis(p, axis).reach;
    if (covered > INT32_MAX)
        return FAIL(OCELLUS_UNSUPPORTED,
                    "a window covers %.0f elements, but for max must cover fewer than 2^31",
                    covered);
    return OCELLUS_OK;
}

static unsigned unread(const problem *p) {
    return is_max(p) ? 0 : BIT(X);
}

// NOLINTNEXTLINE(readability-non-const-parameter): this variant has no parameters to set.
static bool suggest_as_broadcast(const problem *p, const target *on, int64_t *values) {
    (void)on, (void)values;
    return is_global_pool(p);
}

// The gradient of a global average is dy times a constant, broadcast over each plane.
static bool plan_as_broadcast(plan *out, const int *values) {
    (void)values;
    const problem *p = out->problem;
    ocellus_tensor taps;
    ocellus_tensor windows;
    int64_t count = unfold_windows(p, &taps, &windows);
    if (is_max(p) || !is_global_pool(p) || count == 0 ||
        geometry_count(&taps) != geometry_count(&p->tensors[RESULT]))
        return false;
    ocellus_add_update_args args = {
        .dst = &p->tensors[RESULT], .delta = &p->tensors[SOURCE], .beta = 1 / (double)count};
    return plan_child(out, &add_update_descriptor, &args, NULL);
}

static const variant as_broadcast = {
    "as_broadcast", {NULL}, suggest_as_broadcast, plan_as_broadcast, FOR_ANY};

extern const kernel_source pool_source;

const descriptor pool_backward_descriptor = {
    DESCRIBE(pool_backward, OCELLUS_POOL_BACKWARD_INIT, count_padding),
    .source = &pool_source,
    .children = (const descriptor *const[]){&add_update_descriptor, NULL},
    .tensors =
        {
            [SOURCE] = {FIELD(args_type, dy), INPUT, PRIMARY_TYPE, &pooled_shape},
            [RESULT] = {FIELD(args_type, dx), OUTPUT, FLOAT_TYPES},
            [X] = {FIELD(args_type, x), INPUT, PRIMARY_TYPE, &primary_shape, .optional = true},
        },
    .scalars = {POOL_SCALARS(args_type)},
    .primary = RESULT,
    .varying = batch_of_images,
    .check = check_backward,
    .arrange = arrange_pool,
    .unread = unread,
    .mend_shapes = mend_pool_shapes,
    .variants = (const variant *const[]){&as_broadcast, TAP_VARIANTS},
};

ocellus_status ocellus_pool_backward(ocellus_context *ctx, const ocellus_pool_backward_args *args) {
    return dispatch(ctx, &pool_backward_descriptor, args);
}
