/* Pooling and resizing, and what all operators on images share. ocellus.h has the rules of all
 * operators.
 *
 * An image has the axes batch and channels, and one to three spatial axes. For channels-last, pass
 * a permuted view. Both layouts are fast, and one call may mix them.
 *
 * The window fields are stride, dilation, padding_before and padding_after. Each has an entry for
 * each spatial axis, outermost first, and any further entries are ignored. Strides and dilations
 * are from 1 to 2^24, and paddings from 0. On each spatial axis, the output's extent is
 *
 *     (input + padding_before + padding_after - dilation * (window - 1) - 1) / stride + 1
 *
 * rounded down, which must not be negative. */
#ifndef OCELLUS_IMAGES_H
#define OCELLUS_IMAGES_H

#include <ocellus/tensor.h>

OCELLUS_BEGIN_DECLARATIONS

/* The defaults of the window fields, within an _INIT macro. It is not for programs. */
/* clang-format off */
#define OCELLUS_PRIVATE_WINDOW_DEFAULTS {1, 1, 1}, {1, 1, 1}, {0, 0, 0}, {0, 0, 0}
/* clang-format on */

typedef enum ocellus_pool_function {
    OCELLUS_POOL_MAX = 1,
    OCELLUS_POOL_AVERAGE = 2
} ocellus_pool_function;

/* Each element of y is the maximum or the average of a window of x, within one channel. On each
 * spatial axis, output o has the taps
 *
 *     o * stride - padding_before + k * dilation,    for k from 0 to window - 1.
 *
 * The stride is 1 by default, whatever the window. With round_up, an extent whose division leaves a
 * remainder gains one more window, unless that would start after x's last element.
 *
 * A window of 0 is adaptive. y may then have any extent on that axis, and the window fields must
 * keep their defaults there. Output o takes the inputs from floor(o * input / output) up to, but
 * not including, ceil((o + 1) * input / output). So global pooling needs only a y of extent 1.
 *
 * Taps outside x have no value. An average divides by the number of taps in x, or with
 * count_padding by the number in x and its padding, which leaves out those that round_up adds
 * beyond it. A window with no tap in x has the maximum -infinity and the average 0. A NaN in a
 * window is its maximum. An average is infinite or NaN if its sum passes f32's range (3e38). */
typedef struct ocellus_pool_args {
    size_t struct_size;
    const ocellus_tensor *x; /* Float. */
    const ocellus_tensor *y; /* Output of x's type, batch and channels. */
    int64_t function;        /* An ocellus_pool_function, which must be set. */
    int64_t window[3];       /* 0, which is adaptive, or more. */
    int64_t stride[3], dilation[3], padding_before[3], padding_after[3];
    int64_t round_up;      /* 0 or 1. */
    int64_t count_padding; /* 0 or 1. A maximum ignores it. */
} ocellus_pool_args;

#define OCELLUS_POOL_INIT                                                                          \
    { sizeof(ocellus_pool_args), NULL, NULL, 0, {0, 0, 0}, OCELLUS_PRIVATE_WINDOW_DEFAULTS, 0, 0 }

OCELLUS_API ocellus_status ocellus_pool(ocellus_context *ctx, const ocellus_pool_args *args);

/* The gradient of ocellus_pool, given the same scalars. Each element of dx is the sum of what it
 * gets from the windows that have it as a tap, which is 0 if there are none.
 *
 * An average gives each of its taps dy over its divisor. A maximum gives dy to one tap: the first
 * of the greatest in row-major order, or the last NaN, as in PyTorch. The others get nothing, even
 * if dy is infinite. That takes scratch of 1 byte for each element of dy, or 4 if a window, from
 * its first tap to its last, covers more than 256 elements. It must cover fewer than 2^31. */
