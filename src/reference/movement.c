// Copy, fill and gather.
#include "reference/movement.h"

#include "reference/blocks.h"

// Floats of every size that an integer type has, and beyond. Integers of every length.
static void spread_sizes(const reference_call *call) {
    const host_tensor *x = tensor_named(call, "x");
    ocellus_dtype to = tensor_named(call, "y")->dtype;
    bool converts = x->dtype != to && host_block_length(x->dtype) == 1;
    for (int64_t i = 0, count = converts ? varied_count(x) : 0; i < count; i++) {
        int bits =
            (int)(scramble((uint64_t)i) %
                  (8 * (uint64_t)host_element_size(host_is_float(x->dtype) ? to : x->dtype) + 2));
        if (!host_is_float(x->dtype))
            host_set_integer(x, i, host_get_integer(x, i) >> (bits < 64 ? bits : 0));
        else if (fabs(host_get(x, i)) <= 2)
            host_set(x, i, i % 101 == 100 ? NAN : ldexp(host_get(x, i), bits));
    }
}

int64_t saturated(ocellus_dtype dtype, double value) {
    int value_bits = dtype == OCELLUS_U8 ? 8 : 8 * host_element_size(dtype) - 1;
    int64_t greatest = INT64_MAX >> (63 - value_bits);
    int64_t least = dtype == OCELLUS_U8 ? 0 : -greatest - 1;
    if (isnan(value))
        return 0;
    if (value >= ldexp(1, value_bits))
        return greatest;
    return value <= (double)least ? least : (int64_t)value;
}

// The elements of y that one of x makes.
static int decoded_length(const host_tensor *x, const host_tensor *y) {
    return x->dtype == y->dtype ? 1 : host_block_length(x->dtype);
}

static void expect_converted(const reference_call *call, const host_tensor *y, int64_t index,
                             const host_tensor *x, int64_t from) {
    double value = decoded_length(x, y) > 1 ? host_decode(x, from).value : host_get(x, from);
    // A double does not hold every i64.
    bool is_rounded = x->dtype == OCELLUS_I64 && fabs(value) > 0x1p53;
    if (host_is_float(y->dtype))
        expect_real(call, y, index, value, is_rounded ? fabs(value) * 0x1p-52 : 0);
    else if (host_is_float(x->dtype))
        expect_integer(call, y, index, saturated(y->dtype, value));
    else
        expect_integer(call, y, index, host_wrap(y->dtype, (uint64_t)host_get_integer(x, from)));
}

static void compute_copy(const reference_call *call) {
    const host_tensor *y = tensor_named(call, "y");
    host_tensor sources = *y;
    if (y->rank > 0)
        sources.shape[y->rank - 1] /= decoded_length(tensor_named(call, "x"), y);
    host_tensor x = host_broadcast(tensor_named(call, "x"), &sources);
    for (EACH_SAMPLED(i, call, host_count(y), 1))
        expect_converted(call, y, i, &x, i);
}

const reference copy_reference = {spread_sizes, compute_copy};

static void expect_value(const reference_call *call, const host_tensor *y, int64_t index,
                         double value) {
    if (host_is_float(y->dtype))
        expect_real(call, y, index, value, 0);
    else
        expect_integer(call, y, index, (int64_t)value);
}

static void compute_fill(const reference_call *call) {
    const host_tensor *y = tensor_named(call, "y");
    double value = scalar_named(call, "value");
    for (EACH_SAMPLED(i, call, host_count(y), 1))
        expect_value(call, y, i, value);
}

const reference fill_reference = {.compute = compute_fill};

// Among the first indices, some keep their random bits, and some lie just outside the table.
static void choose_rows(const reference_call *call) {
    const host_tensor *indices = tensor_named(call, "indices");
    int64_t rows = tensor_named(call, "x")->shape[0];
    for (int64_t i = 0, count = host_count(indices); i < count; i++) {
        if (i == 3 || i == 5)
            host_set_integer(indices, i, i == 3 ? rows : -1);
        else if (i != 7 && rows > 0)
            host_set_integer(indices, i, (int64_t)(scramble((uint64_t)i) % (uint64_t)rows));
    }
}

static void compute_gather(const reference_call *call) {
    const host_tensor *x = tensor_named(call, "x");
    const host_tensor *y = tensor_named(call, "y");
    const host_tensor *indices = tensor_named(call, "indices");
    int64_t length = host_count_axes(x, 1, x->rank) * decoded_length(x, y);
    for (EACH_SAMPLED(i, call, host_count(y), 1)) {
        int64_t row = host_get_integer(indices, i / length);
        if (row >= 0 && row < x->shape[0])
            expect_converted(call, y, i, x, row * length + i % length);
        else
            expect_value(call, y, i, 0);
    }
}

const reference gather_reference = {choose_rows, compute_gather};
