// ggml's arithmetic on two tensors.
#pragma once

#include "views.h"

// y = function(a, b)
ocellus_status apply_binary(ocellus_context *ctx, ocellus_binary_function function,
                            ocellus_tensor a, ocellus_tensor b, ocellus_tensor y);

// dst = alpha * dst + beta * delta + bias
ocellus_status apply_update(ocellus_context *ctx, double alpha, ocellus_tensor dst, double beta,
                            ocellus_tensor delta, double bias);

// Whether the node and all of its sources have the same float type.
bool is_of_one_float_type(const ggml_tensor *node);

ocellus_status binary_compute(ocellus_context *ctx, const ggml_tensor *node);
