// For CPUs. A work-item takes a key head, or every few of its blocks of BLOCK_KEYS keys. It packs a
// block once, with a key in each lane, and passes all queries by it, BLOCK_QUERIES at a time:
//
//     scores = q @ keys                         a row of lanes for each query
//     dweights = dy @ values
//     sums for dv += transpose(dy) @ weights    a row of lanes for each element of the depth
//     sums for dk += transpose(q) @ dscores
//     sums for dq += dscores @ k                with the depth in the lanes
//
// The sums for dq outlive the block, so they lie in scratch that is the work-item's own. That takes
// five products, where a separate pass for dq would make it seven.
#include "cl/ops/attention_backward/scratch.cl"

#include "cl/families/register_tiles.cl"

#ifdef KERNEL_key_tiles
#define GREATER_DEPTH (DEPTH > VALUE_DEPTH ? DEPTH : VALUE_DEPTH)
enum {
    PANELS = BLOCK_KEYS / TILE_LANES,
    DEPTH_PANELS = (DEPTH + TILE_LANES - 1) / TILE_LANES,
    // These are in vectors. One more than a row needs keeps a column out of a single cache set.
    QUERY_PITCH = VECTORS_OF(GREATER_DEPTH) + 1,
    SCORE_PITCH = BLOCK_KEYS / WIDTH + 1,
    DQ_PITCH = PADDED(DEPTH) / WIDTH,
    // Padded so that the last register tile and the last transposed square stay in bounds.
    SUM_VECTORS = (GREATER_DEPTH + TILE_ROWS + WIDTH) * TILE_VECTORS,
    // The sums for dk and dv are carried after so many queries.
    CARRY_QUERIES = 768
};

// One panel's sums for dk or for dv.
typedef struct {
    floats recent[SUM_VECTORS], settled[SUM_VECTORS];
} panel_sums;

typedef struct {
    index first;
    int count;
    floats keys[PANELS][DEPTH * TILE_VECTORS], values[PANELS][VALUE_DEPTH * TILE_VECTORS];
    floats keys_by_depth[DEPTH_PANELS][BLOCK_KEYS * TILE_VECTORS];
    panel_sums dk[PANELS], dv[PANELS];
} key_block;

// Some queries of one reader, with q and dy converted to f32.
typedef struct {
    cursor top;
    int count;
    int keys; // How many of the block's lie within the reader's length.
    int seen; // The first query sees at most this many, and each other one more.
    floats q[BLOCK_QUERIES * QUERY_PITCH], dy[BLOCK_QUERIES * QUERY_PITCH];
    floats dscores[BLOCK_QUERIES * SCORE_PITCH];
} query_block;

INLINE submatrix lines_of(cursor at, int tensor, index first, int count) {
    return (submatrix){line_start(at, tensor, first), line_step(at, tensor), lane_step(at, tensor),
                       count, tensor == Q || tensor == K ? DEPTH : VALUE_DEPTH};
}

INLINE left_matrix private_matrix(const floats *start, int outer_step, int depth_step, int outer,
                                  int depth) {
    return (left_matrix){{0, outer_step, depth_step, outer, depth}, (const float *)start};
}

// A key that is not finite has dscores of 0 or NaN. So it can count as zeros in the product for dq,
// which keeps a hidden key's NaN out of that.
INLINE void pack_keys(cursor head, key_block *block) {
    NO_UNROLL
    for (int p = 0; p * TILE_LANES < block->count; p++) {
        index first = block->first + p * TILE_LANES;
        int count = min(block->count - p * TILE_LANES, TILE_LANES);
        pack_panel(K, lines_of(head, K, first, count), block->keys[p]);
        pack_panel(V, lines_of(head, V, first, count), block->values[p]);
        for (int i = 0; i < DEPTH * TILE_VECTORS; i++)
            block->keys[p][i] *= head.scalars->scale;
        for (int i = 0; i < SUM_VECTORS; i++)
            block->dk[p].recent[i] = block->dk[p].settled[i] = block->dv[p].recent[i] =
                block->dv[p].settled[i] = 0;
    }
    for (int key = 0; key < block->count; key++)
        for (int v = 0; v < VECTORS_OF(DEPTH); v++) {
            global const char *start =
                ahead(line_start(head, K, block->first + key), K, v * WIDTH * lane_step(head, K));
            floats some = load_run(K, start, lane_step(head, K), DEPTH - v * WIDTH);
            block->keys_by_depth[v / TILE_VECTORS][key * TILE_VECTORS + v % TILE_VECTORS] =
                if_finite(some, some, 0);
        }
}