typedef struct ocellus_pool_backward_args {
    size_t struct_size;
    const ocellus_tensor *dy; /* Of y's shape and dx's type. */
    const ocellus_tensor *x;  /* Of dx's shape and type. Optional and unread for an average. */
    const ocellus_tensor *dx; /* Output. Float. */
    int64_t function;
    int64_t window[3];
    int64_t stride[3], dilation[3], padding_before[3], padding_after[3];
    int64_t round_up;
    int64_t count_padding;
} ocellus_pool_backward_args;

#define OCELLUS_POOL_BACKWARD_INIT                                                                 \
    {                                                                                              \
        sizeof(ocellus_pool_backward_args), NULL, NULL, NULL, 0, {0, 0, 0},                        \
            OCELLUS_PRIVATE_WINDOW_DEFAULTS, 0, 0                                                  \
    }

OCELLUS_API ocellus_status ocellus_pool_backward(ocellus_context *ctx,
                                                 const ocellus_pool_backward_args *args);

typedef enum ocellus_resize_function {
    OCELLUS_RESIZE_NEAREST = 1,
    OCELLUS_RESIZE_LINEAR = 2 /* Bilinear with two spatial axes, and trilinear with three. */
} ocellus_resize_function;

/* Where output o lies in the input, given the two extents of an axis. */
typedef enum ocellus_resize_coordinates {
    OCELLUS_COORDINATES_HALF_PIXEL = 1, /* (o + 1/2) * input / output - 1/2 */
    OCELLUS_COORDINATES_CORNERS = 2, /* o * (input - 1) / (output - 1), or 0 for a single output */
    OCELLUS_COORDINATES_ASYMMETRIC = 3 /* o * input / output */
} ocellus_resize_coordinates;

/* Samples each channel of x at y's spatial extents. Positions are exact fractions, so no tie is
 * lost to rounding, and one beyond x's first or last element moves onto it.
 *
 * Nearest copies one element. It rounds a position down with asymmetric coordinates, and otherwise
 * to the nearest, ties upward. Linear weighs the two neighbours on each axis by 1 - their distance,
 * and does not read one whose weight is 0. There is no antialiasing.
 *
 * PyTorch's "nearest" is asymmetric, and its "nearest-exact" is half pixel. Its linear modes are
 * half pixel, or corners with align_corners.
 *
 * x may be empty only if y is. On each axis, the product of their extents must be below 2^60. */
typedef struct ocellus_resize_args {
    size_t struct_size;
    const ocellus_tensor *x; /* Float. */
    const ocellus_tensor *y; /* Output of x's type, rank, batch and channels. */
    int64_t function;        /* An ocellus_resize_function, which must be set. */
    int64_t coordinates;     /* OCELLUS_COORDINATES_HALF_PIXEL */
} ocellus_resize_args;

#define OCELLUS_RESIZE_INIT                                                                        \
    { sizeof(ocellus_resize_args), NULL, NULL, 0, OCELLUS_COORDINATES_HALF_PIXEL }

OCELLUS_API ocellus_status ocellus_resize(ocellus_context *ctx, const ocellus_resize_args *args);

/* The gradient of ocellus_resize, given the same scalars. Each element of dx is the sum of dy times
 * its weight, over the outputs that read it. That is 0 if none does, and infinite or NaN if it
 * passes f32's range. */
typedef struct ocellus_resize_backward_args {
    size_t struct_size;
    const ocellus_tensor *dy; /* Of dx's type, rank, batch and channels. */
    const ocellus_tensor *dx; /* Output. Float. */
    int64_t function;
    int64_t coordinates;
} ocellus_resize_backward_args;

#define OCELLUS_RESIZE_BACKWARD_INIT                                                               \
    { sizeof(ocellus_resize_backward_args), NULL, NULL, 0, OCELLUS_COORDINATES_HALF_PIXEL }

OCELLUS_API ocellus_status ocellus_resize_backward(ocellus_context *ctx,
                                                   const ocellus_resize_backward_args *args);

OCELLUS_END_DECLARATIONS

#endif
