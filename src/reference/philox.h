// Philox4x32-10 and the layout of its counter, as docs/random.md gives them.
#pragma once

#include <ocellus/random.h>

typedef enum distribution {
    UNIFORM = 1,
    GAUSSIAN,
    GAMMA,
    BETA_FIRST,
    BETA_SECOND,
    POISSON,
    PERMUTATION,
    DROPOUT,
    CATEGORICAL,
} distribution;

typedef struct philox_block {
    uint32_t word[4];
} philox_block;

philox_block philox(philox_block counter, uint64_t key);

philox_block block_numbered(const ocellus_rng *rng, distribution of, int attempt, uint64_t number);

// The block, or the word, of the element at `index` in a call.
philox_block block_for(const ocellus_rng *rng, distribution of, int attempt, int64_t index);
uint32_t word_for(const ocellus_rng *rng, distribution of, int attempt, int64_t index);

// The uniform in (0, 1] that samplers take a logarithm of.
double open_unit(uint32_t word);

// The standard Gaussian that a word stands for.
double gaussian_of(uint32_t word);

// How far a kernel's may be from that, relative to it.
#define GAUSSIAN_ERROR (8 * 0x1p-24)
