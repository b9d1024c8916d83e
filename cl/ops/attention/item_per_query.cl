// A few queries on CPUs, as in generating text, where the time is that of reading k and v. A
// work-item takes one part of one query's keys, with the lanes along the depth. It scores a
// vector's worth of keys at a time, and then adds their values. It skips them if all are hidden.
#include "cl/core/transpose.cl"
#include "cl/ops/attention/online_softmax.cl"

#ifdef KERNEL_item_per_query
#define EACH_VECTOR(d, length)                                                                     \
    UNROLL                                                                                         \
    for (int d = 0; d < (length); d += WIDTH)

INLINE void prefetch_row(int tensor, global const char *row, int length) {
    enum { LINE_BYTES = 64 };
    EACH_VECTOR(d, DEPTH > VALUE_DEPTH ? DEPTH : VALUE_DEPTH) {
        if (d < length && d * size_of(tensor) % LINE_BYTES == 0)
            prefetch_line(ahead(row, tensor, d));
    }
}

// Scores up to WIDTH keys, one in each lane. While it reads a key, it prefetches that key's value
// and the key WIDTH further on.
INLINE floats score_keys(cursor at, const floats *query, index first, int count) {
    floats products[WIDTH];
    NO_UNROLL
    for (int j = 0; j < WIDTH; j++) {
        index key = first + min(j, count - 1);
        global const char *row = at_key(at, K, key);
        prefetch_row(K, row + byte_stride_of(at, K, KEY_SLOT) * WIDTH, DEPTH);
        prefetch_row(V, at_key(at, V, key), VALUE_DEPTH);
        floats sum = 0;
        floats chain = 0;
        EACH_VECTOR(d, DEPTH) {
            chain += query[d / WIDTH] * load_run(K, ahead(row, K, d), 1, DEPTH - d);
            if ((d / WIDTH + 1) % CHAIN_LENGTH(DEPTH) == 0)
                carry(&sum, &chain);
        }
        products[j] = sum + chain;
    }
    return capped(at, sum_each(products));
}

// What is added to those scores, with -infinity for a key that is hidden or absent.
INLINE floats bias_of_keys(cursor at, index first, int count) {
    floats bias = 0;
    if (has(at, MASK))
        bias = apply_mask(
            bias, load_run(MASK, at_key(at, MASK, first), stride_of(at, MASK, KEY_SLOT), count));
    return lane_numbers() < count ? bias : (floats)(-INFINITY);
}

INLINE void add_values(cursor at, floats weights, index first, int count, floats *sums) {
    float each[WIDTH];
    store_vector(private, float, each, weights);
    NO_UNROLL
    for (int j = 0; j < count; j++) {
        if (each[j] == 0)
            continue;
        EACH_VECTOR(d, VALUE_DEPTH) {
            sums[d / WIDTH] +=
                each[j] * load_run(V, ahead(at_key(at, V, first + j), V, d), 1, VALUE_DEPTH - d);
        }
    }
}

KERNEL(item_per_query) {
    index parts = SPLITS_KEYS ? (index)split.parts : 1;
    index part = (index)get_global_id(0) % parts;
    band mine = band_at(ORIGIN, (index)get_global_id(0) / parts, 1);
    cursor at = mine.top;
    floats query[(DEPTH + WIDTH - 1) / WIDTH];
    EACH_VECTOR(d, DEPTH) {
        query[d / WIDTH] = scalars.scale * load_run(Q, ahead(at.row[Q], Q, d * lane_step(at, Q)),
                                                    lane_step(at, Q), DEPTH - d);
    }
    softmax_state state;
    start_state(&state);
    range keys = keys_of_part(mine, part, parts);
    for (index first = keys.begin; first < keys.end; settle(&state)) {
        for (index stop = min(first + CHAIN_KEYS, keys.end); first < stop; first += WIDTH) {
            int count = (int)min(keys.end - first, (index)WIDTH);
            floats bias = bias_of_keys(at, first, count);
            if (!any_lane(bias != -INFINITY))
                continue;
            floats scores = add_bias(score_keys(at, query, first, count), bias);
            if (any_lane(outgrows(scores, state.center))) {
                pair each = {max_ignoring_nan(state.center, scores), 0};
                make_room(&state, reduce_lanes(GREATEST, each).first);
            }
            add_values(at, add_weight(&state, scores), first, count, state.recent);
        }
    }

    float total = sum_lanes(state.total);
    store_total_weight(at, part, parts, first_lane(state.center), total);
    EACH_VECTOR(d, VALUE_DEPTH) {
        cursor here = at_column(at, d);
        here.lanes = min(VALUE_DEPTH - d, WIDTH);
        store_result(here, part, parts, state.settled[d / WIDTH], total);
    }
}
#endif
