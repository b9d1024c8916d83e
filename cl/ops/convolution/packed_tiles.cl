// The implicit product on CPUs. A work-item takes a block of rows and some panels of columns. For
// BLOCK_DEPTH steps at a time, it unfolds the block's part of the source into private memory, as
// f32 and with its padding, and multiplies that by each panel. So the microkernel tests no bounds,
// and the cost of unfolding is spread over all the columns. With IN_PLACE each row is one pixel of
// an f32 source, and is read where it lies.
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
    MOST_PANELS = MOST_BLOCK_COLUMNS(BLOCK_ROWS) / TILE_LANES
};

// A place in a table. Its lanes are read one at a time, which is far quicker from memory than from
// a vector register.
typedef struct __attribute__((aligned(sizeof(place)))) {
    index in[RESIDUAL + 1], along[MOST_AXES];
} entry;

INLINE void store_place(entry *to, place at) {
    *(place *)to = at;
}

// Whole vectors have a loop of their own, which so stays as short as a copy's.
INLINE void unfold_channels(const product *p, place run, const entry *line, place step, int count,
                            float *to) {
    enum { PIXELS_AHEAD = 32 };
    index stride = known_step(SOURCE, step.IN_SOURCE);
    global const char *start = element_at(p, SOURCE, run.IN_SOURCE + line->in[SOURCE]);
    int whole = count / WIDTH * WIDTH;
    NO_UNROLL
    for (int i = 0; i < whole; i += WIDTH) {
        if (!ALONG_DEPTH) // The weight gradient reads a part of each pixel, and only once.
            prefetch_line(
                ahead(start, SOURCE, i * stride + PIXELS_AHEAD * p->depth.step[0].IN_SOURCE));
        store_vector(private, float, to + i,
                     load_run(SOURCE, ahead(start, SOURCE, i * stride), stride, WIDTH));
    }
    if (whole < count)
        store_vector(private, float, to + whole,
                     load_channels(p, run.IN_SOURCE + line->in[SOURCE] + whole * stride, stride,
                                   count - whole));
}

// Nearly all runs take the first loop, which has no scalar path.
INLINE void unfold_pixels(const product *p, place run, const entry *line, place step, int count,
                          float *to) {
    index first = run.IN_SOURCE + line->in[SOURCE];
    index stride = known_step(SOURCE, step.IN_SOURCE);
    index x = run.X + line->along[0];
    if (can_overread(p, first) && can_overread(p, first + count * stride)) {
        NO_UNROLL
        for (int i = 0; i < count; i += WIDTH)
            store_vector(private, float, to + i,
                         load_pixels(p, first + i * stride, x + i * step.X, step, WIDTH, true));
        return;
    }
    NO_UNROLL
    for (int i = 0; i < count; i += WIDTH)
        store_vector(private, float, to + i,
                     load_pixels(p, first + i * stride, x + i * step.X, step, WIDTH, false));
}

// Unfolds the numbers in `span` for each of the lines. What one run's last vector overshoots, the
// next run overwrites.
INLINE void unfold(const product *p, const numbering *along, range span, const entry *lines,
                   int line_count, float *block) {
    for (index i = span.begin; i < span.end;) {
        place run = p->origin + place_of(along, i);
        int count = (int)min(left_in_run(along, i), span.end - i);
        float *to = block + (i - span.begin);
        for (const entry *line = lines; line < lines + line_count; line++, to += PITCH) {
            bool is_in_plane = AXES == 2 || is_within(p, 2, run.Z + line->along[2]);
            bool is_in_row = !ALONG_FLAT || is_within(p, 0, run.X + line->along[0]);
            if (is_in_row && is_within(p, 1, run.Y + line->along[1]) && is_in_plane) {
                if (ALONG_FLAT)
                    unfold_channels(p, run, line, along->step[0], count, to);
                else
                    unfold_pixels(p, run, line, along->step[0], count, to);
                continue;
            }
            NO_UNROLL
            for (int k = 0; k < count; k += WIDTH)
                store_vector(private, float, to + k, (floats)(0));
        }
        i += count;
    }
}

