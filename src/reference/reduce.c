#include "reference/reference.h"

// The elements of x that go into one of y.
static host_tensor reduced_into(const host_tensor *x, const host_tensor *y, int64_t index) {
    host_tensor kept = *x;
    host_tensor reduced = *x;
    for (int axis = 0; axis < x->rank; axis++) {
        kept.shape[axis] = y->shape[axis];
        reduced.shape[axis] = y->shape[axis] == 1 ? x->shape[axis] : 1;
    }
    reduced.data = host_address(&kept, index);
    return reduced;
}

// Rounds x so that the greatest value of a row occurs a few times.
static void make_ties(const reference_call *call) {
    const host_tensor *x = tensor_named(call, "x");
    if (scalar_named(call, "function") != OCELLUS_REDUCE_ARGMAX || host_count(x) == 0)
        return;
    double levels = 1 + (double)host_count(x) / (double)host_count(tensor_named(call, "y")) / 12;
    for (int64_t i = 0, count = varied_count(x); i < count; i++)
        host_set(x, i, floor(host_get(x, i) * levels) / levels);
}

static int64_t place_of_greatest(const host_tensor *row, double sign) {
    int64_t place = 0;
    double greatest = sign * host_get(row, 0);
    for (int64_t i = 1, count = host_count(row); i < count && !isnan(greatest); i++) {
        double value = sign * host_get(row, i);
        if (value > greatest || isnan(value)) {
            greatest = value;
            place = i;
        }
    }
    return place;
}

static expectation sum_of(const host_tensor *row, int function) {
    int64_t count = host_count(row);
    term_sum terms = {0};
    for (int64_t i = 0; i < count; i++) {
        double value = host_get(row, i);
        add_term(&terms, function == OCELLUS_REDUCE_SUM_OF_SQUARES ? value * value : value);
    }
    double divisor = function == OCELLUS_REDUCE_MEAN ? (double)count : 1;
    double dividing = function == OCELLUS_REDUCE_MEAN ? DIVISION * fabs(terms.sum) : 0;
    return (expectation){terms.sum / divisor,
                         (sum_error(count) * terms.magnitude + dividing) / divisor};
}

static void compute(const reference_call *call) {
    const host_tensor *x = tensor_named(call, "x");
    const host_tensor *y = tensor_named(call, "y");
    int function = (int)scalar_named(call, "function");
    int64_t count = host_count(y);
    for (EACH_SAMPLED(i, call, count, host_count(x) / count)) {
        host_tensor row = reduced_into(x, y, i);
        if (function == OCELLUS_REDUCE_ARGMAX) {
            expect_integer(call, y, i, place_of_greatest(&row, 1));
        } else if (function == OCELLUS_REDUCE_MIN || function == OCELLUS_REDUCE_MAX) {
            int64_t place = place_of_greatest(&row, function == OCELLUS_REDUCE_MIN ? -1 : 1);
            expect_real(call, y, i, host_get(&row, place), 0);
        } else {
            expectation wanted = sum_of(&row, function);
            expect_real(call, y, i, wanted.value, wanted.bound);
        }
    }
}

const reference reduce_reference = {make_ties, compute};
