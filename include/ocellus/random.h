/* Random operators. ocellus.h has the rules that all operators share.
 *
 * An element's value depends only on the seed, the stream, the distribution, and its position: the
 * state's offset plus its row-major index. It never depends on strides, tuning or launch sizes. So
 * filling n elements and then m equals filling n + m, and several devices can each fill a slice of
 * one tensor. A call advances the offset by its number of elements, and a refused call does not.
 *
 * Uniforms in [0, 1), dropout masks, permutations and categorical draws have the same bits on every
 * device and in every release. The other distributions agree to rounding. */
#ifndef OCELLUS_RANDOM_H
#define OCELLUS_RANDOM_H

#include <ocellus/tensor.h>

OCELLUS_BEGIN_DECLARATIONS

/* The whole state of the generator, Philox4x32-10. It is a plain value: a copy is a checkpoint.
 * Threads must not pass the same one at the same time. */
typedef struct ocellus_rng {
    uint64_t seed;
    uint64_t stream; /* Each is an independent sequence. At most OCELLUS_RNG_MAX_STREAM. */
    uint64_t offset; /* The position of the next element. */
} ocellus_rng;

#define OCELLUS_RNG_MAX_STREAM UINT64_C(0xFFFFFFFFFFFF)
#define OCELLUS_RNG_INIT(seed)                                                                     \
    { (uint64_t)(seed), 0, 0 }

/* Uniform in [low, high), also after rounding to y's type. The bounds must lie within that type's
 * range, with at least one of its values between them. There are 2^24 steps. */
typedef struct ocellus_random_uniform_args {
    size_t struct_size;
    ocellus_rng *rng;
    const ocellus_tensor *y; /* Float output. */
    double low;              /* 0 */
    double high;             /* 1 */
} ocellus_random_uniform_args;

#define OCELLUS_RANDOM_UNIFORM_INIT                                                                \
    { sizeof(ocellus_random_uniform_args), NULL, NULL, 0.0, 1.0 }

OCELLUS_API ocellus_status ocellus_random_uniform(ocellus_context *ctx,
                                                  const ocellus_random_uniform_args *args);

/* Gaussian, to 6.3 deviations from the mean. Values are always finite in f32: a mean and deviation
 * that could overflow it are refused. */
typedef struct ocellus_random_gaussian_args {
    size_t struct_size;
    ocellus_rng *rng;
    const ocellus_tensor *y; /* Float output. */
    double mean;             /* 0 */
    double std;              /* 1. The standard deviation; not negative. */
} ocellus_random_gaussian_args;

#define OCELLUS_RANDOM_GAUSSIAN_INIT                                                               \
    { sizeof(ocellus_random_gaussian_args), NULL, NULL, 0.0, 1.0 }

OCELLUS_API ocellus_status ocellus_random_gaussian(ocellus_context *ctx,
                                                   const ocellus_random_gaussian_args *args);

/* In the next three, parameters are tensors that broadcast to y; a tensor of rank 0 gives all
 * elements the same. Where one is negative, NaN or infinite, y is NaN, or -1 if it is an integer.
 */

/* Gamma, with mean shape * scale. Right for shapes from 1e-3 to 1e6. A shape of 0 gives 0. */
typedef struct ocellus_random_gamma_args {
    size_t struct_size;
    ocellus_rng *rng;
    const ocellus_tensor *y;     /* Float output. */
    const ocellus_tensor *shape; /* Of y's type. */
    const ocellus_tensor *scale; /* Optional, and 1 if absent. Of y's type. */
} ocellus_random_gamma_args;

#define OCELLUS_RANDOM_GAMMA_INIT                                                                  \
    { sizeof(ocellus_random_gamma_args), NULL, NULL, NULL, NULL }

OCELLUS_API ocellus_status ocellus_random_gamma(ocellus_context *ctx,
                                                const ocellus_random_gamma_args *args);

/* Beta, with mean alpha / (alpha + beta). Right for parameters from 1e-3 to 1e6. An alpha of 0
 * gives 0, a beta of 0 gives 1, and both give NaN. */
typedef struct ocellus_random_beta_args {
    size_t struct_size;
    ocellus_rng *rng;
    const ocellus_tensor *y;     /* Float output. */
    const ocellus_tensor *alpha; /* Of y's type. */
    const ocellus_tensor *beta;  /* Of y's type. */
} ocellus_random_beta_args;

#define OCELLUS_RANDOM_BETA_INIT                                                                   \
    { sizeof(ocellus_random_beta_args), NULL, NULL, NULL, NULL }

OCELLUS_API ocellus_status ocellus_random_beta(ocellus_context *ctx,
                                               const ocellus_random_beta_args *args);

/* Poisson. Right for rates from 0 to 1e7. A count too large for an integer y is clamped. */
typedef struct ocellus_random_poisson_args {
    size_t struct_size;
    ocellus_rng *rng;
    const ocellus_tensor *y;    /* Output: float, i32 or i64. */
    const ocellus_tensor *rate; /* Float; of y's type if that is a float. */
} ocellus_random_poisson_args;

#define OCELLUS_RANDOM_POISSON_INIT                                                                \
    { sizeof(ocellus_random_poisson_args), NULL, NULL, NULL }

