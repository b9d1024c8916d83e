// The implicit product on CPUs. A work-item takes a block of rows and some panels of columns. For
// BLOCK_DEPTH steps at a time, it unfolds the block's part of the source into private memory, as
// f32 and with its padding, and multiplies that by each panel. So the microkernel tests no bounds,
// and the cost of unfolding is spread over all the columns.
#include "cl/ops/convolution/vectors.cl"

#include "cl/families/register_tiles.cl"

#ifdef KERNEL_packed_tiles
// The unfolded block has its lines the way that the source's runs go. A line has room for a last
// vector to overshoot, which also keeps the lines out of each other's cache sets.
enum {
    MOST_ROWS = (BLOCK_ROWS + TILE_ROWS - 1) / TILE_ROWS * TILE_ROWS,
    LINES = ALONG_DEPTH ? MOST_ROWS : BLOCK_DEPTH,
    PITCH = ((ALONG_DEPTH ? BLOCK_DEPTH : MOST_ROWS) + 31) / 32 * 32 + 16,
    PANEL_SUMS = (MOST_ROWS + WIDTH) * TILE_VECTORS,
    MOST_PANELS = MOST_BLOCK_COLUMNS / TILE_LANES
};

INLINE void unfold_run(const product *p, place at, place step, int count, float *to) {
    index first = at.IN_SOURCE;
    index stride = known_step(SOURCE, step.IN_SOURCE);
    if (ALONG_PLAIN ? !is_inside(p, at) : !is_within_outer_axes(p, at)) {
        NO_UNROLL
        for (int i = 0; i < count; i += WIDTH)
            store_vector(private, float, to + i, (floats)(0));
        return;
    }
    NO_UNROLL
    for (int i = 0; i < count; i += WIDTH)
        store_vector(private, float, to + i,
                     ALONG_PLAIN
                         ? load_channels(p, first + i * stride, stride, count - i)
                         : load_pixels(p, first + i * stride, at.X + i * step.X, step, WIDTH));
}

// Unfolds the numbers in `span` for each of the lines. What one run's last vector overshoots, the
// next run overwrites.
INLINE void unfold(const product *p, const numbering *along, range span, const place *lines,
                   int line_count, float *block) {
    for (index i = span.begin; i < span.end;) {
        place run = p->origin + place_of(along, i);
        int count = (int)min(left_in_run(along, i), span.end - i);
        for (int line = 0; line < line_count; line++)
            unfold_run(p, run + lines[line], along->step[0], count,
                       block + line * PITCH + (i - span.begin));
        i += count;
    }
}

INLINE void list_places(const numbering *digits, range span, place *places) {
    for (index i = span.begin; i < span.end;) {
        place at = place_of(digits, i);
        for (index stop = min(i + left_in_run(digits, i), span.end); i < stop;
             i++, at += digits->step[0])
            places[i - span.begin] = at;
    }
}

// How many numbers at a time are evenly spaced in the lanes of `wanted`, and by what step.
INLINE index linear_length(const numbering *digits, place wanted, place *step) {
    index length = 1;
    *step = 0;
    for (int d = 0; d <= AXES; d++) {
        if (length == 1)
            *step = digits->step[d];
        else if (digits->extent[d] > 1 && any((digits->step[d] - length * *step) * wanted != 0))
            break;
        length *= digits->extent[d];
    }
    return length;
}

#if PANEL == 0
INLINE void pack_steps(const product *p, place corner, range steps, int lanes, floats *panel) {
    place wanted = 0;
    place step;
    wanted.IN_FILTER = 1;
    index length = linear_length(&p->depth, wanted, &step);
    for (index k = steps.begin; k < steps.end;) {
        int count = (int)min(length - k % length, steps.end - k);
        pack_panel(FILTER,
                   (submatrix){element_at(p, FILTER, (corner + place_of(&p->depth, k)).IN_FILTER),
                               p->column_step.IN_FILTER, step.IN_FILTER, lanes, count},
                   panel + (k - steps.begin) * TILE_VECTORS);
        k += count;
    }
}
#endif

// What a work-item has of one panel.
typedef struct {
    place corner;
    range rows;
    const place *row_places;
    int lanes;
    index part;
} strip;

// For a result whose pixels are adjacent. It transposes the sums, in squares.
INLINE void store_along_rows(const product *p, const work_split *split, strip s,
                             const floats *sums) {
    place wanted = 0;
    place step;
    wanted.IN_RESULT = wanted.IN_RESIDUAL = 1;
    index length = linear_length(&p->rows, wanted, &step);
    step.IN_BIAS = 0;
    for (index row = s.rows.begin; row < s.rows.end;) {
        int count = (int)min(min(length - row % length, s.rows.end - row), (index)WIDTH);
        int r = (int)(row - s.rows.begin);
        for (int lane = 0; lane < s.lanes; lane += WIDTH) {
            floats square[WIDTH];
            EACH(i, WIDTH) {
                square[i] = sums[(r + i) * TILE_VECTORS + lane / WIDTH];
            }
            transpose(square);
            NO_UNROLL
            for (int i = 0; i < min(s.lanes - lane, WIDTH); i++)
                store_sums(p, split, s.part,
                           s.corner + s.row_places[r] + (lane + i) * p->column_step, step, count,
                           square[i]);
        }
        row += count;
    }
}

