// y = softmax(scale * q @ transpose(k) + mask) @ v. Every kernel makes one pass over the keys, and
// none stores a score in global memory.
#include "cl/ops/attention/group_per_query.cl" // A few queries on GPUs.
#include "cl/ops/attention/item_per_query.cl"  // A few queries on CPUs.
#include "cl/ops/attention/local_keys.cl"      // Long prompts on GPUs.
#include "cl/ops/attention/query_tiles.cl"     // Long prompts on CPUs.

#ifdef KERNEL_join_parts
// Merges the partial results of a split along the keys. A work-item makes one element of y.
KERNEL(join_parts) {
    cursor origin = ORIGIN;
    index row = (index)get_global_id(0) / column_count(origin);
    if (row >= row_count(origin))
        return;
    cursor at = at_column(at_row(origin, row), (index)get_global_id(0) % column_count(origin));
    index parts = (index)split.parts;
    // In two passes, no load has to wait for a branch on the one before.
    float center = -INFINITY;
    for (index part = 0; part < parts; part++)
        center = max_ignoring_nan(center, partial_sums(at, part, parts)[column_count(origin)]);
    long_sum joined = ZERO_SUM;
    for (index part = 0; part < parts; part++) {
        global const float *sums = partial_sums(at, part, parts);
        float2 center_and_total = vload2(0, sums + column_count(origin));
        float weight = weight_of(center_and_total.x, center);
        add_block(&joined, (pair){weight * sums[at.column], weight * center_and_total.y});
    }
    store(at, Y, normalized(joined.total.first, joined.total.second));
    if (at.column == 0)
        store_logsumexp(at, center, joined.total.second);
}
#endif

#ifdef KERNEL_plain
INLINE float score_key(cursor at, index key) {
    index depth = (index)at.scalars->key_depth;
    float score = 0;
    float recent = 0;
    for (index d = 0; d < depth; carry(&score, &recent))
        for (index stop = min(d + BLOCK, depth); d < stop; d++)
            recent += at.scalars->scale * load_at_depth(at, Q, at.row[Q], d) *
                      load_at_depth(at, K, at_key(at, K, key), d);
    return cap_and_mask(at, key, score);
}

// Makes `count` columns of y from the cursor's on, from the keys before `end`.
INLINE void attend(cursor at, int count, index end) {
    softmax_state state;
    start_state(&state);
    for (index key = 0; key < end; settle(&state)) {
        for (index stop = min(key + CHAIN_KEYS, end); key < stop; key++) {
            float score = score_key(at, key);
            make_room(&state, score);
            float weight = add_weight(&state, score);
            for (int i = 0; i < count && weight != 0; i++)
                state.recent[i] += weight * load_at_depth(at, V, at_key(at, V, key), at.column + i);
        }
    }
    for (int i = 0; i < count; i++)
        store(at_column(at, at.column + i), Y, normalized(state.settled[i], state.total));
    if (at.column == 0)
        store_logsumexp(at, state.center, state.total);
}

// For any depth. A work-item makes HELD elements of one query's result, and computes all of that
// query's scores for itself.
KERNEL(plain) {
    cursor origin = ORIGIN;
    // Values without depth still leave a logsumexp.
    index per_row = max(divide_up(column_count(origin), HELD), (index)1);
    for (EACH_ITEM(item, row_count(origin) * per_row)) {
        band query = band_at(origin, item / per_row, 1);
        cursor at = at_column(query.top, item % per_row * HELD);
        attend(at, (int)min(column_count(origin) - at.column, (index)HELD),
               keys_seen(at, query.first));
    }
}
#endif
