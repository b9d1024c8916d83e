// The application's model: RMSNorm, two products and attention, on made-up weights.
#pragma once

#include <ocellus/ocellus.h>

enum { MAX_TOKENS = 128 };

typedef struct layer {
    ocellus_tensor stream, normalized, qkv, attended; // A row for each token.
    ocellus_tensor to_qkv, from_heads;
} layer;

layer layer_create(ocellus_context *ctx);
void layer_release(layer *l);

// Enqueues the layer for a prompt of this many tokens.
void layer_run(ocellus_context *ctx, const layer *l, int64_t tokens);
