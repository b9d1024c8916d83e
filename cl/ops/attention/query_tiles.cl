// Long prompts on CPUs. A work-item takes one tile of queries, with a query in each lane, so the
// softmax never has to look across lanes. For each BLOCK_KEYS keys, it makes two products:
//
//     scores = k @ queries              a row of lanes for each key
//     sums += transpose(v) @ weights    a row of lanes for each element of the depth
//
// In both, the right matrix is already a panel in the work-item's private memory, so k and v need
// no packing.
#include "cl/families/register_tiles.cl"
#include "cl/ops/attention/online_softmax.cl"

#ifdef KERNEL_query_tiles
#define PITCH VECTORS_OF(DEPTH > VALUE_DEPTH ? DEPTH : VALUE_DEPTH)

// The rows of `sums`, padded so that the last register tile and the last transposed square stay in
// bounds.
#define SUM_ROWS (VALUE_DEPTH + TILE_ROWS + WIDTH)

// Keys are summed in chains, which are added to `sums`. That is carried into `settled` after each
// CARRY_KEYS keys. The weights take shorter chains, since small ones that are lost beside a
// dominant one would all err the same way. These numbers go with every value of BLOCK_KEYS.
enum { TILE_CHAIN_KEYS = 48, CHAIN_WEIGHTS = 16, CARRY_KEYS = 768 };

typedef struct {
    floats center[TILE_VECTORS], total[TILE_VECTORS], total_excess[TILE_VECTORS];
    floats sums[SUM_ROWS * TILE_VECTORS], settled[VALUE_DEPTH * TILE_VECTORS];
} tile_state;

// Some keys' rows in k or v.
INLINE submatrix rows_of_keys(cursor at, int tensor, index first, int count, int depth) {
    return (submatrix){at_key(at, tensor, first), stride_of(at, tensor, KEY_SLOT),
                       lane_step(at, tensor), count, depth};
}

// The tile's first query sees `seen` of these keys, and each other one more than the one before.
INLINE void hide_later_keys(index seen, int count, floats *scores) {
    for (int j = 0; j < count; j++) {
        // The queries up to this lane come before the key, and so must not see it.
        int last_blind = (int)(j - seen);
        UNROLL
        for (int v = 0; v < TILE_VECTORS; v++)
            scores[j * TILE_VECTORS + v] = lane_numbers() + v * WIDTH > last_blind
                                               ? scores[j * TILE_VECTORS + v]
                                               : (floats)(-INFINITY);
    }
}

// The keys of a block that are worth scoring.
typedef struct {
    index first;
    int count;
    bool is_masked; // Whether the mask changes any of their scores.
} key_block;

// Drops the keys at both ends that the mask hides from all queries, a vector at a time. A causal
// mask, or that of a padded cache, leaves most blocks either empty or unchanged.
INLINE key_block trim_block(band queries, index first, int count) {
    cursor at = queries.top;
    if (!has(at, MASK) || stride_of(at, MASK, KEY_SLOT) != 1)
        return (key_block){first, count, has(at, MASK)};
    index row_step = stride_of(at, MASK, INNER_ROW);
    int begin = count;
    int end = 0;
    int unchanged = 0;
    for (int j = 0; j < count; j += WIDTH) {
        ints shows = 0;
        ints changes = 0;
        for (int r = 0; r < (row_step == 0 ? 1 : queries.rows); r++) {
            global const char *start = ahead(at_key(at, MASK, first + j), MASK, r * row_step);
            floats bias = apply_mask(0, load_run(MASK, start, 1, count - j));
            shows |= bias != -INFINITY;
            changes |= bias != 0;
        }
        ints exists = lane_numbers() < count - j;
        if (!any_lane(shows & exists))
            continue;
        begin = min(begin, j);
        end = min(j + WIDTH, count);
        unchanged += any_lane(changes & exists) ? 0 : end - j;
    }
    return (key_block){first + begin, max(end - begin, 0), unchanged < end - begin};
}

