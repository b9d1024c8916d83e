#include "tune/fixture.h"

#include "base/error.h"
#include "platform/process.h"
#include "reference/blocks.h"
#include "runtime/dispatch.h"
#include "runtime/plan/execute.h"
#include "runtime/tensor/dtype.h"
#include "runtime/tensor/geometry.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// A multiple of BUFFER_ALIGNMENT, so that a tensor is aligned as its problem says.
enum { GUARD_BYTES = 1024 };

// A float that is read from around an input is NaN, and spoils the result. Around an output lie
// ordinary numbers, so that writing such a NaN there shows.
enum { INPUT_GUARD = 0xFF, OUTPUT_GUARD = 0x4B, INTEGER_POISON = 0xA5 };

static host_tensor host_view(const char *name, const ocellus_tensor *tensor, char *memory) {
    host_tensor view = {.name = name, .dtype = tensor->dtype, .rank = tensor->rank};
    view.data = memory + tensor->offset;
    memcpy(view.shape, tensor->shape, sizeof view.shape);
    memcpy(view.strides, tensor->strides, sizeof view.strides);
    return view;
}

// Floats from -2 to 2, blocks of about those, or integers of the whole range. A large dense tensor
// repeats its first million, whose count is a prime and so lines up with no row.
static void fill_input(const host_tensor *view, bool dense, uint64_t seed) {
    enum { PERIOD = 1048573 };
    int64_t count = host_count(view);
    int64_t drawn = dense ? smaller(count, PERIOD) : count;
    for (int64_t i = 0; i < drawn; i++) {
        uint64_t bits = scramble(seed + (uint64_t)i);
        if (host_is_float(view->dtype))
            host_set(view, i, (double)(bits >> 11) * 0x1p-51 - 2);
        else if (dtype_is_block(view->dtype))
            host_draw_block(view, i, bits);
        else
            host_set_integer(view, i, (int64_t)bits);
    }
    int64_t size = dtype_size(view->dtype);
    for (int64_t done = drawn; done < count; done += PERIOD)
        memcpy(view->data + done * size, view->data,
               (size_t)(smaller(PERIOD, count - done) * size));
}

static void poison_output(const host_tensor *view, bool dense) {
    int poison = host_is_float(view->dtype) ? FLOAT_POISON : INTEGER_POISON;
    size_t size = ocellus_dtype_size(view->dtype);
    int64_t count = host_count(view);
    if (dense)
        memset(view->data, poison, (size_t)count * size);
    for (int64_t i = 0; !dense && i < count; i++)
        memset(host_address(view, i), poison, size);
}

static ocellus_status allocate(fixture *f, int t) {
    ocellus_tensor *tensor = &f->call.tensors[t];
    fixture_memory *memory = &f->memory[t];
    int64_t size = geometry_range(tensor).end + GUARD_BYTES;
    int64_t limit = f->ctx->dev.info.max_buffer_bytes;
    if (size > limit)
        return FAIL(OCELLUS_UNSUPPORTED,
                    "%s needs %" PRId64 " bytes, but the device's largest buffer has %" PRId64,
                    f->call.op->tensors[t].name, size, limit);
    memory->size = (size_t)size;
    memory->before = malloc(memory->size);
    memory->after = malloc(memory->size);
    if (!memory->before || !memory->after)
        return NO_HOST_MEMORY();
    memset(memory->before, memory->written ? OUTPUT_GUARD : INPUT_GUARD, memory->size);
    cl_int code = CL_SUCCESS;
    memory->buffer = clCreateBuffer(f->ctx->context, CL_MEM_READ_WRITE, memory->size, NULL, &code);
    return opencl_status("clCreateBuffer", code);
}

static void assign_memory(fixture *f) {
    problem *call = &f->call;
    for (EACH_PRESENT(t, call)) {
        f->owner[t] = call->same_as[t] ? lowest_bit(call->same_as[t]) : t;
        f->memory[f->owner[t]].written |= problem_writes(call, t);
        call->tensors[t].offset += GUARD_BYTES;
    }
}

