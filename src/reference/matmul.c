#include "reference/functions.h"

// The operand with c's batch axes, and its own last two.
static host_tensor over_batches(const host_tensor *operand, const host_tensor *c) {
    host_tensor batches = *c;
    for (int axis = 1; axis <= 2; axis++)
        batches.shape[c->rank - axis] = operand->shape[operand->rank - axis];
    return host_broadcast(operand, &batches);
}

static term_sum dot_product(const host_tensor *a, const host_tensor *b, int64_t index) {
    int last = a->rank - 1;
    int64_t depth = a->shape[last];
    int64_t columns = b->shape[last];
    term_sum terms = {0};
    if (depth == 0)
        return terms;
    int64_t batch = index / columns / a->shape[last - 1];
    host_tensor row = host_line(a, last, index / columns * depth);
    host_tensor column = host_line(b, last - 1, batch * depth * columns + index % columns);
    for (int64_t k = 0; k < depth; k++)
        add_term(&terms, host_get(&row, k) * host_get(&column, k));
    return terms;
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
    double of_product = product_error(call, &a, depth);
    // A multiplication costs far less than an element of other operators, so the sample has more.
    for (EACH_SAMPLED(i, call, host_count(c), depth / 32)) {
        term_sum product = alpha == 0 ? (term_sum){0} : dot_product(&a, &b, i);
        term_sum added = {0};
        add_term(&added, beta == 0 ? 0 : beta * host_get(c, i));
        add_term(&added, given_bias ? host_get(&bias, i) : 0);
        expectation scaled = {alpha * product.sum, of_product * fabs(alpha) * product.magnitude};
        expectation wanted = activated(activation, scaled, added);
        expect_real(call, c, i, wanted.value, wanted.bound);
    }
}

const reference matmul_reference = {.compute = compute};
