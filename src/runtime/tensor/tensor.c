// Allocating tensors, making them constant, and releasing them.
#include "base/error.h"
#include "platform/process.h"
#include "runtime/context.h"
#include "runtime/tensor/geometry.h"
#include "runtime/tensor/overlap.h"

#include <inttypes.h>

// Makes a dense tensor that has no buffer yet, and checks that the device could hold it.
static ocellus_status describe(ocellus_context *ctx, ocellus_dtype dtype, int rank,
                               const int64_t *shape, ocellus_tensor *tensor) {
    if (!ctx || !tensor)
        return INVALID("%s is NULL", ctx ? "tensor" : "ctx");
    TRY(refuse_forked_child());
    ocellus_tensor made;
    TRY(geometry_dense("the tensor", dtype, rank, shape, &made));
    int64_t bytes = geometry_bytes(&made);
    if (bytes > ctx->dev.info.max_buffer_bytes)
        return FAIL(OCELLUS_UNSUPPORTED,
                    "shape %s needs %" PRId64
                    " bytes, but the device's largest buffer has %" PRId64,
                    geometry_shape_text(&made).chars, bytes, ctx->dev.info.max_buffer_bytes);
    *tensor = made;
    return OCELLUS_OK;
}

static ocellus_status give_buffer(ocellus_context *ctx, cl_mem_flags flags, const void *data,
                                  ocellus_tensor *tensor) {
    size_t bytes = (size_t)geometry_bytes(tensor);
    if (bytes == 0) // OpenCL has no empty buffers.
        return OCELLUS_OK;
    cl_int code = CL_SUCCESS;
    watch_ignore_own_callbacks(true);
    tensor->buffer = clCreateBuffer(ctx->context, flags, bytes, (void *)data, &code);
    watch_ignore_own_callbacks(false);
    return opencl_status("clCreateBuffer", code);
}

static ocellus_status report_creation(ocellus_context *ctx, const char *function,
                                      ocellus_status status, ocellus_tensor *tensor) {
    if (status != OCELLUS_OK && tensor)
        *tensor = (ocellus_tensor){0};
    return context_report(ctx, function, status);
}

ocellus_status ocellus_tensor_create(ocellus_context *ctx, ocellus_dtype dtype, int rank,
                                     const int64_t *shape, ocellus_tensor *tensor) {
    ocellus_status status = describe(ctx, dtype, rank, shape, tensor);
    if (status == OCELLUS_OK)
        status = give_buffer(ctx, CL_MEM_READ_WRITE, NULL, tensor);
    return report_creation(ctx, "tensor_create", status, tensor);
}

// Views of any type must be aligned in the memory, and a GPU also needs its wide loads to be. A
// discrete GPU might read the memory over the bus at every use.
static bool can_work_in(const device *dev, const void *data) {
    size_t alignment = dev->is_cpu ? sizeof(int64_t) : BUFFER_ALIGNMENT;
    return dev->shares_memory && (uintptr_t)data % alignment == 0;
}

static ocellus_status lend_or_copy(ocellus_context *ctx, const void *data, ocellus_access access,
                                   ocellus_tensor *tensor) {
    if (access != OCELLUS_ACCESS_READ_ONLY && access != OCELLUS_ACCESS_READ_WRITE)
        return INVALID(
            "access is %d, but must be OCELLUS_ACCESS_READ_ONLY or OCELLUS_ACCESS_READ_WRITE",
            (int)access);
    if (!data && geometry_count(tensor) > 0)
        return INVALID("data is NULL");
    cl_mem_flags flags = access == OCELLUS_ACCESS_READ_ONLY
                             ? CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY
                             : CL_MEM_READ_WRITE;
    // A driver may be unable to pin the pages, and a copy then serves as well.
    if (can_work_in(&ctx->dev, data) &&
        give_buffer(ctx, flags | CL_MEM_USE_HOST_PTR, data, tensor) == OCELLUS_OK)
        return OCELLUS_OK;
    return give_buffer(ctx, flags | CL_MEM_COPY_HOST_PTR, data, tensor);
}

ocellus_status ocellus_tensor_from_host(ocellus_context *ctx, const void *data,
                                        ocellus_access access, ocellus_dtype dtype, int rank,
                                        const int64_t *shape, ocellus_tensor *tensor) {
    ocellus_status status = describe(ctx, dtype, rank, shape, tensor);
    if (status == OCELLUS_OK)
        status = lend_or_copy(ctx, data, access, tensor);
    return report_creation(ctx, "tensor_from_host", status, tensor);
}

// Each byte of its range belongs to an element. Axes that broadcast do not count.
static bool has_no_gaps(ocellus_tensor tensor) {
    for (int axis = 0; axis < tensor.rank; axis++)
        tensor.shape[axis] = tensor.strides[axis] == 0 ? 1 : tensor.shape[axis];
    byte_range range = geometry_range(&tensor);
    return range.end - range.begin == geometry_bytes(&tensor) && !overlaps_itself(&tensor);
}

static ocellus_status set_constant(ocellus_context *ctx, const ocellus_tensor *tensor,
                                   bool constant) {
    TRY(context_admit(ctx));
    TRY(geometry_check("tensor", tensor));
    if (geometry_count(tensor) == 0)
        return OCELLUS_OK;
    buffer_facts facts;
    TRY(buffer_check(ctx->context, "tensor", tensor, &facts));
    if (!constant) {
        mutex_lock(&ctx->lock); // A call in another thread may hold one of the copies.
        constants_retract(&ctx->constants, tensor, &facts);
        mutex_unlock(&ctx->lock);
        return OCELLUS_OK;
    }
    if (!has_no_gaps(*tensor))
        return INVALID("tensor has shape %s and strides %s, but must fill its memory without gaps",
                       geometry_shape_text(tensor).chars, geometry_strides_text(tensor).chars);
    return constants_promise(&ctx->constants, tensor, &facts);
}

ocellus_status ocellus_tensor_set_constant(ocellus_context *ctx, const ocellus_tensor *tensor,
                                           int constant) {
    return context_report(ctx, "tensor_set_constant", set_constant(ctx, tensor, constant != 0));
}

void ocellus_tensor_release(ocellus_tensor *tensor) {
    if (!tensor)
        return;
    if (tensor->buffer && !process_was_forked_since_first_call()) {
        constants_forget_buffer(tensor->buffer);
        clReleaseMemObject(tensor->buffer);
    }
    *tensor = (ocellus_tensor){0};
}
