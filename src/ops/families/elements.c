#include "ops/families/elements.h"

#include "cl/families/elements/elements.h"
#include "ops/families/tunables.h"
#include "runtime/tensor/dtype.h"

enum { GROUP_SIZE, WIDTH, PER_ITEM, STREAMING };

static int64_t element_count(const problem *p) {
    return p->layout.rows * p->layout.columns;
}

static bool suggest_item_per_run(const problem *p, const target *on, int64_t *values) {
    values[GROUP_SIZE] = 1;
    values[WIDTH] = on->vector_width;
    values[PER_ITEM] = suggest_per_item(on, element_count(p), 1);
    values[STREAMING] = suggest_row_streaming(p, on);
    return true;
}

static bool plan_item_per_run(plan *out, const int *values) {
    const problem *p = out->problem;
    launch *step = plan_launch(out, "item_per_run", divide_up(element_count(p), values[PER_ITEM]),
                               values[GROUP_SIZE]);
    SET_SPLIT(step, .run_length = values[PER_ITEM]);
    launch_vectors(step, p, p->layout.column_axes > 1 ? 1 : values[WIDTH], INNER_COLUMN);
    launch_streaming(step, p, values[STREAMING]);
    return true;
}

enum { TILE_WIDTH, TILE_SIDE, TILE_STREAMING };

// The first tensor that is dense down the rows and not along them, or -1.
static int transposed_tensor(const problem *p) {
    for (EACH_PRESENT(t, p))
        if (layout_spacing(&p->layout, t, INNER_COLUMN) == STRIDED &&
            layout_spacing(&p->layout, t, INNER_ROW) == DENSE)
            return t;
    return -1;
}

static bool suggest_item_per_tile(const problem *p, const target *on, int64_t *values) {
    enum { MANY_PER_CORE = 1 << 18 };
    values[TILE_WIDTH] = on->vector_width;
    values[TILE_SIDE] = element_count(p) >= MANY_PER_CORE * on->compute_units ? 256 : 64;
    values[TILE_STREAMING] = suggest_streaming(p, on);
    return p->layout.extent[INNER_ROW] >= 4;
}

// The kernels transpose squares of 32-bit lanes, either after loading them or before storing them.
// So the transposed tensor cannot have wider elements, nor be updated in place.
static bool can_transpose(const problem *p) {
    int transposed = transposed_tensor(p);
    return transposed >= 0 && dtype_size(p->tensors[transposed].dtype) <= 4 &&
           p->op->tensors[transposed].role != IN_PLACE;
}

static void define_transposed(launch *step, const problem *p) {
    int transposed = transposed_tensor(p);
    launch_define(step, "TRANSPOSED", transposed);
    launch_define(step, "IS_WRITTEN", transposed >= 0 && problem_writes(p, transposed));
}

static bool plan_item_per_tile(plan *out, const int *values) {
    const problem *p = out->problem;
    if (!can_transpose(p))
        return false;
    int side = values[TILE_SIDE];
    int64_t tiles =
        layout_row_tiles(&p->layout, side, INNER_ROW) * divide_up(p->layout.columns, side);
    launch *step = plan_launch(out, "item_per_tile", tiles, 1);
    SET_SPLIT(step, .tile_side = side);
    launch_vectors(step, p, values[TILE_WIDTH], INNER_COLUMN);
    launch_streaming(step, p, values[TILE_STREAMING] && layout_row_alignment(p) == 16);
    define_transposed(step, p);
    return true;
}

static bool suggest_item_per_square(const problem *p, const target *on, int64_t *values) {
    values[GROUP_SIZE] = suggest_group_size(on);
    values[WIDTH] = suggest_width(p, on);
    return p->layout.extent[INNER_ROW] >= 16 && p->layout.columns >= 16;
}

