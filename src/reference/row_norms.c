// LayerNorm, and RMSNorm, which is LayerNorm about a mean of zero.
#include "reference/reference.h"

#include <math.h>
#include <stdlib.h>

typedef struct row_shape {
    int64_t rows, columns;
} row_shape;

static row_shape shape_of(const reference_call *call) {
    const host_tensor *x = tensor_named(call, "x");
    int leading = x->rank - (int)scalar_named(call, "normalized_rank");
    return (row_shape){host_count_axes(x, 0, leading), host_count_axes(x, leading, x->rank)};
}

typedef struct moments {
    double mean, variance;
} moments;

static moments moments_of(const host_tensor *x, int64_t first, int64_t columns, bool centers) {
    double sum = 0;
    for (int64_t c = 0; c < columns; c++)
        sum += host_get(x, first + c);
    double mean = centers ? sum / (double)columns : 0;
    double squares = 0;
    for (int64_t c = 0; c < columns; c++) {
        double deviation = host_get(x, first + c) - mean;
        squares += deviation * deviation;
    }
    return (moments){mean, squares / (double)columns};
}

// Some rows lie far from zero, where a careless mean or variance shows, and some vary so little
// that epsilon matters.
static void vary_rows(const reference_call *call) {
    const host_tensor *x = tensor_named(call, "x");
    row_shape shape = shape_of(call);
    for (int64_t i = 0, count = varied_count(x); i < count; i++) {
        int64_t kind = i / shape.columns % 4;
        if (kind == 1)
            host_set(x, i, host_get(x, i) + (x->dtype == OCELLUS_F32 ? 3000 : 20));
        else if (kind == 2)
            host_set(x, i, host_get(x, i) / 256);
    }
}

static void compute_forward(const reference_call *call, bool centers) {
    const host_tensor *x = tensor_named(call, "x");
    const host_tensor *weight = tensor_named(call, "weight");
    const host_tensor *bias = tensor_named(call, "bias");
    const host_tensor *y = tensor_named(call, "y");
    row_shape shape = shape_of(call);
    double summing = sum_error(shape.columns);
    for (EACH_SAMPLED(r, call, shape.rows, shape.columns)) {
        int64_t first = r * shape.columns;
        moments row = moments_of(x, first, shape.columns, centers);
        double rstd = 1 / sqrt(row.variance + scalar_named(call, "epsilon"));
        // The mean's own size counts only at second order: a plain f32 mean would fail.
        double mean_error = centers ? summing * (sqrt(row.variance) + summing * fabs(row.mean)) : 0;
        double rstd_error =
            (summing + DIVISION) / 2 + BUILT_IN + pow(mean_error * rstd, 2) / summing;
        expect_real(call, tensor_named(call, "mean"), r, row.mean,
                    mean_error + ROUNDING * fabs(row.mean));
        expect_real(call, tensor_named(call, "rstd"), r, rstd, rstd * rstd_error);
        for (EACH_SAMPLED(c, call, shape.columns, 1)) {
            double w = weight ? host_get(weight, c) : 1;
            double b = bias ? host_get(bias, c) : 0;
            double h = (host_get(x, first + c) - row.mean) * rstd;
            double h_error = mean_error * rstd + fabs(h) * (rstd_error + 3 * ROUNDING);
            expect_real(call, y, first + c, h * w + b,
                        fabs(w) * h_error + 2 * ROUNDING * (fabs(h * w) + fabs(b)));
        }
    }
}

static void compute_layer_norm(const reference_call *call) {
    compute_forward(call, true);
}

static void compute_rms_norm(const reference_call *call) {
    compute_forward(call, false);
}

const reference layer_norm_reference = {vary_rows, compute_layer_norm};
const reference rms_norm_reference = {vary_rows, compute_rms_norm};

static void prepare_backward(const reference_call *call) {
    vary_rows(call);
    row_shape shape = shape_of(call);
    const host_tensor *mean = tensor_named(call, "mean");
    for (int64_t r = 0; r < shape.rows; r++) {
        moments row = moments_of(tensor_named(call, "x"), r * shape.columns, shape.columns, mean);
        if (mean)
            host_set(mean, r, row.mean);
        host_set(tensor_named(call, "rstd"), r, 1 / sqrt(row.variance + 1e-5));
    }
}

