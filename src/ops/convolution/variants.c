// The variant for CPUs, the plain one, and the list of all.
// cl/ops/convolution/convolution.cl lists the kernels.
#include "cl/math/chains.h"
#include "ops/convolution/product.h"
#include "ops/families/register_tiles.h"

enum { BLOCK_DEPTH = TILE_PARAMETERS, BLOCK_ROWS, SKIP_UNFOLDING };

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
    values[SKIP_UNFOLDING] = 1;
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
                  values[SKIP_UNFOLDING] && is_pointwise(p, &of) && of.along_depth &&
                      of.along_flat && p->tensors[SOURCE].dtype == OCELLUS_F32);
    launch_define(step, "MAY_SPLIT", of.kind == WEIGHT_GRADIENT);
    launch_define(step, "IS_LONG", count_depth(&of) > cut.parts * MOST_UNCOMPENSATED_TERMS);
    launch_join_parts(out, cut.parts);
    return true;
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
static const parameter skip_unfolding = PARAMETER("skip_unfolding", 0, 1);

static const variant packed_tiles = {
    "packed_tiles",
    {&cpu_width_parameter, &tile_rows, &tile_vectors_parameter, &block_depth, &block_rows,
     &skip_unfolding},
    suggest_packed_tiles,
    plan_packed_tiles,
    FOR_CPUS,
    &needs_cpu_stack,
};
static const variant plain = {"plain", {&group_size_parameter}, suggest_plain, plan_plain, FOR_ANY};

const variant *const convolution_variants[] = {
    &winograd_variant,
    &direct_variant,
    &as_matmul_variant,
    &packed_tiles,
    &convolution_local_tiles,
    &convolution_matrix_tiles,
    &plain,
    NULL,
};
