#include "reference/host_tensor.h"

#include "reference/blocks.h"

#include <math.h>
#include <string.h>

int host_element_size(ocellus_dtype dtype) {
    switch (dtype) {
    case OCELLUS_I8:
    case OCELLUS_U8:
        return 1;
    case OCELLUS_F32:
    case OCELLUS_I32:
        return 4;
    case OCELLUS_I64:
        return 8;
    default:
        return host_block_bytes(dtype) > 0 ? host_block_bytes(dtype) : 2;
    }
}

bool host_is_float(ocellus_dtype dtype) {
    return dtype == OCELLUS_F32 || dtype == OCELLUS_F16 || dtype == OCELLUS_BF16;
}

int64_t host_count_axes(const host_tensor *tensor, int first, int end) {
    int64_t count = 1;
    for (int axis = first; axis < end; axis++)
        count *= tensor->shape[axis];
    return count;
}

int64_t host_count(const host_tensor *tensor) {
    return host_count_axes(tensor, 0, tensor->rank);
}

host_tensor host_broadcast(const host_tensor *tensor, const host_tensor *to) {
    host_tensor wide = *tensor;
    wide.rank = to->rank;
    for (int axis = 0; axis < to->rank; axis++) {
        int own = axis - (to->rank - tensor->rank);
        wide.shape[axis] = to->shape[axis];
        wide.strides[axis] = own >= 0 && tensor->shape[own] > 1 ? tensor->strides[own] : 0;
    }
    return wide;
}

char *host_address(const host_tensor *tensor, int64_t index) {
    int64_t elements = 0;
    for (int axis = tensor->rank - 1; axis > 0; axis--) {
        elements += index % tensor->shape[axis] * tensor->strides[axis];
        index /= tensor->shape[axis];
    }
    if (tensor->rank > 0)
        elements += index * tensor->strides[0];
    return tensor->data + elements * host_element_size(tensor->dtype);
}

host_tensor host_line(const host_tensor *tensor, int axis, int64_t index) {
    int64_t step = host_count_axes(tensor, axis + 1, tensor->rank);
    int64_t first = index - index / step % tensor->shape[axis] * step;
    return (host_tensor){tensor->name,          host_address(tensor, first), tensor->dtype, 1,
                         {tensor->shape[axis]}, {tensor->strides[axis]}};
}

// The host is little-endian, as the device is. A block gives a hash of its bytes.
static uint64_t get_bits(const host_tensor *tensor, int64_t index) {
    const char *bytes = host_address(tensor, index);
    uint64_t bits = 0;
    for (int i = 0; i < host_block_bytes(tensor->dtype); i++)
        bits = bits * 1000003 + (uint8_t)bytes[i];
    if (host_block_bytes(tensor->dtype) == 0)
        memcpy(&bits, bytes, (size_t)host_element_size(tensor->dtype));
    return bits;
}

static void set_bits(const host_tensor *tensor, int64_t index, uint64_t bits) {
    memcpy(host_address(tensor, index), &bits, (size_t)host_element_size(tensor->dtype));
}

double host_round(ocellus_dtype dtype, double value) {
    if (dtype == OCELLUS_F32)
        return (float)value;
    if (value == 0 || !isfinite(value))
        return value;
    int fraction_bits = dtype == OCELLUS_F16 ? 10 : 7;
    int most_exponent = dtype == OCELLUS_F16 ? 15 : 127;
    int exponent = ilogb(value) < 1 - most_exponent ? 1 - most_exponent : ilogb(value);
    double spacing = ldexp(1, exponent - fraction_bits);
    double rounded = nearbyint(value / spacing) * spacing;
    return fabs(rounded) >= ldexp(2, most_exponent) ? copysign(INFINITY, value) : rounded;
}

static double from_half(uint64_t bits) {
    int exponent = (int)(bits >> 10) & 31;
    double fraction = (double)(bits & 1023);
    double magnitude = fraction * 0x1p-24;
    if (exponent == 31)
        magnitude = fraction == 0 ? INFINITY : NAN;
    else if (exponent > 0)
        magnitude = (1024 + fraction) * (double)(1 << exponent) * 0x1p-25;
    return bits & 0x8000 ? -magnitude : magnitude;
}

// The value is one that a half holds exactly.
static uint64_t to_half(double value) {
    uint64_t sign = signbit(value) ? 0x8000 : 0;
    double magnitude = fabs(value);
    if (!isfinite(value))
        return sign | (isnan(value) ? 0x7E00 : 0x7C00);
    if (magnitude < 0x1p-14)
        return sign | (uint64_t)(magnitude * 0x1p24);
    int exponent = ilogb(magnitude);
    return sign | (uint64_t)(exponent + 15) << 10 |
           (uint64_t)(ldexp(magnitude, 10 - exponent) - 1024);
}

int64_t host_wrap(ocellus_dtype dtype, uint64_t value) {
    int spare_bits = host_block_bytes(dtype) > 0 ? 0 : 64 - 8 * host_element_size(dtype);
    return dtype == OCELLUS_U8 ? (int64_t)(value & 255)
                               : (int64_t)(value << spare_bits) >> spare_bits;
}

int64_t host_get_integer(const host_tensor *tensor, int64_t index) {
    return host_wrap(tensor->dtype, get_bits(tensor, index));
}

void host_set_integer(const host_tensor *tensor, int64_t index, int64_t value) {
    set_bits(tensor, index, (uint64_t)value);
}

double host_get(const host_tensor *tensor, int64_t index) {
    if (tensor->dtype == OCELLUS_F32)
        return *(const float *)host_address(tensor, index);
    if (tensor->dtype == OCELLUS_F16)
        return from_half(get_bits(tensor, index));
    if (tensor->dtype != OCELLUS_BF16)
        return (double)host_get_integer(tensor, index);
    uint32_t bits = (uint32_t)get_bits(tensor, index) << 16;
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

void host_set(const host_tensor *tensor, int64_t index, double value) {
    if (!host_is_float(tensor->dtype)) {
        host_set_integer(tensor, index, (int64_t)value);
        return;
    }
    float rounded = (float)host_round(tensor->dtype, value);
    uint32_t bits = 0;
    memcpy(&bits, &rounded, sizeof bits);
    if (tensor->dtype == OCELLUS_F16)
        set_bits(tensor, index, to_half(rounded));
    else
        set_bits(tensor, index, tensor->dtype == OCELLUS_BF16 ? bits >> 16 : bits);
}
