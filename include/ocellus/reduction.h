/* Reductions, and softmax. ocellus.h has the rules that all operators share. */
#ifndef OCELLUS_REDUCTION_H
#define OCELLUS_REDUCTION_H

#include <ocellus/tensor.h>

OCELLUS_BEGIN_DECLARATIONS

typedef enum ocellus_reduce_function {
    OCELLUS_REDUCE_SUM = 1,
    OCELLUS_REDUCE_MEAN = 2,
    OCELLUS_REDUCE_SUM_OF_SQUARES = 3,
    OCELLUS_REDUCE_MIN = 4, /* These two give NaN if any element is NaN. */
    OCELLUS_REDUCE_MAX = 5,
    OCELLUS_REDUCE_ARGMAX = 6 /* The first of equal values wins, and NaN is the greatest. */
} ocellus_reduce_function;

/* Reduces x over the axes where y has extent 1.
 *
 * Over nothing, a sum is 0, a mean is NaN, and the other functions are refused. Argmax reduces one
 * axis, of fewer than 2^32 elements. A sum that passes f32's range (3e38) on its way is infinite,
 * or NaN if it does so in both directions. So is the mean, since its sum comes first. */
typedef struct ocellus_reduce_args {
    size_t struct_size;
    const ocellus_tensor *x; /* Float. */
    const ocellus_tensor *y; /* Output of x's rank, with x's extent or 1 on each axis. It has x's
                                type or f32; for argmax, i32 or i64. */
    int64_t function;        /* An ocellus_reduce_function, which must be set. */
} ocellus_reduce_args;

#define OCELLUS_REDUCE_INIT                                                                        \
    { sizeof(ocellus_reduce_args), NULL, NULL, 0 }

OCELLUS_API ocellus_status ocellus_reduce(ocellus_context *ctx, const ocellus_reduce_args *args);

/* Along one axis, y = exp(x) / (the sum of exp(x)), or the logarithm of that.
 *
 * No finite x overflows. A row of only -infinity gives zeros, or -infinity for the logarithm. A row
 * with NaN or +infinity in it gives NaN. */
typedef struct ocellus_softmax_args {
    size_t struct_size;
    const ocellus_tensor *x; /* Float. */
    const ocellus_tensor *y; /* Output of x's shape and type. May be the same view as x. */
    int64_t axis;            /* -1. A negative one counts from the end. */
    int64_t log;             /* 0, or 1 for the logarithm. */
} ocellus_softmax_args;

#define OCELLUS_SOFTMAX_INIT                                                                       \
    { sizeof(ocellus_softmax_args), NULL, NULL, -1, 0 }

OCELLUS_API ocellus_status ocellus_softmax(ocellus_context *ctx, const ocellus_softmax_args *args);

/* The gradient of softmax, from the y that the forward call wrote. With sums along the axis:
 *
 *     dx = y * (dy - sum(dy * y))
 *     dx = dy - exp(y) * sum(dy)      for the logarithm */
typedef struct ocellus_softmax_backward_args {
    size_t struct_size;
    const ocellus_tensor *dy; /* Of y's shape and type. */
    const ocellus_tensor *y;  /* Float. */
    const ocellus_tensor *dx; /* Output of y's shape and type. May be the same view as dy. */
    int64_t axis;             /* These two as in the forward call. */
    int64_t log;
} ocellus_softmax_backward_args;

#define OCELLUS_SOFTMAX_BACKWARD_INIT                                                              \
    { sizeof(ocellus_softmax_backward_args), NULL, NULL, NULL, -1, 0 }

OCELLUS_API ocellus_status ocellus_softmax_backward(ocellus_context *ctx,
                                                    const ocellus_softmax_backward_args *args);

OCELLUS_END_DECLARATIONS

#endif
