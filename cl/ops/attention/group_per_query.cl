// A few queries on GPUs, as in generating text, where the time is that of reading k and v. A
// work-group takes QUERIES queries that share their keys, and one part of those keys. It reads them
// in rounds of GROUP_SIZE, with neighbouring work-items on neighbouring pieces.
#include "cl/ops/attention/hidden_ends.cl"
#include "cl/ops/attention/query_sets.cl"

#include "cl/core/pieces.cl"

#ifdef KERNEL_group_per_query
// PIECE_LENGTH is that of k and v. VALUE_ITEMS work-items share a row of v, a piece each,
// and four share a row of k.
enum {
    KEY_ITEMS = 4,
    PADDED_DEPTH = (DEPTH + KEY_ITEMS * PIECE_LENGTH - 1) / (KEY_ITEMS * PIECE_LENGTH) *
                   (KEY_ITEMS * PIECE_LENGTH),
    VALUE_ROWS = GROUP_SIZE / VALUE_ITEMS, // That are read at once.
    // The pieces of v that a work-item loads at once.
    MOST_BATCH = QUERIES > 2 ? 4 : 8,
    VALUE_BATCH = VALUE_ITEMS < MOST_BATCH ? VALUE_ITEMS : MOST_BATCH
};

// A work-item's part of the online softmax, for one query: its piece of the weighted values, and
// then the total weight.
typedef float query_sums[PIECE_LENGTH + 1];
enum { WEIGHT = PIECE_LENGTH };

// Many settled sums are kept in memory, which leaves the registers to the recent ones.
#if QUERIES * PIECE_LENGTH > 16
typedef volatile float settled_sums[PIECE_LENGTH + 1];
#else
typedef float settled_sums[PIECE_LENGTH + 1];
#endif

#define EACH_SUM(q, i) EACH(q, QUERIES) EACH(i, PIECE_LENGTH + 1)

// A work-item takes a quarter of four keys, so that it uses each read of the queries four times.
// It leaves the parts of their scores in `quarters`, by query, key and quarter.
INLINE void score_quarters(cursor at, range keys, local const float4 *queries,
                           local float *quarters) {
    int me = (int)get_local_id(0);
    float sums[KEY_ITEMS][QUERIES];
    EACH(j, KEY_ITEMS) EACH(q, QUERIES) sums[j][q] = 0;
    for (int start = 0; start < PADDED_DEPTH; start += KEY_ITEMS * PIECE_LENGTH) {
        int d = start + me % KEY_ITEMS * PIECE_LENGTH;
        piece held[KEY_ITEMS];
        EACH(j, KEY_ITEMS) {
            index key = keys.begin + (j * GROUP_SIZE + me) / KEY_ITEMS;
            index step = stride_of(at, K, INNER_COLUMN);
            held[j] = load_piece(K, ahead(at_key(at, K, key), K, d * step), step,
                                 key < keys.end ? DEPTH - d : 0);
        }
        EACH(q, QUERIES) EACH(j, KEY_ITEMS) {
            float chain = 0;
            EACH(i, PIECE_LENGTH / 4) {
                float4 query = queries[(q * PADDED_DEPTH + d) / 4 + i];
                chain += query.x * element_of(K, held[j], 4 * i);
                chain += query.y * element_of(K, held[j], 4 * i + 1);
                chain += query.z * element_of(K, held[j], 4 * i + 2);
                chain += query.w * element_of(K, held[j], 4 * i + 3);
            }
            sums[j][q] += chain;
        }
    }
    EACH(q, QUERIES) EACH(j, KEY_ITEMS) {
        quarters[(q * KEY_ITEMS + j) * GROUP_SIZE + me] = sums[j][q];
    }
}

