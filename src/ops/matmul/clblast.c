// CLBlast's GEMM as a variant. The variant's parameters set CLBlast's tuning parameters.
//
// Only what is known to be right is used. Its half precision sums in half, so it gets f32 alone.
// Its strided batches go wrong with offsets, so a batch is a loop. GEMMK stays 0, since the other
// kernel goes wrong on oblong tiles, and the direct kernel loads single elements, which any offset
// allows. Its kernels add the whole depth in one chain, so each call gets only a chain's length of
// it.
#include "base/error.h"
#include "ops/families/tunables.h"
#include "ops/matmul/clblast_library.h"
#include "ops/matmul/product.h"
#include "runtime/tensor/geometry.h"

// A spec's defines are a choice's values, in this order.
enum { GROUP_SIDE, TILE_SIDE, TILE_DEPTH, WIDTH, LOCAL_MEMORY, DIRECT, PARAMETER_COUNT };

// Each chain of each product in a batch is a call of its own, which costs the host time.
enum { MOST_CALLS = 1024 };

static ocellus_status clblast_status(const char *function, int code) {
    if (code == CL_BUILD_PROGRAM_FAILURE)
        return FAIL(OCELLUS_BUILD_FAILED, "%s could not build its kernels", function);
    if (code == CLBLAST_INVALID_LOCAL_MEMORY_USE || code == CL_INVALID_WORK_GROUP_SIZE ||
        code == CL_INVALID_WORK_ITEM_SIZE || code == CL_OUT_OF_RESOURCES)
        return FAIL(OCELLUS_UNSUPPORTED, "%s needs more than the device has (%d)", function, code);
    return opencl_status(function, code);
}

typedef struct setting {
    const char *name;
    size_t value;
} setting;

static ocellus_status override(cl_device_id id, const char *kernel, const setting *settings,
                               int count) {
    const char *names[16];
    size_t values[COUNT_OF(names)];
    for (int i = 0; i < count; i++) {
        names[i] = settings[i].name;
        values[i] = settings[i].value;
    }
    return clblast_status("CLBlastOverrideParameters",
                          clblast_load()->override_parameters(id, kernel, CLBLAST_SINGLE,
                                                              (size_t)count, names, values));
}

// This is done for every call, since the program may use CLBlast too. Of its direct and indirect
// kernels, the one that will not run gets fixed values, since each new set of values makes CLBlast
// compile both again.
static ocellus_status apply_parameters(cl_device_id id, const kernel_spec *spec) {
    size_t chosen[PARAMETER_COUNT];
    for (int i = 0; i < PARAMETER_COUNT; i++)
        chosen[i] = (size_t)spec->defines[i].value;
    static const size_t unused[PARAMETER_COUNT] = {4, 16, 16, 1, 0};
    const size_t *v = chosen[DIRECT] ? unused : chosen;
    const size_t *d = chosen[DIRECT] ? chosen : unused;
    // clang-format off
    const setting indirect[] = {
        {"GEMMK", 0}, {"KREG", 1}, {"KWG", v[TILE_DEPTH]}, {"KWI", 2},
        {"MWG", v[TILE_SIDE]}, {"MDIMC", v[GROUP_SIDE]}, {"MDIMA", v[GROUP_SIDE]},
        {"NWG", v[TILE_SIDE]}, {"NDIMC", v[GROUP_SIDE]}, {"NDIMB", v[GROUP_SIDE]},
        {"VWM", v[WIDTH]}, {"STRM", v[LOCAL_MEMORY]}, {"SA", v[LOCAL_MEMORY]},
        {"VWN", v[WIDTH]}, {"STRN", v[LOCAL_MEMORY]}, {"SB", v[LOCAL_MEMORY]}};
    const setting direct[] = {
        {"WGD", d[TILE_SIDE]}, {"KWID", 2},
        {"MDIMCD", d[GROUP_SIDE]}, {"MDIMAD", d[GROUP_SIDE]}, {"VWMD", 1}, {"PADA", 1},
        {"NDIMCD", d[GROUP_SIDE]}, {"NDIMBD", d[GROUP_SIDE]}, {"VWND", 1}, {"PADB", 1}};
    // clang-format on
    // CLBlast takes its direct kernel if m * n * k is below this threshold's cube. Here m * n * k
    // is below 2^45.
    const setting threshold = {"XGEMM_MIN_INDIRECT_SIZE", chosen[DIRECT] ? 1 << 16 : 0};
    TRY(override(id, "Xgemm", indirect, COUNT_OF(indirect)));
    TRY(override(id, "XgemmDirect", direct, COUNT_OF(direct)));
    return override(id, "GemmRoutine", &threshold, 1);
}

// A matrix as BLAS describes one, with `pitch` 0 if it cannot.
typedef struct operand {
    int transpose;
    size_t pitch;
} operand;

