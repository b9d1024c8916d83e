// A few queries on CPUs, as in generating text. A work-item takes one set of queries and one part
// of their keys, with the lanes along the depth. For each block of CHAIN_KEYS keys it makes the
// scores, then the weights, and then adds the values, so that each loop has the registers to
// itself. It reads neither k nor v for a vector's worth of keys that no query sees.
#include "cl/core/transpose.cl"
#include "cl/ops/attention/query_sets.cl"

#ifdef KERNEL_item_per_query
enum {
    DEPTH_VECTORS = (DEPTH + WIDTH - 1) / WIDTH,
    BLOCK_VECTORS = CHAIN_KEYS / WIDTH,
    STRIP_VECTORS = 8 / QUERIES // Of v. For all queries, their sums fit any CPU's registers.
};

#define EACH_VECTOR(d, length)                                                                     \
    UNROLL                                                                                         \
    for (int d = 0; d < (length); d += WIDTH)

typedef struct {
    floats scaled[DEPTH_VECTORS];
    global const char *mask;
    index end;                     // Of the keys that it may see.
    floats weights[BLOCK_VECTORS]; // Of the present block, a key in each lane. First its scores.
    floats added[HELD];            // That block's weighted values.
    softmax_state state;
} query;

INLINE void prefetch_row(int tensor, global const char *row, int length) {
    EACH_VECTOR(d, DEPTH > VALUE_DEPTH ? DEPTH : VALUE_DEPTH) {
        if (d < length && d * size_of(tensor) % CPU_LINE_BYTES == 0)
            prefetch_line(ahead(row, tensor, d));
    }
}

// Leaves each query's products with a key, still spread over the lanes. It prefetches that key's
// value, and a key further on.
INLINE void multiply_key(cursor at, const query *each, index key, floats *products) {
    enum { KEYS_AHEAD = 16 };
    global const char *row = at_key(at, K, key);
    prefetch_row(K, row + byte_stride_of(at, K, KEY_SLOT) * KEYS_AHEAD, DEPTH);
    prefetch_row(V, at_key(at, V, key), VALUE_DEPTH);
    floats sums[QUERIES] = {0};
    floats chains[QUERIES] = {0};
    EACH_VECTOR(d, DEPTH) {
        floats part = load_run(K, ahead(row, K, d), 1, DEPTH - d);
        EACH(q, QUERIES) {
            chains[q] += each[q].scaled[d / WIDTH] * part;
            if ((d / WIDTH + 1) % CHAIN_LENGTH(DEPTH) == 0)
                carry(&sums[q], &chains[q]);
        }
    }
    EACH(q, QUERIES) {
        products[q * WIDTH] = DEPTH_VECTORS < CHAIN_LENGTH(DEPTH) ? chains[q] : sums[q] + chains[q];
    }
}

// What is added to the scores of the WIDTH keys from `first` on, with -infinity for hidden ones.
INLINE floats bias_of_keys(cursor at, const query *one, index first) {
    int count = (int)clamp(one->end - first, (index)0, (index)WIDTH);
    index step = stride_of(at, MASK, KEY_SLOT);
    floats bias = 0;
    if (has(at, MASK))
        bias = apply_mask(bias, load_run(MASK, ahead(one->mask, MASK, first * step), step, count));
    return lane_numbers() < count ? bias : (floats)(-INFINITY);
}

// Scores the block of `count` keys from `first` on. Returns the range within it that may be
// visible.
INLINE range score_block(cursor at, query *each, index first, int count) {
    range visible = {count, 0};
    for (int j = 0; j < count; j += WIDTH) {
        ints shows = 0;
        NO_UNROLL
        for (int q = 0; q < QUERIES; q++) {
            each[q].weights[j / WIDTH] = bias_of_keys(at, &each[q], first + j);
            shows |= each[q].weights[j / WIDTH] != -INFINITY;
        }
        if (!any_lane(shows))
            continue;
        visible.begin = min(visible.begin, (index)j);
        visible.end = min(j + WIDTH, count);
        floats products[QUERIES * WIDTH];
        NO_UNROLL
        for (int lane = 0; lane < WIDTH; lane++)
            multiply_key(at, each, first + min(j + lane, count - 1), products + lane);
        NO_UNROLL
        for (int q = 0; q < QUERIES; q++)
            each[q].weights[j / WIDTH] = add_bias(
                capped(at.scalars, sum_each(products + q * WIDTH)), each[q].weights[j / WIDTH]);
    }
    return visible;
}

