#include "reference/reference.h"

// How a call's tensors divide into rows.
typedef struct rows {
    int axis;
    int64_t count, length, step;
    bool is_logarithm;
} rows;

static rows rows_of(const reference_call *call) {
    const host_tensor *y = tensor_named(call, "y");
    int axis = ((int)scalar_named(call, "axis") + y->rank) % y->rank;
    int64_t step = host_count_axes(y, axis + 1, y->rank);
    int64_t count = y->shape[axis] > 0 ? host_count_axes(y, 0, axis) * step : 0;
    return (rows){axis, count, y->shape[axis], step, scalar_named(call, "log") != 0};
}

static int64_t index_in(rows all, int64_t row, int64_t column) {
    return (row / all.step * all.length + column) * all.step + row % all.step;
}

static host_tensor row_of(const host_tensor *tensor, rows all, int64_t row) {
    return host_line(tensor, all.axis, index_in(all, row, 0));
}

typedef struct partition {
    double top, sum;
    double spread; // How far below the top the elements lie, weighted as in the sum.
} partition;

static partition partition_of(const host_tensor *row) {
    partition z = {-INFINITY};
    for (int64_t c = 0; c < row->shape[0]; c++)
        z.top = fmax(z.top, host_get(row, c));
    if (z.top == -INFINITY)
        z.top = 0;
    for (int64_t c = 0; c < row->shape[0]; c++) {
        double weight = exp(host_get(row, c) - z.top);
        z.sum += weight;
        z.spread += weight > 0 ? weight * (z.top - host_get(row, c)) : 0;
    }
    if (z.sum == 0)
        z.sum = 1;
    z.spread /= z.sum;
    return z;
}

// Rows that are far from zero, that have a wide range, and that are partly or wholly masked.
static void vary_rows(const reference_call *call) {
    const host_tensor *x = tensor_named(call, "x");
    rows all = rows_of(call);
    for (int64_t r = 0; r < all.count && r * all.length < varied_count(x); r++) {
        host_tensor row = row_of(x, all, r);
        for (int64_t c = 0; c < all.length && r % 4 != 0; c++) {
            double value = host_get(&row, c);
            if (r == 7 || (r % 4 == 3 && c < all.length * 2 / 3))
                host_set(&row, c, -INFINITY);
            else if (fabs(value) <= 2)
                host_set(&row, c, r % 4 == 1 ? value - 200 : value * 30);
        }
    }
}

static void compute_forward(const reference_call *call) {
    const host_tensor *y = tensor_named(call, "y");
    rows all = rows_of(call);
    for (EACH_SAMPLED(r, call, all.count, all.length)) {
        host_tensor x = row_of(tensor_named(call, "x"), all, r);
        partition z = partition_of(&x);
        // A split row's terms go through two subtractions and two exponentials.
        double sum_share = sum_error(all.length) + (6 + 2 * z.spread) * ROUNDING;
        for (EACH_SAMPLED(c, call, all.length, 1)) {
            double centered = host_get(&x, c) - z.top;
            double share = exp(centered) / z.sum;
            if (all.is_logarithm)
                expect_real(call, y, index_in(all, r, c), centered - log(z.sum),
                            sum_share + (8 * log(z.sum) - 2 * centered) * ROUNDING);
            else
                expect_real(call, y, index_in(all, r, c), share,
                            share > 0 ? share * (sum_share + (9 - centered) * ROUNDING) : 0);
        }
    }
}

const reference softmax_reference = {vary_rows, compute_forward};

static void normalize_y(const reference_call *call) {
    const host_tensor *y = tensor_named(call, "y");
    rows all = rows_of(call);
    for (int64_t r = 0; r < all.count && r * all.length < varied_count(y); r++) {
        host_tensor row = row_of(y, all, r);
        partition z = partition_of(&row);
        for (int64_t c = 0; c < all.length; c++) {
            // An element that is repeated has changed since the sum was taken.
            double logarithm = fmin(host_get(&row, c) - z.top - log(z.sum), 0);
            host_set(&row, c, all.is_logarithm ? logarithm : exp(logarithm));
        }
    }
}

static void compute_backward(const reference_call *call) {
    const host_tensor *dx = tensor_named(call, "dx");
    rows all = rows_of(call);
    double summing = sum_error(all.length);
    for (EACH_SAMPLED(r, call, all.count, all.length)) {
        host_tensor y = row_of(tensor_named(call, "y"), all, r);
        host_tensor dy = row_of(tensor_named(call, "dy"), all, r);
        term_sum terms = {0};
        for (int64_t c = 0; c < all.length; c++)
            add_term(&terms, host_get(&dy, c) * (all.is_logarithm ? 1 : host_get(&y, c)));
        for (EACH_SAMPLED(c, call, all.length, 1)) {
            double share = all.is_logarithm ? exp(host_get(&y, c)) : host_get(&y, c);
            double own = host_get(&dy, c) * (all.is_logarithm ? 1 : share);
            expect_real(call, dx, index_in(all, r, c), own - share * terms.sum,
                        2 * ROUNDING * fabs(own) +
                            (summing + 5 * ROUNDING) * fabs(share) * terms.magnitude);
        }
    }
}

const reference softmax_backward_reference = {normalize_y, compute_backward};
