/* Tensors, views of them, and transfers to and from the host. */
#ifndef OCELLUS_TENSOR_H
#define OCELLUS_TENSOR_H

#include <ocellus/context.h>

OCELLUS_BEGIN_DECLARATIONS

#define OCELLUS_MAX_RANK 8

/* Zero is no type, so that a tensor that was never filled in is refused. */
typedef enum ocellus_dtype {
    OCELLUS_F32 = 1,
    OCELLUS_F16 = 2,  /* IEEE binary16. */
    OCELLUS_BF16 = 3, /* The upper half of an f32. */
    OCELLUS_I8 = 4,
    OCELLUS_U8 = 5,
    OCELLUS_I16 = 6,
    OCELLUS_I32 = 7,
    OCELLUS_I64 = 8,

    /* The block types are GGUF's quantised formats, byte for byte. One element is one block, so N
     * rows of K values in Q4_0 have the shape N x K/32. Only matmul, gather and copy take them. */
    OCELLUS_Q4_0 = 9, /* These five have 32 values in a block, */
    OCELLUS_Q4_1 = 10,
    OCELLUS_Q5_0 = 11,
    OCELLUS_Q5_1 = 12,
    OCELLUS_Q8_0 = 13,
    OCELLUS_Q4_K = 14, /* and these three 256. */
    OCELLUS_Q5_K = 15,
    OCELLUS_Q6_K = 16
} ocellus_dtype;

/* A view of a buffer, which callers may fill in themselves. The element at (i, j, ...) lies
 * i * strides[0] + j * strides[1] + ... elements from the one at offset. */
typedef struct ocellus_tensor {
    cl_mem buffer;  /* May be NULL if the tensor is empty. */
    int64_t offset; /* In bytes, to the element at index zero. A multiple of the type's size, or
                       of 2 for a block type. */
    ocellus_dtype dtype;
    int rank; /* 0, for a single element, to OCELLUS_MAX_RANK. */
    int64_t shape[OCELLUS_MAX_RANK];
    int64_t strides[OCELLUS_MAX_RANK]; /* In elements, of either sign; 0 broadcasts an input. */
} ocellus_tensor;

/* A tensor that is not yet one. It may be released. */
#define OCELLUS_TENSOR_INIT                                                                        \
    {                                                                                              \
        NULL, 0, (ocellus_dtype)0, 0, {0}, {                                                       \
            0                                                                                      \
        }                                                                                          \
    }

/* The bytes in one element, or 0 if dtype is no type. */
OCELLUS_API size_t ocellus_dtype_size(ocellus_dtype dtype);

/* The values in one element: 32 or 256 for a block type, 1 for another, and 0 for no type. */
OCELLUS_API size_t ocellus_dtype_block_length(ocellus_dtype dtype);

/* The number of elements, or -1 if the tensor is NULL or its rank or shape is invalid. */
OCELLUS_API int64_t ocellus_tensor_count(const ocellus_tensor *tensor);

/* Allocates a dense, row-major tensor. Its contents are undefined. On failure *tensor is zeroed. */
OCELLUS_API ocellus_status ocellus_tensor_create(ocellus_context *ctx, ocellus_dtype dtype,
                                                 int rank, const int64_t *shape,
                                                 ocellus_tensor *tensor);

typedef enum ocellus_access {
    OCELLUS_ACCESS_READ_ONLY = 1,
    OCELLUS_ACCESS_READ_WRITE = 2
} ocellus_access;

/* Creates a dense, row-major tensor whose elements are those in your memory at `data`. A CPU works
 * in that memory if its address is a multiple of 8, and so may an integrated GPU if it is one of
 * 128. Otherwise, and on a discrete GPU, the tensor is a copy. These rules make both behave alike:
 *
 * - The memory must stay valid until you have released the tensor and then waited, as
 *   ocellus_finish does, for the work that uses it. The library never frees it.
 * - Read-only memory is never written, so it may be a read-only mapping of a file. Operators and
 *   ocellus_tensor_write refuse to write to the tensor. You may read the memory at any time, and
 *   make other such tensors over it, but nobody may change it.
 * - Read-write memory must be writable, and no other tensor may be made over it.
 *   ocellus_tensor_read into `data` itself brings it up to date. You may then read and change it
 *   until the next call that uses the tensor, and ocellus_tensor_write from `data` passes your
 *   changes on. Neither moves a byte where the device works in place.
 *
 * On failure *tensor is zeroed. */
