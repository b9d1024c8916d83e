#include "ops/descriptors.h"
#include "ops/pool/windows.h"

typedef ocellus_pool_args args_type;
ASSERT_ENDS_WITH(args_type, count_padding);

// A reduction shares a large window among work-items, which the family's variants do not.
// NOLINTNEXTLINE(readability-non-const-parameter): this variant has no parameters to set.
static bool suggest_as_reduction(const problem *p, const target *on, int64_t *values) {
    (void)values;
    enum { LARGE_WINDOW = 1024 };
    ocellus_tensor taps;
    ocellus_tensor windows;
    bool has_vectors_of_channels = on->is_cpu && is_channels_last(problem_primary(p));
    return (is_global_pool(p) && !has_vectors_of_channels) ||
           unfold_windows(p, &taps, &windows) > LARGE_WINDOW;
}

static bool plan_as_reduction(plan *out, const int *values) {
    (void)values;
    ocellus_tensor taps;
    ocellus_tensor windows;
    ocellus_reduce_args args = {
        .x = &taps,
        .y = &windows,
        .function = is_max(out->problem) ? OCELLUS_REDUCE_MAX : OCELLUS_REDUCE_MEAN,
    };
    return unfold_windows(out->problem, &taps, &windows) > 0 &&
           plan_child(out, &reduce_descriptor, &args, NULL);
}

static const variant as_reduction = {
    "as_reduction", {NULL}, suggest_as_reduction, plan_as_reduction, FOR_ANY};

extern const kernel_source pool_source;

const descriptor pool_descriptor = {
    DESCRIBE(pool, OCELLUS_POOL_INIT, count_padding),
    .source = &pool_source,
    .children = (const descriptor *const[]){&reduce_descriptor, NULL},
    .tensors =
        {
            [SOURCE] = {FIELD(args_type, x), INPUT, FLOAT_TYPES},
            [RESULT] = {FIELD(args_type, y), OUTPUT, PRIMARY_TYPE, &pooled_shape},
        },
    .scalars = {POOL_SCALARS(args_type)},
    .primary = SOURCE,
    .varying = batch_of_images,
    .check = check_pool,
    .arrange = arrange_pool,
    .mend_shapes = mend_pool_shapes,
    .variants = (const variant *const[]){&as_reduction, TAP_VARIANTS},
};

ocellus_status ocellus_pool(ocellus_context *ctx, const ocellus_pool_args *args) {
    return dispatch(ctx, &pool_descriptor, args);
}
