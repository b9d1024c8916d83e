/* Operators that treat each element alone. ocellus.h has the rules that all operators share. */
#ifndef OCELLUS_ELEMENTWISE_H
#define OCELLUS_ELEMENTWISE_H

#include <ocellus/tensor.h>

OCELLUS_BEGIN_DECLARATIONS

/* In place, dst = alpha * dst + beta * delta + bias.
 *
 * A tensor whose coefficient is zero is not read, so a NaN in it is harmless. For float types the
 * scalars are rounded to f32, and a finite one must not overflow it; a product that does is
 * infinite. For integer types they must be whole numbers of at most 2^53 in magnitude, and the
 * arithmetic is exact and wraps. */
typedef struct ocellus_add_update_args {
    size_t struct_size;
    const ocellus_tensor *dst;   /* Any type. */
    const ocellus_tensor *delta; /* Of dst's type, or any float if dst is f32. Broadcast to dst. May
                                    be the same view as dst. */
    double alpha;                /* 1 */
    double beta;                 /* 1 */
    double bias;                 /* 0 */
} ocellus_add_update_args;

#define OCELLUS_ADD_UPDATE_INIT                                                                    \
    { sizeof(ocellus_add_update_args), NULL, NULL, 1.0, 1.0, 0.0 }

OCELLUS_API ocellus_status ocellus_add_update(ocellus_context *ctx,
                                              const ocellus_add_update_args *args);

/* The activations are RELU, GELU, GELU_TANH, SILU, SIGMOID, TANH and HARD_SWISH. */
typedef enum ocellus_unary_function {
    OCELLUS_UNARY_NONE = 0,      /* No activation, in matmul and the convolutions. */
    OCELLUS_UNARY_RELU = 1,      /* max(x, 0) */
    OCELLUS_UNARY_GELU = 2,      /* x / 2 * (1 + erf(x / sqrt(2))) */
    OCELLUS_UNARY_GELU_TANH = 3, /* x / 2 * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x^3))) */
    OCELLUS_UNARY_SILU = 4,      /* x * sigmoid(x) */
    OCELLUS_UNARY_SIGMOID = 5,   /* 1 / (1 + exp(-x)) */
    OCELLUS_UNARY_TANH = 6,
    OCELLUS_UNARY_HARD_SWISH = 7, /* x * min(max(x + 3, 0), 6) / 6 */
    OCELLUS_UNARY_EXP = 8,
    OCELLUS_UNARY_LOG = 9,
    OCELLUS_UNARY_SQRT = 10,
    OCELLUS_UNARY_RSQRT = 11,
    OCELLUS_UNARY_ABS = 12,
    OCELLUS_UNARY_NEGATE = 13
} ocellus_unary_function;

/* y = function(x). Every function keeps a NaN. At an infinity an activation gives its limit, so
 * SiLU, the GELUs and hard swish give 0 at -infinity. A tail keeps its relative accuracy for as
 * long as y is a normal f32. */
typedef struct ocellus_unary_args {
    size_t struct_size;
    const ocellus_tensor *x; /* Float. */
    const ocellus_tensor *y; /* Output of x's shape and type. May be the same view as x. */
    int64_t function;        /* An ocellus_unary_function, which must be set. */
} ocellus_unary_args;

#define OCELLUS_UNARY_INIT                                                                         \
    { sizeof(ocellus_unary_args), NULL, NULL, 0 }

OCELLUS_API ocellus_status ocellus_unary(ocellus_context *ctx, const ocellus_unary_args *args);

/* dx = dy * function'(x), for an activation. At a corner, ReLU's slope is 0, and hard swish's is 0
 * at -3 and 1 at 3. Where those two are flat, dx is 0 even if dy is infinite or NaN. Another
 * activation's slope may underflow to 0, and an infinite dy then gives NaN. */
typedef struct ocellus_unary_backward_args {
    size_t struct_size;
    const ocellus_tensor *dy; /* Of x's shape and type. */
    const ocellus_tensor *x;  /* Float. The forward call's input. */
    const ocellus_tensor *dx; /* Output of x's shape and type. May be the same view as dy. */
    int64_t function;         /* An ocellus_unary_function, which must be set. */
} ocellus_unary_backward_args;

#define OCELLUS_UNARY_BACKWARD_INIT                                                                \
    { sizeof(ocellus_unary_backward_args), NULL, NULL, NULL, 0 }

OCELLUS_API ocellus_status ocellus_unary_backward(ocellus_context *ctx,
                                                  const ocellus_unary_backward_args *args);

typedef enum ocellus_binary_function {
    OCELLUS_BINARY_ADD = 1,
    OCELLUS_BINARY_SUBTRACT = 2,
    OCELLUS_BINARY_MULTIPLY = 3,
    OCELLUS_BINARY_DIVIDE = 4, /* For float types only. */
    OCELLUS_BINARY_MIN = 5,    /* These two give NaN if either input is NaN. */
    OCELLUS_BINARY_MAX = 6
} ocellus_binary_function;

/* y = function(a, b). Integer arithmetic is exact and wraps. */
typedef struct ocellus_binary_args {
    size_t struct_size;
    const ocellus_tensor *a; /* Of y's type, broadcast to y. */
    const ocellus_tensor *b; /* Likewise. */
    const ocellus_tensor *y; /* Output of any type. May be the same view as a or b. */
    int64_t function;        /* An ocellus_binary_function, which must be set. */
} ocellus_binary_args;

#define OCELLUS_BINARY_INIT                                                                        \
    { sizeof(ocellus_binary_args), NULL, NULL, NULL, 0 }

OCELLUS_API ocellus_status ocellus_binary(ocellus_context *ctx, const ocellus_binary_args *args);

OCELLUS_END_DECLARATIONS

#endif
