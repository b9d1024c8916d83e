// What the driver knows about the buffer behind a tensor.
#pragma once

#include "base/common.h"

#include <ocellus/tensor.h>

typedef struct buffer_facts {
    cl_mem root;         // The buffer itself, or the one that it is a sub-buffer of.
    int64_t origin, end; // Where it lies in root.
    cl_mem_flags flags;
    int misalignment; // As in struct problem.
} buffer_facts;

// Checks that a tensor, which is not empty, lies within a buffer of this context.
ocellus_status buffer_check(cl_context context, const char *name, const ocellus_tensor *tensor,
                            buffer_facts *facts);

// Creates a buffer for the library's own use, or sets NULL. Many drivers allocate a buffer only at
// its first use, so it fills one byte: a shortage then shows now, and not at a launch.
cl_int buffer_allocate(cl_context context, cl_command_queue queue, int64_t bytes, cl_mem *buffer);