// `down` and `across` are the slots of the matrix's axes.
static operand operand_of(const layout *space, int tensor, int down, int across) {
    for (int turn = 0; turn < 2; turn++) {
        int inner = turn ? down : across;
        int outer = turn ? across : down;
        int64_t pitch =
            space->extent[outer] > 1 ? space->stride[tensor][outer] : space->extent[inner];
        if ((space->extent[inner] == 1 || space->stride[tensor][inner] == 1) &&
            pitch >= space->extent[inner])
            return (operand){turn ? CLBLAST_TRANSPOSED : CLBLAST_AS_IS, (size_t)pitch};
    }
    return (operand){CLBLAST_AS_IS, 0};
}

static void find_operands(const layout *space, operand *operands) {
    operands[A] = operand_of(space, A, INNER_ROW, DEPTH_SLOT);
    operands[B] = operand_of(space, B, DEPTH_SLOT, INNER_COLUMN);
    operands[C] = operand_of(space, C, INNER_ROW, INNER_COLUMN);
}

static size_t offset_in_batch(const layout *space, int tensor, int64_t product) {
    int64_t offset = space->offset[tensor] / (int64_t)sizeof(float);
    for (int slot = INNER_ROW - 1; slot > INNER_ROW - space->row_axes; slot--) {
        offset += product % space->extent[slot] * space->stride[tensor][slot];
        product /= space->extent[slot];
    }
    return (size_t)offset;
}

// CLBlast's kernel wants c in column-major order, which our c's transpose is. So it gets the
// transposed product, with b first.
static ocellus_status multiply_chain(cl_command_queue queue, cl_event *event, const problem *call,
                                     int64_t product, int64_t k, cl_mem scratch) {
    const layout *space = &call->layout;
    operand o[C + 1];
    size_t offsets[C + 1];
    find_operands(space, o);
    for (int t = A; t <= C; t++)
        offsets[t] =
            offset_in_batch(space, t, product) + (size_t)(k * space->stride[t][DEPTH_SLOT]);
    int64_t depth = product_depth(call);
    return clblast_status(
        "CLBlastSgemm",
        clblast_load()->sgemm(
            CLBLAST_COLUMN_MAJOR, o[B].transpose, o[A].transpose, (size_t)space->columns,
            (size_t)product_height(call), (size_t)smaller(depth - k, CHAIN_LENGTH(depth)),
            (float)call->scalars[ALPHA], call->tensors[B].buffer, offsets[B], o[B].pitch,
            call->tensors[A].buffer, offsets[A], o[A].pitch, k > 0 ? 1 : (float)call->scalars[BETA],
            call->tensors[C].buffer, offsets[C], o[C].pitch, &queue, event, scratch));
}

static ocellus_status multiply_batch(cl_command_queue queue, watch *launches, const problem *call,
                                     cl_mem scratch) {
    int64_t depth = product_depth(call);
    for (int64_t i = 0; i < product_count(call); i++) {
        for (int64_t k = 0; k < depth; k += CHAIN_LENGTH(depth)) {
            cl_event event = NULL;
            TRY(watch_reserve(launches));
            TRY(multiply_chain(queue, &event, call, i, k, scratch));
            watch_add(launches, event);
        }
    }
    return OCELLUS_OK;
}

static ocellus_status enqueue(cl_command_queue queue, watch *launches, cl_device_id id,
                              const problem *call, const kernel_spec *spec, cl_mem scratch) {
    TRY(apply_parameters(id, spec));
    return multiply_batch(queue, launches, call, scratch);
}

static ocellus_status multiply_one_element(cl_command_queue queue, cl_context context) {
    cl_int code = CL_SUCCESS;
    float zeros[2] = {0};
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros, &code);
    TRY(opencl_status("clCreateBuffer", code));
    int result =
        clblast_load()->sgemm(CLBLAST_COLUMN_MAJOR, CLBLAST_AS_IS, CLBLAST_AS_IS, 1, 1, 1, 1,
                              buffer, 0, 1, buffer, 0, 1, 0, buffer, 1, 1, &queue, NULL, NULL);
    clFinish(queue);
    clReleaseMemObject(buffer);
    return clblast_status("CLBlastSgemm", result);
}

// CLBlast's cache keeps OpenCL contexts alive, and has been seen to crash if it is left for the
// exit.
static void release_all(void) {
    clblast_load()->clear_cache();
}

// CLBlast builds its kernels only when it is called, so this multiplies one element.
static ocellus_status prepare(cl_context context, cl_device_id id, const kernel_spec *spec) {
    cl_int code = CL_SUCCESS;
    cl_command_queue queue = clCreateCommandQueue(context, id, 0, &code);
    TRY(opencl_status("clCreateCommandQueue", code));
    ocellus_status status = apply_parameters(id, spec);
    if (status == OCELLUS_OK)
        status = multiply_one_element(queue, context);
    clReleaseCommandQueue(queue);
    return status;
}

