// Large products on CPUs. A work-item takes one panel's columns of a band of rows. It packs
// BLOCK_DEPTH rows of b at a time, which then stay in its cache while all tiles of the band pass
// over them. Neighbouring work-items share a band, so a stays in the cache as well.
//
// A constant b is packed only once, by pack_panels. The host then defines PANEL. Block weights are
// never kept, since decoding them is their packing.
#include "cl/families/register_tiles.cl"
#include "cl/ops/matmul/product.cl"

#ifdef TILE_ROWS
// The elements of the depth in one step of a panel.
enum { PER_STEP = BF16_PAIRS ? 2 : 1 };

INLINE int lanes_at(cursor at) {
    return (int)min(column_count(at) - at.column, (index)TILE_LANES);
}

INLINE void pack_floats(cursor at, index k, int depth, floats *panel) {
    submatrix rows = {at_depth(at, B, k), lane_step(at, B), stride_of(at, B, DEPTH_SLOT),
                      lanes_at(at), depth};
    pack_panel(B, rows, panel);
    for (int i = 0; BF16_PAIRS && i < depth / 2; i++) {
        EACH(v, TILE_VECTORS) {
            const floats *first = panel + 2 * i * TILE_VECTORS + v;
            panel[i * TILE_VECTORS + v] =
                as_floats(as_uints(first[0]) >> 16 | as_uints(first[TILE_VECTORS]));
        }
    }
}

// Where a packed copy has a step of the depth, in the panel at the cursor.
INLINE global floats *packed_step(global char *copy, cursor at, index k) {
    return (global floats *)copy +
           ((long)(at.column / TILE_LANES) * depth_of(at) + k) / PER_STEP * TILE_VECTORS;
}
#endif

#ifdef KERNEL_pack_panels
// A work-item takes one panel.
ITEM_KERNEL(pack_panels) {
    enum { DEPTH = 128 };
    floats panel[DEPTH * TILE_VECTORS];
    cursor top = at_column(ORIGIN, item * TILE_LANES);
    for (index k = 0; k < depth_of(top); k += DEPTH) {
        int depth = (int)min(depth_of(top) - k, (index)DEPTH);
        pack_floats(top, k, depth, panel);
        for (int i = 0; i < depth / PER_STEP * TILE_VECTORS; i++)
            packed_step(top.scratch, top, k)[i] = panel[i];
    }
}
#endif

#ifdef KERNEL_packed_tiles
#ifdef HAS_BLOCKS
enum { DEPTH_UNIT = SUB_BLOCK };

INLINE void pack_rows(cursor top, index k, int depth, floats *panel) {
    for (int v = 0; v < TILE_VECTORS; v++) {
        cursor at = at_vector(top, min(top.column + v * WIDTH, column_count(top) - 1));
        for (int done = 0; done < depth; done += SUB_BLOCK) {
            index sub_block = (k + done) / SUB_BLOCK;
            floats values[SUB_BLOCK];
            EACH(j, CODE_WORDS) {
                decode_word(B_TYPE, blocks_of_columns(at, sub_block), (uint)sub_block % SUB_BLOCKS,
                            j, values + 4 * j);
            }
            EACH(i, SUB_BLOCK) panel[(done + i) * TILE_VECTORS + v] = values[i];
        }
    }
}
#else
enum { DEPTH_UNIT = WIDTH };

INLINE void pack_rows(cursor top, index k, int depth, floats *panel) {
    pack_floats(top, k, depth, panel);
}
#endif

// A narrow product waits for a, whose short rows a CPU's prefetcher does not follow.
enum { FEW_PANELS = 4, TILES_AHEAD = 4 };

INLINE void prefetch_later_rows(cursor at, index k, int depth) {
    NO_UNROLL
    for (int i = 0; i < depth; i += CPU_LINE_BYTES / size_of(A))
        EACH(r, TILE_ROWS) {
            prefetch_line(at_depth(below(at, TILES_AHEAD * TILE_ROWS + r), A, k + i));
        }
}

// With constant weights this kernel also takes products of a few rows, where a short last tile is
// much of the work.
INLINE void multiply_rows(cursor top, const left_matrix *rows, int count, right_matrix right,
                          floats *sums, bool adds) {
    int chain = CHAIN_LENGTH(depth_of(top)) / PER_STEP;
#if IS_PREPACKED
    if (count <= 2)
        multiply_subtile(A, rows, right, sums, adds, chain, (subtile){2, TILE_VECTORS});
    else if (count <= (TILE_ROWS > 4 ? 4 : 2))
        multiply_subtile(A, rows, right, sums, adds, chain, (subtile){4, TILE_VECTORS});
    else
#endif
        multiply_lanes(A, rows, right, sums, adds, chain, lanes_at(top));
}

INLINE void finish_tile(cursor at, int rows, const floats *sums) {
    index end = min(at.column + TILE_LANES, column_count(at));
    for (int r = 0; r < rows; r++) {
        NO_UNROLL
        for (int v = 0; at.column + v * WIDTH < end; v++)
            apply_epilogue(at_vector(below(at, r), at.column + v * WIDTH),
                           sums[r * TILE_VECTORS + v]);
    }
}

ITEM_KERNEL(packed_tiles) {
    cursor origin = ORIGIN;
    floats sums[(MOST_BAND_ROWS + TILE_ROWS) * TILE_VECTORS];
    floats totals[(MOST_BAND_ROWS + TILE_ROWS) * TILE_VECTORS];
    floats converted[TILE_ROWS * BLOCK_DEPTH / WIDTH];
    index panels = divide_up(column_count(origin), TILE_LANES);
    index number = item / panels;
    band mine = band_at(origin, number, (index)split.band_rows);
    cursor top = at_column(mine.top, (item - number * panels) * TILE_LANES);

    index blocks = max(divide_up(depth_of(top), BLOCK_DEPTH), (index)1);
    for (index b = 0; b < blocks; b++) {
        range part = part_of(divide_up(depth_of(top), DEPTH_UNIT), b, blocks);
        index k = part.begin * DEPTH_UNIT;
        int depth = (int)(min(part.end * DEPTH_UNIT, depth_of(top)) - k);
#ifdef PANEL
        global const floats *panel = packed_step(origin.row[B], top, k);
#else
        floats panel[BLOCK_DEPTH * TILE_VECTORS];
        pack_rows(top, k, depth, panel);
#endif
        for (int r = 0; r < mine.rows; r += TILE_ROWS) {
            cursor at = below(top, r);
            submatrix left = {at_depth(at, A, k), stride_of(at, A, INNER_ROW) / PER_STEP,
                              stride_of(at, A, DEPTH_SLOT), min(mine.rows - r, TILE_ROWS),
                              depth / PER_STEP};
            if (panels <= FEW_PANELS && left.depth_step == 1)
                prefetch_later_rows(at, k, depth);
            floats *tile = sums + (blocks > 1 ? r * TILE_VECTORS : 0);
            left_matrix rows[TILE_ROWS];
            list_rows(as_left_matrix(A, left, converted, BLOCK_DEPTH / WIDTH), rows);
            // A packed copy has the next block, or the next panel, right behind this one.
            right_matrix right = as_right_matrix(panel, panel + left.depth * TILE_VECTORS,
                                                 left.depth, r / TILE_ROWS);
            multiply_rows(top, rows, left.outer, right, tile, b > 0);
            carry_tile(totals + r * TILE_VECTORS, tile, b, blocks);
            if (b == blocks - 1)
                finish_tile(at, left.outer, tile);
        }
    }
}
#endif