// What the rounding of the saved mean adds to each h of a row, and how well that can be known.
static expectation shift_of(const reference_call *call, int64_t r, int64_t columns) {
    const host_tensor *mean = tensor_named(call, "mean");
    double saved = mean ? host_get(mean, r) : 0;
    double rstd = host_get(tensor_named(call, "rstd"), r);
    double most = 8 * ROUNDING * fabs(saved * rstd);
    expectation shift = {0, fmin(2 * most, sum_error(columns))};
    if (fabs(saved * rstd) > 1)
        shift.value =
            (moments_of(tensor_named(call, "x"), r * columns, columns, true).mean - saved) * rstd;
    return fabs(shift.value) <= most ? shift : (expectation){0};
}

typedef struct backward_inputs {
    const host_tensor *dy, *x, *weight, *mean, *rstd;
    row_shape shape;
    expectation *shifts; // For each row.
} backward_inputs;

typedef struct backward_element {
    double dy, g, h;
} backward_element;

static backward_element element_at(const backward_inputs *in, int64_t r, int64_t c) {
    int64_t i = r * in->shape.columns + c;
    double dy = host_get(in->dy, i);
    double deviation = host_get(in->x, i) - (in->mean ? host_get(in->mean, r) : 0);
    return (backward_element){
        .dy = dy,
        .g = in->weight ? dy * host_get(in->weight, c) : dy,
        .h = deviation * host_get(in->rstd, r) - in->shifts[r].value,
    };
}

static void compute_dx(const reference_call *call, const backward_inputs *in,
                       const host_tensor *dx) {
    int64_t columns = in->shape.columns;
    double summing = sum_error(columns) + 8 * ROUNDING;
    for (EACH_SAMPLED(r, call, in->shape.rows, columns)) {
        term_sum g = {0};
        term_sum gh = {0};
        for (int64_t c = 0; c < columns; c++) {
            backward_element e = element_at(in, r, c);
            add_term(&g, in->mean ? e.g / (double)columns : 0);
            add_term(&gh, e.g * e.h / (double)columns);
        }
        double rstd = host_get(in->rstd, r);
        for (EACH_SAMPLED(c, call, columns, 1)) {
            backward_element e = element_at(in, r, c);
            double error = 4 * ROUNDING * fabs(e.g) +
                           summing * (g.magnitude + fabs(e.h) * gh.magnitude) +
                           in->shifts[r].bound * (fabs(gh.sum) + fabs(e.h * g.sum));
            expect_real(call, dx, r * columns + c, rstd * (e.g - g.sum - e.h * gh.sum),
                        fabs(rstd) * error);
        }
    }
}

static void compute_backward(const reference_call *call) {
    backward_inputs in = {
        tensor_named(call, "dy"),   tensor_named(call, "x"),    tensor_named(call, "weight"),
        tensor_named(call, "mean"), tensor_named(call, "rstd"), shape_of(call),
    };
    in.shifts = calloc((size_t)in.shape.rows + 1, sizeof *in.shifts);
    if (!in.shifts)
        abort();
    for (int64_t r = 0; r < in.shape.rows; r++)
        in.shifts[r] = shift_of(call, r, in.shape.columns);
    const host_tensor *dweight = tensor_named(call, "dweight");
    const host_tensor *dbias = tensor_named(call, "dbias");
    if (tensor_named(call, "dx"))
        compute_dx(call, &in, tensor_named(call, "dx"));
    double summing = sum_error(in.shape.rows);
    for (EACH_SAMPLED(c, call, dweight || dbias ? in.shape.columns : 0, in.shape.rows)) {
        term_sum weighted = {0};
        term_sum plain = {0};
        double shifting = 0;
        for (int64_t r = 0; r < in.shape.rows; r++) {
            backward_element e = element_at(&in, r, c);
            add_term(&weighted, e.dy * e.h);
            add_term(&plain, e.dy);
            shifting += fabs(e.dy) * in.shifts[r].bound;
        }
        expect_real(call, dweight, c, weighted.sum,
                    (summing + 3 * ROUNDING) * weighted.magnitude + shifting);
        expect_real(call, dbias, c, plain.sum, summing * plain.magnitude);
    }
    free(in.shifts);
}

const reference layer_norm_backward_reference = {prepare_backward, compute_backward};
const reference rms_norm_backward_reference = {prepare_backward, compute_backward};
