// The samplers that turn one word into one element.
#include "reference/philox.h"
#include "reference/reference.h"

#include <math.h>

// The nearest value of a type that is beyond `bound` in a direction, or is that if it may be.
static double nearest_beyond(ocellus_dtype dtype, double bound, double direction, bool may_equal) {
    double value = host_round(dtype, bound);
    for (double distance = fmax(fabs(bound) * 0x1p-26, 0x1p-151);
         (value - bound) * direction < 0 || (value == bound && !may_equal); distance *= 1.25)
        value = host_round(dtype, bound + direction * distance);
    return value;
}

static void compute_uniform(const reference_call *call) {
    const host_tensor *y = tensor_named(call, "y");
    double low = scalar_named(call, "low");
    double high = scalar_named(call, "high");
    double least = nearest_beyond(y->dtype, low, 1, true);
    double greatest = nearest_beyond(y->dtype, high, -1, false);
    int64_t count = host_count(y);
    for (EACH_SAMPLED(i, call, count, 1)) {
        double above = (word_for(&call->rng, UNIFORM, 0, i) >> 8) * 0x1p-24 * (high - low);
        double error = low == 0 && high == 1 ? 0 : 3 * ROUNDING * (fabs(low) + above);
        double from = fmin(fmax(low + above - error, least), greatest);
        double to = fmin(fmax(low + above + error, least), greatest);
        expect_real(call, y, i, (from + to) / 2, (to - from) / 2);
    }
}

const reference random_uniform_reference = {.compute = compute_uniform};

static void compute_gaussian(const reference_call *call) {
    const host_tensor *y = tensor_named(call, "y");
    double mean = scalar_named(call, "mean");
    double std = scalar_named(call, "std");
    int64_t count = host_count(y);
    for (EACH_SAMPLED(i, call, count, 4)) {
        double deviation = std * gaussian_of(word_for(&call->rng, GAUSSIAN, 0, i));
        expect_real(call, y, i, mean + deviation,
                    GAUSSIAN_ERROR * fabs(deviation) +
                        3 * ROUNDING * (fabs(mean) + fabs(deviation)));
    }
}

const reference random_gaussian_reference = {.compute = compute_gaussian};

static void expect_dropped(const reference_call *call, const host_tensor *from,
                           const host_tensor *to, int64_t index, bool kept, double probability) {
    double value = kept ? host_get(from, index) / (1 - probability) : 0;
    expect_real(call, to, index, value, 2 * ROUNDING * fabs(value));
}

static void compute_dropout(const reference_call *call) {
    const host_tensor *x = tensor_named(call, "x");
    const host_tensor *y = tensor_named(call, "y");
    const host_tensor *mask = tensor_named(call, "mask");
    double probability = scalar_named(call, "probability");
    int64_t count = host_count(x);
    for (EACH_SAMPLED(i, call, count, 1)) {
        bool kept = word_for(&call->rng, DROPOUT, 0, i) >= round(probability * 0x1p32);
        expect_dropped(call, x, y, i, kept, probability);
        expect_integer(call, mask, i, kept);
    }
}

const reference dropout_reference = {.compute = compute_dropout};

// Random bytes would hardly ever be zero.
static void prepare_mask(const reference_call *call) {
    const host_tensor *mask = tensor_named(call, "mask");
    for (int64_t i = 0, count = host_count(mask); i < count && i < 1 << 20; i++)
        if (host_get_integer(mask, i) % 3 == 1)
            host_set_integer(mask, i, 0);
}

static void compute_dropout_backward(const reference_call *call) {
    const host_tensor *dy = tensor_named(call, "dy");
    const host_tensor *dx = tensor_named(call, "dx");
    const host_tensor *mask = tensor_named(call, "mask");
    double probability = scalar_named(call, "probability");
    int64_t count = host_count(dy);
    for (EACH_SAMPLED(i, call, count, 1))
        expect_dropped(call, dy, dx, i, host_get_integer(mask, i) != 0, probability);
}

const reference dropout_backward_reference = {prepare_mask, compute_dropout_backward};