static bool plan_item_per_square(plan *out, const int *values) {
    const problem *p = out->problem;
    if (!can_transpose(p))
        return false;
    int width = values[WIDTH];
    int64_t tiles =
        layout_row_tiles(&p->layout, values[GROUP_SIZE] / SQUARES_ACROSS * width, INNER_ROW) *
        divide_up(p->layout.columns, (int64_t)SQUARES_ACROSS * width);
    launch *step = plan_launch(out, "item_per_square", items_of_teams(tiles, values[GROUP_SIZE]),
                               values[GROUP_SIZE]);
    SET_SPLIT(step, 0);
    launch_vectors(step, p, width, INNER_COLUMN);
    launch_define(step, "ALIGNED",
                  smaller(layout_row_alignment(p), layout_alignment(p, INNER_ROW)) >= width);
    define_transposed(step, p);
    return true;
}

static void launch_coalesced(plan *out, const char *kernel, int group_size, int width,
                             int64_t per_item) {
    const problem *p = out->problem;
    int64_t vectors = p->layout.rows * divide_up(p->layout.columns, width);
    per_item = larger(per_item, divide_up(vectors, MAX_ITEMS));
    launch *step = plan_launch(out, kernel, divide_up(vectors, per_item), group_size);
    SET_SPLIT(step, .vectors_per_item = per_item);
    launch_vectors(step, p, width, INNER_COLUMN);
    launch_define(step, "ALIGNED", width <= layout_row_alignment(p));
}

static bool suggest_coalesced(const problem *p, const target *on, int64_t *values) {
    values[GROUP_SIZE] = suggest_group_size(on);
    values[WIDTH] = suggest_width(p, on);
    values[PER_ITEM] = 1;
    return true;
}

static bool plan_coalesced(plan *out, const int *values) {
    const problem *p = out->problem;
    // Rows that are not aligned still take short vectors. Some GPUs load those at once, and the
    // others at least have their elements' loads in flight together.
    enum { UNALIGNED_WIDTH = 4 };
    int64_t width = smaller(values[WIDTH], larger(layout_row_alignment(p), UNALIGNED_WIDTH));
    // With a strided output, vectors would put neighbouring work-items' accesses further apart, and
    // spoil the coalescing.
    if (layout_spacing(&p->layout, main_output(p->op), INNER_COLUMN) == STRIDED)
        width = 1;
    launch_coalesced(out, "coalesced", values[GROUP_SIZE], (int)width, values[PER_ITEM]);
    return true;
}

static bool plan_plain(plan *out, const int *values) {
    launch_coalesced(out, "plain", values[GROUP_SIZE], 1, 1);
    return true;
}

static const parameter run_length = PARAMETER("run_length", 256, 1024, 4096, 16384, 65536, 262144);
static const parameter tile_side = PARAMETER("tile_side", 32, 64, 128, 256, 512);
static const parameter square_side = PARAMETER("width", 2, 4, 8);
static const parameter vectors_per_item = PARAMETER("vectors_per_item", 1, 2, 4, 8);

static const variant item_per_run = {
    "item_per_run",
    {&cpu_group_size_parameter, &cpu_width_parameter, &run_length, &streaming_parameter},
    suggest_item_per_run,
    plan_item_per_run,
    FOR_CPUS,
};
static const variant item_per_tile = {
    "item_per_tile",
    {&cpu_width_parameter, &tile_side, &streaming_parameter},
    suggest_item_per_tile,
    plan_item_per_tile,
    FOR_CPUS,
};
static const variant item_per_square = {
    "item_per_square",
    {&gpu_group_size_parameter, &square_side},
    suggest_item_per_square,
    plan_item_per_square,
    FOR_GPUS,
    .generation = 1,
};
static const variant coalesced = {
    "coalesced",       {&group_size_parameter, &width_parameter, &vectors_per_item},
    suggest_coalesced, plan_coalesced,
    FOR_GPUS,
};
static const variant plain = {"plain", {&group_size_parameter}, suggest_plain, plan_plain, FOR_ANY};

const variant *const element_variants[] = {&item_per_run, &coalesced, &plain, NULL};
const variant *const transposing_element_variants[] = {
    &item_per_tile, &item_per_run, &item_per_square, &coalesced, &plain, NULL};
