// For products in which an element of the source meets few columns, or which are shallow:
// depthwise layers, and first layers with three channels. Unfolding would cost as much as their
// arithmetic, so a work-item reads the source where it lies.
//
// Its sums are a tile of SUM_ROWS x SUM_VECTORS vectors in registers. LANES_ALONG is whichever
// has the source's or the result's adjacent elements:
//
//   COLUMN_LANES   channels-last. The tile's rows follow one another along the width
//   ROW_LANES      NCHW. The lanes run along the width, and the tile's rows down the height
//   DEPTH_LANES    the weight gradient in NCHW. The lanes run along dy's width, and are added up
//
// A GPU's work-item takes one tile, and its neighbours continue its lanes. A CPU's takes many.
#include "cl/ops/convolution/direct/terms.cl"

#ifdef KERNEL_direct
// Whether has_term holds everywhere, so that a CPU can leave it out.
INLINE bool is_whole_tile(const product *p, tile t) {
    if (!FOR_CPU || !lanes_run_along(COLUMN_LANES) || t.rows < SUM_ROWS)
        return false;
    index reach = (p->depth.extent[ALONG_FLAT] - 1) * p->depth.step[ALONG_FLAT].X;
    return t.corner.X + min(reach, (index)0) >= 0 &&
           is_within(p, 0, t.corner.X + (SUM_ROWS - 1) * p->rows.step[0].X + max(reach, (index)0));
}

// Whether the tile's first and last vectors can be overread, and so all of them.
INLINE bool is_safe_tile(const product *p, tile t) {
    index reach = (SUM_ROWS - 1) * p->rows.step[TILE_DIGIT].IN_SOURCE;
    index least = t.corner.IN_SOURCE + min(reach, (index)0);
    index greatest = t.corner.IN_SOURCE + max(reach, (index)0);
    EACH(d, AXES + 1) {
        reach = (p->depth.extent[d] - 1) * p->depth.step[d].IN_SOURCE;
        least += min(reach, (index)0);
        greatest += max(reach, (index)0);
    }
    bool has_one_plane = DEPTHWISE ? SUM_VECTORS == 1 : false;
    return SHIFTS == 0 && !lanes_run_along(COLUMN_LANES) && has_one_plane &&
           can_overread(p, least) && can_overread(p, greatest);
}

INLINE void compute_tile(const product *p, const work_split *split, index part, tile t,
                         bool is_whole) {
    floats recent[SUM_ROWS * SUM_VECTORS];
    volatile floats totals[SUM_ROWS * SUM_VECTORS];
    chains sums = {recent, totals, 0};
    EACH(i, SUM_ROWS * SUM_VECTORS) {
        recent[i] = 0;
        if (IS_LONG)
            totals[i] = 0;
    }
    add_terms(p, t, is_whole, &sums);

    EACH(r, SUM_ROWS) if (is_whole || r < t.rows) {
        place row = t.corner + r * p->rows.step[TILE_DIGIT];
        EACH(v, SUM_VECTORS) if (columns_of_vector(t, v) > 0) {
            floats sum = recent[r * SUM_VECTORS + v];
            if (IS_LONG)
                sum += totals[r * SUM_VECTORS + v];
            if (LANES_ALONG == COLUMN_LANES)
                store_sums(p, split, part,
                           (outputs){row, p->column_step, v * WIDTH, columns_of_vector(t, v)}, sum);
            else
                store_sums(p, split, part,
                           (outputs){row + v * p->column_step, p->rows.step[0], 0,
                                     LANES_ALONG == ROW_LANES ? t.pixels : 1},
                           LANES_ALONG == ROW_LANES ? sum : (floats)(sum_lanes(sum)));
        }
    }
}

// A tile's loads lie a pixel apart, which a CPU's prefetcher does not follow. So with each panel,
// this asks for an equal share of the next tile's memory: its results, and the source's rows that
// the row of tiles above has not read.
INLINE void prefetch_share(const product *p, place corner, index done) {
#if PREFETCH
    enum { LINE = CPU_LINE_FLOATS, SHARE = SUM_ROWS * TILE_COLUMNS };
    place next = corner + SUM_ROWS * p->rows.step[0];
    EACH(i, (SHARE + LINE - 1) / LINE) {
        index ahead = done * SHARE + i * LINE;
        prefetch_line(element_at(p, RESULT, next.IN_RESULT + ahead));
#if TAPS > 0
        index down = p->depth.step[1].IN_SOURCE;
        index last_row = next.IN_SOURCE + (IS_FLIPPED ? 0 : (p->depth.extent[1] - 1) * down);
        EACH(j, TAP_STRIDE) EACH(row, TAP_STRIDE) {
            prefetch_line(
                element_at(p, SOURCE, last_row - row * down + ahead * TAP_STRIDE + j * LINE));
        }
#endif
    }
#endif
}

