/* Element-wise formulas as one kernel. ocellus.h has the rules that all operators share. */
#ifndef OCELLUS_EXPRESSION_H
#define OCELLUS_EXPRESSION_H

#include <ocellus/tensor.h>

OCELLUS_BEGIN_DECLARATIONS

/* Computes a formula for each element, as one kernel:
 *
 *     m = s0 * x1 + (1 - s0) * x2;  y1 = m;  y0 = x0 - s1 * m
 *
 * A formula is assignments, with semicolons or just spaces between. It reads the inputs x0 to x7,
 * the scalars s0 to s7, decimal numbers, inf, and any name that it has set. It sets each of the
 * outputs y0 to y3 that is given, and no other. Letter case does not matter.
 *
 *     a + b, a - b, a * b, a / b, -a, (a)
 *     a < b, <=, >, >=, ==, !=     1 or 0. Beside a NaN only != is 1.
 *     where(c, a, b)               b where c is 0, and else a. A NaN in the other is harmless.
 *     min(a, b), max(a, b)         NaN if either is.
 *     clamp(a, low, high)          min(max(a, low), high)
 *     pow(a, b), sin, cos, erf, floor
 *     round                        To the nearest, and to even on a tie.
 *     relu, gelu, gelu_tanh, silu, sigmoid, tanh, hard_swish, exp, log, sqrt, rsqrt, abs, negate
 *                                  As in ocellus_unary.
 *
 * Arithmetic is f32, also on scalars and numbers, and a product may be fused with a sum. Outputs
 * convert as in ocellus_copy. All inputs are read before any output is written.
 *
 * A formula may have 1,000 bytes, 64 operations, 24 different numbers, 64 names and 32 levels of
 * nesting. Where and clamp count as two operations. Other scalars need no new kernel. */
typedef struct ocellus_expression_args {
    size_t struct_size;
    const char *formula;
    const ocellus_tensor *x[8]; /* Optional. Float, i8, u8 or i16, each broadcast to y[0]. */
    const ocellus_tensor *y[4]; /* Outputs of one shape, and of any of those types. Each may be the
                                   same view as an input. All but the first are optional. */
    double s[8];                /* 0 */
} ocellus_expression_args;

#define OCELLUS_EXPRESSION_INIT                                                                    \
    {                                                                                              \
        sizeof(ocellus_expression_args), NULL, {NULL}, {NULL}, {                                   \
            0.0                                                                                    \
        }                                                                                          \
    }

OCELLUS_API ocellus_status ocellus_expression(ocellus_context *ctx,
                                              const ocellus_expression_args *args);

/* Checks a formula, and counts the outputs that it sets. It needs no context. */
OCELLUS_API ocellus_status ocellus_expression_output_count(const char *formula, int *count);

OCELLUS_END_DECLARATIONS

#endif
