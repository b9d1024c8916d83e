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
//
// If the windows of a tile's rows overlap, the host defines TAPS and TAP_STRIDE, the window's
// length and stride in that direction. Each vector of the source is then loaded once for all rows.
// If lanes along the width make whole, aligned vectors, it defines SHIFTS, SHIFT_STRIDE and
// SHIFT_PADDING, the same for the width. The taps then share one load, shifted in registers.
#include "cl/ops/convolution/vectors.cl"

#ifdef KERNEL_direct
#ifndef TAPS
#define TAPS 0
#endif
#ifndef SHIFTS
#define SHIFTS 0
#endif

enum {
    TILE_DIGIT = LANES_ALONG == ROW_LANES,
    INNER_DIGIT = TAPS > 0 ? TILE_DIGIT : 0, // Of the depth, for the innermost loop.
    VECTOR_COLUMNS = LANES_ALONG == COLUMN_LANES ? WIDTH : 1,
    TILE_COLUMNS = SUM_VECTORS * VECTOR_COLUMNS,
    DEPTH_STEP = LANES_ALONG == DEPTH_LANES ? WIDTH : 1
};

// Where a tile starts, and how much of it exists. With IS_RAGGED, that may not be all its columns.
typedef struct {
    place corner;
    int rows;
    index columns, pixels;
    bool is_safe; // All its vectors of pixels can be overread.
} tile;

INLINE index columns_of_vector(tile t, int v) {
    return IS_RAGGED ? t.columns - v * VECTOR_COLUMNS : VECTOR_COLUMNS;
}

// `steps` of the depth's innermost digit are left.
INLINE floats load_filter(const product *p, tile t, int v, index first, index steps) {
    index column_step = LANES_ALONG == COLUMN_LANES ? known_step(FILTER, p->column_step.IN_FILTER)
                                                    : p->column_step.IN_FILTER;
    global const char *start = element_at(p, FILTER, first + v * VECTOR_COLUMNS * column_step);
    if (LANES_ALONG == COLUMN_LANES)
        return load_run(FILTER, start, column_step, PANEL > 0 ? WIDTH : columns_of_vector(t, v));
    if (columns_of_vector(t, v) <= 0)
        return 0;
    if (LANES_ALONG == DEPTH_LANES && steps < WIDTH && spacing_of(FILTER) == DENSE &&
        first + v * column_step + WIDTH <= (index)p->at.scalars->filter_end)
        return lane_numbers() < (int)steps ? load_full_vector(FILTER, start) : (floats)(0);
    if (LANES_ALONG == DEPTH_LANES)
        return load_run(FILTER, start, known_step(FILTER, p->depth.step[0].IN_FILTER), steps);
    return load_scalar(FILTER, start, 0);
}

INLINE floats load_source(const product *p, tile t, int v, index first, index x, index steps) {
    index column_step = !DEPTHWISE                    ? 0
                        : LANES_ALONG == COLUMN_LANES ? known_step(SOURCE, p->column_step.IN_SOURCE)
                                                      : p->column_step.IN_SOURCE;
    first += v * VECTOR_COLUMNS * column_step;
    if (DEPTHWISE && columns_of_vector(t, v) <= 0)
        return 0;
    if (LANES_ALONG == ROW_LANES)
        return load_pixels(p, first, x, p->rows.step[0], WIDTH, t.is_safe);
    if (LANES_ALONG == DEPTH_LANES)
        return load_pixels(p, first, x, p->depth.step[0], steps, t.is_safe);
    return DEPTHWISE ? load_channels(p, first, column_step, columns_of_vector(t, v))
                     : (floats)(load_scalar(SOURCE, p->at.row[SOURCE], first));
}

// Whether a row of the tile exists and has a term here, as far as load_pixels does not tell.
INLINE bool has_term(const product *p, tile t, int r, index x, index y) {
    place down = p->rows.step[TILE_DIGIT];
    return r < t.rows && (LANES_ALONG == COLUMN_LANES
                              ? is_within(p, 0, x + r * down.X)
                              : LANES_ALONG == DEPTH_LANES || is_within(p, 1, y + r * down.Y));
}

