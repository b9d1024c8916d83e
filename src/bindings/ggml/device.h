// An OpenCL device, and what its buffers and streams share.
#pragma once

#include "ggml-backend-impl.h"
#include "ggml-impl.h"

#include <ocellus/ocellus.h>

#define TRY(call)                                                                                  \
    do {                                                                                           \
        ocellus_status tried = (call);                                                             \
        if (tried != OCELLUS_OK)                                                                   \
            return tried;                                                                          \
    } while (0)

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

typedef struct device {
    struct ggml_backend_device handle;
    struct ggml_backend_buffer_type buffer_type;
    ocellus_device_info info;
    char name[24];
    int index;
    enum ggml_backend_dev_type type;
    bool shares_host_memory;

    // One context serves all of the device's buffers and streams, and lives as long as any does.
    int users;
    ocellus_context *ctx;
    size_t bytes_taken;
} device;

// Adds a user that takes this much of the device's memory, or logs why it cannot.
bool device_acquire(device *self, size_t bytes);
void device_release(device *self, size_t bytes);

size_t device_free_bytes(const device *self);

// For those of ggml's callbacks that cannot report a failure.
void abort_on_failure(ocellus_status status);
