#include "reference/reference.h"

#include <math.h>
#include <string.h>

const host_tensor *tensor_named(const reference_call *call, const char *name) {
    for (int i = 0; call->tensors[i].name; i++)
        if (strcmp(call->tensors[i].name, name) == 0)
            return &call->tensors[i];
    return NULL;
}

double array_entry_named(const reference_call *call, const char *name, int entry) {
    for (int i = 0; call->scalars[i].name; i++)
        if (strcmp(call->scalars[i].name, name) == 0)
            return call->scalars[i + entry].value;
    return NAN;
}

double scalar_named(const reference_call *call, const char *name) {
    return array_entry_named(call, name, 0);
}

void expect_real(const reference_call *call, const host_tensor *output, int64_t index, double value,
                 double bound) {
    if (output)
        call->expect(call->listener, output, index, &(expectation){.value = value, .bound = bound},
                     1);
}

void expect_integer(const reference_call *call, const host_tensor *output, int64_t index,
                    int64_t value) {
    if (output)
        call->expect(call->listener, output, index,
                     &(expectation){.value = (double)value, .integer = value}, 1);
}

void expect_one_of(const reference_call *call, const host_tensor *output, int64_t index,
                   const outcomes *possible) {
    call->expect(call->listener, output, index, possible->each, possible->count);
}

int64_t next_sampled(const reference_call *call, int64_t unit, int64_t count, int64_t size) {
    int64_t wanted = call->sample_size / (size > 1 ? size : 1) + 4;
    int64_t edge = wanted / 4;
    if (call->sample_size == 0 || count <= wanted || unit + 1 < edge || unit + 1 >= count - edge)
        return unit + 1;
    int64_t next = unit + 1 + (int64_t)(scramble((uint64_t)unit) % (uint64_t)(4 * count / wanted));
    return next < count - edge ? next : count - edge;
}

int64_t varied_count(const host_tensor *tensor) {
    return host_count(tensor) < 1 << 20 ? host_count(tensor) : 1 << 20;
}

double sum_error(int64_t length) {
    return (8 + sqrt(fmin((double)length, 4096))) * ROUNDING;
}

double product_error(const reference_call *call, const host_tensor *left, int64_t length) {
    if (!is_relaxed(call))
        return sum_error(length);
    double of_factors = left->dtype == OCELLUS_F32 ? pow(1 + COARSE_ROUNDING, 2) - 1 : 0;
    return of_factors + (16 + 2 * (double)length) * ROUNDING;
}

// The finaliser of SplitMix64.
uint64_t scramble(uint64_t value) {
    value += UINT64_C(0x9e3779b97f4a7c15);
    value = (value ^ (value >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ (value >> 27)) * UINT64_C(0x94d049bb133111eb);
    return value ^ (value >> 31);
}
