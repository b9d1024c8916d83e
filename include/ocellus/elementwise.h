/* Operators that treat each element alone. ocellus.h has the rules that all operators share. */
#ifndef OCELLUS_ELEMENTWISE_H
#define OCELLUS_ELEMENTWISE_H

#include <ocellus/tensor.h>

OCELLUS_BEGIN_DECLARATIONS

/* In place, dst = alpha * dst + beta * delta + bias.
 *
 * A tensor whose coefficient is zero is not read, so a NaN in it is harmless. For float types the
 * scalars are rounded to f32, and a finite one must not overflow it. For integer types they must be
 * whole numbers of at most 2^53 in magnitude, and the arithmetic is exact and wraps. */
typedef struct ocellus_add_update_args {
    size_t struct_size;
    const ocellus_tensor *dst;   /* Any type. */
    const ocellus_tensor *delta; /* Of dst's type, broadcast to dst. May be the same view as dst. */
    double alpha;                /* 1 */
    double beta;                 /* 1 */
    double bias;                 /* 0 */
} ocellus_add_update_args;

#define OCELLUS_ADD_UPDATE_INIT                                                                    \
    { sizeof(ocellus_add_update_args), NULL, NULL, 1.0, 1.0, 0.0 }

OCELLUS_API ocellus_status ocellus_add_update(ocellus_context *ctx,
                                              const ocellus_add_update_args *args);

OCELLUS_END_DECLARATIONS

#endif
