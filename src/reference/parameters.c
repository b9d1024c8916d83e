#include "reference/parameters.h"

#include <math.h>

void fill_parameters(const host_tensor *tensor, double least, double most) {
    static const double odd[] = {0, -1, NAN, INFINITY, 1, 10};
    int64_t count = tensor ? host_count(tensor) : 0;
    if (count > 0 && tensor->dtype == OCELLUS_F16)
        most = fmin(most, 3e4);
    for (int64_t i = 0; i < count; i++) {
        uint64_t bits = scramble((uint64_t)i + (uint64_t)tensor->name[0] * UINT32_MAX +
                                 (uint64_t)tensor->name[1]);
        double unit = (double)(bits >> 11) * 0x1p-53;
        if (count == 1)
            host_set(tensor, i, 2);
        else if (count >= 1 << 20)
            host_set(tensor, i, 0.5 + 19.5 * unit);
        else
            host_set(tensor, i, bits % 128 < 6 ? odd[bits % 128] : least * pow(most / least, unit));
    }
}

bool is_valid_parameter(double value) {
    return value >= 0 && isfinite(value);
}

void add_outcome(outcomes *list, expectation added) {
    if (list->count < MAX_OUTCOMES)
        list->each[list->count++] = added;
}
