// The host's half of cl/core/arguments.h.
#pragma once

#include "runtime/plan/launch.h"

// These stand for buffers that a plan does not know: the context's scratch, and the packed copy
// that it keeps of a constant tensor.
// NOLINTNEXTLINE(bugprone-reserved-identifier): cl_mem's own.
extern struct _cl_mem *const SCRATCH_BUFFER, *const KEPT_BUFFER;

// The tensors and the slots that a kernel's arguments have room for.
int tensor_count(const descriptor *op);
int slot_count(const layout *space);

// The total size of the kernel's arguments.
int64_t launch_argument_bytes(const launch *step);

ocellus_status launch_set_arguments(const launch *step, cl_kernel kernel, cl_mem scratch,
                                    cl_mem kept);
