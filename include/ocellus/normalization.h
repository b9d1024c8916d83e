/* Normalisation operators. ocellus.h has the rules that all operators share. */
#ifndef OCELLUS_NORMALIZATION_H
#define OCELLUS_NORMALIZATION_H

#include <ocellus/tensor.h>

OCELLUS_BEGIN_DECLARATIONS

/* Layer normalisation. The last normalized_rank axes of x form a row; those before them are the
 * leading axes. For each row, with the biased variance:
 *
 *     rstd = 1 / sqrt(variance + epsilon)
 *     y = (x - mean) * rstd * weight + bias
 *
 * Accuracy does not depend on how far the mean is from zero. An empty row has NaN for its mean and
 * rstd. A constant row gives the bias, however large it is. A row whose squared deviations sum past
 * f32's range (3e38) gives NaN. */
typedef struct ocellus_layer_norm_args {
    size_t struct_size;
    const ocellus_tensor *x;      /* Float. */
    const ocellus_tensor *weight; /* Optional. A row's shape; x's type or f32. */
    const ocellus_tensor *bias;   /* Optional. A row's shape; x's type or f32. */
    const ocellus_tensor *y;      /* Output of x's shape and type. May be the same view as x. */
    const ocellus_tensor *mean;   /* Optional output. The leading axes' shape; f32. */
    const ocellus_tensor *rstd;   /* Optional output. The leading axes' shape; f32. */
    int64_t normalized_rank;      /* 1. From 1 to x's rank. */
    double epsilon;               /* 1e-5. Finite and not negative. */
} ocellus_layer_norm_args;

#define OCELLUS_LAYER_NORM_INIT                                                                    \
    { sizeof(ocellus_layer_norm_args), NULL, NULL, NULL, NULL, NULL, NULL, 1, 1e-5 }

OCELLUS_API ocellus_status ocellus_layer_norm(ocellus_context *ctx,
                                              const ocellus_layer_norm_args *args);

/* The gradients of layer normalisation, from the mean and rstd that the forward call wrote. With
 * h = (x - mean) * rstd, g = dy * weight, and averages taken along the row:
 *
 *     dx = rstd * (g - avg(g) - h * avg(g * h))
 *     dweight = the sum over rows of dy * h
 *     dbias = the sum over rows of dy
 *
 * The mean was rounded when it was saved. Where it is within that rounding of the row's own, the
 * exact one is used, so here too accuracy does not depend on how far it is from zero.
 *
 * Any mix of the outputs may be asked for; with none, the call does nothing. With no rows, dweight
 * and dbias become zero. */
typedef struct ocellus_layer_norm_backward_args {
    size_t struct_size;
    const ocellus_tensor *dy;      /* Of x's shape and type. */
    const ocellus_tensor *x;       /* Float. */
    const ocellus_tensor *weight;  /* Optional. A row's shape; x's type or f32. */
    const ocellus_tensor *mean;    /* The leading axes' shape; f32. */
    const ocellus_tensor *rstd;    /* The leading axes' shape; f32. */
    const ocellus_tensor *dx;      /* Optional output like x. May be the same view as dy. */
    const ocellus_tensor *dweight; /* Optional output. A row's shape; x's type or f32. */
    const ocellus_tensor *dbias;   /* Optional output. A row's shape; x's type or f32. */
    int64_t normalized_rank;       /* 1. From 1 to x's rank. */
} ocellus_layer_norm_backward_args;

#define OCELLUS_LAYER_NORM_BACKWARD_INIT                                                           \
    { sizeof(ocellus_layer_norm_backward_args), NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1 }

OCELLUS_API ocellus_status
ocellus_layer_norm_backward(ocellus_context *ctx, const ocellus_layer_norm_backward_args *args);

/* Root-mean-square normalisation, over rows as in ocellus_layer_norm:
 *
 *     rstd = 1 / sqrt(avg(x^2) + epsilon)
 *     y = x * rstd * weight
 *
 * An empty row has NaN for its rstd. A finite row whose squares sum past f32's range gives NaN. */
typedef struct ocellus_rms_norm_args {
    size_t struct_size;
    const ocellus_tensor *x;      /* Float. */
    const ocellus_tensor *weight; /* Optional. A row's shape; x's type or f32. */
    const ocellus_tensor *y;      /* Output of x's shape and type. May be the same view as x. */
    const ocellus_tensor *rstd;   /* Optional output. The leading axes' shape; f32. */
    int64_t normalized_rank;      /* 1. From 1 to x's rank. */
    double epsilon;               /* 1e-5. Finite and not negative. */
} ocellus_rms_norm_args;

