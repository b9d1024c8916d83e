// What all kernels of attention share: the online softmax, which takes its scores a few at a time.
//
// A query keeps a center, which is about its greatest score so far, and sums of weights and of
// weighted values that are relative to it. When the center has to rise, the sums are rescaled.
#include "cl/ops/attention/scores.cl"

#include "cl/math/sums.cl"

#ifndef SPLITS_KEYS
#define SPLITS_KEYS 0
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

// Adds a score's weight to the total, and returns it.
INLINE floats add_weight(softmax_state *state, floats score) {
    floats weight = weight_of(score, state->center);
    add_compensated(&state->total, &state->total_excess, weight);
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
