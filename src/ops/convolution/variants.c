// The variant for CPUs, the one that is a matmul, the plain one, and the list of all.
// cl/ops/convolution/convolution.cl lists the kernels.
#include "cl/math/chains.h"
#include "ops/convolution/product.h"
#include "ops/descriptors.h"
#include "ops/families/register_tiles.h"

// Whether each row meets one pixel of the source, which is not padding.
static bool is_pointwise(const problem *p, const product *of) {
    bool is_inside = of->phases == 1;
    for (int axis = 0; axis < MOST_AXES; axis++) {
        const spatial_axis *along = &of->scalars.axes[axis];
        is_inside &=
            along->origin == 0 && along->phases == 1 &&
            (of->rows[axis] - 1) * along->row_step + (of->depth[axis] - 1) * along->depth_step <
                along->extent;
    }
    return is_inside && count_taps(p) == 1;
}

enum { BLOCK_DEPTH = TILE_PARAMETERS, BLOCK_ROWS, IN_PLACE_ROWS };

static bool suggest_packed_tiles(const problem *p, const target *on, int64_t *values) {
    product of = product_of(p);
    suggest_register_tile(on, of.columns, values);
    // Three vectors fill AVX's registers as well as two do, and five rows nearly as well as six.
    int64_t vectors = divide_up(of.columns, values[TILE_WIDTH]);
    if (vectors % values[TILE_VECTORS] != 0 && vectors % 3 == 0) {
        values[TILE_ROWS] = values[TILE_WIDTH] == 8 ? 4 : 8;
        values[TILE_VECTORS] = 3;
    }
    int64_t rows = count_rows(&of);
    if (values[TILE_ROWS] == 6 && divide_up(rows, 6) * 6 * 15 > divide_up(rows, 5) * 5 * 16)
        values[TILE_ROWS] = 5;
    values[BLOCK_DEPTH] = of.along_depth ? 256 : 128;
    values[BLOCK_ROWS] = of.along_depth && p->constant ? 96 : 192;
    values[IN_PLACE_ROWS] = 1;
    return true;
}

// How a problem is cut among work-items.
typedef struct blocking {
    int64_t rows, row_blocks, panels, column_blocks, parts;
} blocking;

// Blocks are as large as allowed, since each unfolds its rows and reads its panels anew. To give
// the cores equal work, they are then cut along whichever that costs least.
static blocking cut_into_blocks(const plan *out, const product *of, const int *values) {
    enum { ITEMS_PER_CORE = 4, LEAST_DEPTH = 1024 };
    int64_t cores = out->target->compute_units;
    int64_t lanes = register_tile_lanes(values);
    int64_t tiles = divide_up(count_rows(of), values[TILE_ROWS]);
    int64_t panels = divide_up(of->columns, lanes);
    int64_t down = divide_up(tiles, divide_up(values[BLOCK_ROWS], values[TILE_ROWS]));
    int64_t across = divide_up(panels, MOST_BLOCK_COLUMNS(values[BLOCK_ROWS]) / lanes);
    int64_t most_parts =
        of->kind == WEIGHT_GRADIENT ? allowed_parts(out, count_depth(of) / LEAST_DEPTH) : 1;
    int64_t parts = 1;
    for (int64_t items; (items = of->matrices * down * across * parts) < ITEMS_PER_CORE * cores &&
                        items % cores != 0;) {
        if (parts < most_parts)
            parts++;
        else if (across < panels &&
                 (down >= tiles || panels * lanes / across > 2 * tiles * values[TILE_ROWS] / down))
            across++;
        else if (down < tiles)
            down++;
        else
            break;
    }
    int64_t rows = divide_up(tiles, down) * values[TILE_ROWS];
    int64_t each = divide_up(panels, across);
    return (blocking){rows, divide_up(count_rows(of), rows), each, divide_up(panels, each), parts};
}

