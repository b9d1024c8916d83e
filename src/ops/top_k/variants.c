#include "ops/top_k/variants.h"

#include "cl/ops/top_k/top_k.h"
#include "ops/common/operator.h"
#include "ops/families/tunables.h"

enum { WIDTH, GROUP_SIZE };
enum { SPAN = 1 };

// Up to this length, counting each element's place is the quickest on a GPU.
enum { SHORT_ROW = 32 };

static int64_t k_of(const problem *p) {
    return p->sizes[KEPT_SIZE];
}

static bool is_last(const work_split *pass) {
    return pass->to == IN_TENSORS;
}

// Passes write to the start of scratch and to the part after it, in turn.
static work_split next_pass(plan *out, const work_split *before, int64_t span) {
    const problem *p = out->problem;
    work_split pass = {.count = before ? before->next_count : p->layout.columns,
                       .span = span,
                       .kept = smaller(k_of(p), span),
                       .from = before ? before->to : IN_TENSORS,
                       .tasks_per_item = 1};
    pass.next_count = pass.count / span * pass.kept + smaller(pass.count % span, pass.kept);
    pass.to = pass.count <= span ? IN_TENSORS : pass.from == 0 ? p->layout.rows * pass.count : 0;
    if (!is_last(&pass))
        plan_need_scratch(out, (int64_t)sizeof(cl_ulong) *
                                   smaller(pass.to + p->layout.rows * pass.next_count,
                                           GEOMETRY_LIMIT / (int64_t)sizeof(cl_ulong)));
    return pass;
}

static int64_t count_spans(const problem *p, const work_split *pass) {
    return p->layout.rows * divide_up(pass->count, pass->span);
}

// Only x is read in vectors, so the outputs' strides and alignment make no other program.
static launch *launch_pass(plan *out, const char *kernel, const work_split *pass, int64_t items,
                           int group_size, int width) {
    problem input = *out->problem;
    input.present = BIT(X);
    bool is_dense = layout_spacing(&input.layout, X, INNER_COLUMN) == DENSE;
    launch *step = plan_launch(out, kernel, items, group_size);
    COPY_SPLIT(step, *pass);
    launch_own_vectors(step, width, is_dense ? BIT(X) : 0);
    if (!out->target->is_cpu)
        launch_define(step, "ALIGNED", width <= layout_row_alignment(&input));
    return step;
}

// For kernels whose work-items each take whole tasks of `records` records.
static void launch_items(plan *out, const char *kernel, work_split *pass, int64_t tasks,
                         int64_t records, int group_size, int width) {
    enum { COST_OF_A_RECORD = 8 }; // In elements that are only copied.
    pass->tasks_per_item =
        out->target->is_cpu ? suggest_per_item(out->target, tasks, COST_OF_A_RECORD * records) : 1;
    pass->tasks_per_item = larger(pass->tasks_per_item, divide_up(tasks, MAX_ITEMS / 2));
    launch_pass(out, kernel, pass, divide_up(tasks, pass->tasks_per_item), group_size, width);
}

static void merge_in_items(plan *out, work_split pass, int64_t segment, int group_size) {
    while (!is_last(&pass)) {
        pass = next_pass(out, &pass, 2 * pass.kept);
        pass.segment = segment;
        launch_items(out, "merge_segments", &pass,
                     count_spans(out->problem, &pass) * divide_up(pass.kept, segment),
                     smaller(pass.kept, segment), group_size, 1);
    }
}

static void plan_for_cpu(plan *out, const char *kernel, int64_t span, int width) {
    enum { SEGMENT = 8192 };
    work_split pass = next_pass(out, NULL, span);
    launch_items(out, kernel, &pass, count_spans(out->problem, &pass), smaller(span, pass.count), 1,
                 width);
    merge_in_items(out, pass, SEGMENT, 1);
}

static bool suggest_item_with_heap(const problem *p, const target *on, int64_t *values) {
    enum { COLUMNS_PER_KEPT = 32, SMALL_K = 24 };
    values[WIDTH] = on->vector_width;
    return k_of(p) <= larger(p->layout.columns / COLUMNS_PER_KEPT, SMALL_K);
}

// A row is split only if a core would be idle, and the parts outweigh a second launch.
static bool plan_item_with_heap(plan *out, const int *values) {
    enum { SHORTEST_PART = 1 << 17 };
    const layout *space = &out->problem->layout;
    if (k_of(out->problem) > LARGEST_HEAP)
        return false;
    int64_t parts =
        smaller(out->target->compute_units / space->rows, space->columns / SHORTEST_PART);
    plan_for_cpu(out, "item_with_heap", divide_up(space->columns, larger(parts, 1)), values[WIDTH]);
    return true;
}

