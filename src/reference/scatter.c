#include "reference/reference.h"

#include <stdlib.h>

// Every fourth index repeats an earlier one. Among the first, one keeps its random bits, and two
// lie just outside the table.
static void choose_targets(const reference_call *call) {
    const host_tensor *indices = tensor_named(call, "indices");
    int64_t rows = tensor_named(call, "y")->shape[0];
    for (int64_t i = 0, count = rows > 0 ? host_count(indices) : 0; i < count; i++) {
        uint64_t drawn = scramble((uint64_t)i);
        int64_t target = i % 4 == 2 ? host_get_integer(indices, (int64_t)(drawn % (uint64_t)i))
                                    : (int64_t)(drawn % (uint64_t)rows);
        if (i != 7)
            host_set_integer(indices, i, i == 3 ? rows : i == 5 ? -1 : target);
    }
}

// For each row of y, a list of the rows of x that go there, from the last back. -1 ends a list.
typedef struct source_lists {
    int64_t *last, *earlier;
} source_lists;

static void expect_element(const reference_call *call, const host_tensor *x, const host_tensor *y,
                           source_lists sources, int64_t index) {
    int64_t length = host_count_axes(y, 1, y->rank);
    int64_t row = sources.last[index / length];
    if (row >= 0 && scalar_named(call, "add") != 0) {
        term_sum terms = {0};
        add_term(&terms, host_get(y, index));
        int64_t count = 1;
        for (; row >= 0; row = sources.earlier[row], count++)
            add_term(&terms, host_get(x, row * length + index % length));
        expect_real(call, y, index, terms.sum, sum_error(count) * terms.magnitude);
        return;
    }
    const host_tensor *source = row >= 0 ? x : y;
    int64_t from = row >= 0 ? row * length + index % length : index;
    if (host_is_float(y->dtype))
        expect_real(call, y, index, host_get(source, from), 0);
    else
        expect_integer(call, y, index, host_get_integer(source, from));
}

static void compute(const reference_call *call) {
    const host_tensor *x = tensor_named(call, "x");
    const host_tensor *y = tensor_named(call, "y");
    const host_tensor *indices = tensor_named(call, "indices");
    int64_t rows = y->shape[0];
    int64_t count = host_count(indices);
    if (host_count(y) == 0)
        return;
    int64_t *links = calloc((size_t)(rows + count), sizeof *links);
    if (!links)
        abort();
    source_lists sources = {links, links + rows};
    for (int64_t row = 0; row < rows; row++)
        sources.last[row] = -1;
    for (int64_t i = 0; i < count; i++) {
        int64_t target = host_get_integer(indices, i);
        if (target >= 0 && target < rows) {
            sources.earlier[i] = sources.last[target];
            sources.last[target] = i;
        }
    }
    for (EACH_SAMPLED(i, call, host_count(y), 1))
        expect_element(call, x, y, sources, i);
    // A sample of a large table might have none of the rows that were written.
    int64_t length = host_count_axes(y, 1, y->rank);
    for (EACH_SAMPLED(i, call, call->sample_size > 0 ? host_count(x) : 0, 1)) {
        int64_t target = host_get_integer(indices, i / length);
        if (target >= 0 && target < rows)
            expect_element(call, x, y, sources, target * length + i % length);
    }
    free(links);
}

const reference scatter_reference = {choose_targets, compute};
