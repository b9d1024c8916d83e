// The generator and its counter's layout, which are a released format. Random123 is the witness.
#include "reference/philox.h"
#include "support/ways.h"

#include <Random123/philox.h>
#include <math.h>

// As docs/random.md gives it.
static philox4x32_ctr_t witness(const ocellus_rng *rng, uint32_t distribution_number,
                                uint64_t block) {
    philox4x32_ctr_t counter = {{(uint32_t)block, (uint32_t)(block >> 32), (uint32_t)rng->stream,
                                 (uint32_t)(rng->stream >> 32) | distribution_number << 24}};
    return philox4x32(counter,
                      ((philox4x32_key_t){{(uint32_t)rng->seed, (uint32_t)(rng->seed >> 32)}}));
}

static uint32_t witness_word(const ocellus_rng *rng, uint32_t distribution_number, int64_t index) {
    uint64_t position = rng->offset + (uint64_t)index;
    return witness(rng, distribution_number, position / 4).v[position % 4];
}

TEST(the_reference_is_philox) {
    for (uint64_t i = 0; i < 10000; i++) {
        ocellus_rng rng = {scramble(i), scramble(~i) >> 16, 0};
        distribution of = (distribution)(1 + i % CATEGORICAL);
        philox_block ours = block_numbered(&rng, of, 0, scramble(i << 20));
        REQUIRE(memcmp(ours.word, witness(&rng, of, scramble(i << 20)).v, sizeof ours) == 0,
                "block %d differs", (int)i);
    }
}

// The last two carry into the counter's second word, and end with the sequence.
static const char *const states[] = {
    "seed=123",
    "seed=18446744073709551615 stream=281474976710655 offset=17179867001",
    "seed=1311768467463790320 stream=4294967296 offset=18446744073709547516",
};

TEST_LOOP(kernels_draw_the_documented_words, COUNT_OF(states)) {
    fixture uniform = fixture_of(format("random_uniform y=f32:4099 %s", states[_i]).chars);
    fixture dropout =
        fixture_of(format("dropout x=f32:4099 mask probability=0.25 %s", states[_i]).chars);
    way_list ways = ways_of(&uniform.call);
    for (const way *w = ways.each; w < ways.each + ways.count; w++) {
        run_way(&uniform, w);
        run_way(&dropout, w);
        host_tensor y = after(&uniform, "y");
        host_tensor mask = after(&dropout, "mask");
        for (int i = 0; i < 4099; i++)
            REQUIRE(host_get(&y, i) == (witness_word(&uniform.call.rng, 1, i) >> 8) * 0x1p-24 &&
                        host_get(&mask, i) == (witness_word(&uniform.call.rng, 8, i) >= 1U << 30),
                    "%s: element %d differs", last_run.chars, i);
    }
}

// Users' checkpoints depend on these. They must never change.
static const struct {
    const char *line, *output, *values;
    double tolerance;
} pinned[] = {
    {"random_uniform y=f32:6 seed=123", "y",
     "0x1c6050p-24 0x25cde6p-24 0x12aa01p-24 0x2fdfb5p-24 0xaa6736p-24 0x876462p-24"},
    {"random_uniform y=f32:4 seed=123 stream=5 offset=4294967297", "y",
     "0x7f3bf5p-24 0xa8246ap-24 0x40cdep-24 0x5e379fp-24"},
    {"random_uniform y=f16:4 seed=123", "y", "0x1c6000p-24 0x25d000p-24 0x12ac00p-24 0x2fe000p-24"},
    {"dropout x=f32:16 mask probability=0.5 seed=123", "mask", "1 1 1 1 1 1 0 0 1 1 1 0 0 0 0 0"},
    {"random_permutation y=i32:12 seed=123", "y", "8 1 3 5 9 2 11 10 4 7 6 0"},
    {"random_categorical weights=f32:5 y=i32:12 seed=123", "y", "2 2 2 2 2 3 2 3 2 3 2 2"},
    {"random_gaussian y=f32:4 mean=2 std=3 seed=123", "y", "0.5760584 4.404691 3.270184 1.495105",
     2e-6},
    {"random_gamma y=f32:4 seed=123", "y", "0.4097079 0.7978674 27.15347 2.064005", 1e-5},
    {"random_beta y=f32:4 seed=123", "y", "0.2946627 0.1035187 0.5157428 0.2302019", 1e-5},
    {"random_poisson y=i32:8 seed=123", "y", "1 0 38 2 2 0 25 5"},
};

TEST_LOOP(sequences_never_change, COUNT_OF(pinned)) {
    fixture f = fixture_of(pinned[_i].line);
    for (EACH_PRESENT(t, &f.call))
        if (!problem_writes(&f.call, t))
            set_values(&f, f.call.op->tensors[t].name, "2 0.5 30 4");
    expect_every_way(&f, pinned[_i].output, pinned[_i].values, pinned[_i].tolerance);
}

