/* Operators that a language model needs beside its products: positions, caches and sampling.
 * ocellus.h has the rules that all operators share. */
#ifndef OCELLUS_SEQUENCES_H
#define OCELLUS_SEQUENCES_H

#include <ocellus/tensor.h>

OCELLUS_BEGIN_DECLARATIONS

/* Rotary position embedding. With n frequencies, the first 2n elements of x's last axis form n
 * pairs, and the rest are copied. Pair i is (a, b), and with t = position * frequencies[i] becomes
 *
 *     scale * (a * cos(t) - b * sin(t),  a * sin(t) + b * cos(t))
 *
 * t is not rounded to f32: its error stays below 2^-23 while t and the position are below 2^34 in
 * magnitude. A frequency that is not finite gives NaN. */
typedef struct ocellus_rotary_args {
    size_t struct_size;
    const ocellus_tensor *x;           /* Float, with at least one axis. */
    const ocellus_tensor *positions;   /* i32 or i64, broadcast to x without its last axis. */
    const ocellus_tensor *frequencies; /* f32, with one axis of at most half x's last extent. */
    const ocellus_tensor *y;           /* Output, like x. May be the same view as x. */
    int64_t interleaved; /* 0: pair i is elements i and i + n. 1: it is 2i and 2i + 1. */
    double scale;        /* 1. Finite. */
    int64_t inverse;     /* 0. With 1, t is negated, which makes x's gradient from y's. */
} ocellus_rotary_args;

#define OCELLUS_ROTARY_INIT                                                                        \
    { sizeof(ocellus_rotary_args), NULL, NULL, NULL, NULL, 0, 1.0, 0 }

OCELLUS_API ocellus_status ocellus_rotary(ocellus_context *ctx, const ocellus_rotary_args *args);

/* The reverse of gather: y[indices[i...], j...] = x[i..., j...], or += with `add`.
 *
 * Other rows of y are left alone, and an index that is negative or too great is skipped. Of equal
 * indices the last in row-major order wins. With `add`, all their rows and y's are summed in f32
 * and rounded once, which is the gradient of gather. The time follows the size of x, not of y. */
typedef struct ocellus_scatter_args {
    size_t struct_size;
    const ocellus_tensor *x;       /* The shape of indices, followed by y's without its first axis.
                                      It has y's type, or any float type if y is a float. */
    const ocellus_tensor *indices; /* Any shape; i32 or i64. */
    const ocellus_tensor *y;       /* Updated in place. Any type, and at least one axis. */
    int64_t add;                   /* 0. With 1, y must be a float. */
} ocellus_scatter_args;

#define OCELLUS_SCATTER_INIT                                                                       \
    { sizeof(ocellus_scatter_args), NULL, NULL, NULL, 0 }

OCELLUS_API ocellus_status ocellus_scatter(ocellus_context *ctx, const ocellus_scatter_args *args);

OCELLUS_END_DECLARATIONS

#endif
