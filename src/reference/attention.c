#include "reference/reference.h"

#include <stdlib.h>

enum { BATCH, HEADS, LENGTH, DEPTH };

// Hides a quarter of the keys, and in some rows the first two thirds or all. Every other matrix of
// the mask also hides the keys near both ends from all its queries, which kernels may skip.
static void hide_keys(const host_tensor *mask) {
    int64_t keys = mask->rank > 0 ? mask->shape[mask->rank - 1] : 1;
    int64_t queries = mask->rank > 1 ? mask->shape[mask->rank - 2] : 1;
    for (int64_t i = 0, count = host_count(mask); i < count; i++) {
        int64_t row = i / keys;
        int64_t key = i % keys;
        bool hides = scramble((uint64_t)i + 1) % 4 == 0 || row == 5 ||
                     (row % 4 == 2 && key < keys * 2 / 3) ||
                     (row / queries % 2 == 1 && (key < keys / 5 || key > keys * 3 / 4));
        if (mask->dtype == OCELLUS_U8)
            host_set_integer(mask, i, !hides);
        else if (hides)
            host_set(mask, i, -INFINITY);
    }
}

// The first length is nearly full, so that a batch of one is timed on most of its keys. The fourth
// and the fifth are out of range.
static void choose_lengths(const host_tensor *lengths, int64_t keys) {
    double each[] = {(double)keys * 0.95, (double)keys * 0.4, 1, (double)keys + 7, -3, 0};
    for (int64_t i = 0, count = host_count(lengths); i < count; i++)
        host_set_integer(lengths, i,
                         (int64_t)fmin(each[(size_t)i % (sizeof each / sizeof *each)], INT32_MAX));
}

static void prepare(const reference_call *call) {
    if (tensor_named(call, "mask"))
        hide_keys(tensor_named(call, "mask"));
    if (tensor_named(call, "key_lengths"))
        choose_lengths(tensor_named(call, "key_lengths"), tensor_named(call, "k")->shape[LENGTH]);
}

typedef struct inputs {
    const host_tensor *q, *k, *v;
    const host_tensor *key_lengths;
    host_tensor mask; // Broadcast; it has no name if the call has none.
    double scale, softcap;
    bool is_causal, is_relaxed;
    double score_error, sum_error; // Relative to the magnitudes of their terms.
} inputs;

// The row of k and v that goes with a row of q and a key.
static int64_t row_of_key(const inputs *in, int64_t row, int64_t key) {
    int64_t head = row / in->q->shape[LENGTH];
    int64_t key_head = head / (in->q->shape[HEADS] / in->k->shape[HEADS]);
    return key_head % host_count_axes(in->k, BATCH, LENGTH) * in->k->shape[LENGTH] + key;
}

// What the mask, the length and causality add to a score.
static double bias_of(const inputs *in, int64_t row, int64_t key) {
    int64_t queries = in->q->shape[LENGTH];
    int64_t keys = in->k->shape[LENGTH];
    int64_t length = keys;
    if (in->key_lengths)
        length = (int64_t)fmin(host_get(in->key_lengths, row / queries / in->q->shape[HEADS]),
                               (double)keys);
    if (key >= length || (in->is_causal && key > row % queries + length - queries))
        return -INFINITY;
    if (!in->mask.name)
        return 0;
    double given = host_get(&in->mask, row * keys + key);
    if (in->mask.dtype == OCELLUS_U8)
        return given != 0 ? 0 : -INFINITY;
    return given;
}

// The score's error shrinks by the steepest slope within it. tanh is allowed 12 roundings, and the
// cap, its inverse, their products and the mask's addition one each.
static expectation capped(double cap, expectation score) {
    if (cap == 0)
        return score;
    double value = cap * tanh(score.value / cap);
    double slope = 1 - pow(tanh(fmax(fabs(score.value) - score.bound, 0) / cap), 2);
    return (expectation){value,
                         (slope > 0 ? slope * score.bound : 0) + 17 * ROUNDING * fabs(value)};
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
    expectation score =
        capped(in->softcap, (expectation){terms.sum, in->score_error * terms.magnitude});
    return (expectation){score.value + bias, score.bound + ROUNDING * fabs(bias)};
}

// One element of y, before it is divided by the total weight.
typedef struct weighted_sum {
    term_sum terms;
    double error; // From the errors of the weights.
} weighted_sum;

// `sums` has one for each column, and one more for the weights themselves. Those are relative to
// the greatest score, which is returned.
static double sum_values(const inputs *in, int64_t row, expectation *scores, weighted_sum *sums) {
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
        host_tensor v =
            columns > 0 ? host_line(in->v, DEPTH, row_of_key(in, row, key) * columns) : *in->v;
        for (int64_t c = 0; c <= columns; c++) {
            double term = weight * (c < columns ? host_get(&v, c) : 1);
            add_term(&sums[c].terms, term);
            sums[c].error += fabs(term) * error;
        }
    }
    return top;
}

static void compute_row(const reference_call *call, const inputs *in, int64_t row) {
    int64_t keys = in->k->shape[LENGTH];
    int64_t columns = in->v->shape[DEPTH];
    expectation *scores = calloc((size_t)keys + 1, sizeof *scores);
    weighted_sum *sums = calloc((size_t)columns + 1, sizeof *sums);
    if (!scores || !sums)
        abort();
    double top = sum_values(in, row, scores, sums);
    double weight = sums[columns].terms.sum == 0 ? 1 : sums[columns].terms.sum;
    double weight_error = sums[columns].error / weight + in->sum_error;
    for (int64_t c = 0; c < columns; c++) {
        double value = sums[c].terms.sum / weight;
        double error = (sums[c].error + in->sum_error * sums[c].terms.magnitude) / weight;
        expect_real(call, tensor_named(call, "y"), row * columns + c, value,
                    error + fabs(value) * weight_error);
    }
    // A kernel's weights may be relative to a score that is less than the greatest by 1.
    double logsumexp = top + log(weight);
    expect_real(call, tensor_named(call, "logsumexp"), row, logsumexp,
                isinf(logsumexp) ? 0 : weight_error + BUILT_IN * (log(weight) + 1));
    free(scores);
    free(sums);
}

static void compute(const reference_call *call) {
    inputs in = {tensor_named(call, "q"),
                 tensor_named(call, "k"),
                 tensor_named(call, "v"),
                 tensor_named(call, "key_lengths"),
                 .scale = scalar_named(call, "scale"),
                 .softcap = scalar_named(call, "softcap"),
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
    bool has_results = in.v->shape[DEPTH] > 0 || tensor_named(call, "logsumexp");
    int64_t rows = has_results ? host_count_axes(in.q, BATCH, DEPTH) : 0;
    for (EACH_SAMPLED(row, call, rows, in.k->shape[LENGTH] * in.q->shape[DEPTH] / 32))
        compute_row(call, &in, row);
}

const reference attention_reference = {prepare, compute};
