// ggml's buffers: device memory, or a mapped file that the device reads in place.
#pragma once

#include "device.h"

extern const struct ggml_backend_buffer_type_i buffer_type_interface;

ggml_backend_buffer_t buffer_from_host(ggml_backend_dev_t handle, void *data, size_t size,
                                       size_t largest_tensor);

// The bytes of the largest tensor that either kind of buffer can hold.
size_t buffer_tensor_limit(const device *owner);

// Sets a view's buffer and offset to those of an allocated tensor.
void buffer_locate(const struct ggml_tensor *tensor, ocellus_tensor *view);
