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
    const ocellus_tensor *weight; /* Optional. A row's shape; any float. */
    const ocellus_tensor *bias;   /* Optional. A row's shape; any float. */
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
    const ocellus_tensor *weight;  /* Optional. A row's shape; any float. */
    const ocellus_tensor *mean;    /* The leading axes' shape; f32. */
    const ocellus_tensor *rstd;    /* The leading axes' shape; f32. */
    const ocellus_tensor *dx;      /* Optional output like x. May be the same view as dy. */
    const ocellus_tensor *dweight; /* Optional output. A row's shape; any float. */
    const ocellus_tensor *dbias;   /* Optional output. A row's shape; any float. */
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
    const ocellus_tensor *weight; /* Optional. A row's shape; any float. */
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
    const ocellus_tensor *weight;  /* Optional. A row's shape; any float. */
    const ocellus_tensor *rstd;    /* The leading axes' shape; f32. */
    const ocellus_tensor *dx;      /* Optional output like x. May be the same view as dy. */
    const ocellus_tensor *dweight; /* Optional output. A row's shape; any float. */
    int64_t normalized_rank;       /* 1. From 1 to x's rank. */
} ocellus_rms_norm_backward_args;

#define OCELLUS_RMS_NORM_BACKWARD_INIT                                                             \
    { sizeof(ocellus_rms_norm_backward_args), NULL, NULL, NULL, NULL, NULL, NULL, 1 }

OCELLUS_API ocellus_status ocellus_rms_norm_backward(ocellus_context *ctx,
                                                     const ocellus_rms_norm_backward_args *args);

/* Batch normalisation. x has the axes batch and channels, and up to three spatial axes; images.h
 * has the layouts. For each channel:
 *
 *     rstd = 1 / sqrt(variance + epsilon)
 *     y = (x - mean) * rstd * weight + bias
 *
 * Without `training`, the mean and the variance are running_mean and running_variance, which are
 * then required, and are only read. With it, they are those of the channel's n elements, the
 * variance biased, and each running statistic that is given is updated:
 *
 *     running_mean = (1 - momentum) * running_mean + momentum * mean
 *     running_variance = (1 - momentum) * running_variance + momentum * variance * n / (n - 1)
 *
 * With n = 1, running_variance stays as it is. With n = 0 both do, and mean and rstd are NaN.
 *
 * Accuracy does not depend on how far the mean is from zero. In training, a constant channel gives
 * the bias, however large it is. A channel whose squared deviations sum past f32's range (3e38) has
 * NaN for its variance and its results. That may already happen from an eighth of the range. */
typedef struct ocellus_batch_norm_args {
    size_t struct_size;
    const ocellus_tensor *x;      /* Float. */
    const ocellus_tensor *weight; /* Optional. This and the next three: channels; any float. */
    const ocellus_tensor *bias;   /* Optional. */
    const ocellus_tensor *running_mean; /* In training, these two are optional and are written. */
    const ocellus_tensor *running_variance;
    const ocellus_tensor *y;    /* Output of x's shape and type. May be the same view as x. */
    const ocellus_tensor *mean; /* Optional output: the mean that was used. Channels; f32. */
    const ocellus_tensor *rstd; /* Optional output. Channels; f32. */
    int64_t training;           /* 0 or 1. */
    double momentum;            /* 0.1. From 0 to 1. */
    double epsilon;             /* 1e-5. Finite and not negative. */
} ocellus_batch_norm_args;

#define OCELLUS_BATCH_NORM_INIT                                                                    \
    {                                                                                              \
        sizeof(ocellus_batch_norm_args), NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0.1,   \
            1e-5                                                                                   \
    }

OCELLUS_API ocellus_status ocellus_batch_norm(ocellus_context *ctx,
                                              const ocellus_batch_norm_args *args);

/* The gradients of batch normalisation, from the mean and rstd that the forward call wrote. With
 * h = (x - mean) * rstd, g = dy * weight, and sums and averages taken over a channel:
 *
 *     dx = rstd * (g - avg(g) - h * avg(g * h))   in training
 *     dx = rstd * g                               otherwise
 *     dweight = the sum of dy * h
 *     dbias = the sum of dy
 *
 * In training, the rounding of the saved mean is undone as in ocellus_layer_norm_backward.
 *
 * Any mix of the outputs may be asked for; with none, the call does nothing. Sums over no elements
 * are zero. */
