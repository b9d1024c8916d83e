// What all kernels of attention share: the online softmax, which takes its scores a few at a time.
//
// A query keeps a center, which is about its greatest score so far, and sums of weights and of
// weighted values that are relative to it. When the center has to rise, the sums are rescaled.
#include "cl/ops/attention/attention.h"

#define MAIN_OUTPUT Y
#include "cl/core/strided.cl"

#define FUNCTION OCELLUS_UNARY_TANH
#include "cl/math/functions.cl"
#include "cl/math/sums.cl"

#ifndef SPLITS_KEYS
#define SPLITS_KEYS 0
#endif
#ifndef CAPS_SCORES
#define CAPS_SCORES 0
#endif

// Where a key's row starts in k or v, or its element lies in the mask.
INLINE global const char *at_key(cursor at, int tensor, index key) {
    return ahead(at.row[tensor], tensor, key * stride_of(at, tensor, KEY_SLOT));
}

INLINE float load_at_depth(cursor at, int tensor, global const char *row, index d) {
    return load_scalar(tensor, row, d * stride_of(at, tensor, INNER_COLUMN));
}

// How many keys the cursor's batch has.
INLINE index key_length(cursor at) {
    index keys = extent_of(at, KEY_SLOT);
    if (!has(at, KEY_LENGTHS))
        return keys;
    index given = *(global const int *)at.row[KEY_LENGTHS];
    return clamp(given, (index)0, keys);
}

// How many of those the causal mask hides from the query with this index.
INLINE index keys_to_come(cursor at, index query) {
    return at.scalars->causal ? extent_of(at, INNER_ROW) - 1 - query : 0;
}

// How many keys that query may see. It may be 0 or less.
INLINE index keys_seen(cursor at, index query) {
    return key_length(at) - keys_to_come(at, query);
}

// function_of would bring a copy of every function for each of a tile's scores, which Mesa 22 is
// slow to drop.
INLINE floats capped(const kernel_scalars *given, floats scores) {
#if CAPS_SCORES
    floats x = scores * given->inverse_softcap;
    return given->softcap * hyperbolic_tangent(x, scaled_tail(-2 * fabs(x)));
#else
    return scores;
#endif
}

// A hidden key's score is replaced, not added to, since it may be NaN.
INLINE floats add_bias(floats scores, floats bias) {
    return bias == -INFINITY ? bias : scores + bias;
}

INLINE floats apply_mask(floats scores, floats mask) {
    if (type_of(MASK) == OCELLUS_U8)
        return mask != 0 ? scores : (floats)(-INFINITY);
    return add_bias(scores, mask);
}

#if WIDTH == 1
INLINE float cap_and_mask(cursor at, index key, float score) {
    score = capped(at.scalars, score);
    return has(at, MASK) ? apply_mask(score, load_scalar(MASK, at_key(at, MASK, key), 0)) : score;
}
#endif

// This ignores a NaN score, whose weight is NaN and makes the result NaN.
INLINE floats max_ignoring_nan(floats max_score, floats score) {
    return score > max_score ? score : max_score;
}

INLINE floats weight_of(floats score, floats center) {
    return exp_of_negative(score - safe_center(center));
}

// The center lags the greatest score by up to 1. If it followed every small rise, as of a linear
// bias, the old sums would be rounded again for each key without ever shrinking.
INLINE ints outgrows(floats score, floats center) {
    return score > center + 1;
}

// Raises the center where a score outgrows it, and returns what the sums must be multiplied by.
INLINE floats raise_center(floats *center, floats score) {
    floats before = *center;
    *center = outgrows(score, before) ? score : before;
    return weight_of(before, *center);
}

// A GPU's work-group shares each query's center in local memory. It is kept as an integer that has
// the floats' order, so that atomic_max can raise it. This turns either's bits into the other's.
INLINE int reorder_bits(int bits_of_either) {
    return bits_of_either < 0 ? bits_of_either ^ INT_MAX : bits_of_either;
}

