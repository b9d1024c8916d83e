// Runs of nodes that take fewer launches together. Launches are most of a small model's time.
#pragma once

#include "views.h"

typedef struct fusion {
    int node_count;
    bool (*applies)(const struct ggml_cgraph *graph, int first);
    ocellus_status (*compute)(ocellus_context *ctx, ggml_tensor *const *nodes);
} fusion;

// The fusion that starts at a node, or NULL.
const fusion *fusion_find(const struct ggml_cgraph *graph, int first);
