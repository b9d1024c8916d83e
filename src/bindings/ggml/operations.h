// The list of ggml's operations that the back end claims.
#pragma once

#include "stream.h"

// Whether the node can be computed, wherever ggml will place its tensors.
bool operation_is_claimed(const device *owner, const ggml_tensor *node);

// Takes a node that is claimed and not empty.
ocellus_status operation_compute(stream *self, const ggml_tensor *node);

// Whether the running ggml numbers the listed operations as the headers do.
bool operations_have_same_numbers(void);