// The host keeps two copies of the tensors, and a device that shares its memory has a third there.
static ocellus_status check_footprint(const fixture *f) {
    enum { MOST_ELEMENTS_LOG2 = 36 };
    double bytes = 0;
    for (EACH_PRESENT(t, &f->call)) {
        if (geometry_count(&f->call.tensors[t]) > INT64_C(1) << MOST_ELEMENTS_LOG2)
            return FAIL(OCELLUS_UNSUPPORTED,
                        "%s has more than the 2^%d elements that can be checked",
                        f->call.op->tensors[t].name, MOST_ELEMENTS_LOG2);
        if (f->owner[t] == t)
            bytes += (double)geometry_range(&f->call.tensors[t]).end;
    }
    const device *dev = &f->ctx->dev;
    double limit = fmin((double)dev->info.memory_bytes / (dev->shares_memory ? 3 : 1),
                        (double)process_host_memory_bytes() / (dev->shares_memory ? 3 : 2));
    if (bytes > limit)
        return FAIL(OCELLUS_UNSUPPORTED,
                    "its tensors take %.0f MB, but only %.0f MB can be tried on this device",
                    bytes / 1e6, limit / 1e6);
    return OCELLUS_OK;
}

bool fixture_poisons(const fixture *f, int t) {
    return f->owner[t] == t && problem_writes(&f->call, t) && !problem_reads(&f->call, t);
}

// OpenCL lets an embedded device read a subnormal f16 as zero.
static void flush_halves(const host_tensor *view) {
    for (int64_t i = 0, count = view->dtype == OCELLUS_F16 ? host_count(view) : 0; i < count; i++)
        if (fabs(host_get(view, i)) < LEAST_NORMAL_HALF)
            host_set(view, i, 0);
}

static ocellus_status populate(fixture *f, uint64_t seed) {
    problem *call = &f->call;
    const descriptor *op = call->op;
    assign_memory(f);
    TRY(check_footprint(f));
    for (EACH_PRESENT(t, call))
        if (f->owner[t] == t)
            TRY(allocate(f, t));
    int count = 0;
    for (EACH_PRESENT(t, call), count++) {
        const fixture_memory *memory = &f->memory[f->owner[t]];
        call->tensors[t].buffer = memory->buffer;
        host_tensor *view = &f->host.tensors[count];
        *view = host_view(op->tensors[t].name, &call->tensors[t], memory->before);
        bool dense = geometry_is_dense(&call->tensors[t]);
        if (f->owner[t] == t && !fixture_poisons(f, t))
            fill_input(view, dense, scramble(seed * MAX_TENSORS + (uint64_t)t));
        else if (f->owner[t] == t)
            poison_output(view, dense);
    }
    for (EACH_SCALAR(s, op)) {
        for (int i = s; i < s + scalar_length(&op->scalars[s]); i++) {
            f->host.scalars[i].name = op->scalars[s].name;
            f->host.scalars[i].value = call->scalars[i];
        }
    }
    f->host.rng = call->rng;
    const reference *ref = catalog_entry_of(op)->reference;
    f->host.text = call->text;
    if (ref->prepare)
        ref->prepare(&f->host);
    for (int i = 0; i < count && f->ctx->dev.is_embedded; i++)
        flush_halves(&f->host.tensors[i]);
    TRY(problem_prepare(call));
    return fixture_upload(f, true);
}

ocellus_status fixture_create(ocellus_context *ctx, const problem *p, uint64_t seed, fixture *f) {
    *f = (fixture){.ctx = ctx, .call = *p};
    ocellus_status status = populate(f, seed);
    if (status != OCELLUS_OK)
        fixture_release(f);
    return status;
}

static ocellus_tensor whole_buffer(const fixture_memory *memory) {
    return (ocellus_tensor){memory->buffer, 0, OCELLUS_U8, 1, {(int64_t)memory->size}, {1}};
}

void fixture_release(fixture *f) {
    for (int t = 0; t < MAX_TENSORS; t++) {
        ocellus_tensor whole = whole_buffer(&f->memory[t]);
        ocellus_tensor_release(&whole);
        free(f->memory[t].before);
        free(f->memory[t].after);
    }
    *f = (fixture){0};
}

// A constant tensor is promised anew, so that no copy of its old values is left.
static ocellus_status upload(const fixture *f, int t) {
    const fixture_memory *memory = &f->memory[t];
    TRY(OPENCL(clEnqueueWriteBuffer, f->ctx->queue, memory->buffer, CL_TRUE, 0, memory->size,
               memory->before, 0, NULL, NULL));
    if (!(f->call.constant & BIT(t)))
        return OCELLUS_OK;
    ocellus_tensor whole = whole_buffer(memory);
    TRY(ocellus_tensor_set_constant(f->ctx, &whole, false));
    return ocellus_tensor_set_constant(f->ctx, &whole, true);
}

