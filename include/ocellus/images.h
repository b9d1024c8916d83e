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

/* The defaults of the window fields, within an _INIT macro. */
/* clang-format off */
#define OCELLUS_WINDOW_INIT {1, 1, 1}, {1, 1, 1}, {0, 0, 0}, {0, 0, 0}
/* clang-format on */

typedef enum ocellus_pool_function {
    OCELLUS_POOL_MAX = 1,
    OCELLUS_POOL_AVERAGE = 2
} ocellus_pool_function;

typedef struct ocellus_pool_args {
    size_t struct_size;
    const ocellus_tensor *x;
    const ocellus_tensor *y;
    int64_t function;
    int64_t window[3];
    int64_t stride[3], dilation[3], padding_before[3], padding_after[3];
    int64_t round_up;
    int64_t count_padding;
} ocellus_pool_args;

#define OCELLUS_POOL_INIT                                                                          \
    { sizeof(ocellus_pool_args), NULL, NULL, 0, {0, 0, 0}, OCELLUS_WINDOW_INIT, 0, 0 }

OCELLUS_API ocellus_status ocellus_pool(ocellus_context *ctx, const ocellus_pool_args *args);

OCELLUS_END_DECLARATIONS

#endif
