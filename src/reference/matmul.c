#include "reference/blocks.h"
#include "reference/functions.h"

// The operand with c's batch axes, and its own last two.
static host_tensor over_batches(const host_tensor *operand, const host_tensor *c) {
    host_tensor batches = *c;
    for (int axis = 1; axis <= 2; axis++)
        batches.shape[c->rank - axis] = operand->shape[operand->rank - axis];
    return host_broadcast(operand, &batches);
}

// Under relaxed precision, either both factors are rounded to bf16, or each 32 of a to bytes. With
// bytes, a minimum is multiplied apart from the rest of its weight.
static expectation dot_with_blocks(const reference_call *call, const host_tensor *row,
                                   const host_tensor *column) {
    int64_t depth = row->shape[0];
    term_sum terms = {0};
    double of_bytes = 0;
    double of_minima = 0;
    for (int64_t first = 0; first < depth; first += 32) {
        double greatest = 0;
        for (int64_t k = first; k < first + 32; k++)
            greatest = fmax(greatest, fabs(host_get(row, k)));
        for (int64_t k = first; k < first + 32; k++) {
            block_value weight = host_decode(column, k);
            add_term(&terms, host_get(row, k) * weight.value);
            of_bytes += fabs(weight.value) * greatest * (greatest < 0x1p-119 ? 1 : 1 / 253.9);
            of_minima += fabs(weight.minimum) * greatest * 4 * ROUNDING;
        }
    }
    if (!is_relaxed(call))
        return (expectation){terms.sum, sum_error(depth) * terms.magnitude};
    double of_factors = (pow(1 + COARSE_ROUNDING, 2) - 1) * terms.magnitude;
    double of_sum = (16 + 2 * (double)depth) * ROUNDING * (terms.magnitude + of_bytes);
    return (expectation){terms.sum, fmax(of_factors, of_bytes + of_minima) + of_sum};
}

static expectation dot_product(const reference_call *call, const host_tensor *a,
                               const host_tensor *b, int64_t index) {
    int last = a->rank - 1;
    int64_t depth = a->shape[last];
    int64_t columns = b->shape[last];
    if (depth == 0)
        return (expectation){0};
    int64_t batch = index / columns / a->shape[last - 1];
    host_tensor row = host_line(a, last, index / columns * depth);
    host_tensor column =
        host_line(b, last - 1, batch * b->shape[last - 1] * columns + index % columns);
    if (host_block_length(b->dtype) > 1)
        return dot_with_blocks(call, &row, &column);
    term_sum terms = {0};
    for (int64_t k = 0; k < depth; k++)
        add_term(&terms, host_get(&row, k) * host_get(&column, k));
    return (expectation){terms.sum, product_error(call, a, depth) * terms.magnitude};
}

static void compute(const reference_call *call) {
    const host_tensor *c = tensor_named(call, "c");
    host_tensor a = over_batches(tensor_named(call, "a"), c);
    host_tensor b = over_batches(tensor_named(call, "b"), c);
    const host_tensor *given_bias = tensor_named(call, "bias");
    host_tensor bias = given_bias ? host_broadcast(given_bias, c) : *c;
    double alpha = scalar_named(call, "alpha");
    double beta = scalar_named(call, "beta");
    int activation = (int)scalar_named(call, "activation");
    int64_t depth = a.shape[a.rank - 1];
    // A multiplication costs far less than an element of other operators, so the sample has more.
    for (EACH_SAMPLED(i, call, host_count(c), depth / 32)) {
        expectation product = alpha == 0 ? (expectation){0} : dot_product(call, &a, &b, i);
        term_sum added = {0};
        add_term(&added, beta == 0 ? 0 : beta * host_get(c, i));
        add_term(&added, given_bias ? host_get(&bias, i) : 0);
        expectation scaled = {alpha * product.value, fabs(alpha) * product.bound};
        expectation wanted = activated(activation, scaled, added);
        expect_real(call, c, i, wanted.value, wanted.bound);
    }
}

const reference matmul_reference = {.compute = compute};
