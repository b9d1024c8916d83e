/* Matrix products, and attention. ocellus.h has the rules that all operators share. */
#ifndef OCELLUS_PRODUCTS_H
#define OCELLUS_PRODUCTS_H

#include <ocellus/elementwise.h>

OCELLUS_BEGIN_DECLARATIONS

/* How closely a product must follow its formula. The library never relaxes unasked. */
typedef enum ocellus_precision {
    /* Each factor is used as it is stored, and a sum's error stops growing with its length. */
    OCELLUS_PRECISION_STRICT = 0,

    /* Allows what a GPU's matrix units need. Factors in f32, attention's weights among them, may be
     * rounded to 8 significant bits, and keep f32's range. So may an f16 factor beside an f32 one.
     * A sum of n terms may err by (2n + 16) * 2^-24 of the sum of their magnitudes.
     *
     * Beside block weights, both factors may be rounded in that way. Or each 32 elements of a row
     * of a may be rounded to multiples of 1/127 of their greatest, or to zero if that is below
     * 2^-119. An infinity among them then gives NaN. */
    OCELLUS_PRECISION_RELAXED = 1
} ocellus_precision;

/* c = activation(alpha * a @ b + beta * c + bias), with sums in f32.
 *
 * The last two axes are the matrices: M x K in a, K x N in b and M x N in c. Those before them are
 * batch axes, and broadcast between a and b. For a transpose, pass a transposed view; weights
 * stored as K x N and as N x K are both fast. If alpha is 0, a and b are not read, and if beta is
 * 0, c is not, so a NaN in them is harmless. The scalars are rounded to f32. A sum that passes
 * f32's range on its way is infinite or NaN, also if alpha would bring it back.
 *
 * Blocks run along the sum, so weights of N x K/32 blocks are passed as their transposed view, of
 * K/32 x N. They are read where they lie, and no decoded copy is made. */
typedef struct ocellus_matmul_args {
    size_t struct_size;
    const ocellus_tensor *a;    /* Float, with at least two axes. */
    const ocellus_tensor *b;    /* Likewise; a's type, a block type, or any float if a is f32. */
    const ocellus_tensor *c;    /* Output of any float type. */
    const ocellus_tensor *bias; /* Optional. Broadcast to c; any float type. */
    double alpha;               /* 1 */
    double beta;                /* 0 */
    int64_t activation;         /* OCELLUS_UNARY_NONE, or one of the activations. */
    int64_t precision;          /* OCELLUS_PRECISION_STRICT */
} ocellus_matmul_args;

#define OCELLUS_MATMUL_INIT                                                                        \
    { sizeof(ocellus_matmul_args), NULL, NULL, NULL, NULL, 1.0, 0.0, 0, 0 }

OCELLUS_API ocellus_status ocellus_matmul(ocellus_context *ctx, const ocellus_matmul_args *args);

/* For each batch and head, y = softmax(scores + mask) @ v, with scores = scale * q @ transpose(k).
 * With a softcap, each score becomes softcap * tanh(score / softcap) before the mask is added. The
 * scores are never stored, so memory does not grow with the product of the lengths.
 *
 * q, k, v and y have four axes: batch, heads, length and depth. There may be fewer key heads than
 * query heads, if the one divides the other; consecutive query heads then share one. k and v may
 * have a batch of 1, which all of q's then share.
 *
 * A key is hidden from a query by a u8 mask of 0, by a float mask of -infinity, by lying at or past
 * its batch's entry in key_lengths, or by causal. That aligns the last query with the last key
 * within the length, and hides the keys after a query's own, so a key cache is just a view. A
 * length below 0 counts as 0, and one above the number of keys as that number. A hidden key's k and
 * v may hold anything, NaN too. A NaN or an infinity in the v of a visible key may be missed if its
 * weight underflows to zero. A query that sees no key gives zeros.
 *
 * logsumexp is the natural logarithm of each query's sum of exp(score + mask), and -infinity if it
 * sees no key. So results over separate sets of keys can be merged.
 *
 * The weighted values are summed before they are divided, so y may be infinite or NaN if the
 * magnitudes of v add up to more than 4e37. A score above f32's range gives NaN, and one below it
 * hides its key, unless a softcap bounds them. With relaxed precision that also holds for a score
 * before it is scaled, and a weight below 2^-24 of the greatest may count as zero. */
typedef struct ocellus_attention_args {
    size_t struct_size;
    const ocellus_tensor *q; /* Float. Batch, heads, queries, depth. */
    const ocellus_tensor *k; /* Batch or 1, key heads, keys, depth. Of q's type, or any float if q
                                is f32. */
    const ocellus_tensor *v; /* k's first three axes, and the value depth. Of k's type. */
    const ocellus_tensor *y; /* Output of q's type. Batch, heads, queries, value depth. */
    const ocellus_tensor *mask; /* Optional. Broadcast to batch, heads, queries, keys. Either u8,
                                   with 1 to attend, or any float, to be added. */
    double scale;               /* 0, which means 1 / sqrt(depth). Finite. */
    int64_t causal;             /* 0 or 1. */
    int64_t precision;          /* OCELLUS_PRECISION_STRICT */
    const ocellus_tensor *key_lengths; /* Optional. Batch; i32. */
    double softcap;                    /* 0, for none, or from 1e-18 to 1e18. */
    const ocellus_tensor *logsumexp;   /* Optional output. Batch, heads, queries; f32. */
} ocellus_attention_args;

#define OCELLUS_ATTENTION_INIT                                                                     \
    { sizeof(ocellus_attention_args), NULL, NULL, NULL, NULL, NULL, 0.0, 0, 0, NULL, 0.0, NULL }

OCELLUS_API ocellus_status ocellus_attention(ocellus_context *ctx,
                                             const ocellus_attention_args *args);

OCELLUS_END_DECLARATIONS

#endif
