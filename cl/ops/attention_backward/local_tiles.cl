// For GPUs, with plain arithmetic or with a matrix unit. Work-groups cannot add to one another's
// sums in a fixed order, so one launch makes dq and another dk and dv. GRADIENTS has a bit for each
// that this launch makes.
//
// A work-group owns TILE_HEIGHT lines of those, which are queries or keys, and passes the other
// side's lines by them, TILE_WIDTH at a time. For keys, all products are just transposed:
//
//     for queries                          for keys
//     scores = q @ transpose(k)            k @ transpose(q)
//                                          dv += weights @ dy
//     dweights = dy @ transpose(v)         v @ transpose(dy)
//     dq += dscores @ k                    dk += dscores @ q
//
// The weights and then the dscores wait in local memory. The tensors pass through it TILE_DEPTH
// steps at a time.
#include "cl/ops/attention_backward/scratch.cl"

// f16 would not keep the range of the dscores.
#define FACTOR_TYPE OCELLUS_BF16
#define KEY_WIDTH WHOLE_BLOCKS(DEPTH, (ACROSS * UNIT_WIDTH))
#define VALUE_WIDTH WHOLE_BLOCKS(VALUE_DEPTH, (ACROSS * UNIT_WIDTH))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
#define WIDEST_SUMS GREATER(KEY_WIDTH, VALUE_WIDTH)
#define WIDEST_TILE GREATER(WIDEST_SUMS, TILE_WIDTH)
#define UNROLL_LONE_STEPS _Pragma("unroll 2")
#include "cl/families/local_tiles/local_tiles.cl"

#ifdef TILE_DEPTH
enum {
    OWNS_QUERIES = (GRADIENTS >> DQ) & 1,
    MAKES_DV = (GRADIENTS >> DV) & 1,
    NEEDS_DSCORES = GRADIENTS != 1 << DV,
    MOST_QUERIES = OWNS_QUERIES ? TILE_HEIGHT : TILE_WIDTH,
    MOST_KEYS = OWNS_QUERIES ? TILE_WIDTH : TILE_HEIGHT
};

// Some queries of one reader, and some keys within its length.
typedef struct {
    index first_query, first_key;
    int queries, keys;
    int seen; // The first query sees at most this many keys, and each other one more.
} score_block;

INLINE score_block block_at(cursor reader, index first_query, index first_key) {
    return (score_block){first_query, first_key,
                         (int)min(extent_of(reader, INNER_ROW) - first_query, (index)MOST_QUERIES),
                         (int)min(key_length(reader) - first_key, (index)MOST_KEYS),
                         (int)min(keys_seen(reader, first_query) - first_key, (index)MOST_KEYS)};
}

// The work-group's local memory. The tiles of the tensors take turns in `stage`.
typedef struct {
    local piece *stage;
    tile factors;
    local float *centers, *means; // Each query's statistics.
} workspace;

// Queries past the end get weights of 0.
INLINE void stage_statistics(cursor reader, score_block in, workspace space) {
    for (int i = (int)get_local_id(0); i < MOST_QUERIES; i += GROUP_SIZE) {
        float2 both =
            i < in.queries ? *statistics_of(reader, in.first_query + i) : (float2)(INFINITY, 0);
        space.centers[i] = both.x;
        space.means[i] = both.y;
    }
}

// The statistics that go with one of a work-item's vectors.
INLINE floats of_queries(local const float *each, int r, int v) {
    return OWNS_QUERIES ? (floats)(each[row_of(r)])
                        : load_vector(local, float, each + column_of(v));
}

INLINE operand operand_of(cursor reader, score_block in, int tensor) {
    return (operand){tensor,
                     line_start(reader, tensor, is_of_keys(tensor) ? in.first_key : in.first_query),
                     line_step(reader, tensor),
                     stride_of(reader, tensor, INNER_COLUMN),
                     is_of_keys(tensor) ? in.keys : in.queries,
                     tensor == Q || tensor == K ? DEPTH : VALUE_DEPTH};
}

COLLECTIVE void multiply_sides(operand queries, operand keys, float scale, workspace space,
                               vector_sums *sums) {
    if (OWNS_QUERIES)
        multiply_lines(queries, keys, scale, space.stage, sums);
    else
        multiply_lines(keys, queries, scale, space.stage, sums);
}

