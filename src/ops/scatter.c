#include "cl/ops/scatter.h"
#include "ops/common/operator.h"
#include "ops/common/table_rows.h"
#include "ops/descriptors.h"
#include "ops/families/tunables.h"

typedef ocellus_scatter_args args_type;
ASSERT_ENDS_WITH(args_type, add);

enum { ADD };
enum { WIDTH, GROUP_SIZE };

// Up to this many indices, comparing each with all others is quicker than sorting them.
enum { FEW_ROWS = 256, FEW_GPU_ROWS = 2048 };

static bool adds(const problem *p) {
    return p->scalars[ADD] != 0;
}

static ocellus_status check(const problem *p) {
    ocellus_dtype dtype = p->tensors[Y].dtype;
    TRY(check_table(p, X));
    if (adds(p) && !dtype_is_float(dtype))
        return INVALID("y is %s, but must be %s when add is 1", dtype_name(dtype),
                       dtype_set_text(FLOAT_TYPES).chars);
    return require_type(p, X, dtype_is_float(dtype) ? FLOAT_TYPES : BIT(dtype), Y);
}

// The layout would sort the axes of the indices by x's strides, but their order decides which row
// is the last. So it is given them as one, and they are put into its slots afterwards.
static void arrange(problem *p) {
    int index_axes = p->tensors[INDICES].rank;
    const frame f = table_frame(p, X);
    frame flat = f;
    for (int axis = 0; axis < index_axes; axis++)
        flat.axes[axis] = (shared_axis){f.axes[axis].extent};
    layout_frame_rows(p, &flat, ~0U << index_axes, 0);
    layout *space = &p->layout;
    for (int axis = index_axes - 1, used = 0; axis >= 0; axis--) {
        if (f.axes[axis].extent == 1)
            continue;
        shared_axis inner = layout_axis(space, INNER_ROW - (int)larger(used - 1, 0));
        if (used > 0 && shared_axis_continues(&inner, &f.axes[axis]))
            space->extent[INNER_ROW - used + 1] *= f.axes[axis].extent;
        else
            layout_set_axis(space, INNER_ROW - used++, &f.axes[axis]);
        space->row_axes = used;
    }
    SET_KERNEL_SCALARS(p, .table_rows = p->tensors[Y].shape[0], .table_stride = p->table_stride);
}

static int usable_width(const problem *p, int wanted) {
    return p->layout.columns < 4 || p->layout.column_axes > 1 ? 1 : wanted;
}

static int64_t count_vectors(const problem *p, int wanted_width) {
    return divide_up(p->layout.columns, usable_width(p, wanted_width));
}

// y has elements even if there is no index, and then the launch has one idle work-item.
static launch *launch_rows(plan *out, const char *kernel, int64_t items, int group_size,
                           int wanted_width, work_split split) {
    const problem *p = out->problem;
    int width = usable_width(p, wanted_width);
    launch *step = plan_launch(out, kernel, clamped(items, 1, MAX_ITEMS), group_size);
    COPY_SPLIT(step, split);
    launch_vectors(step, p, width, INNER_COLUMN);
    if (!out->target->is_cpu)
        launch_define(step, "ALIGNED", width <= layout_row_alignment(p));
    return step;
}

static bool suggest_split_output_rows(const problem *p, const target *on, int64_t *values) {
    (void)p;
    values[WIDTH] = on->vector_width;
    return true;
}

// Two owners should not share a cache line, and each should have enough to be worth waking a core.
static bool plan_split_output_rows(plan *out, const int *values) {
    enum { RUN_ELEMENTS = 1024, LEAST_ELEMENTS = 16384 };
    const problem *p = out->problem;
    if (adds(p))
        return false;
    int64_t owners = smaller(p->layout.rows * p->layout.columns / LEAST_ELEMENTS,
                             smaller(p->layout.rows, out->target->compute_units));
    work_split split = {.run_bits =
                            highest_bit((uint64_t)divide_up(RUN_ELEMENTS, p->layout.columns))};
    launch_rows(out, "split_output_rows", owners, 1, values[WIDTH], split);
    return true;
}

// 16 bytes of the narrower tensor would be 32 of the other.
static void suggest_vectors(const problem *p, const target *on, int64_t *values) {
    int64_t size = larger(dtype_size(p->tensors[X].dtype), dtype_size(p->tensors[Y].dtype));
    values[WIDTH] = on->is_cpu ? on->vector_width : 16 / size;
    values[GROUP_SIZE] = suggest_group_size(on);
}

// Its comparisons grow with the square of the rows, which matters little beside long ones.
static bool suggest_group_per_row(const problem *p, const target *on, int64_t *values) {
    suggest_vectors(p, on, values);
    values[GROUP_SIZE] = on->is_cpu ? 1 : smaller(values[GROUP_SIZE], 128);
    return p->layout.rows <=
           (on->is_cpu || adds(p) ? FEW_ROWS : larger(FEW_GPU_ROWS, p->layout.columns));
}