// The mask of a vector of keys, of which `count` exist.
INLINE floats load_mask(cursor reader, index query, index key, int count) {
    index step = stride_of(reader, MASK, KEY_SLOT);
    return load_run(MASK, ahead(line_start(reader, MASK, query), MASK, key * step), step, count);
}

INLINE bool mask_shows_any(cursor reader, index query, index first_key, int keys) {
    ints shows = 0;
    for (int j = 0; j < keys; j += WIDTH)
        shows |= apply_mask(0, load_mask(reader, query, first_key + j, keys - j)) != -INFINITY &&
                 lane_numbers() < keys - j;
    return any_lane(shows);
}

// Turns a panel's scores into weights, and its dweights into dscores, from query `top` on.
INLINE void weigh_panel(query_block *queries, index first_key, int left, int top, floats *scores,
                        floats *dweights) {
    cursor at = queries->top;
    for (int i = top; i < queries->count; i++) {
        float2 statistics = *statistics_of(at, i);
        int visible = min(queries->keys, queries->seen + i) - left;
        EACH(v, TILE_VECTORS) {
            floats score = capped(at.scalars, scores[i * TILE_VECTORS + v]);
            floats excess =
                (dweights[i * TILE_VECTORS + v] - statistics.y) * slope_of_cap(at.scalars, score);
            if (has(at, MASK))
                score = apply_mask(
                    score, load_mask(at, i, first_key + left + v * WIDTH, visible - v * WIDTH));
            if (visible < TILE_LANES)
                score = lane_numbers() < visible - v * WIDTH ? score : (floats)(-INFINITY);
            floats weight = weight_again(score, (floats)(statistics.x));
            scores[i * TILE_VECTORS + v] = weight;
            queries->dscores[i * SCORE_PITCH + left / WIDTH + v] = dweights[i * TILE_VECTORS + v] =
                score_gradient(weight, excess);
        }
    }
}

// Sets or adds to the rows of `sums` those of left @ panel.
INLINE void multiply_panel(left_matrix left, const floats *panel, floats *sums, bool adds,
                           int chain) {
    NO_UNROLL
    for (int r = 0; r < left.place.outer; r += TILE_ROWS)
        multiply_tile(CONVERTED, rows_from(left, r), panel, sums + r * TILE_VECTORS, adds, chain);
}

// The first four products, for the queries that see any key of the panel.
INLINE void pass_panel(query_block *queries, key_block *block, int p, int chain) {
    enum { STEP_DOWN = QUERY_PITCH * WIDTH };
    floats scores[(BLOCK_QUERIES + TILE_ROWS) * TILE_VECTORS];
    floats dweights[(BLOCK_QUERIES + TILE_ROWS) * TILE_VECTORS];
    int top = max(p * TILE_LANES + 1 - queries->seen, 0);
    int rows = queries->count - top;
    const floats *q = queries->q + top * QUERY_PITCH;
    const floats *dy = queries->dy + top * QUERY_PITCH;
    multiply_panel(private_matrix(q, STEP_DOWN, 1, rows, DEPTH), block->keys[p],
                   scores + top * TILE_VECTORS, false, CHAIN_LENGTH(DEPTH));
    multiply_panel(private_matrix(dy, STEP_DOWN, 1, rows, VALUE_DEPTH), block->values[p],
                   dweights + top * TILE_VECTORS, false, CHAIN_LENGTH(VALUE_DEPTH));
    weigh_panel(queries, block->first, p * TILE_LANES, top, scores, dweights);
    multiply_panel(private_matrix(dy, 1, STEP_DOWN, VALUE_DEPTH, rows), scores + top * TILE_VECTORS,
                   block->dv[p].recent, true, chain);
    multiply_panel(private_matrix(q, 1, STEP_DOWN, DEPTH, rows), dweights + top * TILE_VECTORS,
                   block->dk[p].recent, true, chain);
    for (int i = 0; i < top; i++) {
        EACH(v, TILE_VECTORS) {
            queries->dscores[i * SCORE_PITCH + p * TILE_VECTORS + v] = 0;
        }
    }
}