// Lines past the block's end get the mask of its last.
INLINE void mask_scores(cursor reader, score_block in, vector_sums *scores) {
    index query_step = stride_of(reader, MASK, INNER_ROW);
    index key_step = stride_of(reader, MASK, KEY_SLOT);
    global const char *corner =
        ahead(line_start(reader, MASK, in.first_query), MASK, in.first_key * key_step);
    EACH_VECTOR_OF(v, TILE_WIDTH) EACH_ROW(r) {
        int query = min(OWNS_QUERIES ? row_of(r) : column_of(v), in.queries - 1);
        int key = min(OWNS_QUERIES ? column_of(v) : row_of(r), in.keys - 1);
        bits stored =
            gather(size_of(MASK), ahead(corner, MASK, query * query_step + key * key_step),
                   OWNS_QUERIES ? key_step : query_step,
                   min(OWNS_QUERIES ? in.keys - key : in.queries - query, WIDTH));
        scores[v][r] = apply_mask(scores[v][r], decode_or_convert(MASK, stored));
    }
}

// Those past the length, and those that causality hides.
INLINE void hide_keys(score_block in, vector_sums *scores) {
    if (min(in.keys, in.seen) == MOST_KEYS)
        return;
    // Counting from the work-item's first line on each side leaves constants to compare with.
    int first_key = OWNS_QUERIES ? column_of(0) : row_of(0);
    int first_query = OWNS_QUERIES ? row_of(0) : column_of(0);
    EACH_VECTOR_OF(v, TILE_WIDTH) EACH_ROW(r) {
        ints row = row_of(r) - row_of(0);
        ints column = lane_numbers() + (column_of(v) - column_of(0));
        ints key = OWNS_QUERIES ? column : row;
        ints query = OWNS_QUERIES ? row : column;
        ints is_seen = key < in.keys - first_key && key - query < in.seen + first_query - first_key;
        scores[v][r] = is_seen ? scores[v][r] : (floats)(-INFINITY);
    }
}