// Turns the scores into weights, in place.
INLINE void weigh_block(query *one, range visible) {
    pair greatest = {one->state.center, 0};
    for (index v = visible.begin / WIDTH; v * WIDTH < visible.end; v++)
        greatest.first = max_ignoring_nan(greatest.first, one->weights[v]);
    if (any_lane(outgrows(greatest.first, one->state.center)))
        make_room(&one->state, reduce_lanes(GREATEST, greatest).first);
    for (index v = visible.begin / WIDTH; v * WIDTH < visible.end; v++)
        one->weights[v] = add_weight(&one->state, one->weights[v]);
}

INLINE floats load_value(cursor at, index key, int v) {
    return load_run(V, ahead(at_key(at, V, key), V, v * WIDTH), 1, VALUE_DEPTH - v * WIDTH);
}

INLINE float weight_at(const query *one, index j) {
    return ((const float *)one->weights)[j];
}

// Sets `added` for all queries, a strip of the depth at a time.
INLINE void weigh_values(cursor at, query *each, index first, range visible) {
    UNROLL
    for (int strip = 0; strip < HELD; strip += STRIP_VECTORS) {
        floats sums[QUERIES * STRIP_VECTORS] = {0};
        NO_UNROLL
        for (long j = visible.begin; j < visible.end; j++) {
            EACH(v, STRIP_VECTORS) {
                floats value = strip + v < HELD ? load_value(at, first + (index)j, strip + v) : 0;
                EACH(q, QUERIES) sums[q * STRIP_VECTORS + v] += weight_at(&each[q], j) * value;
            }
        }
        EACH(q, QUERIES) EACH(v, STRIP_VECTORS) {
            if (strip + v < HELD)
                each[q].added[strip + v] = sums[q * STRIP_VECTORS + v];
        }
    }
}

// A sum that is not finite may hold a hidden key's 0 * NaN. It is then made again without those.
INLINE void add_values(cursor at, query *one, index first, range visible) {
    NO_UNROLL
    for (int v = 0; v < HELD; v++) {
        floats sum = one->added[v];
        if (any_lane(~(fabs(sum) < INFINITY))) {
            sum = 0;
            for (index j = visible.begin; j < visible.end; j++)
                if (weight_at(one, j) != 0)
                    sum += weight_at(one, j) * load_value(at, first + j, v);
        }
        one->state.recent[v] += sum;
    }
    settle(&one->state);
}

INLINE void start_query(query *one, cursor at, index end) {
    NO_UNROLL
    for (int d = 0; d < DEPTH; d += WIDTH)
        one->scaled[d / WIDTH] =
            at.scalars->scale *
            load_run(Q, ahead(at.row[Q], Q, d * lane_step(at, Q)), lane_step(at, Q), DEPTH - d);
    one->mask = at.row[MASK];
    one->end = end;
    start_state(&one->state);
}

INLINE void finish_query(const query *one, cursor at, index part, index parts) {
    float total = sum_lanes(one->state.total);
    store_total_weight(at, part, parts, first_lane(one->state.center), total);
    NO_UNROLL
    for (int d = 0; d < VALUE_DEPTH; d += WIDTH)
        store_result(at_vector(at, d), part, parts, one->state.settled[d / WIDTH], total);
}

ITEM_KERNEL(item_per_query) {
    index parts = SPLITS_KEYS ? (index)split.parts : 1;
    index part = item % parts;
    query_set queries = set_at(ORIGIN, item / parts);
    cursor head = query_at(queries, 0);
    range keys = part_of(queries.key_length, part, parts);
    query each[QUERIES];
    NO_UNROLL
    for (int q = 0; q < QUERIES; q++) {
        cursor at = query_at(queries, q);
        start_query(&each[q], at, end_of_keys(queries, at, keys));
    }
    for (index first = keys.begin; first < keys.end; first += CHAIN_KEYS) {
        range visible =
            score_block(head, each, first, (int)min(keys.end - first, (index)CHAIN_KEYS));
        if (visible.end == 0)
            continue;
        NO_UNROLL
        for (int q = 0; q < QUERIES; q++)
            weigh_block(&each[q], visible);
        weigh_values(head, each, first, visible);
        NO_UNROLL
        for (int q = 0; q < QUERIES; q++)
            add_values(head, &each[q], first, visible);
    }
    NO_UNROLL
    for (int q = 0; q < queries.count; q++)
        finish_query(&each[q], query_at(queries, q), part, parts);
}
#endif
