// ggml's ROPE, as the rotary operator with a table of frequencies that stays on the device.
#pragma once

#include "views.h"

// The operation's parameters that decide its frequencies.
typedef struct rope_settings {
    int32_t unused, dimensions, mode, keeps_fractions, trained_length;
    float base, scale, extrapolation, magnitude, beta_fast, beta_slow;
} rope_settings;

typedef struct rope_table {
    rope_settings settings;
    ocellus_tensor frequencies;
    ocellus_tensor divided;     // By the factors that some models have.
    const ggml_tensor *factors; // Those in `divided`, or NULL.
} rope_table;

// Some models alternate between layers of different settings. A new table replaces the oldest.
typedef struct rope_tables {
    rope_table tables[4];
    size_t made;
} rope_tables;

bool rope_is_claimed(const ggml_tensor *node);
ocellus_status rope_compute(ocellus_context *ctx, rope_tables *cache, const ggml_tensor *node);

// For the start of a graph, since factors are tensors that may have changed.
void rope_forget_factors(rope_tables *cache);

void rope_release(rope_tables *cache);