OCELLUS_API ocellus_status ocellus_tensor_from_host(ocellus_context *ctx, const void *data,
                                                    ocellus_access access, ocellus_dtype dtype,
                                                    int rank, const int64_t *shape,
                                                    ocellus_tensor *tensor);

/* Releases a created tensor's buffer and zeroes the struct; work already enqueued still runs. NULL
 * and zeroed tensors are ignored. Release each buffer once: through the created tensor, or through
 * a view that has overwritten it. */
OCELLUS_API void ocellus_tensor_release(ocellus_tensor *tensor);

/* With `constant` nonzero, promises this context that a tensor's elements will not change. The
 * tensor must fill its memory without gaps, in any order of its axes, and the promise holds for
 * every view of that memory. With 0, ends each of the context's promises that the tensor overlaps.
 *
 * The context then keeps packed or transformed copies of constant weights, up to its
 * constant_limit, so that calls need not make them again. All contexts refuse to write to a
 * constant tensor. If you change one by other means, later calls may use the old values.
 *
 * A promise and its copies also end with ocellus_tensor_release of the buffer, and with the
 * context. Until then the context retains the buffer. */
OCELLUS_API ocellus_status ocellus_tensor_set_constant(ocellus_context *ctx,
                                                       const ocellus_tensor *tensor, int constant);

/* Transfers take any view, follow the work enqueued before them, and block. Host memory is dense
 * and row-major, and bytes must be exactly the element count times the type's size. A view that is
 * written must not overlap itself. They fail as ocellus_finish does if the device is lost. */
OCELLUS_API ocellus_status ocellus_tensor_write(ocellus_context *ctx, const ocellus_tensor *tensor,
                                                const void *data, size_t bytes);
OCELLUS_API ocellus_status ocellus_tensor_read(ocellus_context *ctx, const ocellus_tensor *tensor,
                                               void *data, size_t bytes);

/* The functions below make views. A view copies nothing and borrows the buffer. It may overwrite
 * the struct that it is made from. Negative axes count from the end. */

/* A dense, row-major view of your own buffer, from offset bytes on. */
OCELLUS_API ocellus_status ocellus_tensor_wrap(cl_mem buffer, int64_t offset, ocellus_dtype dtype,
                                               int rank, const int64_t *shape,
                                               ocellus_tensor *view);

/* Along one axis, the count indices start, start + step, and so on, which must all exist. A
 * negative step runs backwards. */
OCELLUS_API ocellus_status ocellus_tensor_slice(const ocellus_tensor *tensor, int axis,
                                                int64_t start, int64_t count, int64_t step,
                                                ocellus_tensor *view);

/* One index of an axis, without that axis. A negative index counts from the end. */
OCELLUS_API ocellus_status ocellus_tensor_select(const ocellus_tensor *tensor, int axis,
                                                 int64_t index, ocellus_tensor *view);

/* Two axes swapped. */
OCELLUS_API ocellus_status ocellus_tensor_transpose(const ocellus_tensor *tensor, int axis,
                                                    int other_axis, ocellus_tensor *view);

/* The axes in another order: axis i of the view is axis order[i] of the tensor. Rank is the length
 * of order, and must be the tensor's. */
OCELLUS_API ocellus_status ocellus_tensor_permute(const ocellus_tensor *tensor, int rank,
                                                  const int *order, ocellus_tensor *view);

/* The same elements in the same row-major order, under another shape. Refused if no strides can
 * express that. One extent may be -1, which stands for what the others leave, unless one is 0. */
OCELLUS_API ocellus_status ocellus_tensor_reshape(const ocellus_tensor *tensor, int rank,
                                                  const int64_t *shape, ocellus_tensor *view);

/* The tensor repeated to fill a shape: axes align on the right, and extents of 1 stretch. */
OCELLUS_API ocellus_status ocellus_tensor_broadcast(const ocellus_tensor *tensor, int rank,
                                                    const int64_t *shape, ocellus_tensor *view);

OCELLUS_END_DECLARATIONS

#endif