INLINE void start_shared_centers(local int *centers, int count) {
    for (int i = (int)get_local_id(0); i < count; i += GROUP_SIZE)
        centers[i] = reorder_bits(as_int(-INFINITY));
}

// `known` is the center as it was before this round of keys.
INLINE void raise_shared_center(local int *center, float known, float score) {
    if (any_lane(outgrows((floats)(score), (floats)(known))))
        atomic_max(center, reorder_bits(as_int(score)));
}

INLINE float read_shared_center(local const int *center) {
    return as_float(reorder_bits(*center));
}

INLINE floats normalized(floats sum, floats total) {
    return total == 0 ? total : sum / total;
}

// Where one part of a query's keys leaves its results.
INLINE global float *partial_sums(cursor at, index part, index parts) {
    return (global float *)at.scratch +
           ((long)at.row_number * parts + part) * PARTIAL_ROW_FLOATS(column_count(at));
}

// For a query that sees no key, both terms are -infinity.
INLINE void store_logsumexp(cursor at, float center, float total) {
    if (has(at, LOGSUMEXP))
        *(global float *)at.row[LOGSUMEXP] = center + log(total);
}

// Stores a query's logsumexp, or leaves what it is made from for join_parts.
INLINE void store_total_weight(cursor at, index part, index parts, float center, float total) {
    if (SPLITS_KEYS)
        vstore2((float2)(center, total), 0, partial_sums(at, part, parts) + column_count(at));
    else
        store_logsumexp(at, center, total);
}

// Stores a vector of y, or leaves its sums for join_parts.
INLINE void store_result(cursor at, index part, index parts, floats sums, float total) {
    if (SPLITS_KEYS)
        scatter(sizeof(float), (global char *)(partial_sums(at, part, parts) + at.column), 1,
                at.lanes, encode(OCELLUS_F32, sums));
    else
        store(at, Y, normalized(sums, (floats)(total)));
}

enum { CHAIN_KEYS = 64 };

#ifdef HELD
// One work-item's state for one query. Weighted values are added to the HELD vectors of `recent`,
// which are carried into `settled` after at most CHAIN_KEYS keys. Each weight is compensated at
// once, since small ones that were lost beside a dominant one would all err the same way.
//
// Many settled sums are kept in memory, which leaves the registers to the recent ones.
#if HELD > 32
typedef volatile floats seldom_used;
#else
typedef floats seldom_used;
#endif

typedef struct {
    floats center, total, total_excess;
    floats recent[HELD];
    seldom_used settled[HELD];
} softmax_state;

#define EACH_SUM(i)                                                                                \
    UNROLL                                                                                         \
    for (int i = 0; i < HELD; i++)

INLINE void start_state(softmax_state *state) {
    state->center = -INFINITY;
    state->total = state->total_excess = 0;
    EACH_SUM(i) {
        state->settled[i] = state->recent[i] = 0;
    }
}

// Readies the state for scores up to this one. After the first keys, few need any change.
INLINE void make_room(softmax_state *state, floats score) {
    if (!any_lane(outgrows(score, state->center)))
        return;
    floats rescale = raise_center(&state->center, score);
    state->total *= rescale;
    state->total_excess *= rescale;
    EACH_SUM(i) {
        state->recent[i] *= rescale;
        state->settled[i] *= rescale;
    }
}

INLINE void add_to_total(softmax_state *state, floats weight) {
    add_compensated(&state->total, &state->total_excess, weight);
}

// Adds a score's weight to the total, and returns it.
INLINE floats add_weight(softmax_state *state, floats score) {
    floats weight = weight_of(score, state->center);
    add_to_total(state, weight);
    return weight;
}

INLINE void settle(softmax_state *state) {
    EACH_SUM(i) {
        floats total = state->settled[i];
        carry(&total, &state->recent[i]);
        state->settled[i] = total;
    }
}
#endif
