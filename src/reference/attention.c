#include "reference/reference.h"

#include <stdlib.h>

enum { BATCH, HEADS, LENGTH, DEPTH };

// Hides a quarter of the keys, and in some rows the first two thirds or all.
static void hide_keys(const reference_call *call) {
    const host_tensor *mask = tensor_named(call, "mask");
    int64_t keys = mask && mask->rank > 0 ? mask->shape[mask->rank - 1] : 1;
    for (int64_t i = 0, count = mask ? host_count(mask) : 0; i < count; i++) {
        bool hides = scramble((uint64_t)i + 1) % 4 == 0 || i / keys == 5 ||
                     (i / keys % 4 == 2 && i % keys < keys * 2 / 3);
        if (mask->dtype == OCELLUS_U8)
            host_set_integer(mask, i, !hides);
        else if (hides)
            host_set(mask, i, -INFINITY);
    }
}

typedef struct inputs {
    const host_tensor *q, *k, *v;
    host_tensor mask; // Broadcast; it has no name if the call has none.
    double scale;
    bool is_causal, is_relaxed;
    double score_error, sum_error; // Relative to the magnitudes of their terms.
} inputs;

// The row of k and v that goes with a row of q and a key.
static int64_t row_of_key(const inputs *in, int64_t row, int64_t key) {
    int64_t head = row / in->q->shape[LENGTH];
    return head / (in->q->shape[HEADS] / in->k->shape[HEADS]) * in->k->shape[LENGTH] + key;
}

// What the mask and causality add to a score.
static double bias_of(const inputs *in, int64_t row, int64_t key) {
    int64_t queries = in->q->shape[LENGTH];
    int64_t keys = in->k->shape[LENGTH];
    if (in->is_causal && key > row % queries + keys - queries)
        return -INFINITY;
    if (!in->mask.name)
        return 0;
    double given = host_get(&in->mask, row * keys + key);
    if (in->mask.dtype == OCELLUS_U8)
        return given != 0 ? 0 : -INFINITY;
    return given;
}

static expectation score_of(const inputs *in, int64_t row, int64_t key) {
    int64_t depth = in->q->shape[DEPTH];
    double bias = bias_of(in, row, key);
    if (bias == -INFINITY || depth == 0)
        return (expectation){bias};
    host_tensor q = host_line(in->q, DEPTH, row * depth);
    host_tensor k = host_line(in->k, DEPTH, row_of_key(in, row, key) * depth);
    term_sum terms = {0};
    for (int64_t d = 0; d < depth; d++)
        add_term(&terms, in->scale * host_get(&q, d) * host_get(&k, d));
    return (expectation){terms.sum + bias,
                         in->score_error * terms.magnitude + ROUNDING * fabs(bias)};
}

// One element of y, before it is divided by the total weight.
typedef struct weighted_sum {
    term_sum terms;
    double error; // From the errors of the weights.
} weighted_sum;

// `sums` has one for each column, and one more for the weights themselves.
static void sum_values(const inputs *in, int64_t row, expectation *scores, weighted_sum *sums) {
    int64_t keys = in->k->shape[LENGTH];
    int64_t columns = in->v->shape[DEPTH];
    double top = -INFINITY;
    for (int64_t key = 0; key < keys; key++) {
        scores[key] = score_of(in, row, key);
        top = fmax(top, scores[key].value);
    }
    for (int64_t key = 0; key < keys; key++) {
        if (scores[key].value == -INFINITY)
            continue;
        double weight = exp(scores[key].value - top);
        // A weight is its own exponential times those by which the sums later shrink.
        double error = scores[key].bound + (16 + 2 * (top - scores[key].value)) * ROUNDING;
        if (in->is_relaxed)
            error = expm1(error) + (weight < ROUNDING ? 1 : COARSE_ROUNDING);
        host_tensor v = host_line(in->v, DEPTH, row_of_key(in, row, key) * columns);
        for (int64_t c = 0; c <= columns; c++) {
            double term = weight * (c < columns ? host_get(&v, c) : 1);
            add_term(&sums[c].terms, term);
            sums[c].error += fabs(term) * error;
        }
    }
}

static void compute_row(const reference_call *call, const inputs *in, int64_t row) {
    int64_t keys = in->k->shape[LENGTH];
    int64_t columns = in->v->shape[DEPTH];
    expectation *scores = calloc((size_t)keys + 1, sizeof *scores);
    weighted_sum *sums = calloc((size_t)columns + 1, sizeof *sums);
    if (!scores || !sums)
        abort();
    sum_values(in, row, scores, sums);
    double weight = sums[columns].terms.sum == 0 ? 1 : sums[columns].terms.sum;
    double weight_error = sums[columns].error / weight + in->sum_error;
    for (int64_t c = 0; c < columns; c++) {
        double value = sums[c].terms.sum / weight;
        double error = (sums[c].error + in->sum_error * sums[c].terms.magnitude) / weight;
        expect_real(call, tensor_named(call, "y"), row * columns + c, value,
                    error + fabs(value) * weight_error);
    }
    free(scores);
    free(sums);
}

static void compute(const reference_call *call) {
    inputs in = {tensor_named(call, "q"),
                 tensor_named(call, "k"),
                 tensor_named(call, "v"),
                 .scale = scalar_named(call, "scale"),
                 .is_causal = scalar_named(call, "causal") != 0,
                 .is_relaxed = is_relaxed(call)};
    in.score_error = product_error(call, in.q, in.q->shape[DEPTH]);
    in.sum_error = product_error(call, in.q, in.k->shape[LENGTH]);
    if (in.scale == 0)
        in.scale = 1 / sqrt((double)in.q->shape[DEPTH]);
    host_tensor scores = *in.q;
    scores.shape[DEPTH] = in.k->shape[LENGTH];
    if (tensor_named(call, "mask"))
        in.mask = host_broadcast(tensor_named(call, "mask"), &scores);
    int64_t rows = in.v->shape[DEPTH] > 0 ? host_count_axes(in.q, BATCH, DEPTH) : 0;
    for (EACH_SAMPLED(row, call, rows, in.k->shape[LENGTH] * in.q->shape[DEPTH] / 32))
        compute_row(call, &in, row);
}

const reference attention_reference = {hide_keys, compute};
