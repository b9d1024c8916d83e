// A few queries on GPUs, as in generating text.
#include "cl/ops/attention/online_softmax.cl"

#ifdef KERNEL_group_per_query
#define EACH_HELD(i, d)                                                                            \
    UNROLL                                                                                         \
    for (int i = 0, d = (int)get_local_id(0); i < HELD; i++, d += GROUP_SIZE)                      \
        if (d < VALUE_DEPTH)

INLINE float score_key(cursor at, local const float *query, index key) {
    float score = 0;
    for (int d = 0; d < DEPTH;) {
        float chain = 0;
        for (int stop = min(d + CHAIN_LENGTH(DEPTH), DEPTH); d < stop; d++)
            chain += query[d] * load_at_depth(at, K, at_key(at, K, key), d);
        score += chain;
    }
    return masked(at, key, score);
}

INLINE void add_values(softmax_state *state, cursor at, local const float *weights, index first,
                       int count) {
    enum { CHAIN = 16 }; // Short, for the weights' sake. There are few sums to settle.
    for (int j = 0; j < count; settle(state)) {
        float total = 0;
        for (int stop = min(j + CHAIN, count); j < stop; j++) {
            total += weights[j];
            EACH_HELD(i, d) {
                float value = load_at_depth(at, V, at_key(at, V, first + j), d);
                state->recent[i] += weights[j] != 0 ? weights[j] * value : 0;
            }
        }
        add_to_total(state, total);
    }
}

// A work-group takes one part of one query's keys. In each round a work-item scores one key, and
// then sums its own elements of the depth over all the round's keys.
KERNEL(group_per_query) {
    local float query[DEPTH];
    local float scores[GROUP_SIZE];
    local float weights[GROUP_SIZE];
    int me = (int)get_local_id(0);
    index parts = SPLITS_KEYS ? (index)split.parts : 1;
    index part = (index)get_group_id(0) % parts;
    band mine = band_at(ORIGIN, (index)get_group_id(0) / parts, 1);
    cursor at = mine.top;
    for (int d = me; d < DEPTH; d += GROUP_SIZE)
        query[d] = scalars.scale * load_at_depth(at, Q, at.row[Q], d);
    barrier(CLK_LOCAL_MEM_FENCE);

    softmax_state state;
    start_state(&state);
    range keys = keys_of_part(mine, part, parts);
    for (index first = keys.begin; first < keys.end; first += GROUP_SIZE) {
        int count = (int)min(keys.end - first, (index)GROUP_SIZE);
        scores[me] = me < count ? score_key(at, query, first + me) : -INFINITY;
        barrier(CLK_LOCAL_MEM_FENCE);
        float greatest = -INFINITY;
        for (int j = 0; j < count; j++)
            greatest = max_ignoring_nan(greatest, scores[j]);
        make_room(&state, greatest);
        weights[me] = weight_of(scores[me], state.center);
        barrier(CLK_LOCAL_MEM_FENCE);
        add_values(&state, at, weights, first, count);
    }

    if (SPLITS_KEYS && me == 0)
        store_partial_weights(at, part, parts, state.center, state.total);
    EACH_HELD(i, d) {
        if (SPLITS_KEYS)
            partial_sums(at, part, parts)[d] = state.settled[i];
        else
            store(at_column(at, d), Y, normalized(state.settled[i], state.total));
    }
}
#endif