INLINE void mask_scores(band queries, index first, int count, floats *scores) {
    floats mask[BLOCK_KEYS * TILE_VECTORS];
    cursor at = queries.top;
    pack_panel(MASK,
               (submatrix){at_key(at, MASK, first), stride_of(at, MASK, INNER_ROW),
                           stride_of(at, MASK, KEY_SLOT), queries.rows, count},
               mask);
    for (int i = 0; i < count * TILE_VECTORS; i++)
        scores[i] = apply_mask(scores[i], mask[i]);
}

INLINE void make_room(tile_state *so_far, int count, const floats *scores) {
    floats greatest[TILE_VECTORS];
    UNROLL
    for (int v = 0; v < TILE_VECTORS; v++)
        greatest[v] = -INFINITY;
    for (int j = 0; j < count; j++) {
        UNROLL
        for (int v = 0; v < TILE_VECTORS; v++)
            greatest[v] = max_ignoring_nan(greatest[v], scores[j * TILE_VECTORS + v]);
    }
    UNROLL
    for (int v = 0; v < TILE_VECTORS; v++) {
        if (!any_lane(outgrows(greatest[v], so_far->center[v])))
            continue;
        floats rescale = raise_center(&so_far->center[v], greatest[v]);
        so_far->total[v] *= rescale;
        so_far->total_excess[v] *= rescale;
        for (int d = 0; d < VALUE_DEPTH; d++) {
            so_far->sums[d * TILE_VECTORS + v] *= rescale;
            so_far->settled[d * TILE_VECTORS + v] *= rescale;
        }
    }
}

// Turns the scores into weights, in place.
INLINE void weigh_block(tile_state *so_far, int count, floats *scores) {
    make_room(so_far, count, scores);
    floats center[TILE_VECTORS];
    UNROLL
    for (int v = 0; v < TILE_VECTORS; v++)
        center[v] = so_far->center[v];
    for (int j = 0; j < count;) {
        floats chain[TILE_VECTORS] = {0};
        for (int stop = min(j + CHAIN_WEIGHTS, count); j < stop; j++) {
            UNROLL
            for (int v = 0; v < TILE_VECTORS; v++)
                chain[v] += scores[j * TILE_VECTORS + v] =
                    weight_of(scores[j * TILE_VECTORS + v], center[v]);
        }
        UNROLL
        for (int v = 0; v < TILE_VECTORS; v++)
            add_compensated(&so_far->total[v], &so_far->total_excess[v], chain[v]);
    }
}

INLINE bool is_all_finite(submatrix values) {
    ints is_finite = -1;
    for (int j = 0; j < values.outer; j++)
        for (int d = 0; d < VALUE_DEPTH; d += WIDTH) {
            index place = j * values.outer_step + d * values.depth_step;
            is_finite &= fabs(load_run(V, ahead(values.start, V, place), values.depth_step,
                                       VALUE_DEPTH - d)) < INFINITY;
        }
    return !any_lane(~is_finite);
}

// add_values for values that are not all finite. It skips weights of 0, where the register tile's
// product would give 0 * NaN for a hidden key.
INLINE void add_visible_values(submatrix values, const floats *weights, floats *sums) {
    for (int i = 0; i < VALUE_DEPTH * TILE_VECTORS; i++) {
        index d = i / TILE_VECTORS * values.depth_step;
        floats excess = 0;
        for (int j = 0; j < values.outer; j++) {
            floats weight = weights[j * TILE_VECTORS + i % TILE_VECTORS];
            float value = load_scalar(V, values.start, j * values.outer_step + d);
            add_compensated(&sums[i], &excess, weight != 0 ? weight * value : weight);
        }
    }
}

INLINE void add_values(submatrix values, const floats *weights, floats *room, floats *sums) {
    left_matrix left = as_left_matrix(V, values, room, PITCH);
    left.place = (submatrix){left.place.start, left.place.depth_step, left.place.outer_step,
                             VALUE_DEPTH, values.outer};
    NO_UNROLL
    for (int d = 0; d < VALUE_DEPTH; d += TILE_ROWS)
        multiply_tile(V, rows_from(left, d), weights, sums + d * TILE_VECTORS, true,
                      TILE_CHAIN_KEYS);
}

