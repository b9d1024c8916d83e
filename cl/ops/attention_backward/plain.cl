// For any depth, and without scratch. A work-item makes PLAIN_COLUMNS elements of one line of one
// gradient, and computes all of that line's scores for itself.
#include "cl/ops/attention_backward/gradients.cl"

#ifdef KERNEL_plain
INLINE float element_at(cursor at, int tensor, index line, index d) {
    return load_at_depth(at, tensor, line_start(at, tensor, line), d);
}

// The score before its cap, and dy . (v - y).
INLINE float dot_product(cursor query, index key, int tensor) {
    index depth = depth_of(query, tensor);
    float total = 0;
    float recent = 0;
    for (index d = 0; d < depth; carry(&total, &recent))
        for (index stop = min(d + BLOCK, depth); d < stop; d++)
            recent += tensor == K ? query.scalars->scale * element_at(query, Q, 0, d) *
                                        element_at(query, K, key, d)
                                  : element_at(query, DY, 0, d) *
                                        (element_at(query, V, key, d) - element_at(query, Y, 0, d));
    return total;
}

// Some columns of a gradient's line. Each term is compensated.
typedef struct {
    index first;
    int count;
    float total[PLAIN_COLUMNS], excess[PLAIN_COLUMNS];
} column_sums;

INLINE void add_pair(cursor query, index key, int gradient, column_sums *sums) {
    float score = capped(query.scalars, dot_product(query, key, K));
    float masked = has(query, MASK)
                       ? apply_mask(score, load_scalar(MASK, at_key(query, MASK, key), 0))
                       : score;
    float factor = weight_again(masked, center_of(query));
    if (gradient != DV)
        factor =
            score_gradient(factor, dot_product(query, key, V) * slope_of_cap(query.scalars, score));
    int source = gradient == DQ ? K : gradient == DK ? Q : DY;
    for (int i = 0; i < sums->count && factor != 0; i++)
        add_compensated(&sums->total[i], &sums->excess[i],
                        factor * element_at(query, source, source == K ? key : 0, sums->first + i));
}

INLINE void store_sums(cursor at, int gradient, index line, const column_sums *sums) {
    for (int i = 0; i < sums->count; i++)
        store_gradient(at, gradient, line, sums->first + i, sums->total[i]);
}

INLINE void sum_for_query(cursor origin, index row, column_sums *sums) {
    band query = band_at(origin, row, 1);
    for (index key = 0, end = keys_seen(query.top, query.first); key < end; key++)
        add_pair(query.top, key, DQ, sums);
    store_sums(query.top, DQ, 0, sums);
}

INLINE void sum_for_key(cursor origin, index line, int gradient, column_sums *sums) {
    index key_head = line / extent_of(origin, KEY_SLOT);
    index key = line % extent_of(origin, KEY_SLOT);
    for (index r = 0; r < reader_count(origin); r++) {
        cursor reader = at_reader(origin, key_head, r);
        for (index query = first_to_see(reader, key); query < extent_of(origin, INNER_ROW); query++)
            add_pair(below(reader, query), key, gradient, sums);
    }
    store_sums(at_reader(origin, key_head, 0), gradient, key, sums);
}

INLINE void make_gradient(cursor origin, int gradient) {
    index depth = depth_of(origin, gradient);
    index per_line = divide_up(depth, PLAIN_COLUMNS);
    for (EACH_ITEM(item, line_count(origin, gradient) * per_line)) {
        column_sums sums;
        sums.first = item % per_line * PLAIN_COLUMNS;
        sums.count = (int)min(depth - sums.first, (index)PLAIN_COLUMNS);
        EACH(i, PLAIN_COLUMNS) {
            sums.total[i] = sums.excess[i] = 0;
        }
        if (gradient == DQ)
            sum_for_query(origin, item / per_line, &sums);
        else
            sum_for_key(origin, item / per_line, gradient, &sums);
    }
}

KERNEL(plain) {
    cursor origin = ORIGIN;
    make_gradient(origin, DQ);
    make_gradient(origin, DK);
    make_gradient(origin, DV);
}
#endif