OCELLUS_API ocellus_status ocellus_random_poisson(ocellus_context *ctx,
                                                  const ocellus_random_poisson_args *args);

/* The numbers 0 to n - 1 in random order, every order equally likely. It is drawn whole, so two
 * calls do not make one longer one. It takes up to 16 bytes of scratch for each element. */
typedef struct ocellus_random_permutation_args {
    size_t struct_size;
    ocellus_rng *rng;
    const ocellus_tensor *y; /* Output of rank 1, in any type that holds 0 to n - 1 exactly. */
} ocellus_random_permutation_args;

#define OCELLUS_RANDOM_PERMUTATION_INIT                                                            \
    { sizeof(ocellus_random_permutation_args), NULL, NULL }

OCELLUS_API ocellus_status ocellus_random_permutation(ocellus_context *ctx,
                                                      const ocellus_random_permutation_args *args);

/* y[i] = x[indices[i]] along axis 0, whose extent is n. The indices are those that
 * ocellus_random_permutation would draw from the same state, and the offset advances by n. */
typedef struct ocellus_shuffle_args {
    size_t struct_size;
    ocellus_rng *rng;
    const ocellus_tensor *x;       /* Any type, of rank 1 or more. */
    const ocellus_tensor *y;       /* Output of x's shape and type. */
    const ocellus_tensor *indices; /* Optional output of n elements; i32 or i64. */
} ocellus_shuffle_args;

#define OCELLUS_SHUFFLE_INIT                                                                       \
    { sizeof(ocellus_shuffle_args), NULL, NULL, NULL, NULL }

OCELLUS_API ocellus_status ocellus_shuffle(ocellus_context *ctx, const ocellus_shuffle_args *args);

/* dx[indices[i]] = dy[i] along axis 0, which undoes a shuffle. If the indices are no permutation,
 * dx's contents are undefined, but nothing outside it is touched. */
typedef struct ocellus_shuffle_backward_args {
    size_t struct_size;
    const ocellus_tensor *dy;      /* Any type, of rank 1 or more. */
    const ocellus_tensor *indices; /* One for each index of axis 0; i32 or i64. */
    const ocellus_tensor *dx;      /* Output of dy's shape and type. */
} ocellus_shuffle_backward_args;

#define OCELLUS_SHUFFLE_BACKWARD_INIT                                                              \
    { sizeof(ocellus_shuffle_backward_args), NULL, NULL, NULL }

OCELLUS_API ocellus_status ocellus_shuffle_backward(ocellus_context *ctx,
                                                    const ocellus_shuffle_backward_args *args);

/* Each element becomes 0 with the given probability, even a NaN, and x / (1 - probability)
 * otherwise. */
typedef struct ocellus_dropout_args {
    size_t struct_size;
    ocellus_rng *rng;
    const ocellus_tensor *x; /* Float. */
    const ocellus_tensor *y; /* Output of x's shape and type. May be the same view as x. */
    const ocellus_tensor
        *mask;          /* Optional output of x's shape; u8, 1 where kept and 0 elsewhere. */
    double probability; /* From 0 to 1. It has no default, and must be set. */
} ocellus_dropout_args;

#define OCELLUS_DROPOUT_INIT                                                                       \
    { sizeof(ocellus_dropout_args), NULL, NULL, NULL, NULL, -1.0 }

OCELLUS_API ocellus_status ocellus_dropout(ocellus_context *ctx, const ocellus_dropout_args *args);

/* dx = dy / (1 - probability) where the mask is not 0, and 0 elsewhere. */
typedef struct ocellus_dropout_backward_args {
    size_t struct_size;
    const ocellus_tensor *dy;   /* Float. */
    const ocellus_tensor *mask; /* Of dy's shape; u8. */
    const ocellus_tensor *dx;   /* Output of dy's shape and type. May be the same view as dy. */
    double probability;         /* As in the forward call. It has no default, and must be set. */
} ocellus_dropout_backward_args;

#define OCELLUS_DROPOUT_BACKWARD_INIT                                                              \
    { sizeof(ocellus_dropout_backward_args), NULL, NULL, NULL, -1.0 }

OCELLUS_API ocellus_status ocellus_dropout_backward(ocellus_context *ctx,
                                                    const ocellus_dropout_backward_args *args);

/* Fills each row of y with indices into the same row of weights, drawn with replacement and in
 * proportion to the weights, which need not sum to 1. A row is the last axis.
 *
 * A weight that is 0, negative, NaN or infinite is never drawn, and a row with no other gives -1.
 * In a row of n, weights count down to about n * 2^-61 of the largest. */
typedef struct ocellus_random_categorical_args {
    size_t struct_size;
    ocellus_rng *rng;
    const ocellus_tensor *weights; /* Float, of rank 1 or more. */
    const ocellus_tensor
        *y; /* Output; i32 or i64. The shape of weights, but for the last extent. */
} ocellus_random_categorical_args;

#define OCELLUS_RANDOM_CATEGORICAL_INIT                                                            \
    { sizeof(ocellus_random_categorical_args), NULL, NULL, NULL }

OCELLUS_API ocellus_status ocellus_random_categorical(ocellus_context *ctx,
                                                      const ocellus_random_categorical_args *args);

OCELLUS_END_DECLARATIONS

#endif