INLINE void store_results(band queries, const tile_state *so_far) {
    for (int v = 0; v * WIDTH < queries.rows; v++) {
        floats scale = normalized(1, so_far->total[v]);
        NO_UNROLL
        for (int d = 0; d < VALUE_DEPTH; d += WIDTH) {
            floats square[WIDTH];
            UNROLL
            for (int i = 0; i < WIDTH; i++)
                square[i] = so_far->sums[(d + i) * TILE_VECTORS + v] * scale;
            transpose(square);
            NO_UNROLL
            for (int i = 0; i < min(queries.rows - v * WIDTH, WIDTH); i++)
                store(at_vector(below(queries.top, v * WIDTH + i), d), Y, square[i]);
        }
    }
}

INLINE void store_logsumexps(band queries, const tile_state *so_far) {
    NO_UNROLL
    for (int r = 0; r < queries.rows; r++)
        store_logsumexp(below(queries.top, r), ((const float *)so_far->center)[r],
                        ((const float *)so_far->total)[r]);
}

// Under a causal mask, later tiles see more keys. Taking tiles from both ends in turn gives any run
// of consecutive work-items about the same work.
INLINE band my_queries(cursor origin, index item) {
    index tiles = bands_per_axis(origin, TILE_LANES);
    index turn = item % tiles;
    index tile = turn % 2 ? turn / 2 : tiles - 1 - turn / 2;
    return band_at(origin, item - turn + tile, TILE_LANES);
}

ITEM_KERNEL(query_tiles) {
    floats panel[DEPTH * TILE_VECTORS];
    floats scores[BLOCK_KEYS * TILE_VECTORS];
    floats room[BLOCK_KEYS * PITCH];
    tile_state so_far = {0};
    band queries = my_queries(ORIGIN, item);
    cursor at = queries.top;
    pack_panel(
        Q,
        (submatrix){at.row[Q], stride_of(at, Q, INNER_ROW), lane_step(at, Q), queries.rows, DEPTH},
        panel);
    for (int i = 0; i < DEPTH * TILE_VECTORS; i++)
        panel[i] *= scalars.scale;
    for (int v = 0; v < TILE_VECTORS; v++)
        so_far.center[v] = -INFINITY;

    index seen_by_top = keys_seen(at, queries.first);
    index end = keys_seen(at, queries.first + queries.rows - 1);
    for (index next = 0, blocks = 0; next < end; next += BLOCK_KEYS) {
        key_block block = trim_block(queries, next, (int)min(end - next, (index)BLOCK_KEYS));
        index first = block.first;
        int count = block.count;
        if (count == 0)
            continue;
        left_matrix keys = as_left_matrix(K, rows_of_keys(at, K, first, count, DEPTH), room, PITCH);
        for (int j = 0; j < count; j += TILE_ROWS)
            multiply_tile(K, rows_from(keys, j), panel, scores + j * TILE_VECTORS, false,
                          CHAIN_LENGTH(DEPTH));
        for (int i = 0; i < (CAPS_SCORES ? count * TILE_VECTORS : 0); i++)
            scores[i] = capped(at.scalars, scores[i]);
        bool meets_diagonal = first + count > seen_by_top;
        if (block.is_masked)
            mask_scores(queries, first, count, scores);
        if (meets_diagonal)
            hide_later_keys(seen_by_top - first, count, scores);
        weigh_block(&so_far, count, scores);

        submatrix values = rows_of_keys(at, V, first, count, VALUE_DEPTH);
        if ((block.is_masked || meets_diagonal) && !is_all_finite(values))
            add_visible_values(values, scores, so_far.sums);
        else
            add_values(values, scores, room, so_far.sums);
        if (++blocks % (CARRY_KEYS / BLOCK_KEYS) == 0)
            for (int i = 0; i < VALUE_DEPTH * TILE_VECTORS; i++)
                carry(&so_far.settled[i], &so_far.sums[i]);
    }
    for (int i = 0; i < VALUE_DEPTH * TILE_VECTORS; i++)
        so_far.sums[i] += so_far.settled[i];
    store_results(queries, &so_far);
    store_logsumexps(queries, &so_far);
}
#endif
