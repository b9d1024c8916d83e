// The variants for CPUs, the plain one, and the list of all. cl/ops/matmul/matmul.cl lists the
// kernels.
#include "ops/families/register_tiles.h"
#include "ops/families/tunables.h"
#include "ops/matmul/product.h"

// Up to FEW_ROWS, a product is limited by reading b, and packing it would not pay.
enum { SLICE_ROWS = 4, FEW_ROWS = 16 };

// Whether b is one constant matrix, with enough columns to fill its panels.
static bool can_keep_panels(const problem *p) {
    bool can = p->constant && !has_blocks(p) && product_depth(p) > 0 && p->layout.columns >= 16;
    for (int i = 0; i < p->layout.row_axes; i++)
        can &= p->layout.stride[B][INNER_ROW - i] == 0;
    return can;
}

// Whether to multiply pairs of bf16 with vdpbf16ps, which reads them where they lie in a. Only on
// AMD's processors is that known to be faster than f32.
static bool multiplies_pairs(const problem *p, const target *on, const int *values) {
    bool has_instruction = on->is_pocl && on->vendor == AMD && on->vector_width == 16;
    if (p->tensors[A].dtype != OCELLUS_BF16 || p->tensors[B].dtype != OCELLUS_BF16 ||
        values[TILE_WIDTH] != 16 || !has_instruction || !target_has_extension(on, "avx512bf16"))
        return false;
    int64_t starts = product_depth(p) | (p->layout.offset[A] | p->misalignment[A]) / 2;
    for (int slot = 0; slot < LAYOUT_SLOTS; slot++)
        starts |= slot == DEPTH_SLOT ? 0 : p->layout.stride[A][slot];
    return runs_along_depth(p, A) && starts % 2 == 0;
}

static void launch_tile(const plan *out, launch *step, const int *values) {
    launch_register_tile(step, values);
    if (!multiplies_pairs(out->problem, out->target, values))
        return;
    launch_define(step, "BF16_PAIRS", 1);
    if (!out->target->is_modelled)
        launch_define(step, "X86_BF16", 1);
}

static void launch_pack_panels(plan *out, const int *values, int64_t panels) {
    int64_t lanes = register_tile_lanes(values);
    int64_t size = multiplies_pairs(out->problem, out->target, values) ? 2 : 4;
    launch *step = plan_packing(out, "pack_panels", panels, 1, B, (uint64_t)(lanes << 8 | size),
                                panels * lanes * product_depth(out->problem) * size);
    SET_SPLIT(step, 0);
    launch_vectors(step, out->problem, values[TILE_WIDTH], INNER_COLUMN);
    launch_tile(out, step, values);
}

enum { BLOCK_DEPTH = TILE_PARAMETERS, BLOCK_ROWS };

static bool suggest_packed_tiles(const problem *p, const target *on, int64_t *values) {
    suggest_register_tile(on, p->layout.columns, values);
    values[BLOCK_DEPTH] = 512;
    values[BLOCK_ROWS] = 512;
    return true;
}

// Bands are as tall as allowed, since each packs b anew, unless that leaves cores without work.
static bool plan_packed_tiles(plan *out, const int *values) {
    const problem *p = out->problem;
    int64_t height = product_height(p);
    int64_t panels = divide_up(p->layout.columns, register_tile_lanes(values));
    int64_t to_fill = divide_up(4 * out->target->compute_units, product_count(p) * panels);
    int64_t blocks = larger(divide_up(height, values[BLOCK_ROWS]), smaller(to_fill, height / 32));
    int64_t rows = divide_up(divide_up(height, blocks), values[TILE_ROWS]) * values[TILE_ROWS];
    if (can_keep_panels(p))
        launch_pack_panels(out, values, panels);
    launch *step = launch_product(out, "packed_tiles", count_bands(p, rows) * panels, 1,
                                  values[TILE_WIDTH], (work_split){.band_rows = rows});
    launch_tile(out, step, values);
    launch_define(step, "BLOCK_DEPTH", values[BLOCK_DEPTH]);
    if (has_blocks(p))
        launch_define(step, "BLOCKS_IN_LANES", 1);
    if (can_keep_panels(p)) {
        plan_read_packed(out, step, B, OCELLUS_F32);
        launch_define(step, "PANEL", register_tile_lanes(values));
    }
    return true;
}

