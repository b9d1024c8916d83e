// Shapes and strides: what can be known about a tensor without looking at its buffer.
#pragma once

#include "base/text.h"

#include <ocellus/tensor.h>

// The greatest offset, and the most bytes from first to last, that a tensor may have. It leaves
// room to add a few such numbers without overflow.
#define GEOMETRY_LIMIT (INT64_C(1) << 60)

// The bytes that a tensor can address, from begin up to end.
typedef struct byte_range {
    int64_t begin, end;
} byte_range;

// Checks the type, rank, shape, strides and offset. All other functions here assume that it passed.
ocellus_status geometry_check(const char *name, const ocellus_tensor *tensor);

// Makes a dense, row-major tensor without a buffer, and checks it.
ocellus_status geometry_dense(const char *name, ocellus_dtype dtype, int rank, const int64_t *shape,
                              ocellus_tensor *tensor);

int64_t geometry_count(const ocellus_tensor *tensor);

// The size that the tensor would have if it were dense.
int64_t geometry_bytes(const ocellus_tensor *tensor);

byte_range geometry_range(const ocellus_tensor *tensor);

// The tensor with the strides of a dense one whose axis 1 has moved to the end.
ocellus_tensor geometry_channels_last(const ocellus_tensor *tensor);

// An axis's stride once the tensor has another shape. One that followed another axis without a gap
// still does, so that the same axes merge.
int64_t geometry_resized_stride(const ocellus_tensor *tensor, int axis, const int64_t *shape);

bool geometry_is_dense(const ocellus_tensor *tensor);
bool geometry_same_shape(const ocellus_tensor *a, const ocellus_tensor *b);
bool geometry_broadcasts_to(const ocellus_tensor *tensor, const ocellus_tensor *target);

// As "6x3072", or "scalar" for rank 0.
text geometry_shape_text(const ocellus_tensor *tensor);

// As "3072,1".
text geometry_strides_text(const ocellus_tensor *tensor);
