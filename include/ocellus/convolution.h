/* Convolution, its gradients and its transpose. images.h describes images and the window fields,
 * and ocellus.h has the rules that all operators share. */
#ifndef OCELLUS_CONVOLUTION_H
#define OCELLUS_CONVOLUTION_H

#include <ocellus/images.h>
#include <ocellus/products.h>

OCELLUS_BEGIN_DECLARATIONS

/* y = activation(x * weight + bias + residual), with sums in f32. The product is a
 * cross-correlation, so the window is not flipped. With one spatial axis and one group:
 *
 *     (x * weight)[n, k, o] = the sum over c and t of
 *         x[n, c, o * stride + t * dilation - padding_before] * weight[k, c, t]
 *
 * x is zero outside its extent. Here and in the two operators below, an infinite or NaN factor may
 * or may not give NaN where it meets such a zero. A sum that passes f32's range on its way is
 * infinite or NaN. With groups, the channels of x and of y are each cut into that many consecutive
 * parts, and each part of y sees only its own part of x.
 *
 * Inference is fastest if the weight is constant: see ocellus_tensor_set_constant.
 *
 * Relaxed precision also allows Winograd's algorithm for 3 x 3 windows, which computes 4 x 4
 * outputs together from 6 x 6 inputs. An output may then err by a further 2^-6 of the sum, over
 * the input channels, of the greatest weight times the greatest input that is within three places
 * of its window. That is the worst case, and over 1,000 times the usual. An infinity or NaN spreads
 * as far. */
typedef struct ocellus_convolution_args {
    size_t struct_size;
    const ocellus_tensor *x;        /* A float image. */
    const ocellus_tensor *weight;   /* Output channels, input channels / groups, and the window.
                                       Of x's type, or any float if x is f32. */
    const ocellus_tensor *bias;     /* Optional. Output channels; x's type, weight's or f32. */
    const ocellus_tensor *residual; /* Optional. Of y's shape and type. */
    const ocellus_tensor *y;        /* Output of x's type. May be the same view as residual. */
    int64_t stride[3], dilation[3], padding_before[3], padding_after[3];
    int64_t groups;     /* 1. It divides the channels of x and of y. */
    int64_t activation; /* OCELLUS_UNARY_NONE, or one of the activations. */
    int64_t precision;  /* OCELLUS_PRECISION_STRICT */
} ocellus_convolution_args;

#define OCELLUS_CONVOLUTION_INIT                                                                   \
    {                                                                                              \
        sizeof(ocellus_convolution_args), NULL, NULL, NULL, NULL, NULL,                            \
            OCELLUS_PRIVATE_WINDOW_DEFAULTS, 1, 0, 0                                               \
    }

OCELLUS_API ocellus_status ocellus_convolution(ocellus_context *ctx,
                                               const ocellus_convolution_args *args);

/* The gradients of a convolution, which has the same window fields and groups. dy is the gradient
 * before the activation, which ocellus_unary_backward gives. It is the residual's gradient too.
 *
 * Any mix of the outputs may be asked for; with none, the call does nothing. With an empty dy they
 * become zero. One call for dx and one for the rest can be tuned apart, and so may be faster. */
typedef struct ocellus_convolution_backward_args {
    size_t struct_size;
    const ocellus_tensor *dy;      /* Float. Of y's shape. */
    const ocellus_tensor *x;       /* Needed for dweight. Of dy's type. */
    const ocellus_tensor *weight;  /* Needed for dx. Of dy's type, or any float if dy is f32. */
    const ocellus_tensor *dx;      /* Optional output of x's shape and dy's type. */
    const ocellus_tensor *dweight; /* Optional output of weight's shape. Of dy's type or f32, or
                                      any float if dy is f32. */
    const ocellus_tensor *dbias;   /* Optional output. dy's channels; typed like dweight. */
    int64_t stride[3], dilation[3], padding_before[3], padding_after[3];
    int64_t groups;    /* 1 */
    int64_t precision; /* OCELLUS_PRECISION_STRICT */
} ocellus_convolution_backward_args;

#define OCELLUS_CONVOLUTION_BACKWARD_INIT                                                          \
    {                                                                                              \
        sizeof(ocellus_convolution_backward_args), NULL, NULL, NULL, NULL, NULL, NULL,             \
            OCELLUS_PRIVATE_WINDOW_DEFAULTS, 1, 0                                                  \
    }

OCELLUS_API ocellus_status
ocellus_convolution_backward(ocellus_context *ctx, const ocellus_convolution_backward_args *args);

/* The transpose of a convolution, or deconvolution: y = activation(the dx that a convolution with
 * this weight has for a dy of x, + bias). With one spatial axis and one group, each
 *
 *     x[n, c, i] * weight[c, k, t] is added to y[n, k, i * stride + t * dilation - padding_before]
 *
 * if that element exists. So x counts as zero beyond its ends. On each spatial axis, y's extent is
 *
 *     (input - 1) * stride + dilation * (window - 1) + 1 - padding_before - padding_after
 *
 * plus an output padding from 0 to stride - 1, which y's shape gives. */
typedef struct ocellus_convolution_transpose_args {
    size_t struct_size;
    const ocellus_tensor *x;      /* A float image. */
    const ocellus_tensor *weight; /* Input channels, output channels / groups, and the window.
                                     Of x's type, or any float if x is f32. */
    const ocellus_tensor *bias;   /* Optional. Output channels; x's type, weight's or f32. */
    const ocellus_tensor *y;      /* Output of x's type. */
    int64_t stride[3], dilation[3], padding_before[3], padding_after[3];
    int64_t groups;     /* 1 */
    int64_t activation; /* OCELLUS_UNARY_NONE, or one of the activations. */
    int64_t precision;  /* OCELLUS_PRECISION_STRICT */
} ocellus_convolution_transpose_args;

#define OCELLUS_CONVOLUTION_TRANSPOSE_INIT                                                         \
    {                                                                                              \
        sizeof(ocellus_convolution_transpose_args), NULL, NULL, NULL, NULL,                        \
            OCELLUS_PRIVATE_WINDOW_DEFAULTS, 1, 0, 0                                               \
    }

OCELLUS_API ocellus_status
ocellus_convolution_transpose(ocellus_context *ctx, const ocellus_convolution_transpose_args *args);

OCELLUS_END_DECLARATIONS

#endif