// Adds the factors times the other side's lines of a tensor, which make so many columns.
COLLECTIVE void add_products(operand lines, int columns, workspace space, vector_sums *sums,
                             vector_totals *totals) {
    int tensor = lines.tensor;
    operand from = {tensor,          lines.start, lines.depth_step,
                    lines.line_step, lines.depth, lines.lines};
    tile right = {(local factor *)space.stage, columns, TILE_DEPTH, false};
    piece held[MOST_PIECES];
    load_tile(from, 0, right, held);
    NO_UNROLL
    for (int line = 0; line < TILE_WIDTH; line += TILE_DEPTH) {
        // A key that is not finite has dscores of 0 or NaN. So it can count as zeros, which keeps a
        // hidden key's NaN out of dq.
        EACH_PIECE(i, tensor, right) {
            if (tensor == K && !is_all_finite(K, held[i]))
                held[i] = 0;
        }
        stage_tile(tensor, held, 1, right);
        barrier(CLK_LOCAL_MEM_FENCE);
        load_tile(from, line + TILE_DEPTH, right, held);
        multiply_tiles(space.factors, line, right, sums);
        if ((line + TILE_DEPTH) % min(TILE_WIDTH, (int)CHAIN_KEYS) == 0)
            end_chains(totals, sums, columns, true);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

// A work-item's sums for dq or dk, and for dv, as parameters and as arguments.
#define SUM_PARAMETERS                                                                             \
    vector_sums *sums, vector_totals *totals, vector_sums *value_sums, vector_totals *value_totals
#define SUMS sums, totals, value_sums, value_totals

COLLECTIVE void add_block_of_scores(cursor reader, score_block in, workspace space,
                                    SUM_PARAMETERS) {
    operand q = operand_of(reader, in, Q);
    operand k = operand_of(reader, in, K);
    operand dy = operand_of(reader, in, DY);
    vector_sums products[ITEM_VECTORS(TILE_WIDTH)];
    // Seldom needed, so these take no registers.
    vector_totals slopes[ITEM_VECTORS(TILE_WIDTH)];
    stage_statistics(reader, in, space);
    multiply_sides(q, k, reader.scalars->scale, space, products);
    EACH_VECTOR_OF(v, CAPS_SCORES ? TILE_WIDTH : 0) EACH_ROW(r) {
        products[v][r] = capped(reader.scalars, products[v][r]);
        slopes[v][r] = slope_of_cap(reader.scalars, products[v][r]);
    }
    if (has(reader, MASK))
        mask_scores(reader, in, products);
    hide_keys(in, products);
    EACH_VECTOR_OF(v, TILE_WIDTH) EACH_ROW(r) {
        store_factors(space.factors, r, v,
                      weight_again(products[v][r], of_queries(space.centers, r, v)));
    }
    if (MAKES_DV)
        add_products(dy, VALUE_WIDTH, space, value_sums, value_totals);
    if (!NEEDS_DSCORES)
        return;
    multiply_sides(dy, operand_of(reader, in, V), 1, space, products);
    EACH_VECTOR_OF(v, TILE_WIDTH) EACH_ROW(r) {
        floats excess = products[v][r] - of_queries(space.means, r, v);
        store_factors(space.factors, r, v,
                      score_gradient(load_factors(space.factors, r, v),
                                     CAPS_SCORES ? excess * slopes[v][r] : excess));
    }
    add_products(OWNS_QUERIES ? k : q, KEY_WIDTH, space, sums, totals);
}

// The own lines are `count` from `first` on, which counts from the cursor's.
INLINE void store_lines(cursor at, int gradient, index first, index count, index part, index parts,
                        vector_sums *sums, vector_totals *totals) {
    int depth = gradient == DV ? VALUE_DEPTH : DEPTH;
    // These lie in private memory, so that the code that stores them is there only once.
    floats results[ITEM_ROWS][ITEM_VECTORS(WIDEST_SUMS)];
    EACH_VECTOR_OF(v, gradient == DV ? VALUE_WIDTH : KEY_WIDTH) EACH_ROW(r) {
        results[r][v] = totals[v][r] + sums[v][r];
    }
    NO_UNROLL
    for (int r = 0; r < ITEM_ROWS && row_of(r) < count; r++) {
        NO_UNROLL
        for (int v = 0; column_of(v) < depth; v++)
            store_part(at, gradient, first + row_of(r), column_of(v), part, parts, results[r][v]);
    }
}

COLLECTIVE void own_queries(cursor origin, index number, index part, index parts, workspace space,
                            SUM_PARAMETERS) {
    // Under a causal mask the last tiles have the most work, so they start first.
    index tiles = bands_per_axis(origin, TILE_HEIGHT);
    index first = (tiles - 1 - number % tiles) * TILE_HEIGHT;
    cursor reader = at_reader(origin, number / tiles / reader_count(origin),
                              number / tiles % reader_count(origin));
    index count = min(extent_of(origin, INNER_ROW) - first, (index)TILE_HEIGHT);
    index end = keys_seen(reader, first + count - 1);
    for (index key = part * TILE_WIDTH; key < end; key += parts * TILE_WIDTH)
        add_block_of_scores(reader, block_at(reader, first, key), space, SUMS);
    store_lines(reader, DQ, first, count, part, parts, sums, totals);
}

COLLECTIVE void own_keys(cursor origin, index number, index part, index parts, workspace space,
                         SUM_PARAMETERS) {
    index key_head = number % key_head_count(origin);
    index first = number / key_head_count(origin) * TILE_HEIGHT;
    for (index r = 0; r < reader_count(origin); r++) {
        cursor reader = at_reader(origin, key_head, r);
        // Each reader starts with another part, which spreads those that have few queries.
        for (index query = first_to_see(reader, first) + (part + r) % parts * TILE_WIDTH;
             query < extent_of(origin, INNER_ROW); query += parts * TILE_WIDTH)
            add_block_of_scores(reader, block_at(reader, query, first), space, SUMS);
    }
    cursor head = at_key_head(origin, key_head);
    index count = extent_of(origin, KEY_SLOT) - first;
    if (NEEDS_DSCORES)
        store_lines(head, DK, first, count, part, parts, sums, totals);
    if (MAKES_DV)
        store_lines(head, DV, first, count, part, parts, value_sums, value_totals);
}

TILE_KERNEL(local_tiles) {
    local piece
        stage[GREATER(TILE_PIECES(TILE_HEIGHT, TILE_DEPTH) + TILE_PIECES(TILE_WIDTH, TILE_DEPTH),
                      TILE_PIECES(WIDEST_SUMS, TILE_DEPTH))];
    local piece factors[TILE_PIECES(TILE_HEIGHT, TILE_WIDTH)];
    local float centers[MOST_QUERIES], means[MOST_QUERIES];
    workspace space = {
        stage, {(local factor *)factors, TILE_HEIGHT, TILE_WIDTH, true}, centers, means};
    vector_sums sums[ITEM_VECTORS(KEY_WIDTH)], value_sums[ITEM_VECTORS(VALUE_WIDTH)];
    vector_totals totals[ITEM_VECTORS(KEY_WIDTH)], value_totals[ITEM_VECTORS(VALUE_WIDTH)];
    CLEAR(sums, NEEDS_DSCORES ? KEY_WIDTH : 0);
    CLEAR(totals, NEEDS_DSCORES ? KEY_WIDTH : 0);
    CLEAR(value_sums, MAKES_DV ? VALUE_WIDTH : 0);
    CLEAR(value_totals, MAKES_DV ? VALUE_WIDTH : 0);
    index parts = IN_PARTS ? (index)split.parts : 1;
    index task = (index)get_group_id(0);
    if (OWNS_QUERIES)
        own_queries(ORIGIN, task / parts, task % parts, parts, space, SUMS);
    else
        own_keys(ORIGIN, task / parts, task % parts, parts, space, SUMS);
}
#endif