typedef struct ocellus_batch_norm_backward_args {
    size_t struct_size;
    const ocellus_tensor *dy;      /* Of x's shape and type. */
    const ocellus_tensor *x;       /* Float. */
    const ocellus_tensor *weight;  /* Optional. Channels; any float. */
    const ocellus_tensor *mean;    /* Channels; f32. */
    const ocellus_tensor *rstd;    /* Channels; f32. */
    const ocellus_tensor *dx;      /* Optional output like x. May be the same view as dy. */
    const ocellus_tensor *dweight; /* Optional output. Channels; any float. */
    const ocellus_tensor *dbias;   /* Optional output. Channels; any float. */
    int64_t training; /* 1, unlike the forward call's default. 0 or 1, as it was there. */
} ocellus_batch_norm_backward_args;

#define OCELLUS_BATCH_NORM_BACKWARD_INIT                                                           \
    { sizeof(ocellus_batch_norm_backward_args), NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1 }

OCELLUS_API ocellus_status
ocellus_batch_norm_backward(ocellus_context *ctx, const ocellus_batch_norm_backward_args *args);

/* Group normalisation, of an x as in ocellus_batch_norm. The channels are divided into `groups`
 * runs of equal length. Each group of each image has its own mean and biased variance, over its
 * channels and all positions, and each channel has its own weight and bias:
 *
 *     rstd = 1 / sqrt(variance + epsilon)
 *     y = (x - mean) * rstd * weight + bias
 *
 * With a group for each channel, this is instance normalisation. Large means, constant groups and
 * overflow are as in ocellus_batch_norm. An empty group has NaN for its mean and rstd. */
typedef struct ocellus_group_norm_args {
    size_t struct_size;
    const ocellus_tensor *x;      /* Float. */
    const ocellus_tensor *weight; /* Optional. Channels; any float. */
    const ocellus_tensor *bias;   /* Optional. Channels; any float. */
    const ocellus_tensor *y;      /* Output of x's shape and type. May be the same view as x. */
    const ocellus_tensor *mean;   /* Optional output. Batch by groups; f32. */
    const ocellus_tensor *rstd;   /* Optional output. Batch by groups; f32. */
    int64_t groups;               /* 1. A positive divisor of the channels. */
    double epsilon;               /* 1e-5. Finite and not negative. */
} ocellus_group_norm_args;

#define OCELLUS_GROUP_NORM_INIT                                                                    \
    { sizeof(ocellus_group_norm_args), NULL, NULL, NULL, NULL, NULL, NULL, 1, 1e-5 }

OCELLUS_API ocellus_status ocellus_group_norm(ocellus_context *ctx,
                                              const ocellus_group_norm_args *args);

/* The gradients of group normalisation, from the mean and rstd that the forward call wrote. They
 * are those of ocellus_batch_norm_backward in training, except that the averages are taken over a
 * group of one image. dweight and dbias are still sums over a channel of all images. */
typedef struct ocellus_group_norm_backward_args {
    size_t struct_size;
    const ocellus_tensor *dy;      /* Of x's shape and type. */
    const ocellus_tensor *x;       /* Float. */
    const ocellus_tensor *weight;  /* Optional. Channels; any float. */
    const ocellus_tensor *mean;    /* Batch by groups; f32. */
    const ocellus_tensor *rstd;    /* Batch by groups; f32. */
    const ocellus_tensor *dx;      /* Optional output like x. May be the same view as dy. */
    const ocellus_tensor *dweight; /* Optional output. Channels; any float. */
    const ocellus_tensor *dbias;   /* Optional output. Channels; any float. */
    int64_t groups;                /* 1. As in the forward call. */
} ocellus_group_norm_backward_args;

#define OCELLUS_GROUP_NORM_BACKWARD_INIT                                                           \
    { sizeof(ocellus_group_norm_backward_args), NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1 }

OCELLUS_API ocellus_status
ocellus_group_norm_backward(ocellus_context *ctx, const ocellus_group_norm_backward_args *args);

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