// Adds dscores @ k for one panel of the depth, which has so many vectors.
INLINE void add_to_dq(const query_block *queries, const floats *panel, int vectors, int chain,
                      global floats *sums) {
    NO_UNROLL
    for (int top = 0; top < queries->count; top += TILE_ROWS) {
        int rows = min(queries->count - top, TILE_ROWS);
        int keys = min(queries->keys, queries->seen + top + rows - 1);
        left_matrix each[TILE_ROWS];
        list_rows(private_matrix(queries->dscores + top * SCORE_PITCH, SCORE_PITCH * WIDTH, 1, rows,
                                 keys),
                  each);
        NO_UNROLL
        for (int key = 0; key < keys; key += chain) {
            floats tile[TILE_ROWS * TILE_VECTORS];
            multiply_chain(CONVERTED, each, (right_matrix){panel, panel}, key,
                           min(key + chain, keys), tile, (subtile){TILE_ROWS, vectors});
            EACH(r, TILE_ROWS) EACH(v, TILE_VECTORS) {
                if (r < rows && v < vectors)
                    sums[(top + r) * DQ_PITCH + v] += tile[r * TILE_VECTORS + v];
            }
        }
    }
}

// The block must have a key that the first of these queries may see.
INLINE void pass_queries(cursor reader, range some, key_block *block, global floats *dq) {
    query_block queries;
    queries.top = below(reader, some.begin);
    queries.count = (int)(some.end - some.begin);
    queries.keys = (int)min(key_length(reader) - block->first, (index)block->count);
    queries.seen = (int)min(keys_seen(reader, some.begin) - block->first, (index)BLOCK_KEYS);
    convert_submatrix(Q, lines_of(queries.top, Q, 0, queries.count), queries.q, QUERY_PITCH);
    convert_submatrix(DY, lines_of(queries.top, DY, 0, queries.count), queries.dy, QUERY_PITCH);
    NO_UNROLL
    for (int p = 0; p * TILE_LANES < min(queries.keys, queries.seen + queries.count - 1); p++)
        pass_panel(&queries, block, p,
                   CHAIN_LENGTH(reader_count(reader) * extent_of(reader, INNER_ROW)));

    enum { FULL = VECTORS_OF(DEPTH) / TILE_VECTORS, REST = VECTORS_OF(DEPTH) % TILE_VECTORS };
    int chain = CHAIN_LENGTH(extent_of(reader, KEY_SLOT));
    global floats *sums = dq + (long)some.begin * DQ_PITCH;
    NO_UNROLL
    for (int p = 0; p < FULL; p++)
        add_to_dq(&queries, block->keys_by_depth[p], TILE_VECTORS, chain, sums + p * TILE_VECTORS);
    if (REST > 0)
        add_to_dq(&queries, block->keys_by_depth[DEPTH_PANELS - 1], REST, chain,
                  sums + FULL * TILE_VECTORS);
}

// The queries that may see a key of the block, without those at both ends from which the mask hides
// all of it, as a causal mask does.
INLINE range queries_that_see(cursor reader, const key_block *block) {
    range all = {first_to_see(reader, block->first), extent_of(reader, INNER_ROW)};
    if (!has(reader, MASK))
        return all;
    while (all.begin < all.end && !mask_shows_any(reader, all.begin, block->first, block->count))
        all.begin++;
    while (all.begin < all.end && !mask_shows_any(reader, all.end - 1, block->first, block->count))
        all.end--;
    return all;
}

INLINE void carry_block(key_block *block) {
    for (int p = 0; p * TILE_LANES < block->count; p++)
        for (int i = 0; i < SUM_VECTORS; i++) {
            carry(&block->dk[p].settled[i], &block->dk[p].recent[i]);
            carry(&block->dv[p].settled[i], &block->dv[p].recent[i]);
        }
}

