// Long prompts on GPUs.
#include "cl/ops/attention/online_softmax.cl"

#ifdef KERNEL_local_keys
// The group copies `count` keys' rows of k or v into local memory, as f32.
INLINE void stage_rows(cursor at, int tensor, index first, int count, int depth,
                       local float *rows) {
    for (int i = (int)get_local_id(0); i < count * depth; i += GROUP_SIZE)
        rows[i] = load_at_depth(at, tensor, at_key(at, tensor, first + i / depth), i % depth);
}

// Four sums, so that no addition waits for the one before.
INLINE float dot_with_key(const float *query, local const float *key) {
    float sums[4] = {0};
    UNROLL
    for (int d = 0; d < DEPTH; d++)
        sums[d % 4] += query[d] * key[d];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

// A work-item keeps one query and its sums in registers. Its group's queries are of one head, so
// BLOCK_KEYS keys at a time come from memory once for all of them, and each read of local memory is
// a broadcast.
KERNEL(local_keys) {
    local float keys[BLOCK_KEYS * DEPTH] __attribute__((aligned(16)));
    local float values[BLOCK_KEYS * VALUE_DEPTH] __attribute__((aligned(16)));
    // The tiles that see the most keys start first.
    band queries = band_at(ORIGIN, (index)(get_num_groups(0) - 1 - get_group_id(0)), GROUP_SIZE);
    int place = min((int)get_local_id(0), queries.rows - 1);
    cursor at = below(queries.top, place);
    float query[DEPTH];
    UNROLL
    for (int d = 0; d < DEPTH; d++)
        query[d] = scalars.scale * load_at_depth(at, Q, at.row[Q], d);

    softmax_state state;
    start_state(&state);
    index end = keys_seen(at, queries.first + queries.rows - 1);
    for (index first = 0; first < end; first += BLOCK_KEYS) {
        int count = (int)min(end - first, (index)BLOCK_KEYS);
        stage_rows(at, K, first, count, DEPTH, keys);
        stage_rows(at, V, first, count, VALUE_DEPTH, values);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < count && first + j < keys_seen(at, queries.first + place); j++) {
            float score = masked(at, first + j, dot_with_key(query, keys + j * DEPTH));
            make_room(&state, score);
            float weight = add_weight(&state, score);
            if (weight == 0)
                continue;
            UNROLL
            for (int d = 0; d < VALUE_DEPTH; d++)
                state.recent[d] += weight * values[j * VALUE_DEPTH + d];
        }
        if ((first + count) % CHAIN_KEYS == 0 || first + count == end)
            settle(&state);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if ((int)get_local_id(0) >= queries.rows)
        return;
    UNROLL
    for (int d = 0; d < VALUE_DEPTH; d++)
        store(at_column(at, d), Y, normalized(state.settled[d], state.total));
}
#endif
