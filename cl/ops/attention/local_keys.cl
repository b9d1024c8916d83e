// Long prompts on GPUs, with plain arithmetic or with a matrix unit. A work-group takes TILE_HEIGHT
// queries of one head, and one part of their keys. For each TILE_WIDTH keys it makes two products:
// the scores, whose weights it leaves in local memory, and the weights times the values. q, k and v
// pass through local memory TILE_DEPTH steps at a time, so that deep heads need little more of it.
#include "cl/ops/attention/hidden_ends.cl"

#define FACTOR_TYPE (type_of(Q) == OCELLUS_F16 ? OCELLUS_F16 : OCELLUS_BF16)
#define VALUE_WIDTH WHOLE_BLOCKS(VALUE_DEPTH, (ACROSS * UNIT_WIDTH))
#define WIDEST_TILE (VALUE_WIDTH > TILE_WIDTH ? VALUE_WIDTH : TILE_WIDTH)
#define UNROLL_LONE_STEPS _Pragma("unroll 2")
#include "cl/families/local_tiles/local_tiles.cl"

#ifdef TILE_DEPTH
// Weights are stored times this, so that small ones stay within f16's range.
#define WEIGHT_SCALE (HAS_MATRIX_UNIT && FACTOR_TYPE == OCELLUS_F16 ? 0x1p12F : 1.0F)

// What a work-item has of its queries. `weights` is only its own share of their total weights.
typedef struct {
    float center[ITEM_ROWS];
    float weights[ITEM_ROWS], excess[ITEM_ROWS];
} row_states;

// The work-group's local memory. The values take the place of the queries and the keys.
typedef struct {
    local piece *stage;
    tile values, weights;
    local int *centers;
    local int *nonfinite_tile; // The number of the last tile of values that was not all finite.
} workspace;

INLINE operand operand_of(cursor at, int tensor, index first, index count) {
    index depth_step = stride_of(at, tensor, INNER_COLUMN);
    index key_step = stride_of(at, tensor, KEY_SLOT);
    if (tensor == Q)
        return (operand){Q, at.row[Q], stride_of(at, Q, INNER_ROW), depth_step, count, DEPTH};
    if (tensor == K)
        return (operand){K, at_key(at, K, first), key_step, depth_step, count, DEPTH};
    return (operand){V, at_key(at, V, first), depth_step, key_step, VALUE_DEPTH, count};
}

COLLECTIVE void score_keys(band queries, range keys, workspace in, vector_sums *scores) {
    operand q = operand_of(queries.top, Q, 0, queries.rows);
    operand k = operand_of(queries.top, K, keys.begin, keys.end - keys.begin);
    multiply_lines(q, k, queries.top.scalars->scale, in.stage, scores);
    EACH_VECTOR_OF(v, TILE_WIDTH) EACH_ROW(r) {
        scores[v][r] = capped(queries.top.scalars, scores[v][r]);
    }
}

// The mask of a vector of keys. Rows and keys past the tile's end get those of the last.
INLINE floats load_mask(operand mask, int row, int column) {
    index key = min((index)column, mask.depth - 1);
    index place = min((index)row, mask.lines - 1) * mask.line_step + key * mask.depth_step;
    bits stored = gather(size_of(MASK), ahead(mask.start, MASK, place), mask.depth_step,
                         (int)min(mask.depth - key, (index)WIDTH));
    return decode_or_convert(MASK, stored);
}

// Applies the mask, and hides the keys that lie past the end or that causality hides. Under that,
// each query sees one more key than the one before. The comparisons are arranged so that nothing
// need be kept in registers for each row.
INLINE void hide_keys(band queries, index first_sees, range keys, vector_sums *scores) {
    cursor at = queries.top;
    if (has(at, MASK)) {
        operand mask = {MASK,
                        at_key(at, MASK, keys.begin),
                        stride_of(at, MASK, INNER_ROW),
                        stride_of(at, MASK, KEY_SLOT),
                        queries.rows,
                        keys.end - keys.begin};
        EACH_VECTOR_OF(v, TILE_WIDTH) EACH_ROW(r) {
            scores[v][r] = apply_mask(scores[v][r], load_mask(mask, row_of(r), column_of(v)));
        }
    }
    int present = (int)(keys.end - keys.begin);
    int seen_by_top = (int)clamp(first_sees - keys.begin, (index)-TILE_HEIGHT, (index)TILE_WIDTH);
    if (min(present, seen_by_top) == TILE_WIDTH)
        return;
    EACH_VECTOR_OF(v, TILE_WIDTH) EACH_ROW(r) {
        ints key = lane_numbers() + (column_of(v) - column_of(0));
        ints is_seen = key < present - column_of(0) &&
                       key - (row_of(r) - row_of(0)) < seen_by_top + row_of(0) - column_of(0);
        scores[v][r] = is_seen ? scores[v][r] : (floats)(-INFINITY);
    }
}