ocellus_status fixture_upload(const fixture *f, bool all) {
    for (int t = 0; t < MAX_TENSORS; t++)
        if (f->memory[t].buffer && (all || f->memory[t].written))
            TRY(upload(f, t));
    return OCELLUS_OK;
}

ocellus_status fixture_download(fixture *f, bool all) {
    for (fixture_memory *m = f->memory; m < f->memory + MAX_TENSORS; m++)
        if (m->buffer && (all || m->written))
            TRY(OPENCL(clEnqueueReadBuffer, f->ctx->queue, m->buffer, CL_TRUE, 0, m->size, m->after,
                       0, NULL, NULL));
    return OCELLUS_OK;
}

int fixture_field(const fixture *f, const host_tensor *tensor) {
    int t = 0;
    while (f->call.op->tensors[t].name != tensor->name)
        t++;
    return t;
}

host_tensor fixture_result(const fixture *f, const host_tensor *tensor) {
    const fixture_memory *memory = &f->memory[f->owner[fixture_field(f, tensor)]];
    host_tensor result = *tensor;
    result.data = memory->after + (tensor->data - memory->before);
    return result;
}

static void store_scalar(char *args, const scalar_field *field, const double *values) {
    for (int i = 0; i < scalar_length(field); i++) {
        char *place = args + field->offset + (size_t)i * sizeof(double);
        if (field->kind == REAL)
            memcpy(place, &values[i], sizeof(double));
        else
            memcpy(place, &(int64_t){(int64_t)values[i]}, sizeof(int64_t));
    }
}

any_args fixture_args(fixture *f) {
    const descriptor *op = f->call.op;
    any_args args = {0};
    char *bytes = (char *)args.words;
    memcpy(bytes, op->defaults, *(const size_t *)op->defaults);
    for (EACH_PRESENT(t, &f->call)) {
        const void *tensor = &f->call.tensors[t];
        memcpy(bytes + op->tensors[t].offset, &tensor, sizeof tensor);
    }
    for (EACH_SCALAR(s, op))
        store_scalar(bytes, &op->scalars[s], &f->call.scalars[s]);
    if (op->text.name)
        memcpy(bytes + op->text.offset, &(void *){f->call.text}, sizeof(void *));
    f->rng = f->call.rng;
    if (op->rng_offset)
        memcpy(bytes + op->rng_offset, &(void *){&f->rng}, sizeof(void *));
    return args;
}

ocellus_status fixture_call(fixture *f) {
    any_args args = fixture_args(f);
    return dispatch(f->ctx, f->call.op, &args);
}

// Poisons the scratch, or a plan that forgot to write it would find there what the plan before had
// left. The guard bytes after it show a write past its end.
static ocellus_status run_on_poisoned_scratch(ocellus_context *ctx, ready_plan *ready,
                                              size_t used) {
    unsigned char guard[GUARD_BYTES];
    size_t guarded = (size_t)ready->plan->scratch_bytes - used;
    TRY(OPENCL(clEnqueueFillBuffer, ctx->queue, ctx->scratch, &(cl_uint){UINT32_MAX},
               sizeof(cl_uint), 0, used + guarded, 0, NULL, NULL));
    TRY(execute_enqueue(ctx, ready, NULL));
    if (guarded > 0)
        TRY(OPENCL(clEnqueueReadBuffer, ctx->queue, ctx->scratch, CL_TRUE, used, guarded, guard, 0,
                   NULL, NULL));
    for (size_t i = 0; i < guarded; i++)
        if (guard[i] != UINT8_MAX)
            return INVALID("a stray write changed byte %zu of a scratch of %zu", used + i, used);
    return OCELLUS_OK;
}

ocellus_status fixture_run(fixture *f, const choice *c) {
    plan steps;
    ready_plan ready;
    if (!plan_make(&steps, &f->call, &f->ctx->target, c))
        return FAIL(OCELLUS_UNSUPPORTED, "%s declines the problem", choice_text(c).chars);
    int64_t used = steps.scratch_bytes;
    if (used > 0 && used + GUARD_BYTES <= f->ctx->target.scratch_limit)
        steps.scratch_bytes += GUARD_BYTES;
    TRY(execute_prepare(f->ctx, &steps, &ready));
    return used > 0 ? run_on_poisoned_scratch(f->ctx, &ready, (size_t)used)
                    : execute_enqueue(f->ctx, &ready, NULL);
}
