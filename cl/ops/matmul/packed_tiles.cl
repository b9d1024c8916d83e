// Large products on CPUs. A work-item takes one panel's columns of a band of rows. It packs
// BLOCK_DEPTH rows of b at a time, which then stay in its cache while all tiles of the band pass
// over them. Neighbouring work-items share a band, so a stays in the cache as well.
#include "cl/families/register_tiles.cl"
#include "cl/ops/matmul/product.cl"

#ifdef KERNEL_packed_tiles
INLINE void finish_tile(cursor at, int rows, const floats *sums) {
    index end = min(at.column + TILE_LANES, column_count(at));
    for (int r = 0; r < rows; r++) {
        NO_UNROLL
        for (int v = 0; at.column + v * WIDTH < end; v++)
            apply_epilogue(at_vector(below(at, r), at.column + v * WIDTH),
                           sums[r * TILE_VECTORS + v]);
    }
}

// Multiplies a tile whose panel has `lanes` columns. A last panel that is at least half empty is
// quicker one vector at a time, which skips the empty vectors.
INLINE void multiply_lanes(left_matrix left, const floats *panel, floats *sums, bool adds,
                           int chain, int lanes) {
    if (TILE_VECTORS == 1 || 2 * lanes > TILE_LANES) {
        multiply_tile(A, left, panel, sums, adds, chain);
        return;
    }
    NO_UNROLL
    for (int v = 0; v * WIDTH < lanes; v++)
        multiply_vectors(A, left, panel + v, sums + v, adds, chain, 1);
}

// In a very long product, this carries a tile's sums into its totals after every few blocks, and
// brings the totals back after the last.
INLINE void carry_tile(floats *totals, floats *sums, index block, index blocks) {
    enum { PERIOD = MOST_UNCOMPENSATED_TERMS / 2 / BLOCK_DEPTH };
    bool is_last = block == blocks - 1;
    if (blocks <= 2 * PERIOD || (block % PERIOD != 0 && !is_last))
        return;
    NO_UNROLL
    for (int i = 0; i < TILE_ROWS * TILE_VECTORS; i++) {
        totals[i] = block > 0 ? totals[i] : (floats)(0);
        carry(&totals[i], &sums[i]);
        sums[i] = is_last ? totals[i] : sums[i];
    }
}

KERNEL(packed_tiles) {
    cursor origin = ORIGIN;
    floats panel[BLOCK_DEPTH * TILE_VECTORS];
    floats sums[(MOST_BAND_ROWS + TILE_ROWS) * TILE_VECTORS];
    floats totals[(MOST_BAND_ROWS + TILE_ROWS) * TILE_VECTORS];
    floats converted[TILE_ROWS * BLOCK_DEPTH / WIDTH];
    index panels = divide_up(column_count(origin), TILE_LANES);
    index number = (index)get_global_id(0) / panels;
    band mine = band_at(origin, number, (index)split.band_rows);
    cursor top = at_column(mine.top, ((index)get_global_id(0) - number * panels) * TILE_LANES);
    int lanes = (int)min(column_count(origin) - top.column, (index)TILE_LANES);

    index blocks = max(divide_up(depth_of(top), BLOCK_DEPTH), (index)1);
    for (index b = 0; b < blocks; b++) {
        range part = part_of(divide_up(depth_of(top), WIDTH), b, blocks);
        index k = part.begin * WIDTH;
        int depth = (int)(min(part.end * WIDTH, depth_of(top)) - k);
        pack_panel(B,
                   (submatrix){at_depth(top, B, k), lane_step(top, B),
                               stride_of(top, B, DEPTH_SLOT), lanes, depth},
                   panel);
        for (int r = 0; r < mine.rows; r += TILE_ROWS) {
            cursor at = below(top, r);
            submatrix left = {at_depth(at, A, k), stride_of(at, A, INNER_ROW),
                              stride_of(at, A, DEPTH_SLOT), min(mine.rows - r, TILE_ROWS), depth};
            floats *tile = sums + (blocks > 1 ? r * TILE_VECTORS : 0);
            multiply_lanes(as_left_matrix(A, left, converted, BLOCK_DEPTH / WIDTH), panel, tile,
                           b > 0, CHAIN_LENGTH(depth_of(top)), lanes);
            carry_tile(totals + r * TILE_VECTORS, tile, b, blocks);
            if (b == blocks - 1)
                finish_tile(at, left.outer, tile);
        }
    }
}
#endif