INLINE void store_tile(const product *p, const work_split *split, strip s, int first,
                       const floats *sums) {
    for (int lane = 0; lane < s.lanes; lane += WIDTH) {
        place corner = s.corner + lane * p->column_step;
        NO_UNROLL
        for (int r = first; r < min(first + TILE_ROWS, (int)(s.rows.end - s.rows.begin)); r++)
            store_sums(p, split, s.part, corner + s.row_places[r], p->column_step, s.lanes - lane,
                       sums[r * TILE_VECTORS + lane / WIDTH]);
    }
}

// The cache lines that store_tile will need arrive while the tile is multiplied.
INLINE void prefetch_tile(const product *p, strip s, int first) {
    for (int r = first; r < min(first + TILE_ROWS, (int)(s.rows.end - s.rows.begin)); r++) {
        for (int lane = 0; lane < TILE_LANES; lane += 16) {
            prefetch_line(
                element_at(p, RESULT, s.corner.IN_RESULT + s.row_places[r].IN_RESULT + lane));
#if TENSOR_COUNT == 5
            if (has(p->at, RESIDUAL))
                prefetch_line(element_at(
                    p, RESIDUAL, s.corner.IN_RESIDUAL + s.row_places[r].IN_RESIDUAL + lane));
#endif
        }
    }
}

INLINE left_matrix tile_of_block(const float *block, int first, int depth) {
    return (left_matrix){{0, ALONG_DEPTH ? PITCH : 1, ALONG_DEPTH ? 1 : PITCH, TILE_ROWS, depth},
                         block + first * (ALONG_DEPTH ? PITCH : 1)};
}

KERNEL(packed_tiles) {
    floats unfolded[LINES * PITCH / WIDTH];
    floats sums[MOST_PANELS * PANEL_SUMS];
    floats totals[IS_LONG ? MOST_PANELS * PANEL_SUMS : 1];
    place row_places[MOST_ROWS];
    place depth_places[ALONG_DEPTH ? 1 : BLOCK_DEPTH];
    float *block = (float *)unfolded;

    index number = (index)get_global_id(0);
    product p;
    start_product(&p, ORIGIN, take_digit(&number, (index)split.matrices), (index)split.panel_pitch);
    index width = (index)split.columns;
    index first_column = take_digit(&number, divide_up(p.columns, width)) * width;
    index first_row = take_digit(&number, (index)split.row_blocks) * (index)split.block_rows;
    strip s = {0,
               {first_row, min(first_row + (index)split.block_rows, p.rows.count)},
               row_places,
               0,
               number};
    int rows = (int)(s.rows.end - s.rows.begin);
    if (rows <= 0)
        return;
    list_places(&p.rows, s.rows, row_places);
    // The last tile's spare rows must not hold subnormal numbers, which are slow.
    for (int r = rows; r % TILE_ROWS != 0; r++)
        for (int k = 0; k < BLOCK_DEPTH; k++)
            block[ALONG_DEPTH ? r * PITCH + k : k * PITCH + r] = 0;

    range mine = part_of(divide_up(p.depth.count, WIDTH), s.part, (index)split.parts);
    index blocks = max(divide_up(mine.end - mine.begin, BLOCK_DEPTH / WIDTH), (index)1);
    for (index b = 0; b < blocks; b++) {
        range share = part_of(mine.end - mine.begin, b, blocks);
        range steps = {min((mine.begin + share.begin) * WIDTH, p.depth.count),
                       min((mine.begin + share.end) * WIDTH, p.depth.count)};
        int depth = (int)(steps.end - steps.begin);
        if (ALONG_DEPTH) {
            unfold(&p, &p.depth, steps, row_places, rows, block);
        } else {
            list_places(&p.depth, steps, depth_places);
            unfold(&p, &p.rows, s.rows, depth_places, depth, block);
        }
        for (index column = first_column; column < min(first_column + width, p.columns);
             column += TILE_LANES) {
            s.corner = at_panel(&p, column, (index)split.panel_pitch);
            s.lanes = (int)min(p.columns - column, (index)TILE_LANES);
            int kept = blocks > 1 ? (int)(column - first_column) / TILE_LANES * PANEL_SUMS : 0;
#if PANEL > 0
            global const floats *panel = (global const floats *)element_at(
                &p, FILTER, s.corner.IN_FILTER + steps.begin * PANEL);
#else
            floats panel[BLOCK_DEPTH * TILE_VECTORS];
            pack_steps(&p, s.corner, steps, s.lanes, panel);
#endif
            bool stores_tiles = b == blocks - 1 && !RESULT_ALONG_ROWS;
            for (int r = 0; r < rows; r += TILE_ROWS) {
                floats *tile = sums + kept + r * TILE_VECTORS;
                if (stores_tiles)
                    prefetch_tile(&p, s, r);
                multiply_lanes(CONVERTED, tile_of_block(block, r, depth), panel, tile, b > 0,
                               CHAIN_LENGTH(p.depth.count), s.lanes);
                if (IS_LONG)
                    carry_tile(totals + kept + r * TILE_VECTORS, tile, b, blocks);
                if (stores_tiles)
                    store_tile(&p, &split, s, r, sums + kept);
            }
            if (b == blocks - 1 && RESULT_ALONG_ROWS)
                store_along_rows(&p, &split, s, sums + kept);
        }
    }
}
#endif
