// ggml's arithmetic on two tensors.
#pragma once

#include "views.h"

// y = function(a, b)
ocellus_status apply_binary(ocellus_context *ctx, ocellus_binary_function function,
                            ocellus_tensor a, ocellus_tensor b, ocellus_tensor y);

// Whether the node and all of its sources have the same float type.
bool is_of_one_float_type(const ggml_tensor *node);

ocellus_status binary_compute(ocellus_context *ctx, const ggml_tensor *node);
