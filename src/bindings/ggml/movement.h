// ggml's operations that move and convert elements.
#pragma once

#include "views.h"

bool copy_is_claimed(const ggml_tensor *node);
ocellus_status copy_compute(ocellus_context *ctx, const ggml_tensor *node);

bool has_no_blocks(const ggml_tensor *node);
ocellus_status repeat_compute(ocellus_context *ctx, const ggml_tensor *node);
ocellus_status concat_compute(ocellus_context *ctx, const ggml_tensor *node);

bool get_rows_is_claimed(const ggml_tensor *node);
ocellus_status get_rows_compute(ocellus_context *ctx, const ggml_tensor *node);
ocellus_status set_rows_compute(ocellus_context *ctx, const ggml_tensor *node);
