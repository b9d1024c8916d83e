// Allocating tensors, making them constant, and releasing them.
#include "base/error.h"
#include "platform/process.h"
#include "runtime/context.h"
#include "runtime/tensor/geometry.h"
#include "runtime/tensor/overlap.h"

#include <inttypes.h>

static ocellus_status create(ocellus_context *ctx, ocellus_dtype dtype, int rank,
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
    // OpenCL has no empty buffers.
    if (bytes > 0) {
        cl_int code = CL_SUCCESS;
        watch_ignore_own_callbacks(true);
        made.buffer = clCreateBuffer(ctx->context, CL_MEM_READ_WRITE, (size_t)bytes, NULL, &code);
        watch_ignore_own_callbacks(false);
        TRY(opencl_status("clCreateBuffer", code));
    }
    *tensor = made;
    return OCELLUS_OK;
}

ocellus_status ocellus_tensor_create(ocellus_context *ctx, ocellus_dtype dtype, int rank,
                                     const int64_t *shape, ocellus_tensor *tensor) {
    ocellus_status status = create(ctx, dtype, rank, shape, tensor);
    if (status != OCELLUS_OK && tensor)
        *tensor = (ocellus_tensor){0};
    return context_report(ctx, "tensor_create", status);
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
