// ggml's matrix product and flash attention.
#pragma once

#include "views.h"

bool mul_mat_is_claimed(const ggml_tensor *node);
ocellus_status mul_mat_compute(ocellus_context *ctx, const ggml_tensor *node);

// Writes a MUL_MAT's result to `output`, plus an addend unless that is NULL. An addend goes only
// with one matrix, and may be the output's very memory.
ocellus_status mul_mat_into(ocellus_context *ctx, const ggml_tensor *node,
                            const ggml_tensor *addend, const ggml_tensor *output);

bool attention_is_claimed(const ggml_tensor *node);
ocellus_status attention_compute(ocellus_context *ctx, const ggml_tensor *node);