static const library_call gemm = {prepare, release_all, enqueue};

// CLBlast indexes with int, and loads vectors from the start of a buffer.
static bool suits_clblast(const problem *p) {
    operand operands[C + 1];
    find_operands(&p->layout, operands);
    for (int t = A; t <= C; t++)
        if (p->tensors[t].dtype != OCELLUS_F32 || operands[t].pitch == 0 ||
            p->misalignment[t] != 0 ||
            geometry_range(&p->tensors[t]).end > NARROW_INDEX_LIMIT * (int64_t)sizeof(float))
            return false;
    int64_t depth = product_depth(p);
    int64_t chains = divide_up(depth, CHAIN_LENGTH(depth));
    // Later chains are added to c. If beta * c were in it, each would round that term again.
    if (chains > 1 && (p->scalars[BETA] != 0 || (p->write_only & BIT(C))))
        return false;
    bool beta_vanishes = p->scalars[BETA] != 0 && (float)p->scalars[BETA] == 0;
    return operands[C].transpose == CLBLAST_AS_IS && depth > 0 &&
           depth <= MOST_UNCOMPENSATED_TERMS && product_count(p) * chains <= MOST_CALLS &&
           !beta_vanishes;
}

// Within these rules no tile takes more than the 32 KiB of local memory that OpenCL promises.
static bool are_legal(const target *on, const int *values) {
    int group = values[GROUP_SIDE];
    int tile = values[TILE_SIDE];
    if (group * group > on->max_group_size || tile > 8 * group)
        return false;
    if (values[DIRECT])
        return tile % group == 0 && tile <= 32;
    return tile % (group * values[WIDTH]) == 0;
}

// Each operand may be copied, padded to whole tiles.
static int64_t temporary_floats(const problem *p, const int *values) {
    int64_t rows = divide_up(product_height(p), values[TILE_SIDE]) * values[TILE_SIDE];
    int64_t columns = divide_up(p->layout.columns, values[TILE_SIDE]) * values[TILE_SIDE];
    int64_t depth = CHAIN_LENGTH(product_depth(p)); // A multiple of each tile_depth.
    return values[DIRECT] ? 0 : (rows + columns) * depth + rows * columns;
}

static bool plan_clblast(plan *out, const int *values) {
    const problem *p = out->problem;
    // CLBlast takes no offset into its temporary buffer, so it cannot come after a scratch tensor.
    if (out->scratch_taken > 0 || !suits_clblast(p) || !are_legal(out->target, values) ||
        temporary_floats(p, values) > NARROW_INDEX_LIMIT)
        return false;
    launch *step = plan_library_call(out, &gemm, "CLBlast's GEMM");
    for (int i = 0; i < PARAMETER_COUNT; i++) {
        bool is_ignored = values[DIRECT] && i >= TILE_DEPTH && i <= LOCAL_MEMORY;
        launch_define(step, clblast_variant.parameters[i]->name, is_ignored ? 0 : values[i]);
    }
    plan_need_scratch(out, temporary_floats(p, values) * (int64_t)sizeof(float));
    if (!problem_has(p, BIAS) && p->scalars[ACTIVATION] == 0)
        return true;
    launch_epilogue(out, 0);
    return !(p->write_only & BIT(C));
}

// CLBlast is never the guess: it compiles for seconds in every process.
static bool suggest_clblast(const problem *p, const target *on, int64_t *values) {
    values[DIRECT] = p->operations < 2.0 * 64 * 64 * 64 * (double)product_count(p);
    values[GROUP_SIDE] = on->is_cpu || values[DIRECT] ? 8 : 16;
    values[TILE_SIDE] = values[DIRECT] ? 16 : 64;
    values[TILE_DEPTH] = 32;
    values[WIDTH] = on->is_cpu ? 8 : 4;
    values[LOCAL_MEMORY] = !on->is_cpu;
    return false;
}

static bool is_installed(const target *on) {
    (void)on;
    return clblast_load() != NULL;
}

static const requirement needs_clblast = {"CLBlast 1.5.3 or later", is_installed};

static const parameter group_side = PARAMETER("group_side", 4, 8, 16);
static const parameter tile_side = PARAMETER("tile_side", 16, 32, 64, 128);
static const parameter tile_depth = PARAMETER("tile_depth", 16, 32);
static const parameter width = PARAMETER("width", 1, 2, 4, 8);
static const parameter local_memory = PARAMETER("local_memory", 0, 1);
static const parameter direct = PARAMETER("direct", 0, 1);

const variant clblast_variant = {
    "clblast",       {&group_side, &tile_side, &tile_depth, &width, &local_memory, &direct},
    suggest_clblast, plan_clblast,
    FOR_ANY,         &needs_clblast,
};
