/* Operators that move and convert elements. ocellus.h has the rules that all operators share. */
#ifndef OCELLUS_MOVEMENT_H
#define OCELLUS_MOVEMENT_H

#include <ocellus/tensor.h>

OCELLUS_BEGIN_DECLARATIONS

/* y = x, from any layout and type to any other.
 *
 * Within one type the bits are kept. Into a float type a value is rounded once, to the nearest.
 * From a float to an integer it is truncated and saturates, and NaN gives 0. Between integers it
 * wraps.
 *
 * Blocks are decoded into any float type. They run along the last axis, where x has an element for
 * each 32 or 256 of y. Nothing is quantised: a y of a block type needs an x of the same. */
typedef struct ocellus_copy_args {
    size_t struct_size;
    const ocellus_tensor *x; /* Any type, blocks too, broadcast to y. */
    const ocellus_tensor *y; /* Output of any type. May be the same view as x. */
} ocellus_copy_args;

#define OCELLUS_COPY_INIT                                                                          \
    { sizeof(ocellus_copy_args), NULL, NULL }

OCELLUS_API ocellus_status ocellus_copy(ocellus_context *ctx, const ocellus_copy_args *args);

/* Sets every element to a value. For a float type that is rounded once, and a finite one must not
 * overflow f32. For an integer type it must be a whole number that the type holds, and at most 2^53
 * in magnitude. */
typedef struct ocellus_fill_args {
    size_t struct_size;
    const ocellus_tensor *y; /* Output of any type. */
    double value;            /* 0 */
} ocellus_fill_args;

#define OCELLUS_FILL_INIT                                                                          \
    { sizeof(ocellus_fill_args), NULL, 0.0 }

OCELLUS_API ocellus_status ocellus_fill(ocellus_context *ctx, const ocellus_fill_args *args);

/* Looks up rows of a table, as an embedding does: y[i..., j...] = x[indices[i...], j...].
 *
 * An index that is negative or too great gives a row of zeros. Blocks are decoded as in
 * ocellus_copy, into any float type, and x then needs at least two axes. */
typedef struct ocellus_gather_args {
    size_t struct_size;
    const ocellus_tensor *x;       /* Any type, and at least one axis. */
    const ocellus_tensor *indices; /* Any shape; i32 or i64. */
    const ocellus_tensor
        *y; /* Output. The shape of indices, followed by x's without its first
               axis. It has x's type, f32 if x is a float, or any float if x has blocks. */
} ocellus_gather_args;

#define OCELLUS_GATHER_INIT                                                                        \
    { sizeof(ocellus_gather_args), NULL, NULL, NULL }

OCELLUS_API ocellus_status ocellus_gather(ocellus_context *ctx, const ocellus_gather_args *args);

OCELLUS_END_DECLARATIONS

#endif
