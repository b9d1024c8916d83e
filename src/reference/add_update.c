#include "reference/reference.h"

#include <math.h>

static void compute(const reference_call *call) {
    const host_tensor *dst = tensor_named(call, "dst");
    host_tensor delta = host_broadcast(tensor_named(call, "delta"), dst);
    double alpha = scalar_named(call, "alpha");
    double beta = scalar_named(call, "beta");
    double bias = scalar_named(call, "bias");
    int64_t count = host_count(dst);
    for (EACH_SAMPLED(i, call, count, 1)) {
        if (host_is_float(dst->dtype)) {
            double kept = alpha == 0 ? 0 : alpha * host_get(dst, i);
            double added = beta == 0 ? 0 : beta * host_get(&delta, i);
            // Each term is rounded as a scalar, as a product, and in two sums.
            expect_real(call, dst, i, kept + added + bias,
                        4 * ROUNDING * (fabs(kept) + fabs(added) + fabs(bias)));
        } else {
            uint64_t sum = (uint64_t)(int64_t)alpha * (uint64_t)host_get_integer(dst, i) +
                           (uint64_t)(int64_t)beta * (uint64_t)host_get_integer(&delta, i) +
                           (uint64_t)(int64_t)bias;
            expect_integer(call, dst, i, host_wrap(dst->dtype, sum));
        }
    }
}

const reference add_update_reference = {.compute = compute};
