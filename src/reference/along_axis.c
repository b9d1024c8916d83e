// top_k and cumulative_sum, which both walk the lines along one axis.
#include "reference/reference.h"

#include <stdlib.h>

static int axis_named(const reference_call *call) {
    int axis = (int)scalar_named(call, "axis");
    return axis < 0 ? axis + tensor_named(call, "x")->rank : axis;
}

static int64_t count_lines(const host_tensor *tensor, int axis) {
    return host_count(tensor) > 0 ? host_count(tensor) / tensor->shape[axis] : 0;
}

// The row-major index of an element of a line.
static int64_t index_in_line(const host_tensor *tensor, int axis, int64_t line, int64_t place) {
    int64_t inner = host_count_axes(tensor, axis + 1, tensor->rank);
    return (line / inner * tensor->shape[axis] + place) * inner + line % inner;
}

// Makes many elements equal to others, and a few infinite, NaN or a zero of either sign.
static void make_ties(const reference_call *call) {
    static const double special[] = {NAN, INFINITY, -INFINITY, 0.0, -0.0};
    const host_tensor *x = tensor_named(call, "x");
    for (int64_t i = 1, count = varied_count(x); i < count; i++) {
        uint64_t drawn = scramble((uint64_t)i);
        int64_t other = (int64_t)((drawn >> 16) % (uint64_t)i);
        if (i < 2048 && drawn % 128 < 5 && host_is_float(x->dtype))
            host_set(x, i, special[drawn % 128]);
        else if (drawn % 4 == 0 && host_is_float(x->dtype))
            host_set(x, i, host_get(x, other));
        else if (drawn % 4 == 0)
            host_set_integer(x, i, host_get_integer(x, other));
    }
}

// `sign` is 1 to put the smallest first, and else -1.
typedef struct entry {
    double value;
    int64_t place;
    int sign;
} entry;

static int compare_entries(const void *left, const void *right) {
    const entry *a = left;
    const entry *b = right;
    int greater = isnan(a->value) || isnan(b->value)
                      ? !isnan(b->value) - !isnan(a->value)
                      : (a->value > b->value) - (a->value < b->value);
    if (greater != 0)
        return a->sign * greater;
    return (a->place > b->place) - (a->place < b->place);
}

static void compute_top_k(const reference_call *call) {
    const host_tensor *x = tensor_named(call, "x");
    const host_tensor *values = tensor_named(call, "values");
    const host_tensor *indices = tensor_named(call, "indices");
    const host_tensor *output = values ? values : indices;
    int axis = axis_named(call);
    int sign = scalar_named(call, "smallest") != 0 ? 1 : -1;
    int64_t length = x->shape[axis];
    entry *entries = calloc((size_t)length + 1, sizeof *entries);
    if (!entries)
        abort();
    for (EACH_SAMPLED(line, call, count_lines(output, axis), length)) {
        for (int64_t i = 0; i < length; i++)
            entries[i] = (entry){host_get(x, index_in_line(x, axis, line, i)), i, sign};
        qsort(entries, (size_t)length, sizeof *entries, compare_entries);
        for (int64_t i = 0; i < output->shape[axis]; i++) {
            int64_t index = index_in_line(output, axis, line, i);
            if (host_is_float(x->dtype))
                expect_real(call, values, index, entries[i].value, 0);
            else
                expect_integer(call, values, index, (int64_t)entries[i].value);
            expect_integer(call, indices, index, entries[i].place);
        }
    }
    free(entries);
}

const reference top_k_reference = {make_ties, compute_top_k};

static void compute_cumulative_sum(const reference_call *call) {
    const host_tensor *x = tensor_named(call, "x");
    const host_tensor *y = tensor_named(call, "y");
    int axis = axis_named(call);
    for (EACH_SAMPLED(line, call, count_lines(x, axis), x->shape[axis])) {
        term_sum terms = {0};
        uint64_t whole = 0;
        for (int64_t i = 0; i < x->shape[axis]; i++) {
            int64_t index = index_in_line(x, axis, line, i);
            if (host_is_float(x->dtype)) {
                add_term(&terms, host_get(x, index));
                expect_real(call, y, index, terms.sum, sum_error(i + 1) * terms.magnitude);
            } else {
                whole += (uint64_t)host_get_integer(x, index);
                expect_integer(call, y, index, host_wrap(y->dtype, whole));
            }
        }
    }
}

const reference cumulative_sum_reference = {.compute = compute_cumulative_sum};
