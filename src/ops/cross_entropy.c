#include "cl/ops/cross_entropy.h"
#include "ops/common/operator.h"
#include "ops/families/rows.h"

typedef ocellus_cross_entropy_args args_type;
ASSERT_ENDS_WITH(args_type, scale);

enum { SMOOTHING, SCALE };

static ocellus_status check(const problem *p) {
    double smoothing = p->scalars[SMOOTHING];
    TRY(require_an_axis(p, X));
    TRY(require_scalar(p, SMOOTHING, smoothing >= 0 && smoothing <= 1, "from 0 to 1"));
    return require_finite(p, SCALE);
}

static void derive_rows(const problem *p, ocellus_tensor *expected) {
    *expected = p->tensors[X];
    expected->rank--;
}

static const shape_rule rows_shape = {derive_rows, "the leading axes of", .per_row = true};

static void arrange(problem *p) {
    unsigned classes = BIT(p->tensors[X].rank - 1);
    layout_rows(p, classes, classes);
    double smoothing = p->scalars[SMOOTHING];
    double smoothed = smoothing / (double)larger(p->layout.columns, 1);
    double scale = p->scalars[SCALE];
    SET_KERNEL_SCALARS(p, .scale = (float)scale, .smoothed = (float)smoothed,
                       .of_target = (float)(scale * (1 - smoothing + smoothed)),
                       .of_other = (float)(scale * smoothed));
    p->size_class = problem_has(p, DX);
}

static const variant keep_terms = {
    "keep_terms", LONE_ROW_PARAMETERS, suggest_keep_exponentials, plan_keep_terms,
    FOR_CPUS,     &needs_cpu_stack};
static const variant *const variants[] = {&lane_per_row, &keep_terms, ROW_VARIANTS};

// Without dx the kernels only reduce. The pipelines decline then, since they end a row in the stage
// that writes it.
static bool plan_choice(plan *out, const choice *c) {
    bool has_dx = problem_has(out->problem, DX);
    int first = out->launch_count;
    bool is_pipeline = c->variant == &keep_terms || c->variant == &pipeline_rows;
    if ((is_pipeline && !has_dx) || !c->variant->plan(out, c->values))
        return false;
    for (int i = first; i < out->launch_count; i++)
        launch_define(&out->launches[smaller(i, MAX_LAUNCHES)], "WRITES_ELEMENTS", has_dx);
    return true;
}

extern const kernel_source cross_entropy_source;

const descriptor cross_entropy_descriptor = {
    DESCRIBE(cross_entropy, OCELLUS_CROSS_ENTROPY_INIT, scale),
    .source = &cross_entropy_source,
    .tensors =
        {
            [X] = {FIELD(args_type, x), INPUT, FLOAT_TYPES},
            [TARGETS] = {FIELD(args_type, targets), INPUT, INDEX_TYPES, &rows_shape},
            [DX] = {FIELD(args_type, dx), OUTPUT, PRIMARY_TYPE, &primary_shape, .optional = true,
                    .may_be = BIT(X)},
            [LOSS] = {FIELD(args_type, loss), OUTPUT, ONLY_F32, &rows_shape, .optional = true},
        },
    .scalars =
        {
            [SMOOTHING] = {FIELD(args_type, smoothing), REAL},
            [SCALE] = {FIELD(args_type, scale), REAL},
        },
    .primary = X,
    .check = check,
    .arrange = arrange,
    .plan = plan_choice,
    .variants = variants,
};

ocellus_status ocellus_cross_entropy(ocellus_context *ctx, const ocellus_cross_entropy_args *args) {
    return dispatch(ctx, &cross_entropy_descriptor, args);
}
