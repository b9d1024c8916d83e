// ggml's tensors as Ocellus's views. ggml counts axes from the innermost, so they are reversed.
#pragma once

#include "device.h"

typedef struct ggml_tensor ggml_tensor;

// Whether a view can express the tensor's type and strides.
bool has_view(const ggml_tensor *tensor);

bool is_float(const ggml_tensor *tensor);

// Whether each extent of a tensor is 1 or that of `whole`.
bool broadcasts_to(const ggml_tensor *tensor, const ggml_tensor *whole);

// The rest take tensors that are allocated.

// Whether two tensors' ranges of bytes meet.
bool share_memory(const ggml_tensor *a, const ggml_tensor *b);

bool is_same_memory(const ggml_tensor *a, const ggml_tensor *b);

// It has four axes.
ocellus_tensor view_of(const ggml_tensor *tensor);

// The view at one index of the first axis.
ocellus_tensor view_at(ocellus_tensor view, int64_t index);

// A tensor's first row, with one axis.
ocellus_tensor vector_of(const ggml_tensor *tensor);

ocellus_tensor view_transposed(ocellus_tensor view, int axis, int other_axis);

// One axis as two, of which the second has the extent `inner`.
ocellus_tensor view_split(ocellus_tensor view, int axis, int64_t inner);

// ggml broadcasts by repeating a whole tile. This splits each of four axes into the repeats and the
// tile's extent, so that the tile's own view, split likewise, broadcasts to the result.
ocellus_tensor view_tiled(ocellus_tensor view, const ocellus_tensor *tile);
