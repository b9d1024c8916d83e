// The variant of cl/ops/convolution/winograd.cl.
#include "ops/convolution/product.h"
#include "ops/descriptors.h"

#include <stdlib.h>

enum { GROUP_SIZE };

static bool suits_winograd(const problem *p, const product *of) {
    bool suits = p->scalars[PRECISION] != 0 && of->kind != WEIGHT_GRADIENT && of->axes == 2 &&
                 of->matrices == 1 && of->depth[FLAT] > 0;
    for (int axis = 0; axis < 2; axis++) {
        const spatial_axis *along = &of->scalars.axes[axis];
        suits &= of->depth[axis] == 3 && along->phases == 1 && along->row_step == 1 &&
                 abs(along->depth_step) == 1;
    }
    return suits;
}

static int64_t count_winograd_tiles(const product *of) {
    return of->rows[FLAT] * divide_up(of->rows[0], WINOGRAD_SIDE) *
           divide_up(of->rows[1], WINOGRAD_SIDE);
}

// With few channels the transforms cost more than they save, and with few tiles the products only
// stream a filter of four times the size. On a GPU each turn must fill the device, and 16-bit
// tensors would lose more by the traffic of f32 points than they gain.
static bool suggest_winograd(const problem *p, const target *on, int64_t *values) {
    enum { LEAST_CHANNELS = 64, LEAST_TILES = 48, TASKS_PER_CORE = 4096 };
    product of = product_of(p);
    values[GROUP_SIZE] = on->is_cpu ? 16 : smaller(on->max_group_size, 128);
    int64_t channels = smaller(of.depth[FLAT], of.columns);
    int64_t tiles = count_winograd_tiles(&of);
    bool suits_gpu = problem_primary(p)->dtype == OCELLUS_F32 &&
                     tiles * channels >= TASKS_PER_CORE * core_count(on);
    return channels >= LEAST_CHANNELS && tiles >= LEAST_TILES && (on->is_cpu || suits_gpu);
}

// What all turns of a plan share.
typedef struct transforms {
    product of;
    int group_size, width;
    int64_t tiles; // In one turn.
} transforms;

static int64_t padded(const transforms *all, int64_t channels) {
    return divide_up(channels, all->width) * all->width;
}

// Points x lines x channels, where memory has each line's channels padded to whole vectors, or has
// the lines innermost.
static ocellus_tensor points_at(const transforms *all, buffer_place place, int64_t lines,
                                int64_t channels, bool has_lines_innermost) {
    int64_t pitch = padded(all, channels);
    return (ocellus_tensor){
        place.buffer,
        place.offset,
        OCELLUS_F32,
        3,
        {WINOGRAD_POINTS, lines, channels},
        {lines * pitch, has_lines_innermost ? 1 : pitch, has_lines_innermost ? lines : 1}};
}

static ocellus_tensor take_points(plan *out, const transforms *all, int64_t channels) {
    ocellus_tensor memory = plan_scratch_tensor(
        out, OCELLUS_F32, 3, (int64_t[]){WINOGRAD_POINTS, all->tiles, padded(all, channels)});
    return points_at(all, (buffer_place){memory.buffer, memory.offset}, all->tiles, channels,
                     !all->of.along_flat);
}

static void describe_transform(launch *step, const transforms *all, const ocellus_tensor *points,
                               int64_t first_tile, unsigned dense) {
    step->scratch = (buffer_place){points->buffer, points->offset};
    SET_SPLIT(step, .panel_pitch = points->strides[0], .block_rows = all->tiles,
              .first_row = first_tile);
    launch_describe_product(step, &all->of);
    launch_own_vectors(step, all->width, dense);
}

static launch *launch_transform(plan *out, const char *kernel, const transforms *all,
                                const ocellus_tensor *points, int64_t first_tile, unsigned dense) {
    launch *step = plan_launch(out, kernel, points->strides[0] / all->width, all->group_size);
    describe_transform(step, all, points, first_tile, dense);
    return step;
}

static ocellus_tensor transposed(ocellus_tensor matrices) {
    ocellus_tensor_transpose(&matrices, 1, 2, &matrices);
    return matrices;
}

static bool plan_products(plan *out, const transforms *all, ocellus_tensor inputs,
                          ocellus_tensor filter, ocellus_tensor outputs) {
    ocellus_tensor a = all->of.along_flat ? inputs : transposed(filter);
    ocellus_tensor b = all->of.along_flat ? filter : transposed(inputs);
    ocellus_tensor c = all->of.along_flat ? outputs : transposed(outputs);
    // The points use all the scratch that the plan may take, so the products get none to split
    // their depth.
    const target *on = out->target;
    target without_scratch = *on;
    without_scratch.scratch_limit = out->scratch_bytes;
    out->target = &without_scratch;
    bool is_planned =
        plan_child(out, &matmul_descriptor,
                   &(ocellus_matmul_args){.a = &a, .b = &b, .c = &c, .alpha = 1}, NULL);
    out->target = on;
    return is_planned;
}

// The points of all tiles would take more scratch than the tensors take memory. So the tiles go in
// turns through the same scratch, and each turn repeats the launches of the first one's products.
static bool plan_winograd(plan *out, const int *values) {
    enum { MOST_TURNS = 8 };
    const problem *p = out->problem;
    transforms all = {product_of(p), values[GROUP_SIZE],
                      out->target->is_cpu ? out->target->vector_width : 1};
    product *of = &all.of;
    if (!suits_winograd(p, of))
        return false;
    of->along_depth = true;
    of->along_flat |= out->target->is_cpu;
    int64_t channels = of->depth[FLAT];
    int64_t point_bytes = WINOGRAD_POINTS * (int64_t)sizeof(float);
    launch *packing = plan_packing(
        out, "winograd_filter", channels * padded(&all, of->columns) / all.width, all.group_size,
        FILTER, (uint64_t)all.width, channels * padded(&all, of->columns) * point_bytes);
    ocellus_tensor filter = points_at(&all, packing->scratch, channels, of->columns, false);
    describe_transform(packing, &all, &filter, 0, 0);

    int64_t most_tiles = (scratch_left(out) - BUFFER_ALIGNMENT) /
                         (point_bytes * (padded(&all, channels) + padded(&all, of->columns)));
    int64_t tiles = count_winograd_tiles(of);
    if (most_tiles < divide_up(tiles, MOST_TURNS))
        return false;
    all.tiles = divide_up(tiles, divide_up(tiles, most_tiles));
    ocellus_tensor inputs = take_points(out, &all, channels);
    ocellus_tensor outputs = take_points(out, &all, of->columns);
    const launch *products = NULL;
    for (int64_t first = 0; first < tiles; first += all.tiles) {
        launch *step = launch_transform(out, "winograd_source", &all, &inputs, first,
                                        dense_along(p, BIT(SOURCE), DEPTH_SLOT(FLAT)));
        launch_define(step, "IS_RAGGED", channels % all.width != 0);
        if (products)
            plan_repeat(out, products);
        else if (plan_products(out, &all, inputs, filter, outputs) &&
                 out->launches + out->launch_count == step + 2)
            products = step + 1;
        else
            return false;
        launch_transform(out, "winograd_result", &all, &outputs, first,
                         dense_outputs(p, of, false));
    }
    return true;
}

static const parameter group_size = PARAMETER("group_size", 4, 16, 32, 64, 128, 256);

const variant winograd_variant = {
    "winograd", {&group_size}, suggest_winograd, plan_winograd, FOR_ANY};
