// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011), keyed by the seed. The counter's layout is a
// released format, which docs/random.md gives:
//
//     words 0 and 1   the block's number
//     word 2          the stream's low 32 bits
//     word 3          its high 16 bits, then 8 for the attempt and 8 for the distribution
//
// There are two ways to fill vectors. Samplers that take one word for each element want adjacent
// words in adjacent lanes. Those that take a whole block for each want a block in each lane.
#include "lib/access.cl"

enum {
    UNIFORM = 1,
    GAUSSIAN,
    GAMMA,
    BETA_FIRST,
    BETA_SECOND,
    POISSON,
    PERMUTATION,
    DROPOUT,
    CATEGORICAL
};

#define MULTIPLIER_0 0xD2511F53U
#define MULTIPLIER_1 0xCD9E8D57U
#define KEY_STEP_0 0x9E3779B9U
#define KEY_STEP_1 0xBB67AE85U
#define ROUNDS 10

typedef VECTOR(ulong) ulongs;

typedef struct {
    uint key[2];
    uint counter[2]; // Words 2 and 3.
} sequence;

INLINE sequence sequence_of(const layout *space, uint distribution, uint attempt) {
    return (sequence){
        {(uint)space->seed, (uint)(space->seed >> 32)},
        {(uint)space->stream, (uint)(space->stream >> 32) | attempt << 16 | distribution << 24},
    };
}

// The position of the cursor's first lane, and of each.
INLINE ulong position_of(cursor at) {
    index within =
        elements_to_row(at.space, POSITION, at.row_number) + elements_to_column(at, POSITION);
    return (ulong)at.space->offset[POSITION] + (ulong)(long)within;
}

INLINE ulongs positions_of(cursor at) {
    return position_of(at) + convert(ulong, lane_numbers()) * (ulong)(long)lane_step(at, POSITION);
}

typedef struct {
    uints word[4];
} blocks;

// A CPU has a multiply that gives both halves, and a GPU has one for each.
#if CLANG_CPU
#define high_product(a, b) convert(uint, (convert(ulong, a) * (ulong)(b)) >> 32)
#define low_product(a, b) convert(uint, convert(ulong, a) * (ulong)(b))
#else
#define high_product(a, b) mul_hi(a, (uints)(b))
#define low_product(a, b) ((a) * (b))
#endif

// Each lane gets the block of its number.
INLINE blocks block_per_lane(sequence s, ulongs number) {
    blocks b = {{convert(uint, number), convert(uint, number >> 32), s.counter[0], s.counter[1]}};
    UNROLL
    for (uint round = 0; round < ROUNDS; round++)
        b = (blocks){{
            high_product(b.word[2], MULTIPLIER_1) ^ b.word[1] ^ (s.key[0] + round * KEY_STEP_0),
            low_product(b.word[2], MULTIPLIER_1),
            high_product(b.word[0], MULTIPLIER_0) ^ b.word[3] ^ (s.key[1] + round * KEY_STEP_1),
            low_product(b.word[0], MULTIPLIER_0),
        }};
    return b;
}

// Each lane gets the word at its position, four of which share a block.
INLINE uints word_per_lane(sequence s, ulongs position) {
    blocks b = block_per_lane(s, position >> 2);
    uints place = convert(uint, position);
    uints even = (place & 2U) == 0U ? b.word[0] : b.word[2];
    uints odd = (place & 2U) == 0U ? b.word[1] : b.word[3];
    return (place & 1U) == 0U ? even : odd;
}

#if WIDTH >= 4
// Half as many lanes, each holding two words. A block is two of them.
#if WIDTH == 16
#define PAIRS ulong8
#define each_block(first, second)                                                                  \
    (ulong8)(first(0), second, first(1), second, first(2), second, first(3), second)
#define reverse_each_block(words) (words).s32107654BA98FEDC
#define turn_each_block(words) (words).s123056749AB8DEFC
#elif WIDTH == 8
#define PAIRS ulong4
#define each_block(first, second) (ulong4)(first(0), second, first(1), second)
#define reverse_each_block(words) (words).s32107654
#define turn_each_block(words) (words).s12305674
#else
#define PAIRS ulong2
#define each_block(first, second) (ulong2)(first(0), second)
#define reverse_each_block(words) (words).s3210
#define turn_each_block(words) (words).s1230
#endif
#define as_pairs JOIN(as_, PAIRS)

INLINE PAIRS alternate(ulong first, ulong second) {
#define FIRST(block) first
    return each_block(FIRST, second);
}

// The WIDTH / 4 blocks from `number` on, each in four adjacent lanes. One multiply takes words 0
// and 2 of them all, and reversing each block's products puts their halves where the round wants
// them. So a round is four instructions, and nothing has to be transposed afterwards.
INLINE uints adjacent_blocks(sequence s, ulong number) {
#define COUNTED(block) block
    PAIRS state = alternate(number, upsample(s.counter[1], s.counter[0])) + each_block(COUNTED, 0);
    PAIRS multipliers = alternate(MULTIPLIER_0, MULTIPLIER_1);
    uints key = as_uints(alternate(s.key[0], s.key[1]));
    UNROLL
    for (int round = 0; round < ROUNDS; round++) {
        PAIRS products;
        if (CLANG_CPU) {
            products = (state & 0xFFFFFFFFUL) * multipliers;
        } else {
            uints halves = as_uints(state) * as_uints(multipliers);
            halves.odd = mul_hi(as_uints(state).even, as_uints(multipliers).even);
            products = as_pairs(halves);
        }
        state = as_pairs(reverse_each_block(as_uints(products)) ^ as_uints(state >> 32) ^ key);
        key += as_uints(alternate(KEY_STEP_0, KEY_STEP_1));
    }
    return as_uints(state);
}

// The words at WIDTH positions from `first` on.
INLINE uints adjacent_words(sequence s, ulong first) {
    uints words = adjacent_blocks(s, first >> 2);
    uint skipped = (uint)first & 3;
    if (skipped == 0)
        return words;
    uints next = adjacent_blocks(s, (first >> 2) + 1);
    // Each lane takes the word `skipped` further on, which is in its own block or in the next.
    uints mixed = (as_uints(lane_numbers()) & 3U) < skipped ? next : words;
    mixed = skipped & 1 ? turn_each_block(mixed) : mixed;
    return skipped & 2 ? turn_each_block(turn_each_block(mixed)) : mixed;
}
#else
INLINE uints adjacent_words(sequence s, ulong first) {
    return word_per_lane(s, first + convert(ulong, lane_numbers()));
}
#endif

// One word for each of the cursor's elements.
INLINE uints draw_words(cursor at, uint distribution) {
    sequence s = sequence_of(at.space, distribution, 0);
    return SPACING_OF(POSITION) == DENSE ? adjacent_words(s, position_of(at))
                                         : word_per_lane(s, positions_of(at));
}

// One block for each of the cursor's elements.
INLINE blocks draw_blocks(cursor at, uint distribution, uint attempt) {
    return block_per_lane(sequence_of(at.space, distribution, attempt), positions_of(at));
}
