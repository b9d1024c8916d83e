// The variants that take only block weights: stream_blocks for CPUs, and local_blocks for GPUs.
// Under relaxed precision they multiply bytes, where the device has an instruction for that.
#include "ops/families/tile_pipeline.h"
#include "ops/matmul/product.h"

static bool is_amd_with_sdot4(const target *on) {
    static const char *const designs[] = {"gfx906", "gfx908", "gfx90a", "gfx94", "gfx95", "gfx103"};
    for (int i = 0; i < COUNT_OF(designs); i++)
        if (text_contains(on->architecture, designs[i]))
            return true;
    return false;
}

// The macro for cl/math/byte_products.cl, or NULL if the problem is to be multiplied in f32.
static const char *byte_instruction(const problem *p, const target *on) {
    if (p->scalars[PRECISION] == 0)
        return NULL;
    if (on->is_cpu)
        return on->is_pocl && on->vector_width >= 8 ? "X86_BYTES" : NULL;
    if (on->vendor == NVIDIA && text_version(on->architecture) >= VERSION(61, 0))
        return "NVIDIA_DP4A";
    // Only AMD's own driver has the compiler's built-ins, and only it has this extension.
    if (target_has_extension(on, "cl_amd_device_attribute_query")) {
        if (text_contains(on->architecture, "gfx11") || text_contains(on->architecture, "gfx12"))
            return "AMD_SUDOT4";
        return is_amd_with_sdot4(on) ? "AMD_SDOT4" : NULL;
    }
    if (target_has_extension(on, "cl_arm_integer_dot_product_int8"))
        return "ARM_DOT";
    return target_has_extension(on, "cl_khr_integer_dot_product") ? "KHR_DOT" : NULL;
}

static int64_t record_words(const plan *out) {
    return byte_instruction(out->problem, out->target) ? BYTE_RECORD_WORDS : FLOAT_RECORD_WORDS;
}

static void define_arithmetic(launch *step, const target *on) {
    const char *instruction = byte_instruction(step->problem, on);
    if (instruction)
        launch_define(step, "BYTE_PRODUCTS", 1);
    if (instruction && (on->is_cpu || !on->is_modelled))
        launch_define(step, instruction, 1);
    if (instruction && target_has_extension(on, "avx512vnni"))
        launch_define(step, "X86_VNNI", 1);
}

// In f32, more rows are quicker through the tiles that any weights take.
static bool is_good_guess(const problem *p, const target *on) {
    return has_blocks(p) && (product_height(p) <= FEW_BLOCK_ROWS || byte_instruction(p, on));
}

enum { WIDTH, ITEMS_PER_CORE, BAND_ROWS };

static bool suggest_stream_blocks(const problem *p, const target *on, int64_t *values) {
    values[WIDTH] = on->vector_width;
    values[ITEMS_PER_CORE] = 2;
    values[BAND_ROWS] = 32;
    return is_good_guess(p, on);
}

// Each band decodes b anew, and each work-item of a band makes the same records.
static bool plan_stream_blocks(plan *out, const int *values) {
    const problem *p = out->problem;
    int64_t row_words = larger(product_depth(p) / SUB_BLOCK, 1) * record_words(out);
    if (!has_blocks(p) || row_words > MOST_RECORD_WORDS)
        return false;
    int64_t height = product_height(p);
    int64_t rows = divide_up(
        height, divide_up(height, smaller(values[BAND_ROWS], MOST_RECORD_WORDS / row_words)));
    int64_t bands = count_bands(p, rows);
    int64_t per_item = columns_per_item(out, bands, values[ITEMS_PER_CORE], values[WIDTH]);
    launch *step = launch_product(out, "stream_blocks",
                                  bands * divide_up(p->layout.columns, per_item), 1, values[WIDTH],
                                  (work_split){.band_rows = rows, .columns_per_item = per_item});
    launch_define(step, "BLOCKS_IN_LANES", 1);
    launch_define(step, "ONE_ROW", rows == 1);
    define_arithmetic(step, out->target);
    return true;
}

enum { GROUP_SIZE, ROUND_DEPTH, GROUP_ROWS, GROUPS_PER_UNIT };

// Deep rounds read long runs. Shallow ones leave local memory for more rows, and share the work of
// making the records among more columns.
static bool suggest_local_blocks(const problem *p, const target *on, int64_t *values) {
    values[GROUP_SIZE] = smaller(on->max_group_size, 256);
    values[ROUND_DEPTH] = product_height(p) > 4 ? 256 : product_height(p) > 1 ? 512 : 1024;
    values[GROUP_ROWS] = most_sums(on) / 2;
    values[GROUPS_PER_UNIT] = 2;
    return is_good_guess(p, on);
}

