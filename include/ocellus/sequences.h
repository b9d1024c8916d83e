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

/* The k greatest elements along an axis, from the greatest down. k is the outputs' extent there,
 * and with all of x's this is a stable sort.
 *
 * NaN counts as the greatest, and the two zeros as equal. Among equals the lower index comes first.
 * The axis must have fewer than 2^32 elements. At least one output must be given. */
typedef struct ocellus_top_k_args {
    size_t struct_size;
    const ocellus_tensor *x;       /* Any type but i64 and the block types. */
    const ocellus_tensor *values;  /* Optional output of x's type. It has x's shape, with k along
                                      the axis. */
    const ocellus_tensor *indices; /* Optional output of that shape; i32 or i64. */
    int64_t axis;                  /* -1. Counts from the end if it is negative. */
    int64_t smallest;              /* 0. With 1: the k smallest, from the smallest up. */
} ocellus_top_k_args;

#define OCELLUS_TOP_K_INIT                                                                         \
    { sizeof(ocellus_top_k_args), NULL, NULL, NULL, -1, 0 }

OCELLUS_API ocellus_status ocellus_top_k(ocellus_context *ctx, const ocellus_top_k_args *args);

/* y[i] = x[0] + ... + x[i] along an axis.
 *
 * Integers are exact and wrap. Each float has the accuracy of a sum of its own, at any length. So
 * it may be a rounding below the one before it although no term is negative. An infinity or NaN
 * reaches only the elements from its own on. If a run of consecutive terms overflows f32, later
 * elements may be infinite or NaN. */
typedef struct ocellus_cumulative_sum_args {
    size_t struct_size;
    const ocellus_tensor *x; /* Float, i32 or i64. */
    const ocellus_tensor *y; /* Output of x's shape and type. May be the same view as x. */
    int64_t axis;            /* -1. Counts from the end if it is negative. */
} ocellus_cumulative_sum_args;

#define OCELLUS_CUMULATIVE_SUM_INIT                                                                \
    { sizeof(ocellus_cumulative_sum_args), NULL, NULL, -1 }

OCELLUS_API ocellus_status ocellus_cumulative_sum(ocellus_context *ctx,
                                                  const ocellus_cumulative_sum_args *args);

OCELLUS_END_DECLARATIONS

#endif
