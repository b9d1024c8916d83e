// ggml's matrix product and flash attention.
#pragma once

#include "views.h"

// output = activation(product + addend)
typedef struct epilogue {
    const ggml_tensor *output;
    const ggml_tensor *addend; // NULL, or beside one matrix. It may be the output's very memory.
    ocellus_unary_function activation;
} epilogue;

bool mul_mat_is_claimed(const ggml_tensor *node);
ocellus_status mul_mat_compute(ocellus_context *ctx, const ggml_tensor *node);
ocellus_status mul_mat_with(ocellus_context *ctx, const ggml_tensor *node, epilogue after);

bool attention_is_claimed(const ggml_tensor *node);
ocellus_status attention_compute(ocellus_context *ctx, const ggml_tensor *node);
