// Weights become integers as docs/random.md says, and each sample searches their running sums.
#include "reference/philox.h"
#include "reference/reference.h"

#include <math.h>
#include <stdlib.h>

static double valid_weight(const host_tensor *weights, int64_t index) {
    double weight = host_get(weights, index);
    return weight > 0 && isfinite(weight) ? weight : 0;
}

// Half of the random inputs are negative, and so invalid. Some rows get other sizes and oddities.
static void prepare(const reference_call *call) {
    static const double odd[] = {0, NAN, INFINITY, 1e-30};
    static const double scales[] = {1, 1e-3, 1e4, 1e-39, 0};
    const host_tensor *weights = tensor_named(call, "weights");
    for (int64_t i = 0, count = host_count(weights); i < count && i < 1 << 20; i++) {
        uint64_t kind = scramble((uint64_t)i) % 64;
        double scale = scales[i / weights->shape[weights->rank - 1] % 5];
        host_set(weights, i, scale * (kind < 4 ? odd[kind] : host_get(weights, i)));
    }
}

static void sum_row(const host_tensor *weights, int64_t first, int64_t categories, uint64_t *sums) {
    double largest = 0x1p-127;
    for (int64_t c = 0; c < categories; c++)
        largest = fmax(largest, valid_weight(weights, first + c));
    int bits = 62;
    while (INT64_C(1) << (62 - bits) < categories)
        bits--;
    sums[0] = 0;
    for (int64_t c = 0; c < categories; c++)
        sums[c + 1] =
            sums[c] + (uint64_t)ldexp(valid_weight(weights, first + c), bits - 1 - ilogb(largest));
}

// The upper 64 bits of a 128-bit product, by long multiplication in halves.
static uint64_t upper_product(uint64_t a, uint64_t b) {
    uint64_t first = (a >> 32) * (uint32_t)b + ((uint64_t)(uint32_t)a * (uint32_t)b >> 32);
    uint64_t second = (uint32_t)a * (b >> 32) + (uint32_t)first;
    return (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
}

static int64_t draw(const uint64_t *sums, int64_t categories, philox_block drawn) {
    uint64_t uniform = (uint64_t)drawn.word[1] << 32 | drawn.word[0];
    uint64_t target = upper_product(uniform, sums[categories]);
    int64_t low = 0;
    for (int64_t high = categories; high - low > 1;) {
        int64_t middle = (low + high) / 2;
        if (sums[middle] <= target)
            low = middle;
        else
            high = middle;
    }
    return sums[categories] == 0 ? -1 : low;
}

static void compute(const reference_call *call) {
    const host_tensor *weights = tensor_named(call, "weights");
    const host_tensor *y = tensor_named(call, "y");
    int last = y->rank - 1;
    int64_t rows = host_count_axes(y, 0, last);
    int64_t categories = weights->shape[last];
    int64_t samples = y->shape[last];
    uint64_t *sums = calloc((size_t)categories + 1, sizeof *sums);
    // A reference that could not finish must not let a result pass.
    if (!sums)
        abort();
    for (EACH_SAMPLED(row, call, rows, categories + samples)) {
        sum_row(weights, row * categories, categories, sums);
        for (EACH_SAMPLED(s, call, samples, 1)) {
            int64_t i = row * samples + s;
            expect_integer(call, y, i,
                           draw(sums, categories, block_for(&call->rng, CATEGORICAL, 0, i)));
        }
    }
    free(sums);
}

const reference random_categorical_reference = {prepare, compute};