static bool has_aligned_runs(const problem *p, int64_t run_bytes) {
    int64_t size = dtype_size(p->tensors[B].dtype);
    int64_t starts = p->layout.offset[B] | run_bytes |
                     product_depth(p) / dtype_length(p->tensors[B].dtype) * size;
    for (int slot = 0; slot < LAYOUT_SLOTS; slot++)
        starts |= slot == DEPTH_SLOT ? 0 : p->layout.stride[B][slot] * size;
    return starts % PIECE_BYTES == 0;
}

// As many rows as are wanted, and as the registers and the local memory beside the runs allow.
static int64_t count_rows(const plan *out, int64_t wanted, int64_t row_bytes, int64_t free_bytes) {
    int64_t most =
        byte_instruction(out->problem, out->target) ? wanted : smaller(wanted, FEW_BLOCK_ROWS);
    return smaller(smaller(power_of_two_above(product_height(out->problem)), most),
                   power_of_two_below(free_bytes / row_bytes));
}

static bool plan_local_blocks(plan *out, const int *values) {
    const problem *p = out->problem;
    ocellus_dtype type = p->tensors[B].dtype;
    bool has_runs = runs_along_depth(p, B) || product_depth(p) <= dtype_length(type);
    if (!has_blocks(p) || !has_runs || p->misalignment[B] % PIECE_BYTES != 0)
        return false;
    int64_t group_size = values[GROUP_SIZE];
    int64_t round_depth = values[ROUND_DEPTH];
    int64_t columns = group_size * 2 * SUB_BLOCK / round_depth;
    int64_t run_bytes = round_depth / dtype_length(type) * dtype_size(type);
    bool is_aligned = has_aligned_runs(p, run_bytes);
    int64_t runs_bytes = (columns * RUN_PITCH(run_bytes, is_aligned) + 1) * PIECE_BYTES;
    int64_t row_bytes = round_depth / SUB_BLOCK * record_words(out) * (int64_t)sizeof(cl_uint);
    int64_t rows =
        count_rows(out, values[GROUP_ROWS], row_bytes, out->target->local_bytes - runs_bytes);
    int64_t groups = count_bands(p, rows) * divide_up(p->layout.columns, columns);
    int64_t parts = parts_within_scratch(
        out, smaller(values[GROUPS_PER_UNIT] * core_count(out->target) / groups,
                     product_depth(p) / (2 * round_depth)));
    launch *step = launch_product(out, "local_blocks", items_of_teams(groups * parts, group_size),
                                  (int)group_size, 1, (work_split){.parts = parts});
    launch_define(step, "BLOCKS_IN_LOCAL_MEMORY", 1);
    launch_define(step, "ROWS", rows);
    launch_define(step, "COLUMNS", columns);
    launch_define(step, "ROUND_DEPTH", round_depth);
    launch_define(step, "ALIGNED_RUNS", is_aligned);
    launch_define(step, "IN_PIECES", in_pieces(p, A, DEPTH_SLOT, product_depth(p)));
    define_arithmetic(step, out->target);
    step->local_bytes = runs_bytes + rows * row_bytes;
    if (rows > 1 || !byte_instruction(p, out->target))
        launch_many_registers(step, out->target);
    if (parts > 1)
        launch_epilogue(out, parts);
    return true;
}

static const parameter band_rows = PARAMETER("rows_per_band", 8, 16, 32, 64, MOST_RECORD_ROWS);
static const parameter group_rows = PARAMETER("rows_per_band", 4, 8, 16, 32);
static const parameter round_depth = PARAMETER("tile_depth", 256, 512, 1024);

const variant stream_blocks_variant = {
    "stream_blocks",
    {&cpu_width_parameter, &items_per_core_parameter, &band_rows},
    suggest_stream_blocks,
    plan_stream_blocks,
    FOR_CPUS,
    &needs_cpu_stack,
    .generation = 2,
};
const variant local_blocks_variant = {
    "local_blocks",
    {&gpu_group_size_parameter, &round_depth, &group_rows, &groups_per_unit_parameter},
    suggest_local_blocks,
    plan_local_blocks,
    FOR_GPUS,
    .generation = 2,
};