static uint32_t inverse_of(uint32_t odd) {
    uint32_t inverse = odd;
    for (int i = 0; i < 4; i++)
        inverse *= 2 - odd * inverse;
    return inverse;
}

// Philox run backwards, with a seed of zero.
static philox_block counter_for(philox_block b) {
    static const uint64_t multipliers[] = {0xD2511F53, 0xCD9E8D57};
    for (uint32_t round = 10; round-- > 0;) {
        uint32_t first = b.word[3] * inverse_of((uint32_t)multipliers[0]);
        uint32_t third = b.word[1] * inverse_of((uint32_t)multipliers[1]);
        b = (philox_block){
            {first, b.word[0] ^ (uint32_t)(third * multipliers[1] >> 32) ^ round * 0x9E3779B9,
             third, b.word[2] ^ (uint32_t)(first * multipliers[0] >> 32) ^ round * 0xBB67AE85}};
    }
    return b;
}

// The state whose first block starts with two given words, which no search of seeds would find.
static text state_drawing(distribution of, int positions_per_block, uint32_t first,
                          uint32_t second) {
    for (uint32_t free_word = 0;; free_word++) {
        philox_block c = counter_for((philox_block){{first, second, free_word, ~free_word}});
        if (c.word[3] >> 16 != (uint32_t)of << 8 || c.word[1] >> 29 != 0)
            continue;
        uint64_t block = (uint64_t)c.word[1] << 32 | c.word[0];
        ocellus_rng rng = {0, (uint64_t)(c.word[3] & 0xFFFF) << 32 | c.word[2], 0};
        ck_assert_uint_eq(witness(&rng, of, block).v[1], second);
        return format("stream=%lu offset=%lu", rng.stream, block * (uint64_t)positions_per_block);
    }
}

static void expect_at_extremes(const char *start, distribution of, const char *output,
                               const char *values, double tolerance) {
    text state = state_drawing(of, 4, 0, UINT32_MAX);
    fixture f = fixture_of(format("%s %s", start, state.chars).chars);
    expect_every_way(&f, output, values, tolerance);
}

TEST(the_extreme_words_stay_within_bounds) {
    expect_at_extremes("random_uniform y=f32:2", UNIFORM, "y", "0 0x1.fffffep-1", 0);
    expect_at_extremes("random_uniform y=f16:2", UNIFORM, "y", "0 0x1.ffcp-1", 0);
    expect_at_extremes("random_uniform y=f32:2 low=1024 high=1025", UNIFORM, "y",
                       "1024 0x1.003ffep10", 0);
    expect_at_extremes("random_gaussian y=f32:2", GAUSSIAN, "y", "6.337958 -2.918099e-10", 2e-6);
    expect_at_extremes("dropout x=f32:2 mask probability=0", DROPOUT, "mask", "1", 0);
    expect_at_extremes("dropout x=f32:2 mask probability=1", DROPOUT, "mask", "0", 0);
}

TEST_LOOP(the_extreme_words_draw_no_category_of_weight_zero, 2) {
    uint32_t word = _i ? UINT32_MAX : 0;
    text state = state_drawing(CATEGORICAL, 1, word, word);
    for (int categories = 5; categories <= 5000; categories *= 1000) {
        fixture f = fixture_of(
            format("random_categorical weights=f32:%d y=i32:1 %s", categories, state.chars).chars);
        set_values(&f, "weights", "0 1 0 3 0");
        expect_every_way(&f, "y", format("%d", _i ? categories - 2 : 1).chars, 0);
    }
}

TEST_LOOP(the_extreme_words_suit_the_rejection_samplers, 4) {
    uint32_t first = _i & 1 ? UINT32_MAX : 0;
    uint32_t second = _i & 2 ? UINT32_MAX : 0;
    check_every_way(
        format("random_gamma y=f32:1 %s", state_drawing(GAMMA, 1, first, second).chars).chars);
    fixture f = fixture_of(
        format("random_poisson y=f32:1 %s", state_drawing(POISSON, 1, first, second).chars).chars);
    way_list ways = ways_of(&f.call);
    for (int i = 0; i < 2 * ways.count; i++) {
        set_values(&f, "rate", i % 2 ? "5e6" : "4");
        check_way(&f, &ways.each[i / 2]);
    }
}

TEST_LOOP(equal_keys_are_ordered_as_in_the_reference, 4) {
    uint32_t key = _i & 1 ? UINT32_MAX : 0;
    check_every_way(format("random_permutation y=i32:%d %s", _i & 2 ? 300007 : 200,
                           state_drawing(PERMUTATION, 4, key, key).chars)
                        .chars);
}
