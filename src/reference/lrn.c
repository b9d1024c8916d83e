#include "reference/reference.h"

#include <math.h>

typedef struct lrn {
    const host_tensor *x;
    int64_t channels, step; // `step` is the distance between channels in the row-major index.
    int64_t before, after;
    double k, alpha, beta;
} lrn;

static lrn lrn_of(const reference_call *call) {
    const host_tensor *x = tensor_named(call, "x");
    int axis = ((int)scalar_named(call, "axis") + x->rank) % x->rank;
    int64_t size = (int64_t)scalar_named(call, "size");
    return (lrn){x,
                 x->shape[axis],
                 host_count_axes(x, axis + 1, x->rank),
                 (size - 1) / 2,
                 size - 1 - (size - 1) / 2,
                 scalar_named(call, "k"),
                 scalar_named(call, "alpha"),
                 scalar_named(call, "beta")};
}

// The indices from `first` to `last`, `step` apart.
typedef struct window {
    int64_t first, last;
} window;

static window window_at(const lrn *op, int64_t index, int64_t before, int64_t after) {
    int64_t channel = index / op->step % op->channels;
    int64_t back = before < channel ? before : channel;
    int64_t ahead = after < op->channels - 1 - channel ? after : op->channels - 1 - channel;
    return (window){index - back * op->step, index + ahead * op->step};
}

static int64_t window_length(const lrn *op) {
    return op->before + op->after < op->channels ? op->before + op->after + 1 : op->channels;
}

typedef struct scale {
    double s;
    double error; // Relative.
} scale;

static scale scale_at(const lrn *op, int64_t index) {
    window w = window_at(op, index, op->before, op->after);
    double squares = 0;
    for (int64_t i = w.first; i <= w.last; i += op->step)
        squares += pow(host_get(op->x, i), 2);
    double s = op->k + op->alpha * squares;
    return (scale){s, sum_error(window_length(op)) * (fabs(op->k) + fabs(op->alpha) * squares) /
                          fabs(s)};
}

// The relative error of x * s^-power: from s, from rounding beta, and OpenCL's 16 ulp for pow.
static double power_error(scale at, double power) {
    return fabs(power) * (at.error + ROUNDING * fabs(log(fabs(at.s)))) + 36 * ROUNDING;
}

static void compute_forward(const reference_call *call) {
    lrn op = lrn_of(call);
    const host_tensor *y = tensor_named(call, "y");
    int64_t count = host_count(y);
    for (EACH_SAMPLED(i, call, count, window_length(&op))) {
        scale at = scale_at(&op, i);
        double value = host_get(op.x, i) * pow(at.s, -op.beta);
        expect_real(call, y, i, value, value == 0 ? 0 : fabs(value) * power_error(at, op.beta));
    }
}

const reference lrn_reference = {.compute = compute_forward};

static void compute_backward(const reference_call *call) {
    lrn op = lrn_of(call);
    const host_tensor *dy = tensor_named(call, "dy");
    const host_tensor *dx = tensor_named(call, "dx");
    int64_t count = host_count(dx);
    int64_t length = window_length(&op);
    for (EACH_SAMPLED(j, call, count, length * length)) {
        scale own = scale_at(&op, j);
        double value = host_get(dy, j) * pow(own.s, -op.beta);
        double error = fabs(value) * power_error(own, op.beta);
        double factor = 2 * op.alpha * op.beta * host_get(op.x, j);
        window w = window_at(&op, j, op.after, op.before);
        for (int64_t c = w.first; c <= w.last; c += op.step) {
            scale at = scale_at(&op, c);
            double term = factor * host_get(dy, c) * host_get(op.x, c) * pow(at.s, -op.beta) / at.s;
            value -= term;
            error += fabs(term) *
                     (power_error(at, op.beta) + at.error + sum_error(length) + 8 * ROUNDING);
        }
        expect_real(call, dx, j, value, error);
    }
}

const reference lrn_backward_reference = {.compute = compute_backward};