static bool plan_group_per_row(plan *out, const int *values) {
    enum { CPU_VECTORS = 1024, GPU_VECTORS = 4, MOST_PARTS = 1024 };
    const problem *p = out->problem;
    int64_t rows = p->layout.rows;
    int64_t per_group =
        (int64_t)values[GROUP_SIZE] * (out->target->is_cpu ? CPU_VECTORS : GPU_VECTORS);
    int64_t parts = clamped(divide_up(count_vectors(p, values[WIDTH]), per_group), 1, MOST_PARTS);
    if (rows > MAX_ITEMS / (parts * values[GROUP_SIZE]))
        return false;
    launch_rows(out, "group_per_row", rows * parts * values[GROUP_SIZE], values[GROUP_SIZE],
                values[WIDTH], (work_split){.parts = parts})
        ->work = (double)rows * (double)(rows * parts + p->layout.columns);
    return true;
}

// A CPU's work-item takes a whole row, and a GPU's one vector.
static int64_t count_parts(const plan *out, int width) {
    return out->target->is_cpu ? 1 : count_vectors(out->problem, width);
}

static bool suggest_many_indices(const problem *p, const target *on, int64_t *values) {
    suggest_vectors(p, on, values);
    return true;
}

static bool plan_hash_indices(plan *out, const int *values) {
    const problem *p = out->problem;
    int64_t rows = p->layout.rows;
    if (adds(p) || rows > NARROW_INDEX_LIMIT / 4)
        return false;
    int64_t entries = power_of_two_above(2 * larger(rows, 1));
    work_split split = {count_parts(out, values[WIDTH]), highest_bit((uint64_t)entries)};
    int group_size = values[GROUP_SIZE];
    launch_rows(out, "hash_indices_clear", entries, group_size, 1, split)->keeps_inputs = true;
    launch_rows(out, "hash_indices_insert", rows, group_size, 1, split)->keeps_inputs = true;
    launch_rows(out, "hash_indices_write", rows * split.parts, group_size, values[WIDTH], split);
    plan_need_scratch(out, entries * (int64_t)sizeof(cl_int));
    return true;
}

// The children sort the rows by the low 32 bits of their indices, which is what a copy keeps.
static bool plan_sort_indices(plan *out, const int *values) {
    const problem *p = out->problem;
    const ocellus_tensor *indices = &p->tensors[INDICES];
    ocellus_tensor keys = plan_scratch_tensor(out, OCELLUS_I32, indices->rank, indices->shape);
    ocellus_tensor flat = {keys.buffer, keys.offset, OCELLUS_I32, 1, {p->layout.rows}, {1}};
    ocellus_tensor order = plan_scratch_tensor(out, OCELLUS_I64, 1, flat.shape);
    ocellus_copy_args copy = {.x = indices, .y = &keys};
    ocellus_top_k_args sort = {.x = &flat, .indices = &order, .smallest = 1};
    if (!plan_step(out, &copy_descriptor, &copy, &out->choice) ||
        !plan_step(out, &top_k_descriptor, &sort, &out->choice))
        return false;
    plan_keep_inputs(out, 0);
    work_split split = {.parts = count_parts(out, values[WIDTH])};
    launch_rows(out, "sort_indices", p->layout.rows * split.parts, values[GROUP_SIZE],
                values[WIDTH], split)
        ->scratch.offset = order.offset;
    return true;
}

static bool plan_plain(plan *out, const int *values) {
    const int one_lane[] = {1, values[0]};
    return out->problem->layout.rows <= FEW_ROWS ? plan_group_per_row(out, one_lane)
                                                 : plan_sort_indices(out, one_lane);
}

static const variant split_output_rows = {"split_output_rows",
                                          {&cpu_width_parameter},
                                          suggest_split_output_rows,
                                          plan_split_output_rows,
                                          FOR_CPUS};
static const variant group_per_row = {"group_per_row",
                                      {&width_parameter, &group_size_parameter},
                                      suggest_group_per_row,
                                      plan_group_per_row,
                                      FOR_ANY};
static const variant hash_indices = {"hash_indices",
                                     {&width_parameter, &group_size_parameter},
                                     suggest_many_indices,
                                     plan_hash_indices,
                                     FOR_GPUS};
static const variant sort_indices = {"sort_indices",
                                     {&width_parameter, &group_size_parameter},
                                     suggest_many_indices,
                                     plan_sort_indices,
                                     FOR_ANY};
static const variant plain = {"plain", {&group_size_parameter}, suggest_plain, plan_plain, FOR_ANY};
static const variant *const variants[] = {&split_output_rows, &group_per_row, &hash_indices,
                                          &sort_indices,      &plain,         NULL};

static const descriptor *const children[] = {&copy_descriptor, &top_k_descriptor, NULL};

extern const kernel_source scatter_source;

const descriptor scatter_descriptor = {
    DESCRIBE(scatter, OCELLUS_SCATTER_INIT, add),
    .source = &scatter_source,
    .children = children,
    .tensors =
        {
            [X] = {FIELD(args_type, x), INPUT, PRIMARY_TYPE | ALL_TYPES, &table_rows_shape},
            [INDICES] = {FIELD(args_type, indices), INPUT, INDEX_TYPES},
            [Y] = {FIELD(args_type, y), IN_PLACE, ALL_TYPES, .is_table = true},
        },
    .scalars = {[ADD] = {FIELD(args_type, add), IS_FLAG, .macro = "ADD"}},
    .primary = Y,
    .check = check,
    .arrange = arrange,
    .variants = variants,
};

ocellus_status ocellus_scatter(ocellus_context *ctx, const ocellus_scatter_args *args) {
    return dispatch(ctx, &scatter_descriptor, args);
}
