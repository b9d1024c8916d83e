// GPT-2's weights on the device.
#pragma once

#include <ocellus/ocellus.h>

// A linear map, or the scale and shift of a LayerNorm.
typedef struct affine {
    ocellus_tensor weight, bias;
} affine;

typedef struct block {
    affine attention_norm, to_qkv, from_heads;
    affine mlp_norm, expand, contract;
} block;

typedef struct model {
    int64_t vocabulary, positions, width, hidden, heads, layers, end_token;
    double epsilon;
    ocellus_tensor token_embeddings, position_embeddings;
    block *blocks;
    affine final_norm;
} model;

// The matrices get `dtype` and are constant, and all that is small gets f32.
model model_load(ocellus_context *ctx, const char *folder, ocellus_dtype dtype);
void model_release(model *m);
