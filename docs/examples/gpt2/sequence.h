// One text as the network goes through it.
#pragma once

#include "model.h"

typedef struct sequence {
    ocellus_context *ctx;
    const model *model;
    int64_t length; // How many tokens have their keys and values in the cache.

    ocellus_tensor tokens; // i32, with room for the whole text.
    ocellus_tensor cache;  // Layers, keys or values, heads, tokens, depth.
    ocellus_tensor logits; // Of the token that comes next.

    // These have a row for each token of one step.
    ocellus_tensor stream, normalized, qkv, attended, hidden;
} sequence;

// For up to `capacity` tokens, of which up to `step` come at once.
sequence sequence_create(ocellus_context *ctx, const model *m, int64_t capacity, int64_t step);
void sequence_release(sequence *s);

// Runs the network over the next `count` tokens, and leaves the logits of the last.
void sequence_advance(sequence *s, int64_t count);

// Makes the next token the likeliest one, or with a temperature above 0 a random one, and returns
// it. That overwrites the logits.
int32_t sequence_choose(sequence *s, double temperature, ocellus_rng *rng);