// The tiles of some pixels, for the columns up to `end`.
INLINE void compute_panels(const product *p, const work_split *split, index part, tile t, index end,
                           bool is_whole) {
    bool takes_many = FOR_CPU && lanes_run_along(COLUMN_LANES);
    place first = t.corner;
    place step = at_panel(p, TILE_COLUMNS, (index)split->panel_pitch) - at_panel(p, 0, 0);
    for (index done = 0; done == 0 || (takes_many && t.columns > p->columns - end); done++) {
        prefetch_share(p, first, done);
        compute_tile(p, split, part, t, is_whole);
        t.corner += step;
        t.columns -= TILE_COLUMNS;
    }
}

// Takes a work-item's stretch of an extent off its number. A CPU's has many tiles of this size.
INLINE range take_stretch(index *number, index extent, index size, bool is_inner) {
    index length = FOR_CPU && is_inner ? size * MOST_TILES_ACROSS : size;
    index begin = take_digit(number, divide_up(extent, length)) * length;
    return (range){begin, min(begin + length, extent)};
}

// Cuts the depth down to one part of split-K.
INLINE void keep_part(product *p, const work_split *split, index part) {
    EACH(d, AXES + 1) {
        index unit = d == 0 ? DEPTH_STEP : 1;
        range kept = part_of(divide_up(p->depth.extent[d], unit),
                             take_digit(&part, split->digit_parts[d]), split->digit_parts[d]);
        p->origin += kept.begin * unit * p->depth.step[d];
        p->depth.extent[d] = min(kept.end * unit, p->depth.extent[d]) - kept.begin * unit;
    }
}

KERNEL(direct) {
    enum { TILE_WIDTH = TILE_DIGIT ? WIDTH : SUM_ROWS, TILE_HEIGHT = TILE_DIGIT ? SUM_ROWS : 1 };
    index number = (index)get_group_id(0);
    product p;
    start_product(&p, ORIGIN, take_digit(&number, (index)split.matrices), (index)split.panel_pitch);
    number = number * GROUP_SIZE + (index)get_local_id(0);

    index part =
        MAY_SPLIT && lanes_run_along(DEPTH_LANES) ? take_digit(&number, (index)split.parts) : 0;
    range columns = {0, 0};
    if (LANES_ALONG == COLUMN_LANES)
        columns = take_stretch(&number, p.columns, TILE_COLUMNS, true);
    range across = take_stretch(&number, p.rows.extent[0], TILE_WIDTH, true);
    range down = take_stretch(&number, p.rows.extent[1], TILE_HEIGHT,
                              LANES_ALONG != COLUMN_LANES || MAY_SPLIT);
    if (LANES_ALONG != COLUMN_LANES)
        columns = take_stretch(&number, p.columns, TILE_COLUMNS, false);
    UNROLL
    for (int d = 2; d <= AXES; d++)
        p.origin += take_digit(&number, p.rows.extent[d]) * p.rows.step[d];
    if (MAY_SPLIT && !lanes_run_along(DEPTH_LANES))
        part = take_digit(&number, (index)split.parts);
    if (number > 0)
        return;
    if (MAY_SPLIT)
        keep_part(&p, &split, part);

    place corner = at_panel(&p, columns.begin, (index)split.panel_pitch);
    for (index y = down.begin; y < down.end; y += TILE_HEIGHT) {
        for (index x = across.begin; x < across.end; x += TILE_WIDTH) {
            tile t = {corner + x * p.rows.step[0] + y * p.rows.step[1],
                      (int)min(TILE_DIGIT ? down.end - y : across.end - x, (index)SUM_ROWS),
                      p.columns - columns.begin, across.end - x, false};
            if (is_whole_tile(&p, t))
                compute_panels(&p, &split, part, t, columns.end, true);
            else if (is_safe_tile(&p, t))
                compute_panels(&p, &split, part,
                               (tile){t.corner, t.rows, t.columns, t.pixels, true}, columns.end,
                               false);
            else
                compute_panels(&p, &split, part, t, columns.end, false);
        }
    }
}
#endif