static bool plan_packed_tiles(plan *out, const int *values) {
    enum { MANY_BLOCKS = 4 };
    const problem *p = out->problem;
    product of = product_of(p);
    int64_t lanes = register_tile_lanes(values);
    blocking cut = cut_into_blocks(out, &of, values);
    int64_t pitch = p->constant || cut.row_blocks >= MANY_BLOCKS
                        ? launch_pack_filter(out, &of, lanes, true)
                        : 0;
    launch *step = plan_launch(out, "packed_tiles",
                               of.matrices * cut.row_blocks * cut.column_blocks * cut.parts, 1);
    SET_SPLIT(step, .matrices = of.matrices, .panel_pitch = pitch, .parts = cut.parts,
              .result_count = geometry_count(&p->tensors[RESULT]), .row_blocks = cut.row_blocks,
              .block_rows = cut.rows, .columns = cut.panels * lanes);
    bool along_rows = result_runs_along_rows(p, &of);
    launch_describe_product(step, &of);
    launch_own_vectors(step, values[TILE_WIDTH],
                       launch_source_runs(step, &of, of.along_depth) |
                           dense_outputs(p, &of, along_rows));
    launch_read_panels(out, step, lanes, true, pitch);
    launch_register_tile(step, values);
    launch_define(step, "BLOCK_DEPTH", values[BLOCK_DEPTH]);
    launch_define(step, "BLOCK_ROWS", values[BLOCK_ROWS]);
    launch_define(step, "RESULT_ALONG_ROWS", along_rows);
    launch_define(step, "IN_PLACE",
                  values[IN_PLACE_ROWS] && is_pointwise(p, &of) && of.along_depth &&
                      of.along_flat && p->tensors[SOURCE].dtype == OCELLUS_F32);
    launch_define(step, "MAY_SPLIT", of.kind == WEIGHT_GRADIENT);
    launch_define(step, "IS_LONG", count_depth(&of) > cut.parts * MOST_UNCOMPENSATED_TERMS);
    launch_join_parts(out, cut.parts);
    return true;
}

// On a CPU, packed_tiles is as fast with channels-last, unless transposing the weight gradient
// would outweigh its products.
// NOLINTNEXTLINE(readability-non-const-parameter): every variant has this signature.
static bool suggest_matmul(const problem *p, const target *on, int64_t *values) {
    enum { SHALLOW = 256 };
    (void)values;
    product of = product_of(p);
    const int64_t *strides = p->layout.stride[SOURCE];
    bool has_dense_pixels =
        !of.is_channels_last && p->scalars[STRIDE] == 1 && strides[ROW_SLOT(1)] == of.rows[0];
    if (of.kind == WEIGHT_GRADIENT)
        return on->is_cpu && (!of.is_channels_last || count_depth(&of) <= SHALLOW);
    return has_dense_pixels || (of.is_channels_last && !on->is_cpu);
}

// The batch and the pixels of an operand as few axes as they can be, outermost first.
typedef struct pixel_axes {
    int count;
    shared_axis each[MOST_DIGITS];
} pixel_axes;

static pixel_axes merge_pixels(const problem *p, const product *of) {
    bool is_gradient = of->kind == WEIGHT_GRADIENT;
    pixel_axes axes = {0};
    for (int d = FLAT; d >= 0; d--) {
        shared_axis axis = layout_axis(&p->layout, is_gradient ? DEPTH_SLOT(d) : ROW_SLOT(d));
        if (axis.extent == 1)
            continue;
        if (d < FLAT)
            axis.stride[SOURCE] *=
                is_gradient ? of->scalars.axes[d].depth_step : of->scalars.axes[d].row_step;
        if (axes.count > 0 && shared_axis_continues(&axis, &axes.each[axes.count - 1]))
            axis.extent *= axes.each[--axes.count].extent;
        axes.each[axes.count++] = axis;
    }
    if (axes.count == 0)
        axes.each[axes.count++] = (shared_axis){1};
    return axes;
}

// A tensor as groups, outer pixel axes, and a matrix.
static ocellus_tensor as_matrices(const problem *p, const product *of, int t,
                                  const pixel_axes *pixels, const shared_axis *down,
                                  const shared_axis *across) {
    ocellus_tensor view = p->tensors[t];
    shared_axis groups = {of->scalars.groups};
    groups.stride[t] = of->scalars.group_strides[t];
    view.rank = pixels->count + 2;
    for (int i = 0; i < view.rank; i++) {
        const shared_axis *axis = i == 0               ? &groups
                                  : i < pixels->count  ? &pixels->each[i - 1]
                                  : i == pixels->count ? down
                                                       : across;
        view.shape[i] = axis->extent;
        view.strides[i] = axis->stride[t];
    }
    return view;
}