// Agrees on the centers with the rest of the work-group, and rescales all sums where they rise.
COLLECTIVE void recenter(vector_sums *scores, workspace in, row_states *rows, vector_sums *sums,
                         vector_totals *totals) {
    EACH_ROW(r) {
        pair greatest = identity_of(GREATEST_NUMBER);
        EACH_VECTOR_OF(v, TILE_WIDTH) {
            greatest.first = max_ignoring_nan(greatest.first, scores[v][r]);
        }
        raise_shared_center(in.centers + row_of(r), rows->center[r],
                            first_lane(reduce_lanes(GREATEST_NUMBER, greatest).first));
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_ROW(r) {
        float center = read_shared_center(in.centers + row_of(r));
        if (center == rows->center[r])
            continue;
        float rescale = first_lane(weight_of((floats)(rows->center[r]), (floats)(center)));
        rows->center[r] = center;
        rows->weights[r] *= rescale;
        rows->excess[r] *= rescale;
        EACH_VECTOR_OF(v, VALUE_WIDTH) {
            sums[v][r] *= rescale;
            if (!RELAXED)
                totals[v][r] *= rescale;
        }
    }
}

INLINE void store_weights(vector_sums *scores, tile to, row_states *rows) {
    EACH_ROW(r) {
        floats added = 0;
        EACH_VECTOR_OF(v, TILE_WIDTH) {
            floats weights = weight_of(scores[v][r], (floats)(rows->center[r]));
            added += weights;
            store_factors(to, r, v, weights * WEIGHT_SCALE);
        }
        floats total = rows->weights[r];
        floats excess = RELAXED ? 0 : rows->excess[r];
        add_compensated(&total, &excess, (floats)(sum_lanes(added)));
        rows->weights[r] = first_lane(total);
        rows->excess[r] = first_lane(excess);
    }
}

// As multiply_tiles, but a weight of zero hides even an infinity or a NaN.
INLINE void multiply_warily(tile weights, int first, tile values, vector_sums *sums) {
    NO_UNROLL
    for (int k = 0; k < TILE_DEPTH; k++) {
        EACH_VECTOR_OF(v, VALUE_WIDTH) {
            float each[WIDTH];
            UNROLL
            for (int lane = 0; lane < WIDTH; lane++)
                each[lane] = from_factor(*factor_at(values, column_of(v) + lane, k));
            EACH_ROW(r) {
                float weight = from_factor(*factor_at(weights, row_of(r), first + k));
                sums[v][r] += weight * (weight != 0 ? load_vector(private, float, each) : 0);
            }
        }
    }
}

// The first tile of values is already on its way into `held`.
COLLECTIVE void add_values(operand v, index first_key, piece *held, workspace in, vector_sums *sums,
                           vector_totals *totals) {
    NO_UNROLL
    for (int key = 0; key < TILE_WIDTH; key += TILE_DEPTH) {
        int number = (int)((first_key + key) / TILE_DEPTH);
        bool is_finite = true;
        EACH_PIECE(i, V, in.values) {
            is_finite &= is_all_finite(V, held[i]);
        }
        if (!is_finite)
            atomic_xchg(in.nonfinite_tile, number);
        stage_tile(V, held, 1, in.values);
        barrier(CLK_LOCAL_MEM_FENCE);
        load_tile(v, key + TILE_DEPTH, in.values, held);
        if (*in.nonfinite_tile == number)
            multiply_warily(in.weights, key, in.values, sums);
        else
            multiply_tiles(in.weights, key, in.values, sums);
        if ((key + TILE_DEPTH) % min(TILE_WIDTH, (int)CHAIN_KEYS) == 0)
            end_chains(totals, sums, VALUE_WIDTH, true);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

// Adds up the shares of each query's total weight, and stores the results. `shares` has room for
// one from each row of each work-item.
COLLECTIVE void finish_queries(band queries, index part, index parts, const row_states *rows,
                               vector_sums *sums, vector_totals *totals, local const int *centers,
                               local float *shares) {
    enum { SHARES = ACROSS * UNIT_WIDTH / WIDTH, VECTORS = ITEM_VECTORS(VALUE_WIDTH) };
    // These lie in private memory, so that the code that stores them is there only once.
    floats results[ITEM_ROWS][VECTORS];
    EACH_ROW(r) {
        shares[row_of(r) * SHARES + column_of(0) / WIDTH] = rows->weights[r];
        EACH_VECTOR_OF(v, VALUE_WIDTH) {
            results[r][v] = (totals[v][r] + sums[v][r]) * (1 / WEIGHT_SCALE);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    NO_UNROLL
    for (int r = 0; r < ITEM_ROWS && row_of(r) < queries.rows; r++) {
        cursor at = below(queries.top, row_of(r));
        float total = 0;
        for (int i = 0; i < SHARES; i++)
            total += shares[row_of(r) * SHARES + i];
        if (column_of(0) == 0)
            store_total_weight(at, part, parts, read_shared_center(centers + row_of(r)), total);
        NO_UNROLL
        for (int v = 0; v < VECTORS && column_of(v) < VALUE_DEPTH; v++)
            store_result(at_vector(at, column_of(v)), part, parts, results[r][v], total);
    }
}

TILE_KERNEL(local_keys) {
    enum {
        QK_PIECES = TILE_PIECES(TILE_HEIGHT, TILE_DEPTH) + TILE_PIECES(TILE_WIDTH, TILE_DEPTH),
        V_PIECES = TILE_PIECES(VALUE_WIDTH, TILE_DEPTH),
        STAGE_PIECES = QK_PIECES > V_PIECES ? QK_PIECES : V_PIECES,
        ALL_PIECES = STAGE_PIECES + TILE_PIECES(TILE_HEIGHT, TILE_WIDTH)
    };
    local piece
        memory[ALL_PIECES > GROUP_SIZE * ITEM_ROWS / 4 ? ALL_PIECES : GROUP_SIZE * ITEM_ROWS / 4];
    local int centers[TILE_HEIGHT];
    local int nonfinite_tile;
    local int hidden[ENDS];
    // Values that are seldom used wait here, since the main loop has no registers for them.
    local index kept_task, first_sees;
    workspace in = {memory,
                    {(local factor *)memory, VALUE_WIDTH, TILE_DEPTH, false},
                    {(local factor *)(memory + STAGE_PIECES), TILE_HEIGHT, TILE_WIDTH, true},
                    centers,
                    &nonfinite_tile};
    start_shared_centers(centers, TILE_HEIGHT);
    if (get_local_id(0) == 0)
        nonfinite_tile = -1;
    start_hidden_ends(hidden);
    barrier(CLK_LOCAL_MEM_FENCE);

    // The tiles that see the most keys start first.
    index parts = SPLITS_KEYS ? (index)split.parts : 1;
    index task = (index)(get_num_groups(0) - 1 - get_group_id(0));
    band queries = band_at(ORIGIN, task / parts, TILE_HEIGHT);
    if (get_local_id(0) == 0) {
        kept_task = task;
        first_sees = keys_seen(queries.top, queries.first);
    }
    index end = max(keys_seen(queries.top, queries.first + queries.rows - 1), (index)0);
    range blocks = part_of(divide_up(end, TILE_WIDTH), task % parts, parts);
    range mine = {min(blocks.begin * TILE_WIDTH, end), min(blocks.end * TILE_WIDTH, end)};
    find_hidden_ends(queries.top, queries.rows, mine, hidden);
    barrier(CLK_LOCAL_MEM_FENCE);

    row_states rows;
    EACH_ROW(r) {
        rows.center[r] = -INFINITY;
        rows.weights[r] = rows.excess[r] = 0;
    }
    vector_sums sums[ITEM_VECTORS(VALUE_WIDTH)];
    vector_totals totals[ITEM_VECTORS(VALUE_WIDTH)];
    CLEAR(sums, VALUE_WIDTH);
    CLEAR(totals, VALUE_WIDTH);
    for (range rest = without_hidden_ends(queries.top, mine, hidden); rest.begin < rest.end;
         rest.begin += TILE_WIDTH) {
        range keys = {rest.begin, min(rest.begin + TILE_WIDTH, rest.end)};
        vector_sums scores[ITEM_VECTORS(TILE_WIDTH)];
        score_keys(queries, keys, in, scores);
        hide_keys(queries, first_sees, keys, scores);
        operand v = operand_of(queries.top, V, keys.begin, keys.end - keys.begin);
        piece held[MOST_PIECES];
        load_tile(v, 0, in.values, held);
        recenter(scores, in, &rows, sums, totals);
        store_weights(scores, in.weights, &rows);
        add_values(v, keys.begin, held, in, sums, totals);
    }
    // Finding the outputs again frees their registers in the loop. Plain arithmetic can do without
    // that, and Mesa 22 would take twice as long to compile it.
    if (HAS_MATRIX_UNIT) {
        task = kept_task;
        queries = band_at(ORIGIN, task / parts, TILE_HEIGHT);
    }
    finish_queries(queries, task % parts, parts, &rows, sums, totals, centers,
                   (local float *)memory);
}
#endif