#define OCELLUS_RMS_NORM_INIT                                                                      \
    { sizeof(ocellus_rms_norm_args), NULL, NULL, NULL, NULL, 1, 1e-5 }

OCELLUS_API ocellus_status ocellus_rms_norm(ocellus_context *ctx,
                                            const ocellus_rms_norm_args *args);

/* Its gradients, from the rstd that the forward call wrote. With h = x * rstd and g = dy * weight:
 *
 *     dx = rstd * (g - h * avg(g * h))
 *     dweight = the sum over rows of dy * h
 *
 * Here too, any mix of the outputs may be asked for. */
typedef struct ocellus_rms_norm_backward_args {
    size_t struct_size;
    const ocellus_tensor *dy;      /* Of x's shape and type. */
    const ocellus_tensor *x;       /* Float. */
    const ocellus_tensor *weight;  /* Optional. A row's shape; x's type or f32. */
    const ocellus_tensor *rstd;    /* The leading axes' shape; f32. */
    const ocellus_tensor *dx;      /* Optional output like x. May be the same view as dy. */
    const ocellus_tensor *dweight; /* Optional output. A row's shape; x's type or f32. */
    int64_t normalized_rank;       /* 1. From 1 to x's rank. */
} ocellus_rms_norm_backward_args;

#define OCELLUS_RMS_NORM_BACKWARD_INIT                                                             \
    { sizeof(ocellus_rms_norm_backward_args), NULL, NULL, NULL, NULL, NULL, NULL, 1 }

OCELLUS_API ocellus_status ocellus_rms_norm_backward(ocellus_context *ctx,
                                                     const ocellus_rms_norm_backward_args *args);

/* Local response normalisation along one axis, the channels. The window of channel c runs from
 * c - L to c + R, clipped, where L = (size - 1) / 2 rounded down and R = size - 1 - L:
 *
 *     s = k + alpha * (the sum of x^2 over the window)
 *     y = x * s^-beta
 *
 * Alpha is not divided by size; the manual converts other libraries' parameters. NCHW and
 * channels-last are both fast, and so are the betas 0.5, 0.75 and 1.
 *
 * Where s overflows f32 although the window's elements are finite, y is NaN, and so is each dx that
 * depends on that s. */
typedef struct ocellus_lrn_args {
    size_t struct_size;
    const ocellus_tensor *x; /* Float. */
    const ocellus_tensor *y; /* Output of x's shape and type. */
    int64_t size;            /* 5. From 1 to 2^53. */
    double k;                /* 2. This and the next two must be finite. */
    double alpha;            /* 1e-4 */
    double beta;             /* 0.75 */
    int64_t axis;            /* 1. A negative one counts from the end. */
} ocellus_lrn_args;

#define OCELLUS_LRN_INIT                                                                           \
    { sizeof(ocellus_lrn_args), NULL, NULL, 5, 2.0, 1e-4, 0.75, 1 }

OCELLUS_API ocellus_status ocellus_lrn(ocellus_context *ctx, const ocellus_lrn_args *args);

/* The gradient of local response normalisation. It needs nothing from the forward call:
 *
 *     dx[j] = dy[j] * s[j]^-beta
 *             - 2 * alpha * beta * x[j] * (the sum of dy * y / s from channel j - R to j + L) */
typedef struct ocellus_lrn_backward_args {
    size_t struct_size;
    const ocellus_tensor *dy; /* Of x's shape and type. */
    const ocellus_tensor *x;  /* Float. */
    const ocellus_tensor *dx; /* Output of x's shape and type. */
    int64_t size;             /* These five as in the forward call. */
    double k;
    double alpha;
    double beta;
    int64_t axis;
} ocellus_lrn_backward_args;

#define OCELLUS_LRN_BACKWARD_INIT                                                                  \
    { sizeof(ocellus_lrn_backward_args), NULL, NULL, NULL, 5, 2.0, 1e-4, 0.75, 1 }

OCELLUS_API ocellus_status ocellus_lrn_backward(ocellus_context *ctx,
                                                const ocellus_lrn_backward_args *args);

OCELLUS_END_DECLARATIONS

#endif
