// Tensors in host memory, indexed and converted in the simplest way. None of this is shared with
// the code that it judges.
#pragma once

#include <ocellus/tensor.h>
#include <stdbool.h>

typedef struct host_tensor {
    const char *name;
    char *data; // The element at index zero.
    ocellus_dtype dtype;
    int rank;
    int64_t shape[OCELLUS_MAX_RANK];
    int64_t strides[OCELLUS_MAX_RANK];
} host_tensor;

int host_element_size(ocellus_dtype dtype);
bool host_is_float(ocellus_dtype dtype);

// The product of the extents from axis `first` up to `end`.
int64_t host_count_axes(const host_tensor *tensor, int first, int end);
int64_t host_count(const host_tensor *tensor);

// The tensor as it is when broadcast to another's shape.
host_tensor host_broadcast(const host_tensor *tensor, const host_tensor *to);

// The elements along one axis that go through the element with this row-major index.
host_tensor host_line(const host_tensor *tensor, int axis, int64_t index);

// All of these take an element's row-major index.
char *host_address(const host_tensor *tensor, int64_t index);
double host_get(const host_tensor *tensor, int64_t index);
int64_t host_get_integer(const host_tensor *tensor, int64_t index);
void host_set(const host_tensor *tensor, int64_t index, double value);
void host_set_integer(const host_tensor *tensor, int64_t index, int64_t value); // Wraps.

// The nearest value of a float type, with ties to even. Too large a value becomes infinite.
double host_round(ocellus_dtype dtype, double value);

// The value that an integer type keeps of a 64-bit one.
int64_t host_wrap(ocellus_dtype dtype, uint64_t value);
