// ggml's operations along rows: norms, softmax, sums and sorting.
#pragma once

#include "views.h"

ocellus_status norm_compute(ocellus_context *ctx, const ggml_tensor *node);
ocellus_status rms_norm_compute(ocellus_context *ctx, const ggml_tensor *node);

// Writes an RMS_NORM's result to `output`, times a weight of one row unless that is NULL.
ocellus_status rms_norm_into(ocellus_context *ctx, const ggml_tensor *node,
                             const ggml_tensor *weight, const ggml_tensor *output);

bool soft_max_is_claimed(const ggml_tensor *node);
ocellus_status soft_max_compute(ocellus_context *ctx, const ggml_tensor *node);

ocellus_status reduce_compute(ocellus_context *ctx, const ggml_tensor *node);
ocellus_status cumsum_compute(ocellus_context *ctx, const ggml_tensor *node);

bool sort_is_claimed(const ggml_tensor *node);
ocellus_status sort_compute(ocellus_context *ctx, const ggml_tensor *node);
