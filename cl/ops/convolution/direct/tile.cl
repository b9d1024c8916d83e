// A tile of the direct kernel, and the loads of its factors.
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

INLINE bool lanes_run_along(int way) {
    return LANES_ALONG == way;
}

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
    return r < t.rows && (lanes_run_along(COLUMN_LANES)
                              ? is_within(p, 0, x + r * down.X)
                              : lanes_run_along(DEPTH_LANES) || is_within(p, 1, y + r * down.Y));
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
#endif