// A work-item weighs one key for each query, and leaves that in `weights`, by key and query.
COLLECTIVE void weigh_keys(query_set queries, range keys, local const float4 *quarters,
                           local int *shared_centers, float *centers, local float *weights,
                           query_sums *sums, settled_sums *settled) {
    int me = (int)get_local_id(0);
    float scores[QUERIES];
    EACH(q, QUERIES) {
        cursor at = query_at(queries, q);
        float4 four = quarters[q * GROUP_SIZE + me];
        scores[q] = keys.begin + me < end_of_keys(queries, at, keys)
                        ? cap_and_mask(at, keys.begin + me, (four.x + four.y) + (four.z + four.w))
                        : -INFINITY;
        raise_shared_center(shared_centers + q, centers[q], scores[q]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH(q, QUERIES) {
        float center = read_shared_center(shared_centers + q);
        if (center != centers[q]) {
            float rescale = weight_of(centers[q], center);
            EACH(i, PIECE_LENGTH + 1) {
                sums[q][i] *= rescale;
                settled[q][i] *= rescale;
            }
        }
        centers[q] = center;
        weights[me * QUERIES + q] = weight_of(scores[q], center);
    }
}

// A work-item adds its piece of every VALUE_ROWS-th value. `added` counts those.
INLINE void add_values(cursor at, range keys, local const float *weights, query_sums *sums,
                       settled_sums *settled, uint *added) {
    int column = (int)get_local_id(0) % VALUE_ITEMS * PIECE_LENGTH;
    index step = stride_of(at, V, INNER_COLUMN);
    NO_UNROLL
    for (int batch = 0; batch < VALUE_ITEMS; batch += VALUE_BATCH) {
        int first = batch * VALUE_ROWS + (int)get_local_id(0) / VALUE_ITEMS;
        piece held[VALUE_BATCH];
        EACH(j, VALUE_BATCH) {
            index key = keys.begin + first + j * VALUE_ROWS;
            held[j] = load_piece(V, ahead(at_key(at, V, key), V, column * step), step,
                                 key < keys.end ? VALUE_DEPTH - column : 0);
        }
        // The weights start from zero in each batch, so that small ones count beside a dominant
        // one.
        float totals[QUERIES];
        EACH(j, VALUE_BATCH) EACH(q, QUERIES) {
            float weight = weights[(first + j * VALUE_ROWS) * QUERIES + q];
            totals[q] = j == 0 ? weight : totals[q] + weight;
            EACH(i, PIECE_LENGTH) {
                float sum = sums[q][i] + weight * element_of(V, held[j], i);
                sums[q][i] = weight != 0 ? sum : sums[q][i];
            }
        }
        EACH(q, QUERIES) sums[q][WEIGHT] += totals[q];
        *added += VALUE_BATCH;
        if (*added % CHAIN_KEYS == 0) {
            EACH_SUM(q, i) {
                float total = settled[q][i];
                carry(&total, &sums[q][i]);
                settled[q][i] = total;
            }
        }
    }
}

// Adds up what the work-items have of one query, and stores that. `exchange` has PIECE_LENGTH sums
// and a total weight from each.
INLINE void finish_query(cursor at, index part, index parts, float center,
                         local const float *exchange) {
    for (int column = (int)get_local_id(0); column < VALUE_DEPTH; column += GROUP_SIZE) {
        long_sum all = ZERO_SUM;
        for (int row = 0; row < VALUE_ROWS; row++) {
            local const float *its =
                exchange + (row * VALUE_ITEMS + column / PIECE_LENGTH) * (PIECE_LENGTH + 1);
            add_block(&all, (pair){its[column % PIECE_LENGTH], its[WEIGHT]});
        }
        if (column == 0)
            store_total_weight(at, part, parts, center, all.total.second);
        store_result(at_column(at, column), part, parts, all.total.first, all.total.second);
    }
}

KERNEL(group_per_query) {
    local float4 scaled[QUERIES * PADDED_DEPTH / 4];
    local float4 exchange[GROUP_SIZE * (QUERIES > 3 ? QUERIES : 3)];
    local float weights[GROUP_SIZE * QUERIES] __attribute__((aligned(16)));
    local int shared_centers[QUERIES];
    local int hidden[ENDS];
    start_hidden_ends(hidden);
    barrier(CLK_LOCAL_MEM_FENCE);
    int me = (int)get_local_id(0);
    cursor origin = ORIGIN;
    index parts = SPLITS_KEYS ? (index)split.parts : 1;
    index part = (index)get_group_id(0) % parts;
    query_set queries = set_at(origin, (index)get_group_id(0) / parts);
    cursor head = query_at(queries, 0);
    range mine = part_of(queries.key_length, part, parts);
    for (int i = me; i < QUERIES * PADDED_DEPTH; i += GROUP_SIZE) {
        cursor at = query_at(queries, i / PADDED_DEPTH);
        int d = i % PADDED_DEPTH;
        ((local float *)scaled)[i] =
            d < DEPTH ? scalars.scale * load_at_depth(at, Q, at.row[Q], d) : 0;
    }
    start_shared_centers(shared_centers, QUERIES);
    // Heads usually share their mask, and then the first's queries stand for all.
    bool heads_differ = stride_of(origin, MASK, INNER_ROW - 1) != 0;
    index searched =
        min((index)queries.count, heads_differ ? QUERIES : extent_of(origin, INNER_ROW));
    NO_UNROLL
    for (int q = 0; q < searched; q++)
        find_hidden_ends(query_at(queries, q), 1, mine, hidden);
    barrier(CLK_LOCAL_MEM_FENCE);

    float centers[QUERIES];
    query_sums sums[QUERIES];
    settled_sums settled[QUERIES];
    EACH(q, QUERIES) centers[q] = -INFINITY;
    EACH_SUM(q, i) settled[q][i] = sums[q][i] = 0;
    uint added = 0;
    for (range keys = without_hidden_ends(origin, mine, hidden); keys.begin < keys.end;
         keys.begin += GROUP_SIZE) {
        score_quarters(head, keys, scaled, (local float *)exchange);
        barrier(CLK_LOCAL_MEM_FENCE);
        weigh_keys(queries, keys, exchange, shared_centers, centers, weights, sums, settled);
        barrier(CLK_LOCAL_MEM_FENCE);
        add_values(head, keys, weights, sums, settled, &added);
    }

    EACH_SUM(q, i) sums[q][i] += settled[q][i];
    NO_UNROLL
    for (int finished = 0; finished < queries.count; finished++) {
        EACH(i, PIECE_LENGTH + 1) {
            ((local float *)exchange)[me * (PIECE_LENGTH + 1) + i] = sums[0][i];
            // The other queries move up, since registers cannot be indexed.
            EACH(q, QUERIES - 1) sums[q][i] = sums[q + 1][i];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        finish_query(query_at(queries, finished), part, parts,
                     read_shared_center(shared_centers + finished), (local float *)exchange);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
#endif