INLINE void store_block(cursor head, int gradient, const key_block *block) {
    NO_UNROLL
    for (int key = 0; key < block->count; key += WIDTH) {
        const panel_sums *sums = (gradient == DK ? block->dk : block->dv) + key / TILE_LANES;
        NO_UNROLL
        for (int d = 0; d < (gradient == DK ? DEPTH : VALUE_DEPTH); d += WIDTH) {
            floats square[WIDTH];
            EACH(i, WIDTH) {
                int place = (d + i) * TILE_VECTORS + key % TILE_LANES / WIDTH;
                square[i] = sums->settled[place] + sums->recent[place];
            }
            transpose(square);
            NO_UNROLL
            for (int i = 0; i < min(block->count - key, WIDTH); i++)
                store_gradient(head, gradient, block->first + key + i, d, square[i]);
        }
    }
}

// `dq` has the sums of each reader's queries in turn.
INLINE void take_block(cursor origin, index key_head, index first, global floats *dq) {
    cursor head = at_key_head(origin, key_head);
    key_block block;
    block.first = first;
    block.count = (int)min(extent_of(origin, KEY_SLOT) - first, (index)BLOCK_KEYS);
    pack_keys(head, &block);
    int passes = 0;
    for (index r = 0; r < reader_count(origin); r++) {
        cursor reader = at_reader(origin, key_head, r);
        for (range rest = queries_that_see(reader, &block); rest.begin < rest.end;
             rest.begin += BLOCK_QUERIES) {
            pass_queries(reader, (range){rest.begin, min(rest.begin + BLOCK_QUERIES, rest.end)},
                         &block, dq + (long)r * extent_of(origin, INNER_ROW) * DQ_PITCH);
            passes = (passes + 1) % (CARRY_QUERIES / BLOCK_QUERIES);
            if (passes == 0)
                carry_block(&block);
        }
    }
    store_block(head, DK, &block);
    store_block(head, DV, &block);
}

INLINE void carry_dq(global floats *settled, global floats *recent, long count) {
    for (long i = 0; i < count; i++) {
        floats both[2] = {settled[i], recent[i]};
        carry(&both[0], &both[1]);
        settled[i] = both[0];
        recent[i] = both[1];
    }
}

INLINE void store_dq(cursor origin, index key_head, index part, index parts,
                     global const floats *sums) {
    for (index r = 0; r < reader_count(origin); r++) {
        cursor reader = at_reader(origin, key_head, r);
        for (index query = 0; query < extent_of(origin, INNER_ROW); query++, sums += DQ_PITCH)
            for (int d = 0; d < DEPTH; d += WIDTH)
                store_part(reader, DQ, query, d, part, parts, sums[d / WIDTH]);
    }
}

ITEM_KERNEL(key_tiles) {
    cursor origin = ORIGIN;
    index parts = (index)split.parts;
    index blocks = divide_up(extent_of(origin, KEY_SLOT), BLOCK_KEYS);
    bool carries = blocks > CARRY_BLOCKS;
    long count = (long)reader_count(origin) * extent_of(origin, INNER_ROW) * DQ_PITCH;
    long all_counts = carries ? 2 * count : count;
    global floats *recent =
        (global floats *)(partial_line(origin, DQ, 0, 0, 1) + partial_floats(origin, DQ, parts)) +
        (long)item * all_counts;
    for (index task = item; task < key_head_count(origin) * parts; task += item_count) {
        for (long i = 0; i < all_counts; i++)
            recent[i] = 0;
        // Under a causal mask the first blocks have the most work, so the parts take turns.
        for (index block = task % parts, done = 1; block < blocks; block += parts, done++) {
            take_block(origin, task / parts, block * BLOCK_KEYS, recent);
            if (carries && (done % CARRY_BLOCKS == 0 || block + parts >= blocks))
                carry_dq(recent + count, recent, count);
        }
        store_dq(origin, task / parts, task % parts, parts, carries ? recent + count : recent);
    }
}
#endif