// The result's adjacent elements become the columns of matmul's c.
static bool plan_matmul(plan *out, const int *values) {
    (void)values;
    const problem *p = out->problem;
    product of = product_of(p);
    if (!is_pointwise(p, &of) || count_depth(&of) == 0)
        return false;
    bool is_gradient = of.kind == WEIGHT_GRADIENT;
    pixel_axes pixels = merge_pixels(p, &of);
    shared_axis channels = layout_axis(&p->layout, is_gradient ? ROW_SLOT(FLAT) : DEPTH_SLOT(FLAT));
    shared_axis columns = layout_axis(&p->layout, INNER_COLUMN);
    const shared_axis *rows = is_gradient ? &channels : &pixels.each[pixels.count - 1];
    const shared_axis *depth = is_gradient ? &pixels.each[0] : &channels;
    bool is_swapped = rows->stride[RESULT] == 1;
    const shared_axis *down = is_swapped ? &columns : rows;
    const shared_axis *across = is_swapped ? rows : &columns;

    // Beside c itself, matmul adds only one tensor.
    bool has_bias = !is_gradient && problem_has(p, BIAS);
    bool has_residual = !is_gradient && problem_has(p, RESIDUAL) && !p->same_as[RESULT];
    ocellus_tensor a = as_matrices(p, &of, is_swapped ? FILTER : SOURCE, &pixels, down, depth);
    ocellus_tensor b = as_matrices(p, &of, is_swapped ? SOURCE : FILTER, &pixels, depth, across);
    ocellus_tensor c = as_matrices(p, &of, RESULT, &pixels, down, across);
    ocellus_tensor added = as_matrices(p, &of, has_bias ? BIAS : RESIDUAL, &pixels, down, across);
    ocellus_matmul_args args = {.a = &a,
                                .b = &b,
                                .c = &c,
                                .bias = has_bias || has_residual ? &added : NULL,
                                .alpha = 1,
                                .beta = p->same_as[RESULT] != 0,
                                .activation = (int64_t)p->scalars[ACTIVATION],
                                .precision = (int64_t)p->scalars[PRECISION]};
    return !(has_bias && has_residual) && (!is_gradient || pixels.count == 1) &&
           plan_child(out, &matmul_descriptor, &args, NULL) &&
           out->scratch_bytes - out->scratch_taken <= larger(scratch_left(out), 0);
}

static bool plan_plain(plan *out, const int *values) {
    product of = product_of(out->problem);
    of.along_depth = of.along_flat = false;
    launch *step = plan_launch(
        out, "plain", smaller(of.matrices * count_rows(&of) * of.columns, MAX_ITEMS), values[0]);
    SET_SPLIT(step, .matrices = of.matrices, .block_rows = count_rows(&of));
    launch_describe_product(step, &of);
    launch_own_vectors(step, 1, 0);
    return true;
}

static const parameter tile_rows = PARAMETER("tile_rows", 4, 5, 6, 7, 8, 12, 14);
static const parameter block_depth = PARAMETER("block_depth", 64, 128, 256);
static const parameter block_rows = PARAMETER("block_rows", 24, 48, 96, 192);
static const parameter in_place = PARAMETER("in_place", 0, 1);

static const variant packed_tiles = {
    "packed_tiles",
    {&cpu_width_parameter, &tile_rows, &tile_vectors_parameter, &block_depth, &block_rows,
     &in_place},
    suggest_packed_tiles,
    plan_packed_tiles,
    FOR_CPUS,
    &needs_cpu_stack,
};
static const variant matmul = {"matmul", {NULL}, suggest_matmul, plan_matmul, FOR_ANY};
static const variant plain = {"plain", {&group_size_parameter}, suggest_plain, plan_plain, FOR_ANY};

const variant *const convolution_variants[] = {
    &winograd_variant,        &direct_variant,           &matmul, &packed_tiles,
    &convolution_local_tiles, &convolution_matrix_tiles, &plain,  NULL,
};