#if SHIFTS > 0
// The source's vector for each tap along the width, if `is_wanted`. The first tap starts at x.
INLINE void load_shifts(const product *p, index first, index x, bool is_wanted, floats *shifts) {
    enum { WHOLE = SHIFT_STRIDE * WIDTH, LENGTH = WHOLE - SHIFT_STRIDE + SHIFTS };
    float line[WHOLE + SHIFTS];
    EACH(i, LENGTH) if (i < SHIFT_PADDING || i >= SHIFT_PADDING + WHOLE) {
        line[i] = is_wanted && is_within(p, 0, x + i)
                      ? load_scalar(SOURCE, p->at.row[SOURCE], first + i)
                      : 0;
    }
    EACH(v, SHIFT_STRIDE) {
        int i = SHIFT_PADDING + v * WIDTH;
        store_vector(private, float, line + i,
                     is_wanted && is_within(p, 0, x + i)
                         ? load_full_vector(SOURCE, element_at(p, SOURCE, first + i))
                         : (floats)(0));
    }
    EACH(tap, SHIFTS) {
        float each[WIDTH];
        EACH(lane, WIDTH) each[lane] = line[tap + lane * SHIFT_STRIDE];
        shifts[tap] = load_vector(private, float, each);
    }
}
#endif

// A tile's sums. With IS_LONG they are cut into chains, whose totals stay in private memory.
typedef struct {
    floats *recent;
    volatile floats *totals;
    int terms;
} chains;

INLINE void count_terms(chains *sums, int added) {
    if (!IS_LONG || (sums->terms += added) + added <= CHAIN_LENGTH(0))
        return;
    sums->terms = 0;
    EACH(i, SUM_ROWS * SUM_VECTORS) {
        sums->totals[i] += sums->recent[i];
        sums->recent[i] = 0;
    }
}

// With JOINS_TAPS, the channels of a window's pixels follow one another in both tensors. Where no
// pixel needs a test, they are then one run.
INLINE bool joins_taps(bool is_whole) {
    return JOINS_TAPS && is_whole;
}

// Adds the terms along the depth's innermost digit.
INLINE void add_run(const product *p, tile t, place at, bool is_whole, chains *sums) {
    place step = p->depth.step[0];
    index length = p->depth.extent[0] * (joins_taps(is_whole) ? p->depth.extent[1] : 1);
    NO_UNROLL
    for (index i = 0; i < length; i += DEPTH_STEP) {
        index steps = length - i;
        index x = at.X + i * step.X;
        floats factors[SUM_VECTORS];
        EACH(v, SUM_VECTORS) {
            factors[v] = load_filter(p, t, v, at.IN_FILTER + i * step.IN_FILTER, steps);
        }
        EACH(r, SUM_ROWS) if (is_whole || has_term(p, t, r, x, at.Y)) {
            place down = p->rows.step[TILE_DIGIT];
            EACH(v, SUM_VECTORS) {
                sums->recent[r * SUM_VECTORS + v] +=
                    factors[v] * load_source(p, t, v,
                                             at.IN_SOURCE + i * step.IN_SOURCE + r * down.IN_SOURCE,
                                             x + r * down.X, steps);
            }
        }
        count_terms(sums, 1);
    }
}

