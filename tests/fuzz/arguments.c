// The input picks one of the built-in cases, and then edits its arguments, directly and through the
// functions that make views. A call that is accepted must lie within its buffers.
#include "runtime/problem/call.h"
#include "runtime/problem/problem_text.h"
#include "runtime/tensor/geometry.h"
#include "support.h"
#include "tune/fixture.h"

#include <string.h>

// These stand for the driver's buffers.
static struct fake_buffer {
    size_t size;
    cl_mem_flags flags;
} buffers[MAX_TENSORS];

// NOLINTNEXTLINE(bugprone-reserved-identifier): the linker's own name.
cl_int __wrap_clGetMemObjectInfo(cl_mem buffer, cl_mem_info what, size_t room, void *value,
                                 const size_t *size) {
    (void)size;
    const struct fake_buffer *fake = (const struct fake_buffer *)buffer;
    uint64_t answer = what == CL_MEM_TYPE ? CL_MEM_OBJECT_BUFFER : 0;
    if (what == CL_MEM_SIZE || what == CL_MEM_FLAGS)
        answer = what == CL_MEM_SIZE ? fake->size : fake->flags;
    memcpy(value, &answer, room);
    return CL_SUCCESS;
}

typedef struct input {
    const uint8_t *next, *end;
} input;

static int take_byte(input *in) {
    return in->next < in->end ? *in->next++ : 0;
}

// Small, or near a power of two, and of either sign.
static int64_t take_number(input *in) {
    int kind = take_byte(in);
    uint64_t near = (uint64_t)(int8_t)take_byte(in) + (kind & 64 ? UINT64_C(1) << (kind & 63) : 0);
    return (int64_t)(kind & 128 ? -near : near);
}

static void make_dense(ocellus_tensor *tensor) {
    ocellus_tensor_wrap(tensor->buffer, 0, tensor->dtype, tensor->rank, tensor->shape, tensor);
}

// Changing all equal extents at once keeps the shapes in agreement.
static void replace_extent(problem *p, int64_t old, int64_t extent) {
    for (EACH_PRESENT(t, p))
        for (int axis = 0; axis < OCELLUS_MAX_RANK; axis++)
            if (p->tensors[t].shape[axis] == old)
                p->tensors[t].shape[axis] = extent;
}

static void make_view(ocellus_tensor *tensor, int axis, input *in) {
    int kind = take_byte(in) % 6;
    int64_t numbers[OCELLUS_MAX_RANK + 1] = {0};
    int order[COUNT_OF(numbers)] = {0};
    int count = kind == 0 ? 3 : take_byte(in) % COUNT_OF(numbers);
    for (int i = 0; i < count; i++)
        order[i] = (int)(numbers[i] = take_number(in));
    if (kind == 0)
        ocellus_tensor_slice(tensor, axis, numbers[0], numbers[1], numbers[2], tensor);
    else if (kind == 1)
        ocellus_tensor_select(tensor, axis, numbers[0], tensor);
    else if (kind == 2)
        ocellus_tensor_transpose(tensor, axis, order[0], tensor);
    else if (kind == 3)
        ocellus_tensor_permute(tensor, count, order, tensor);
    else if (kind == 4)
        ocellus_tensor_reshape(tensor, count, numbers, tensor);
    else
        ocellus_tensor_broadcast(tensor, count, numbers, tensor);
}

static void edit(problem *p, input *in) {
    enum {
        EXTENTS,
        EXTENT,
        STRIDE,
        DENSE_ALL,
        REPEAT,
        OFFSET,
        RANK,
        TYPE,
        PRESENCE,
        BUFFER,
        SIZE,
        FLAGS,
        SCALAR,
        RNG,
        VIEW,
        KINDS
    };
    int kind = take_byte(in) % KINDS;
    int place = take_byte(in);
    int t = place % MAX_TENSORS;
    int axis = place / MAX_TENSORS % OCELLUS_MAX_RANK;
    ocellus_tensor *tensor = &p->tensors[t];
    int64_t number = take_number(in);
    // clang-format off
    switch (kind) {
    case EXTENTS: replace_extent(p, tensor->shape[axis], number); break;
    case EXTENT: tensor->shape[axis] = number; break;
    case STRIDE: tensor->strides[axis] = number; break;
    case DENSE_ALL: for (EACH_PRESENT(each, p)) make_dense(&p->tensors[each]); break;
    case REPEAT: memset(tensor->strides, 0, sizeof tensor->strides); break;
    case OFFSET: tensor->offset = number; break;
    case RANK: tensor->rank = (int)number; break;
    case TYPE: tensor->dtype = (ocellus_dtype)number; break;
    case PRESENCE: p->present ^= p->op->tensors[t].name ? BIT(t) : 0; break;
    case BUFFER: tensor->buffer = number ? (cl_mem)&buffers[axis] : NULL; break;
    case SIZE: buffers[t].size = (size_t)number >> 16; break;
    case FLAGS: buffers[t].flags = (cl_mem_flags)number; break;
    case SCALAR: p->scalars[place % MAX_SCALARS] = (double)number / 2; break;
    case RNG: *(axis % 2 ? &p->rng.stream : &p->rng.offset) = (uint64_t)number; break;
    default: make_view(tensor, (int)number, in);
    }
    // clang-format on
}

// In arithmetic that cannot overflow, and shares nothing with the library's.
static void check_reach(const ocellus_tensor *tensor) {
    __extension__ __int128 low = 0;
    __extension__ __int128 high = 0;
    for (int axis = 0; axis < tensor->rank; axis++) {
        __extension__ __int128 last = tensor->shape[axis] - 1;
        *(tensor->strides[axis] < 0 ? &low : &high) += last * tensor->strides[axis];
    }
    int size = (int)ocellus_dtype_size(tensor->dtype);
    INSIST(tensor->offset + low * size >= 0);
    INSIST(tensor->offset + (high + 1) * size <= ((struct fake_buffer *)tensor->buffer)->size);
}

static const char *take_case(input *in) {
    int count = 1;
    while (catalog[count].op)
        count++;
    const char *const *lines = catalog[take_byte(in) % count].cases->checks;
    for (count = 1; lines[count];)
        count++;
    return lines[take_byte(in) % count];
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    input in = {data, data + size};
    static fixture f;
    INSIST(problem_parse(take_case(&in), catalog_ops, &f.call) == OCELLUS_OK);
    for (int t = 0; t < MAX_TENSORS; t++) {
        buffers[t] = (struct fake_buffer){(size_t)1 << 44, CL_MEM_READ_WRITE};
        f.call.tensors[t].buffer = (cl_mem)&buffers[t];
    }
    while (in.next < in.end)
        edit(&f.call, &in);
    any_args args = fixture_args(&f);
    problem call;
    ocellus_rng *rng = NULL;
    if (call_from_args(&(keeper){0}, f.call.op, &args, &call, &rng) != OCELLUS_OK)
        return 0;
    for (EACH_PRESENT(t, &call))
        if (geometry_count(&call.tensors[t]) > 0)
            check_reach(&call.tensors[t]);
    exercise_problem(&call);
    return 0;
}