static bool suggest_radix_sort(const problem *p, const target *on, int64_t *values) {
    values[WIDTH] = on->vector_width;
    values[SPAN] = larger(p->layout.rows * p->layout.columns / on->compute_units, 8192);
    return true;
}

static bool plan_radix_sort(plan *out, const int *values) {
    plan_for_cpu(out, "radix_sort", values[SPAN], values[WIDTH]);
    return true;
}

// A group for each task, with local memory for so many records for each of its work-items.
static void launch_groups(plan *out, const char *kernel, const work_split *pass, int64_t tasks,
                          int group_size, int width, int64_t records) {
    launch_pass(out, kernel, pass, items_of_teams(tasks, group_size), group_size, width)
        ->local_bytes = (group_size * records + 2) * (int64_t)sizeof(cl_ulong);
}

static bool suggest_groups(const problem *p, const target *on, int64_t wanted, int64_t *values) {
    values[WIDTH] = suggest_width(p, on);
    values[GROUP_SIZE] = smaller(power_of_two_above(wanted), suggest_group_size(on));
    return p->layout.columns > SHORT_ROW;
}

static bool suggest_group_with_threshold(const problem *p, const target *on, int64_t *values) {
    int64_t wanted = larger(divide_up(p->layout.columns, SELECTED_PER_ITEM), 2 * k_of(p));
    return suggest_groups(p, on, wanted, values) && 4 * k_of(p) <= p->layout.columns;
}

static bool plan_group_with_threshold(plan *out, const int *values) {
    if (2 * k_of(out->problem) > values[GROUP_SIZE])
        return false;
    work_split pass;
    const work_split *before = NULL;
    do {
        pass = next_pass(out, before, (int64_t)values[GROUP_SIZE] * SELECTED_PER_ITEM);
        launch_groups(out, "group_with_threshold", &pass, count_spans(out->problem, &pass),
                      values[GROUP_SIZE], values[WIDTH], SELECTED_PER_ITEM / 2 + 1);
        before = &pass;
    } while (!is_last(&pass));
    return true;
}

static bool suggest_merge_sort(const problem *p, const target *on, int64_t *values) {
    return suggest_groups(p, on, divide_up(p->layout.columns, SORTED_PER_ITEM), values);
}

static bool plan_merge_sort(plan *out, const int *values) {
    int group_size = values[GROUP_SIZE];
    int64_t tile = (int64_t)group_size * SORTED_PER_ITEM;
    work_split pass = next_pass(out, NULL, tile);
    launch_groups(out, "merge_sort_tiles", &pass, count_spans(out->problem, &pass), group_size,
                  values[WIDTH], SORTED_PER_ITEM + 1);
    while (!is_last(&pass)) {
        pass = next_pass(out, &pass, 2 * pass.kept);
        pass.segment = tile;
        launch_groups(out, "merge_sort_runs", &pass,
                      count_spans(out->problem, &pass) * divide_up(pass.kept, tile), group_size, 1,
                      SORTED_PER_ITEM + 1);
    }
    return true;
}

static bool plan_plain(plan *out, const int *values) {
    const layout *space = &out->problem->layout;
    work_split pass = next_pass(out, NULL, SHORT_ROW);
    launch_items(out, "plain", &pass, space->rows * space->columns, SHORT_ROW, values[0], 1);
    merge_in_items(out, pass, SHORT_ROW, values[0]);
    return true;
}

static const parameter radix_span = PARAMETER("part_length", 2048, 8192, LONGEST_RADIX_SPAN);
static const parameter gpu_width = PARAMETER("width", 1, 2, 4, SORTED_PER_ITEM);

static const variant item_with_heap = {
    "item_with_heap", {&cpu_width_parameter}, suggest_item_with_heap, plan_item_with_heap,
    FOR_CPUS,         &needs_cpu_stack};
static const variant radix_sort = {"radix_sort",       {&cpu_width_parameter, &radix_span},
                                   suggest_radix_sort, plan_radix_sort,
                                   FOR_CPUS,           &needs_cpu_stack};
static const variant group_with_threshold = {"group_with_threshold",
                                             {&gpu_width, &gpu_group_size_parameter},
                                             suggest_group_with_threshold,
                                             plan_group_with_threshold,
                                             FOR_GPUS};
static const variant merge_sort = {"merge_sort",
                                   {&gpu_width, &gpu_group_size_parameter},
                                   suggest_merge_sort,
                                   plan_merge_sort,
                                   FOR_GPUS};
static const variant plain = {"plain", {&group_size_parameter}, suggest_plain, plan_plain, FOR_ANY};

const variant *const top_k_variants[] = {&item_with_heap, &radix_sort, &group_with_threshold,
                                         &merge_sort,     &plain,      NULL};