INLINE void list_places(const numbering *digits, range span, entry *places) {
    for (index i = span.begin; i < span.end;) {
        place at = place_of(digits, i);
        for (index stop = min(i + left_in_run(digits, i), span.end); i < stop;
             i++, at += digits->step[0])
            store_place(places + (i - span.begin), at);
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

#if PANEL > 0
INLINE global const floats *packed_panel(const product *p, const work_split *split, index column,
                                         index step) {
    index start = at_panel(p, column, (index)split->panel_pitch).IN_FILTER;
    return (global const floats *)element_at(p, FILTER, start + step * PANEL);
}
#else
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
    const entry *row_places;
    int lanes;
    index part;
} strip;

// Where a row of the strip starts in the epilogue's tensors.
INLINE place row_start(strip s, index r) {
    place at = s.corner;
    at.IN_RESULT += s.row_places[r].in[RESULT];
    at.IN_RESIDUAL += s.row_places[r].in[RESIDUAL];
    return at;
}

// For a result whose pixels are adjacent. It transposes the sums, in squares.
INLINE void store_along_rows(const product *p, const work_split *split, strip s,
                             const floats *sums) {
    place wanted = 0;
    place step;
    wanted.IN_RESULT = wanted.IN_RESIDUAL = 1;
    index length = linear_length(&p->rows, wanted, &step);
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
                           (outputs){row_start(s, r) + (lane + i) * p->column_step, step, 0, count},
                           square[i]);
        }
        row += count;
    }
}

// Full panels have a loop of their own, without the tests for a ragged end.
INLINE void store_tile(const product *p, const work_split *split, strip s, range tile,
                       const floats *sums) {
    if (s.lanes == TILE_LANES) {
        NO_UNROLL
        for (index r = tile.begin; r < tile.end; r++) {
            place at = row_start(s, r);
            EACH(v, TILE_VECTORS) {
                store_sums(p, split, s.part, (outputs){at, p->column_step, v * WIDTH, WIDTH},
                           sums[r * TILE_VECTORS + v]);
            }
        }
        return;
    }
    for (int lane = 0; lane < s.lanes; lane += WIDTH) {
        NO_UNROLL
        for (index r = tile.begin; r < tile.end; r++)
            store_sums(p, split, s.part,
                       (outputs){row_start(s, r), p->column_step, lane, s.lanes - lane},
                       sums[r * TILE_VECTORS + lane / WIDTH]);
    }
}

// The cache lines that store_tile will need arrive while the tile is multiplied.
INLINE void prefetch_tile(const product *p, strip s, int first) {
    EACH(r, TILE_ROWS) EACH(line, (TILE_LANES + CPU_LINE_FLOATS - 1) / CPU_LINE_FLOATS) {
        prefetch_line(element_at(p, RESULT,
                                 s.corner.IN_RESULT + s.row_places[first + r].in[RESULT] +
                                     CPU_LINE_FLOATS * line));
#if HAS_RESIDUAL
        if (has(p->at, RESIDUAL))
            prefetch_line(element_at(p, RESIDUAL,
                                     s.corner.IN_RESIDUAL + s.row_places[first + r].in[RESIDUAL] +
                                         CPU_LINE_FLOATS * line));
#endif
    }
}

// A tile's rows lie a pixel apart, which a CPU's prefetcher does not follow. So this asks for the
// channels that a later tile will read in place, or that the next block will unfold last.
INLINE void prefetch_source(const product *p, strip s, int first, range steps) {
#if ALONG_DEPTH && ALONG_FLAT
    enum { TILES_AHEAD = 4 };
    index rows_ahead = IN_PLACE ? TILES_AHEAD * TILE_ROWS : s.rows.end - s.rows.begin;
    index last_tap = p->depth.count - p->depth.run;
    index shift = p->origin.IN_SOURCE + rows_ahead * p->rows.step[0].IN_SOURCE - last_tap;
    EACH(d, AXES) shift += (p->depth.extent[d + 1] - 1) * p->depth.step[d + 1].IN_SOURCE;
    NO_UNROLL
    for (index k = max(steps.begin, last_tap); k < steps.end; k += CPU_LINE_FLOATS)
        EACH(r, TILE_ROWS) {
            prefetch_line(element_at(p, SOURCE, s.row_places[first + r].in[SOURCE] + shift + k));
        }
#endif
}

