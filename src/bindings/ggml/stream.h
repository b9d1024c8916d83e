// What ggml calls a back end: it runs graphs on one device, from one thread at a time.
#pragma once

#include "device.h"
#include "rope.h"

typedef struct stream {
    struct ggml_backend handle;
    device *owner;
    ocellus_context *ctx;
    rope_tables rope;
} stream;

ggml_backend_t stream_create(ggml_backend_dev_t handle, const char *parameters);
