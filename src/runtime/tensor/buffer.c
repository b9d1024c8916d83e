#include "runtime/tensor/buffer.h"

#include "base/error.h"
#include "runtime/problem/problem.h"
#include "runtime/tensor/dtype.h"
#include "runtime/tensor/geometry.h"

#include <inttypes.h>

#define QUERY(what, type, value)                                                                   \
    TRY(error_within(name, OPENCL(clGetMemObjectInfo, buffer, what, sizeof(type), value, NULL)))

// A CPU device works directly in memory that the caller lent, however that is aligned.
static ocellus_status find_misalignment(const char *name, const ocellus_tensor *tensor,
                                        int *misalignment) {
    cl_mem buffer = tensor->buffer;
    void *memory = NULL;
    QUERY(CL_MEM_HOST_PTR, void *, &memory);
    *misalignment = (int)((uintptr_t)memory % BUFFER_ALIGNMENT);
    if (*misalignment % dtype_alignment(tensor->dtype) != 0)
        return INVALID("%s lies in host memory at %p, which is not aligned for %s", name, memory,
                       dtype_name(tensor->dtype));
    return OCELLUS_OK;
}

ocellus_status buffer_check(cl_context context, const char *name, const ocellus_tensor *tensor,
                            buffer_facts *facts) {
    cl_mem buffer = tensor->buffer;
    if (!buffer)
        return INVALID("%s has no buffer, but is not empty", name);
    cl_context owner = NULL;
    cl_mem_object_type type = 0;
    size_t size = 0;
    QUERY(CL_MEM_CONTEXT, cl_context, &owner);
    QUERY(CL_MEM_TYPE, cl_mem_object_type, &type);
    QUERY(CL_MEM_SIZE, size_t, &size);
    if (owner != context)
        return INVALID("%s has a buffer of another OpenCL context", name);
    if (type != CL_MEM_OBJECT_BUFFER)
        return INVALID("%s has an image, but needs a buffer", name);
    byte_range range = geometry_range(tensor);
    if (range.begin < 0 || range.end > (int64_t)size)
        return INVALID("%s reaches bytes %" PRId64 " to %" PRId64 ", but its buffer has %zu bytes",
                       name, range.begin, range.end - 1, size);

    *facts = (buffer_facts){0};
    size_t origin = 0;
    QUERY(CL_MEM_FLAGS, cl_mem_flags, &facts->flags);
    QUERY(CL_MEM_ASSOCIATED_MEMOBJECT, cl_mem, &facts->root);
    if (facts->root)
        QUERY(CL_MEM_OFFSET, size_t, &origin);
    else
        facts->root = buffer;
    facts->origin = (int64_t)origin;
    facts->end = (int64_t)(origin + size);
    return facts->flags & CL_MEM_USE_HOST_PTR
               ? find_misalignment(name, tensor, &facts->misalignment)
               : OCELLUS_OK;
}

cl_int buffer_allocate(cl_context context, cl_command_queue queue, int64_t bytes, cl_mem *buffer) {
    cl_int code = CL_SUCCESS;
    *buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, (size_t)bytes, NULL, &code);
    if (code == CL_SUCCESS)
        code = clEnqueueFillBuffer(queue, *buffer, &(cl_uchar){0}, 1, 0, 1, 0, NULL, NULL);
    if (code != CL_SUCCESS && *buffer) {
        clReleaseMemObject(*buffer);
        *buffer = NULL;
    }
    return code;
}
