// ocellus_tensor_read and ocellus_tensor_write. A dense view is one OpenCL transfer. Any other
// passes through a dense staging tensor, so that only its own elements cross the bus.
#include "ops/common/operator.h"
#include "ops/descriptors.h"
#include "runtime/problem/call.h"
#include "runtime/tensor/buffer.h"
#include "runtime/tensor/overlap.h"

#include <inttypes.h>

enum { MAX_STAGING_BYTES = 16 << 20 };

// Host memory, of which one pointer is set.
typedef struct host_side {
    const char *source;
    char *destination;
} host_side;

static ocellus_status move_dense(ocellus_context *ctx, const ocellus_tensor *tensor, host_side host,
                                 int64_t host_offset) {
    size_t offset = (size_t)tensor->offset;
    size_t bytes = (size_t)geometry_bytes(tensor);
    if (host.source)
        return OPENCL(clEnqueueWriteBuffer, ctx->queue, tensor->buffer, CL_TRUE, offset, bytes,
                      host.source + host_offset, 0, NULL, NULL);
    return OPENCL(clEnqueueReadBuffer, ctx->queue, tensor->buffer, CL_TRUE, offset, bytes,
                  host.destination + host_offset, 0, NULL, NULL);
}

static ocellus_status copy_on_device(ocellus_context *ctx, const ocellus_tensor *from,
                                     const ocellus_tensor *to) {
    // Only the size of the type matters, so types of one size share a program.
    static const ocellus_dtype of_size[] = {
        [1] = OCELLUS_U8, [2] = OCELLUS_I16, [4] = OCELLUS_I32, [8] = OCELLUS_I64};
    ocellus_tensor x = *from;
    ocellus_tensor y = *to;
    if (!dtype_is_block(to->dtype))
        x.dtype = y.dtype = of_size[dtype_size(to->dtype)];
    problem call;
    TRY(problem_from_args(&copy_descriptor, &(ocellus_copy_args){.x = &x, .y = &y}, &call));
    TRY(call_check_buffers(&ctx->constants, &call));
    return dispatch_call(ctx, &call);
}

static ocellus_status move_staged(ocellus_context *ctx, const ocellus_tensor *tensor,
                                  host_side host, int64_t host_offset) {
    ocellus_tensor staging;
    TRY(ocellus_tensor_create(ctx, tensor->dtype, tensor->rank, tensor->shape, &staging));
    ocellus_status status = host.source ? move_dense(ctx, &staging, host, host_offset)
                                        : copy_on_device(ctx, tensor, &staging);
    if (status == OCELLUS_OK)
        status = host.source ? copy_on_device(ctx, &staging, tensor)
                             : move_dense(ctx, &staging, host, host_offset);
    if (status == OCELLUS_OK && host.source)
        status = context_wait(ctx);
    ocellus_tensor_release(&staging);
    return status;
}

// Halves a large view along its outermost axis until the parts fit the staging limit.
static ocellus_status move(ocellus_context *ctx, const ocellus_tensor *tensor, host_side host,
                           int64_t host_offset) {
    if (geometry_is_dense(tensor))
        return move_dense(ctx, tensor, host, host_offset);
    if (geometry_bytes(tensor) <= MAX_STAGING_BYTES)
        return move_staged(ctx, tensor, host, host_offset);
    int axis = 0;
    while (tensor->shape[axis] == 1)
        axis++;
    int64_t half = tensor->shape[axis] / 2;
    ocellus_tensor first;
    ocellus_tensor second;
    TRY(ocellus_tensor_slice(tensor, axis, 0, half, 1, &first));
    TRY(ocellus_tensor_slice(tensor, axis, half, tensor->shape[axis] - half, 1, &second));
    TRY(move(ctx, &first, host, host_offset));
    return move(ctx, &second, host, host_offset + geometry_bytes(&first));
}

static ocellus_status check_and_move(ocellus_context *ctx, const ocellus_tensor *tensor,
                                     host_side host, size_t bytes) {
    TRY(context_admit(ctx));
    TRY(geometry_check("tensor", tensor));
    if (bytes != (uint64_t)geometry_bytes(tensor))
        return INVALID("bytes is %zu, but %s of shape %s takes %" PRId64, bytes,
                       dtype_name(tensor->dtype), geometry_shape_text(tensor).chars,
                       geometry_bytes(tensor));
    if (bytes == 0)
        return OCELLUS_OK;
    if (!host.source && !host.destination)
        return INVALID("data is NULL");
    if (host.source && overlaps_itself(tensor))
        return INVALID("tensor has shape %s and strides %s, but must not overlap itself",
                       geometry_shape_text(tensor).chars, geometry_strides_text(tensor).chars);
    buffer_facts facts;
    TRY(buffer_check(ctx->context, "tensor", tensor, &facts));
    if (host.source)
        TRY(constants_admit_write("tensor", tensor, &facts));
    if (host.source && (facts.flags & CL_MEM_READ_ONLY) && (facts.flags & CL_MEM_HOST_READ_ONLY))
        return INVALID("tensor is read-only, so the host may not write it");
    if (facts.flags &
        (CL_MEM_HOST_NO_ACCESS | (host.source ? CL_MEM_HOST_READ_ONLY : CL_MEM_HOST_WRITE_ONLY)))
        return INVALID("tensor has a buffer whose CL_MEM_HOST flags forbid the host to %s it",
                       host.source ? "write" : "read");
    if (!geometry_is_dense(tensor) &&
        (facts.flags & (host.source ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY)))
        return FAIL(OCELLUS_UNSUPPORTED,
                    "tensor is not dense, so a kernel must move it, but its buffer is %s",
                    host.source ? "CL_MEM_READ_ONLY" : "CL_MEM_WRITE_ONLY");
    return context_after_waiting(ctx, move(ctx, tensor, host, 0));
}

ocellus_status ocellus_tensor_write(ocellus_context *ctx, const ocellus_tensor *tensor,
                                    const void *data, size_t bytes) {
    return context_report(ctx, "tensor_write",
                          check_and_move(ctx, tensor, (host_side){.source = data}, bytes));
}

ocellus_status ocellus_tensor_read(ocellus_context *ctx, const ocellus_tensor *tensor, void *data,
                                   size_t bytes) {
    return context_report(ctx, "tensor_read",
                          check_and_move(ctx, tensor, (host_side){.destination = data}, bytes));
}
