// y and logsumexp are inputs like any other here, so they need not come from a forward call.
#include "reference/reference.h"

#include <stdlib.h>

extern const reference attention_reference;

enum { BATCH, HEADS, LENGTH, DEPTH };

// Hides keys as for the forward call. Most weights then come out below 1, and some queries are said
// to see no key.
static void prepare(const reference_call *call) {
    attention_reference.prepare(call);
    const host_tensor *logsumexp = tensor_named(call, "logsumexp");
    double usual = log((double)tensor_named(call, "k")->shape[LENGTH] + 1);
    for (int64_t i = 0, count = host_count(logsumexp); i < count; i++)
        host_set(logsumexp, i,
                 i % 64 == 5 ? -INFINITY : usual + (double)(scramble((uint64_t)i) % 64) / 32);
}

typedef struct inputs {
    const reference_call *call;
    const host_tensor *q, *k, *v, *y, *dy, *logsumexp, *key_lengths;
    host_tensor mask; // Broadcast; it has no name if the call has none.
    int64_t queries, keys;
    double scale, softcap;
    bool is_causal;
} inputs;

// Heads are counted through all batches.
static int64_t key_head_of(const inputs *in, int64_t head) {
    int64_t batch = in->k->shape[BATCH] == 1 ? 0 : head / in->q->shape[HEADS];
    return batch * in->k->shape[HEADS] +
           head % in->q->shape[HEADS] * in->k->shape[HEADS] / in->q->shape[HEADS];
}

// What is added to the score of a row of q for a key.
static double added_to_score(const inputs *in, int64_t row, int64_t key) {
    int64_t end = in->keys;
    int64_t batch = row / host_count_axes(in->q, HEADS, DEPTH);
    if (in->key_lengths && host_get_integer(in->key_lengths, batch) < end)
        end = host_get_integer(in->key_lengths, batch);
    if (in->is_causal)
        end -= in->queries - 1 - row % in->queries;
    if (key >= end)
        return -INFINITY;
    double entry = in->mask.name ? host_get(&in->mask, row * in->keys + key) : 0;
    return in->mask.name && in->mask.dtype == OCELLUS_U8 ? log(entry != 0) : entry;
}

// Of a row of each tensor.
static expectation dot(const inputs *in, const host_tensor *a, int64_t row_of_a,
                       const host_tensor *b, int64_t row_of_b) {
    int64_t depth = a->shape[DEPTH];
    if (depth == 0)
        return (expectation){0};
    host_tensor left = host_line(a, DEPTH, row_of_a * depth);
    host_tensor right = host_line(b, DEPTH, row_of_b * depth);
    term_sum terms = {0};
    for (int64_t d = 0; d < depth; d++)
        add_term(&terms, host_get(&left, d) * host_get(&right, d));
    return (expectation){terms.sum, product_error(in->call, a, depth) * terms.magnitude};
}

static expectation product(expectation a, expectation b) {
    return (expectation){a.value * b.value, a.bound * fabs(b.value) + b.bound * fabs(a.value) +
                                                a.bound * b.bound +
                                                ROUNDING * fabs(a.value * b.value)};
}

// What a query and a key contribute: a weight, and the gradient of their score times the scale.
typedef struct factors {
    expectation weight, dscore;
} factors;

static factors factors_of(const inputs *in, int64_t row, int64_t key_row) {
    double added = added_to_score(in, row, key_row % in->keys);
    double logsumexp = host_get(in->logsumexp, row);
    if (added == -INFINITY || logsumexp == -INFINITY)
        return (factors){0};
    expectation scale = {in->scale, ROUNDING * fabs(in->scale)};
    expectation score = product(scale, dot(in, in->q, row, in->k, key_row));
    expectation slope = {1};
    if (in->softcap != 0) {
        // tanh is allowed 12 roundings, and the cap, its inverse and their products one each.
        double ratio = tanh(score.value / in->softcap);
        double steepest = pow(cosh(fmax(fabs(score.value) - score.bound, 0) / in->softcap), -2);
        double error = steepest * score.bound / in->softcap + 16 * ROUNDING * fabs(ratio);
        score = (expectation){in->softcap * ratio, in->softcap * error};
        slope = (expectation){1 - ratio * ratio, (2 * fabs(ratio) + error) * error + 6 * ROUNDING};
    }
    double exponent = score.value + added - logsumexp;
    double error = score.bound + ROUNDING * (fabs(score.value + added) + fabs(exponent) + 4);
    double weight = exp(exponent > 0 ? 0 : exponent);
    // An exponential below f32's normal range is zero.
    factors found = {{weight, weight * expm1(error) + fmin(weight, 0x1.01p-126)}};

    expectation of_value = dot(in, in->dy, row, in->v, key_row);
    expectation of_mean = dot(in, in->dy, row, in->y, row);
    double excess = of_value.value - of_mean.value;
    expectation dweight = {excess, of_value.bound + of_mean.bound + ROUNDING * fabs(excess)};
    found.dscore = product(product(found.weight, slope), product(dweight, scale));
    if (is_relaxed(in->call)) // The weight may have been rounded already.
        found.dscore.bound += COARSE_ROUNDING * (fabs(found.dscore.value) + found.dscore.bound);
    return found;
}