// The rows of the tile that starts at `first`, over these steps of the depth.
INLINE void find_rows(const product *p, strip s, const float *block, int first, range steps,
                      left_matrix *rows) {
    index depth_step = IN_PLACE      ? known_step(SOURCE, p->depth.step[0].IN_SOURCE)
                       : ALONG_DEPTH ? 1
                                     : PITCH;
    EACH(r, TILE_ROWS) {
        global const char *start = element_at(
            p, SOURCE,
            p->origin.IN_SOURCE + s.row_places[first + r].in[SOURCE] + steps.begin * depth_step);
        rows[r] = (left_matrix){{start, 0, depth_step, 1, (int)(steps.end - steps.begin)},
                                block + (first + r) * (ALONG_DEPTH ? PITCH : 1)};
    }
}

ITEM_KERNEL(packed_tiles) {
    floats unfolded[LINES * PITCH / WIDTH];
    floats sums[MOST_PANELS * PANEL_SUMS];
    floats totals[IS_LONG ? MOST_PANELS * PANEL_SUMS : 1];
    entry row_places[MOST_ROWS];
    entry depth_places[ALONG_DEPTH ? 1 : BLOCK_DEPTH];
    float *block = (float *)unfolded;

    index number = item;
    product p;
    start_product(&p, ORIGIN, take_digit(&number, (index)split.matrices), (index)split.panel_pitch);
    index width = (index)split.columns;
    index first_column = take_digit(&number, divide_up(p.columns, width)) * width;
    index end_column = min(first_column + width, p.columns);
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
    for (int r = rows; r % TILE_ROWS != 0; r++) {
        row_places[r] = row_places[0];
        for (int k = 0; k < (IN_PLACE ? 0 : BLOCK_DEPTH); k++)
            block[ALONG_DEPTH ? r * PITCH + k : k * PITCH + r] = 0;
    }

    range mine = part_of(divide_up(p.depth.count, WIDTH), s.part, (index)split.parts);
    index blocks = max(divide_up(mine.end - mine.begin, BLOCK_DEPTH / WIDTH), (index)1);
    for (index b = 0; b < blocks; b++) {
        range share = part_of(mine.end - mine.begin, b, blocks);
        range steps = {min((mine.begin + share.begin) * WIDTH, p.depth.count),
                       min((mine.begin + share.end) * WIDTH, p.depth.count)};
        int depth = (int)(steps.end - steps.begin);
        if (!IN_PLACE && ALONG_DEPTH) {
            unfold(&p, &p.depth, steps, row_places, rows, block);
        } else if (!IN_PLACE) {
            list_places(&p.depth, steps, depth_places);
            unfold(&p, &p.rows, s.rows, depth_places, depth, block);
        }
        for (index column = first_column; column < end_column; column += TILE_LANES) {
            s.corner = at_panel(&p, column, (index)split.panel_pitch);
            s.lanes = (int)min(p.columns - column, (index)TILE_LANES);
            int kept = blocks > 1 ? (int)(column - first_column) / TILE_LANES * PANEL_SUMS : 0;
#if PANEL > 0
            global const floats *panel = packed_panel(&p, &split, column, steps.begin);
            global const floats *next =
                column + TILE_LANES < end_column || b == blocks - 1
                    ? packed_panel(&p, &split, column + TILE_LANES, steps.begin)
                    : packed_panel(&p, &split, first_column, steps.end);
#else
            floats panel[BLOCK_DEPTH * TILE_VECTORS];
            pack_steps(&p, s.corner, steps, s.lanes, panel);
            const floats *next = panel;
#endif
            bool stores_tiles = !RESULT_ALONG_ROWS && b == blocks - 1;
            for (int r = 0; r < rows; r += TILE_ROWS) {
                floats *tile = sums + kept + r * TILE_VECTORS;
                if (stores_tiles)
                    prefetch_tile(&p, s, r);
                if (column == first_column)
                    prefetch_source(&p, s, r, steps);
                left_matrix left[TILE_ROWS];
                find_rows(&p, s, block, r, steps, left);
                multiply_lanes(IN_PLACE ? SOURCE : CONVERTED, left,
                               as_right_matrix(panel, next, depth, r / TILE_ROWS), tile, b > 0,
                               CHAIN_LENGTH(p.depth.count), s.lanes);
                if (IS_LONG)
                    carry_tile(totals + kept + r * TILE_VECTORS, tile, b, blocks);
                if (stores_tiles)
                    store_tile(&p, &split, s, (range){r, min(r + TILE_ROWS, rows)}, sums + kept);
            }
            if (b == blocks - 1 && RESULT_ALONG_ROWS)
                store_along_rows(&p, &split, s, sums + kept);
        }
    }
}
#endif