#if SHIFTS > 0 && TAPS > 0
// The same for a whole window. A transpose's taps run backwards.
INLINE void slide_shifts(const product *p, tile t, place at, bool is_whole, chains *sums) {
    place across = IS_FLIPPED ? -p->depth.step[0] : p->depth.step[0];
    place down = IS_FLIPPED ? -p->depth.step[1] : p->depth.step[1];
    if (IS_FLIPPED)
        at -= (SHIFTS - 1) * across + (TAPS - 1) * down;
    EACH(j, (SUM_ROWS - 1) * TAP_STRIDE + TAPS) {
        floats shifts[SHIFTS];
        load_shifts(p, at.IN_SOURCE + j * down.IN_SOURCE, at.X, is_within(p, 1, at.Y + j), shifts);
        EACH(r, SUM_ROWS) EACH(i, SHIFTS) if (j >= r * TAP_STRIDE && j < r * TAP_STRIDE + TAPS) {
            sums->recent[r] += shifts[i] * load_filter(p, t, 0,
                                                       at.IN_FILTER + i * across.IN_FILTER +
                                                           (j - r * TAP_STRIDE) * down.IN_FILTER,
                                                       1);
        }
    }
    count_terms(sums, SHIFTS * TAPS);
}
#define add_run slide_shifts
#elif SHIFTS > 0
// The same for the weight gradient, whose tile has a row for each tap.
INLINE void add_shifts(const product *p, tile t, place at, bool is_whole, chains *sums) {
    for (index i = 0; i < p->depth.extent[0]; i += WIDTH) {
        floats shifts[SHIFTS];
        load_shifts(p, at.IN_SOURCE + i * SHIFT_STRIDE, at.X + i * SHIFT_STRIDE, true, shifts);
        floats factor = load_filter(p, t, 0, at.IN_FILTER + i, WIDTH);
        EACH(r, SHIFTS) sums->recent[r] += factor * shifts[r];
        count_terms(sums, 1);
    }
}
#define add_run add_shifts
#elif TAPS > 0
// The same, going through the source instead of the window. A transpose's taps run backwards.
INLINE void slide_window(const product *p, tile t, place at, bool is_whole, chains *sums) {
    place step = p->depth.step[INNER_DIGIT];
    if (IS_FLIPPED) {
        at += (TAPS - 1) * step;
        step = -step;
    }
    floats factors[TAPS * SUM_VECTORS];
    EACH(i, TAPS) EACH(v, SUM_VECTORS) {
        factors[i * SUM_VECTORS + v] =
            load_filter(p, t, v,
                        at.IN_FILTER + i * (PANEL > 0 && !TILE_DIGIT ? (IS_FLIPPED ? -PANEL : PANEL)
                                                                     : step.IN_FILTER),
                        1);
    }
    EACH(j, (SUM_ROWS - 1) * TAP_STRIDE + TAPS) EACH(v, SUM_VECTORS) {
        floats value = 0;
        if (is_whole || is_within(p, TILE_DIGIT, (TILE_DIGIT ? at.Y : at.X) + j))
            value = load_source(p, t, v, at.IN_SOURCE + j * step.IN_SOURCE, at.X, 1);
        EACH(r, SUM_ROWS) if (j >= r * TAP_STRIDE && j < r * TAP_STRIDE + TAPS) {
            sums->recent[r * SUM_VECTORS + v] +=
                factors[(j - r * TAP_STRIDE) * SUM_VECTORS + v] * value;
        }
    }
    count_terms(sums, TAPS);
}
#define add_run slide_window
#endif

INLINE void add_terms(const product *p, tile t, bool is_whole, chains *sums) {
    const numbering *depth = &p->depth;
    for (index k = 0; k < depth->extent[3]; k++) {
        for (index j = 0; j < depth->extent[2]; j++) {
            place at = t.corner + k * depth->step[3] + j * depth->step[2];
            NO_UNROLL
            for (index i = 0; i < (joins_taps(is_whole) || (SHIFTS > 0 && TAPS > 0)
                                       ? 1
                                       : depth->extent[1 - INNER_DIGIT]);
                 i++, at += depth->step[1 - INNER_DIGIT])
                if (LANES_ALONG == ROW_LANES ? AXES == 2 || is_within(p, 2, at.Z)
                                             : is_within_outer_axes(p, at))
                    add_run(p, t, at, is_whole, sums);
        }
    }
}

// Whether has_term holds everywhere, so that a CPU can leave it out.
INLINE bool is_whole_tile(const product *p, tile t) {
    if (!FOR_CPU || LANES_ALONG != COLUMN_LANES || t.rows < SUM_ROWS)
        return false;
    index reach = (p->depth.extent[ALONG_PLAIN] - 1) * p->depth.step[ALONG_PLAIN].X;
    return t.corner.X + min(reach, (index)0) >= 0 &&
           is_within(p, 0, t.corner.X + (SUM_ROWS - 1) * p->rows.step[0].X + max(reach, (index)0));
}

INLINE bool is_safe_tile(const product *p, tile t) {
    index least = t.corner.IN_SOURCE;
    index greatest = least;
    EACH(d, AXES + 2) {
        index reach =
            d <= AXES ? (p->depth.extent[min(d, AXES)] - 1) * p->depth.step[min(d, AXES)].IN_SOURCE
                      : (SUM_ROWS - 1) * p->rows.step[TILE_DIGIT].IN_SOURCE;
        least += min(reach, (index)0);
        greatest += max(reach, (index)0);
    }
    return LANES_ALONG != COLUMN_LANES && SHIFTS == 0 && DEPTHWISE && SUM_VECTORS == 1 &&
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
    enum { LINE = 16, SHARE = SUM_ROWS * TILE_COLUMNS };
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
    place first = t.corner;
    place step = at_panel(p, TILE_COLUMNS, (index)split->panel_pitch) - at_panel(p, 0, 0);
    for (index done = 0;
         done == 0 || (FOR_CPU && LANES_ALONG == COLUMN_LANES && t.columns > p->columns - end);
         done++) {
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
        MAY_SPLIT && LANES_ALONG == DEPTH_LANES ? take_digit(&number, (index)split.parts) : 0;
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
    if (MAY_SPLIT && LANES_ALONG != DEPTH_LANES)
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
