/* A loss, and attention's gradient. ocellus.h has the rules that all operators share. */
#ifndef OCELLUS_TRAINING_H
#define OCELLUS_TRAINING_H

#include <ocellus/products.h>

OCELLUS_BEGIN_DECLARATIONS

/* The cross-entropy of each row of logits, along the last axis, and its gradient. With n classes,
 * the wanted probability of each is smoothing / n, plus 1 - smoothing for the row's target:
 *
 *     loss = -sum(wanted * log(softmax(x)))
 *     dx = scale * (softmax(x) - wanted)
 *
 * A row whose target is out of range, such as -1 or -100, is ignored: its loss and its dx are
 * zeros, whatever its logits hold. For the gradient of PyTorch's mean loss, scale is 1 / the number
 * of rows that are not ignored.
 *
 * A logit of -infinity has probability zero, also if the whole row is -infinity. It makes the loss
 * infinite if it is the target's, or if there is smoothing, and dx stays finite. A NaN or +infinity
 * makes the row's results NaN. */
typedef struct ocellus_cross_entropy_args {
    size_t struct_size;
    const ocellus_tensor *x;       /* Float, with at least one axis. */
    const ocellus_tensor *targets; /* x's shape without the last axis; i32 or i64. */
    const ocellus_tensor *loss;    /* Optional output of that shape; f32. */
    const ocellus_tensor *dx;      /* Optional output of x's shape and type. May be x. */
    double smoothing;              /* 0. From 0 to 1. */
    double scale;                  /* 1. Finite. It does not apply to the loss. */
} ocellus_cross_entropy_args;

#define OCELLUS_CROSS_ENTROPY_INIT                                                                 \
    { sizeof(ocellus_cross_entropy_args), NULL, NULL, NULL, NULL, 0.0, 1.0 }

OCELLUS_API ocellus_status ocellus_cross_entropy(ocellus_context *ctx,
                                                 const ocellus_cross_entropy_args *args);

/* The gradients of ocellus_attention. Give it that call's inputs and scalars, and the y and the
 * logsumexp that it wrote. The weights are computed again, so memory is linear in the lengths:
 *
 *     weights = min(exp(scores + mask - logsumexp), 1)
 *     dscores = weights * (dy @ transpose(v) - sum(dy * y)) * the slope of the softcap
 *     dq = scale * dscores @ k
 *     dk = scale * transpose(dscores) @ q
 *     dv = transpose(weights) @ dy
 *
 * A key that several heads or batches share gets the sum of their gradients. The mask gets none.
 *
 * A hidden key's k and v may hold anything, NaN too, and its gradients are zeros if no query sees
 * it. A query that sees no key has a dq of zeros. A NaN or an infinity in a query's q or dy may
 * reach the gradients of keys that are hidden from it.
 *
 * The weights are as accurate as logsumexp's f32. So to hide all of a query's keys, use -infinity
 * and not a huge finite number. */
typedef struct ocellus_attention_backward_args {
    size_t struct_size;
    const ocellus_tensor *dy; /* Of y's shape and type. */
    const ocellus_tensor *q;
    const ocellus_tensor *k;
    const ocellus_tensor *v;
    const ocellus_tensor *y;
    const ocellus_tensor *logsumexp;
    const ocellus_tensor *mask;        /* Optional. */
    const ocellus_tensor *key_lengths; /* Optional. */
    const ocellus_tensor *dq;          /* Output of q's shape and type. */
    const ocellus_tensor *dk;          /* Output of k's shape; any float type. */
    const ocellus_tensor *dv;          /* Output of v's shape; any float type. */
    double scale;                      /* 0, which means 1 / sqrt(depth). */
    int64_t causal;                    /* 0 */
    int64_t precision;                 /* OCELLUS_PRECISION_STRICT */
    double softcap;                    /* 0 */
} ocellus_attention_backward_args;

#define OCELLUS_ATTENTION_BACKWARD_INIT                                                            \
    {                                                                                              \
        sizeof(ocellus_attention_backward_args), NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,   \
            NULL, NULL, NULL, 0.0, 0, 0, 0.0                                                       \
    }

OCELLUS_API ocellus_status ocellus_attention_backward(ocellus_context *ctx,
                                                      const ocellus_attention_backward_args *args);

OCELLUS_END_DECLARATIONS

#endif