// One row of a gradient, on its way.
typedef struct row_sum {
    const host_tensor *output;
    int64_t depth;
    struct {
        term_sum terms;
        double error; // From the errors of the factors.
    } * each;
} row_sum;

static row_sum start_row(const inputs *in, const char *name) {
    row_sum sum = {tensor_named(in->call, name)};
    sum.depth = sum.output->shape[DEPTH];
    sum.each = calloc((size_t)sum.depth + 1, sizeof *sum.each);
    if (!sum.each)
        abort();
    return sum;
}

static void add_row(row_sum *sum, expectation factor, const host_tensor *tensor, int64_t row) {
    if (sum->depth == 0 || (factor.value == 0 && factor.bound == 0))
        return;
    host_tensor line = host_line(tensor, DEPTH, row * sum->depth);
    for (int64_t d = 0; d < sum->depth; d++) {
        double element = host_get(&line, d);
        add_term(&sum->each[d].terms, factor.value * element);
        sum->each[d].error += factor.bound * fabs(element);
    }
}

static void finish_row(const inputs *in, row_sum *sum, int64_t row, int64_t terms) {
    // The weights and the scores' gradients are f32 factors, whatever the tensors' types.
    double summing = product_error(in->call, in->logsumexp, terms);
    for (int64_t d = 0; d < sum->depth; d++)
        expect_real(in->call, sum->output, row * sum->depth + d, sum->each[d].terms.sum,
                    sum->each[d].error + summing * sum->each[d].terms.magnitude);
    free(sum->each);
}

static void compute_query(const inputs *in, int64_t row) {
    row_sum dq = start_row(in, "dq");
    int64_t first = key_head_of(in, row / in->queries) * in->keys;
    for (int64_t key_row = first; key_row < first + in->keys; key_row++)
        add_row(&dq, factors_of(in, row, key_row).dscore, in->k, key_row);
    finish_row(in, &dq, row, in->keys);
}

static void compute_key(const inputs *in, int64_t key_row) {
    row_sum dk = start_row(in, "dk");
    row_sum dv = start_row(in, "dv");
    int64_t terms = 0;
    for (int64_t head = 0; head < host_count_axes(in->q, BATCH, LENGTH); head++) {
        if (key_head_of(in, head) != key_row / in->keys)
            continue;
        for (int64_t row = head * in->queries; row < (head + 1) * in->queries; row++, terms++) {
            factors found = factors_of(in, row, key_row);
            add_row(&dk, found.dscore, in->q, row);
            add_row(&dv, found.weight, in->dy, row);
        }
    }
    finish_row(in, &dk, key_row, terms);
    finish_row(in, &dv, key_row, terms);
}

static void compute(const reference_call *call) {
    inputs in = {call,
                 tensor_named(call, "q"),
                 tensor_named(call, "k"),
                 tensor_named(call, "v"),
                 tensor_named(call, "y"),
                 tensor_named(call, "dy"),
                 tensor_named(call, "logsumexp"),
                 tensor_named(call, "key_lengths"),
                 .scale = scalar_named(call, "scale"),
                 .softcap = scalar_named(call, "softcap"),
                 .is_causal = scalar_named(call, "causal") != 0};
    int64_t depth = in.q->shape[DEPTH];
    in.queries = in.q->shape[LENGTH];
    in.keys = in.k->shape[LENGTH];
    if (in.scale == 0)
        in.scale = depth > 0 ? pow((double)depth, -0.5) : 1;
    host_tensor scores = *in.q;
    scores.shape[DEPTH] = in.keys;
    if (tensor_named(call, "mask"))
        in.mask = host_broadcast(tensor_named(call, "mask"), &scores);
    int64_t rows = host_count_axes(in.q, BATCH, DEPTH);
    int64_t key_rows = host_count_axes(in.k, BATCH, DEPTH);
    for (EACH_SAMPLED(row, call, rows, in.keys * depth / 8))
        compute_query(&in, row);
    for (EACH_SAMPLED(key_row, call, key_rows, rows * in.keys / key_rows * depth / 8))
        compute_key(&in, key_row);
}

const reference attention_backward_reference = {prepare, compute};
