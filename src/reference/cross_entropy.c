#include "reference/reference.h"

static int64_t class_count(const host_tensor *x) {
    return x->shape[x->rank - 1];
}

// The first class, the last, two that are out of range, and then any.
static int64_t choose_target(const host_tensor *targets, int64_t row, int64_t classes) {
    int64_t too_great = targets->dtype == OCELLUS_I64 && row > 16 ? INT64_C(1) << 32 : classes;
    switch (row % 16) {
    case 1:
        return 0;
    case 2:
        return classes - 1;
    case 4:
        return -100;
    case 6:
        return too_great;
    default:
        return classes > 0 ? (int64_t)(scramble((uint64_t)row) % (uint64_t)classes) : 0;
    }
}

// Softmax's hard rows, and a NaN in one that is ignored.
static void prepare(const reference_call *call) {
    const host_tensor *x = tensor_named(call, "x");
    const host_tensor *targets = tensor_named(call, "targets");
    int64_t classes = class_count(x);
    for (int64_t r = 0, rows = host_count(targets); r < rows; r++)
        host_set_integer(targets, r, choose_target(targets, r, classes));
    for (int64_t i = 0, count = varied_count(x); i < count; i++) {
        int64_t r = i / classes;
        double value = host_get(x, i);
        if (r == 7 || (r % 4 == 3 && i % classes < classes * 2 / 3))
            host_set(x, i, -INFINITY);
        else if (r % 4 != 0 && fabs(value) <= 2)
            host_set(x, i, r % 4 == 1 ? value - 200 : value * 30);
        else if (i == 4 * classes)
            host_set(x, i, NAN);
    }
}

typedef struct row_sums {
    double top, total;
    double total_error;   // Relative.
    double mean_gap;      // How far the logits lie below the top.
    double mean_distance; // And how far from the target's.
} row_sums;

static row_sums sum_row(const host_tensor *row, int64_t target) {
    int64_t classes = row->shape[0];
    row_sums sums = {-INFINITY};
    for (int64_t c = 0; c < classes; c++)
        sums.top = fmax(sums.top, host_get(row, c));
    if (sums.top == -INFINITY)
        sums.top = 0;
    double chosen = host_get(row, target);
    double weighted_gap = 0;
    for (int64_t c = 0; c < classes; c++) {
        double gap = sums.top - host_get(row, c);
        sums.total += exp(-gap);
        weighted_gap += isfinite(gap) ? exp(-gap) * gap : 0;
        sums.mean_gap += gap / (double)classes;
        sums.mean_distance += fabs(sums.top - gap - chosen) / (double)classes;
    }
    if (sums.total == 0)
        sums.total = 1;
    // A split row's terms go through two subtractions and two exponentials.
    sums.total_error = sum_error(classes) + (6 + 2 * weighted_gap / sums.total) * ROUNDING;
    return sums;
}

static void compute_row(const reference_call *call, int64_t r, int64_t target) {
    const host_tensor *x = tensor_named(call, "x");
    const host_tensor *dx = tensor_named(call, "dx");
    int64_t classes = class_count(x);
    double smoothing = scalar_named(call, "smoothing");
    double scale = scalar_named(call, "scale");
    host_tensor row = host_line(x, x->rank - 1, r * classes);
    row_sums sums = sum_row(&row, target);

    double gap = sums.top - host_get(&row, target);
    double loss = log(sums.total) + (smoothing < 1 ? (1 - smoothing) * gap : 0) +
                  (smoothing > 0 ? smoothing * sums.mean_gap : 0);
    double bound = sums.total_error + (BUILT_IN + ROUNDING) * log(sums.total) + 2 * ROUNDING * gap;
    if (smoothing > 0)
        bound += (sum_error(classes) + 4 * ROUNDING) * smoothing * sums.mean_distance;
    expect_real(call, tensor_named(call, "loss"), r, loss, isfinite(loss) ? bound : 0);

    for (EACH_SAMPLED(c, call, dx ? classes : 0, 1)) {
        double centered = host_get(&row, c) - sums.top;
        double share = exp(centered) / sums.total;
        double wanted = smoothing / (double)classes + (c == target ? 1 - smoothing : 0);
        // An exponential below f32's normal range is zero, however large the scale.
        double error = share > 0 ? share * (sums.total_error + (11 - centered) * ROUNDING) : 0;
        expect_real(call, dx, r * classes + c, scale * (share - wanted),
                    fabs(scale) * (error + ROUNDING * wanted + fmin(share, 0x1.01p-126)));
    }
}

static void compute(const reference_call *call) {
    const host_tensor *targets = tensor_named(call, "targets");
    int64_t classes = class_count(tensor_named(call, "x"));
    for (EACH_SAMPLED(r, call, host_count(targets), classes)) {
        int64_t target = host_get_integer(targets, r);
        if (target >= 0 && target < classes) {
            compute_row(call, r, target);
            continue;
        }
        expect_real(call, tensor_named(call, "loss"), r, 0, 0);
        for (EACH_SAMPLED(c, call, classes, 1))
            expect_real(call, tensor_named(call, "dx"), r * classes + c, 0, 0);
    }
}

const reference cross_entropy_reference = {prepare, compute};
