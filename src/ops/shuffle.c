// A shuffle has no kernels. Its plan draws a permutation, and gathers the rows in that order.
#include "ops/common/first_axis.h"
#include "ops/common/operator.h"
#include "ops/descriptors.h"
#include "ops/random_permutation/variants.h"

typedef ocellus_shuffle_args args_type;
ASSERT_ENDS_WITH(args_type, indices);

enum { X, Y, INDICES };

static ocellus_status check(const problem *p) {
    TRY(check_first_axis(p));
    return require_holds_indices(p, INDICES, p->tensors[X].shape[0]);
}

// The permutation is drawn straight into `indices`. It goes to scratch if that tensor is absent, or
// if kernels may not read it.
static bool plan_shuffle(plan *out, const choice *drawn) {
    const problem *p = out->problem;
    const int64_t *rows = &p->tensors[X].shape[0];
    bool needs_copy = problem_has(p, INDICES) && (p->write_only & BIT(INDICES));
    ocellus_tensor order =
        problem_has(p, INDICES) && !needs_copy
            ? p->tensors[INDICES]
            : plan_scratch_tensor(out, *rows <= INT32_MAX ? OCELLUS_I32 : OCELLUS_I64, 1, rows);
    ocellus_rng rng = p->rng;
    ocellus_random_permutation_args draw = {.rng = &rng, .y = &order};
    ocellus_gather_args move = {.x = &p->tensors[X], .indices = &order, .y = &p->tensors[Y]};
    ocellus_copy_args copy = {.x = &order, .y = &p->tensors[INDICES]};
    return plan_child(out, &random_permutation_descriptor, &draw, drawn) &&
           plan_step(out, &gather_descriptor, &move, drawn) &&
           (!needs_copy || plan_step(out, &copy_descriptor, &copy, drawn));
}

static const descriptor *const children[] = {&random_permutation_descriptor, &gather_descriptor,
                                             &copy_descriptor, NULL};

const descriptor shuffle_descriptor = {
    DESCRIBE(shuffle, OCELLUS_SHUFFLE_INIT, indices),
    .children = children,
    .tensors =
        {
            [X] = {FIELD(args_type, x), INPUT, ALL_TYPES},
            [Y] = {FIELD(args_type, y), OUTPUT, PRIMARY_TYPE, &primary_shape},
            [INDICES] = {FIELD(args_type, indices), OUTPUT, INDEX_TYPES, &first_axis_shape,
                         .optional = true},
        },
    .primary = X,
    .rng_offset = offsetof(args_type, rng),
    .draws_rows = true,
    .check = check,
    .arrange = arrange_first_axis,
    .plan = plan_shuffle,
    .variants = permutation_variants,
};

ocellus_status ocellus_shuffle(ocellus_context *ctx, const ocellus_shuffle_args *args) {
    return dispatch(ctx, &shuffle_descriptor, args);
}
