#include "reference/philox.h"

#include <math.h>

philox_block philox(philox_block counter, uint64_t key) {
    uint32_t keys[2] = {(uint32_t)key, (uint32_t)(key >> 32)};
    for (int round = 0; round < 10; round++) {
        uint64_t first = UINT64_C(0xD2511F53) * counter.word[0];
        uint64_t second = UINT64_C(0xCD9E8D57) * counter.word[2];
        counter =
            (philox_block){{(uint32_t)(second >> 32) ^ counter.word[1] ^ keys[0], (uint32_t)second,
                            (uint32_t)(first >> 32) ^ counter.word[3] ^ keys[1], (uint32_t)first}};
        keys[0] += 0x9E3779B9;
        keys[1] += 0xBB67AE85;
    }
    return counter;
}

philox_block block_numbered(const ocellus_rng *rng, distribution of, int attempt, uint64_t number) {
    uint64_t upper = rng->stream + ((uint64_t)attempt << 48) + ((uint64_t)of << 56);
    philox_block counter = {
        {(uint32_t)number, (uint32_t)(number >> 32), (uint32_t)upper, (uint32_t)(upper >> 32)}};
    return philox(counter, rng->seed);
}

philox_block block_for(const ocellus_rng *rng, distribution of, int attempt, int64_t index) {
    return block_numbered(rng, of, attempt, rng->offset + (uint64_t)index);
}

uint32_t word_for(const ocellus_rng *rng, distribution of, int attempt, int64_t index) {
    uint64_t position = rng->offset + (uint64_t)index;
    return block_numbered(rng, of, attempt, position / 4).word[position % 4];
}

double open_unit(uint32_t word) {
    return (float)(word | 1) * 0x1p-32;
}

// Newton's method on the logarithm of the tail, which is concave, so it closes in from above.
double gaussian_of(uint32_t word) {
    double tail = ((word & 0x7FFFFFFF) + 0.5) * 0x1p-32;
    double z = sqrt(-2 * log(2 * tail));
    for (double step = 1; fabs(step) > 1e-6 * z;) {
        double beyond = erfc(z * M_SQRT1_2) / 2;
        double density = exp(-z * z / 2) / sqrt(2 * M_PI);
        step = log(beyond / tail) * beyond / density;
        z += step;
    }
    return word >> 31 ? -z : z;
}