enum { STREAM_WIDTH, STREAM_ITEMS, STREAM_PREFETCH, STREAM_COLUMNS };

static bool suggest_stream_weights(const problem *p, const target *on, int64_t *values) {
    values[STREAM_WIDTH] = on->vector_width;
    values[STREAM_ITEMS] = 2;
    values[STREAM_PREFETCH] = 1;
    values[STREAM_COLUMNS] = product_height(p) > SLICE_ROWS ? 512 : 1024;
    // Kept panels are faster even for one row, if there are enough of them for all cores.
    if (can_keep_panels(p) && p->tensors[B].dtype == OCELLUS_F32)
        return product_height(p) <= SLICE_ROWS && p->layout.columns < 128 * on->compute_units;
    return product_height(p) <= FEW_ROWS;
}

static bool plan_stream_weights(plan *out, const int *values) {
    enum { LEAST_DEPTH = 32 };
    const problem *p = out->problem;
    if (has_blocks(p))
        return false;
    int width = values[STREAM_WIDTH];
    int64_t columns = p->layout.columns;
    // Bands of 5 to 16 rows share one program, which skips the slices that a band lacks.
    int64_t rows = smaller(product_height(p), FEW_ROWS);
    if (rows > 2)
        rows = rows > SLICE_ROWS || runs_along_depth(p, B) ? FEW_ROWS : SLICE_ROWS;
    int64_t bands = count_bands(p, rows);
    launch *step = NULL;
    int64_t parts = 1;
    if (runs_along_depth(p, B)) {
        int64_t per_item = columns_per_item(out, bands, values[STREAM_ITEMS], width);
        step =
            launch_product(out, "stream_weights_by_columns", bands * divide_up(columns, per_item),
                           1, width, (work_split){.columns_per_item = per_item});
        launch_define(step, "A_ALONG_DEPTH", runs_along_depth(p, A));
        launch_define(step, "ROWS", smaller(rows, SLICE_ROWS));
        launch_define(step, "IS_LONG", product_depth(p) > (int64_t)LANES_CHAIN_DEPTH(width));
        launch_define(step, "SLICES", divide_up(rows, SLICE_ROWS));
    } else {
        int64_t tasks = bands * divide_up(columns, values[STREAM_COLUMNS]);
        int64_t wanted = divide_up(wanted_items(out, values[STREAM_ITEMS]), tasks);
        parts = parts_within_scratch(out, smaller(wanted, product_depth(p) / LEAST_DEPTH));
        step = launch_product(out, "stream_weights_by_rows", tasks * parts, 1, width,
                              (work_split){.parts = parts});
        launch_define(step, "MOST_COLUMNS", values[STREAM_COLUMNS]);
        launch_define(step, "ROWS", rows);
    }
    launch_define(step, "PREFETCH", values[STREAM_PREFETCH]);
    if (parts > 1)
        launch_epilogue(out, parts);
    return true;
}

static bool plan_plain(plan *out, const int *values) {
    const layout *space = &out->problem->layout;
    launch_product(out, "plain", smaller(space->rows * space->columns, MAX_ITEMS), values[0], 1,
                   (work_split){.parts = 1});
    return true;
}

static const parameter block_depth = PARAMETER("block_depth", 128, 256, 512, 1024);
static const parameter block_columns = PARAMETER("block_columns", 256, 512, 1024, 4096);
static const parameter block_rows = PARAMETER("block_rows", 64, 128, 256, MOST_BAND_ROWS);

static const variant stream_weights = {
    "stream_weights",
    {&cpu_width_parameter, &items_per_core_parameter, &prefetch_parameter, &block_columns},
    suggest_stream_weights,
    plan_stream_weights,
    FOR_CPUS,
    &needs_cpu_stack,
};
static const variant packed_tiles = {
    "packed_tiles",
    {REGISTER_TILE_PARAMETERS, &block_depth, &block_rows},
    suggest_packed_tiles,
    plan_packed_tiles,
    FOR_CPUS,
    &needs_cpu_stack,
};
static const variant plain = {"plain", {&group_size_parameter}, suggest_plain, plan_plain, FOR_ANY};

const variant *const matmul_variants[] = {
    &stream_weights,
    &stream_blocks_variant,
    &packed_tiles,
    &local_blocks_variant,
    &local_tiles_variant,
    &team_per_column_variant,
    &matrix_tiles_variant,
    &clblast_variant,
    &plain,
    NULL,
};
