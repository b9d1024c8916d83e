#include "cl/ops/random_categorical.h"
#include "ops/common/operator.h"
#include "ops/families/tunables.h"

typedef ocellus_random_categorical_args args_type;
ASSERT_ENDS_WITH(args_type, y);

enum { GROUP_SIZE, WIDTH };

static ocellus_status check(const problem *p) {
    const ocellus_tensor *weights = &p->tensors[WEIGHTS];
    TRY(require_an_axis(p, WEIGHTS));
    int last = weights->rank - 1;
    ocellus_tensor expected = *weights;
    expected.shape[last] = p->tensors[Y].shape[last];
    if (!geometry_same_shape(&p->tensors[Y], &expected))
        return INVALID(
            "y has shape %s, but must have that of weights, %s, apart from the last extent",
            geometry_shape_text(&p->tensors[Y]).chars, geometry_shape_text(weights).chars);
    return require_holds_indices(p, Y, weights->shape[last]);
}

static int64_t count_categories(const problem *p) {
    return p->tensors[WEIGHTS].shape[p->tensors[WEIGHTS].rank - 1];
}

static void arrange(problem *p) {
    int last = p->tensors[WEIGHTS].rank - 1;
    int64_t categories = count_categories(p);
    layout_rows(p, BIT(last), BIT(last));
    p->sizes[0] = categories;
    SET_KERNEL_SCALARS(p, .rng = problem_random_state(p), .categories = categories,
                       .weight_stride = categories > 1 ? p->tensors[WEIGHTS].strides[last] : 0,
                       .weight_bits = 62 - lowest_bit((uint64_t)power_of_two_above(categories)));
}

static void launch_draws(plan *out, const char *kernel, int group_size, int width, int64_t per_item,
                         bool has_tables) {
    const problem *p = out->problem;
    int64_t samples = p->layout.rows * p->layout.columns;
    per_item = larger(per_item, divide_up(samples, MAX_ITEMS));
    launch *step = plan_launch(out, kernel, divide_up(samples, per_item), group_size);
    SET_SPLIT(step, .samples_per_item = per_item, .has_tables = has_tables);
    step->work = has_tables ? 0 : (double)samples * (double)count_categories(p);
    launch_vectors(step, p, width, INNER_COLUMN);
}

// Returns false for rows of one span, which need no table.
static bool launch_tables(plan *out, const char *kernel, int group_size, int width) {
    const problem *p = out->problem;
    if (count_categories(p) <= SPAN)
        return false;
    launch *step = plan_launch(out, kernel, items_of_teams(p->layout.rows, group_size), group_size);
    SET_SPLIT(step, 0);
    launch_vectors(step, p, width, INNER_COLUMN);
    plan_need_scratch(out, p->layout.rows * (divide_up(count_categories(p), SPAN) + 1) *
                               (int64_t)sizeof(uint64_t));
    return true;
}

static bool suggest_item_per_row(const problem *p, const target *on, int64_t *values) {
    (void)p;
    values[GROUP_SIZE] = 1;
    values[WIDTH] = on->vector_width;
    return true;
}

static bool plan_item_per_row(plan *out, const int *values) {
    const layout *space = &out->problem->layout;
    bool has_tables = launch_tables(out, "item_per_row", 1, values[WIDTH]);
    launch_draws(out, "draw", values[GROUP_SIZE], values[WIDTH],
                 suggest_per_item(out->target, space->rows * space->columns, SPAN), has_tables);
    return true;
}

static bool suggest_group_per_row(const problem *p, const target *on, int64_t *values) {
    values[GROUP_SIZE] = smaller(larger(count_categories(p) / SPAN, 32), suggest_group_size(on));
    values[WIDTH] = 4;
    return true;
}

static bool plan_group_per_row(plan *out, const int *values) {
    bool has_tables = launch_tables(out, "group_per_row", values[GROUP_SIZE], values[WIDTH]);
    launch_draws(out, "draw", values[GROUP_SIZE], values[WIDTH], 1, has_tables);
    return true;
}

static bool plan_plain(plan *out, const int *values) {
    launch_draws(out, "plain", values[GROUP_SIZE], 1, 1, false);
    return true;
}

static const variant item_per_row = {"item_per_row",
                                     {&cpu_group_size_parameter, &cpu_width_parameter},
                                     suggest_item_per_row,
                                     plan_item_per_row,
                                     FOR_CPUS};
static const variant group_per_row = {"group_per_row",
                                      {&group_size_parameter, &width_parameter},
                                      suggest_group_per_row,
                                      plan_group_per_row,
                                      FOR_GPUS};
static const variant plain = {"plain", {&group_size_parameter}, suggest_plain, plan_plain, FOR_ANY};
static const variant *const variants[] = {&item_per_row, &group_per_row, &plain, NULL};

extern const kernel_source random_categorical_source;

const descriptor random_categorical_descriptor = {
    DESCRIBE(random_categorical, OCELLUS_RANDOM_CATEGORICAL_INIT, y),
    .source = &random_categorical_source,
    .tensors =
        {
            [WEIGHTS] = {FIELD(args_type, weights), INPUT, FLOAT_TYPES},
            [Y] = {FIELD(args_type, y), OUTPUT, INDEX_TYPES},
        },
    .primary = Y,
    .rng_offset = offsetof(args_type, rng),
    .is_compute_bound = true,
    .check = check,
    .arrange = arrange,
    .variants = variants,
};

ocellus_status ocellus_random_categorical(ocellus_context *ctx,
                                          const ocellus_random_categorical_args *args) {
    return dispatch(ctx, &random_categorical_descriptor, args);
}
