// ggml's functions of one element, and its gated linear units, as expressions.
#pragma once

#include "views.h"

bool formula_is_claimed(const ggml_tensor *node);
ocellus_status formula_compute(ocellus_context *ctx, const ggml_tensor *node);
