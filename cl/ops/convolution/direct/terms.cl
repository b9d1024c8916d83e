// The direct kernel's loops over the depth. The innermost, add_run, has four forms. All but the
// last are for depthwise layers, and load each part of the source once for all the sums that need
// it. The host defines:
//
//   TAPS, TAP_STRIDE     the window's length and stride along the tile's rows, if windows overlap
//   SHIFTS,              the window's length, stride and padding along the width, if the lanes run
//   SHIFT_STRIDE,        that way in whole and aligned vectors. The taps then share one load, which
//   SHIFT_PADDING        is shifted in registers
#include "cl/ops/convolution/direct/tile.cl"

#ifdef KERNEL_direct
// A tile's sums. With IS_LONG they are cut into chains, whose totals stay in private memory.
typedef struct {
    floats *recent;
    volatile floats *totals;
    int terms;
} chains;

INLINE void count_terms(chains *sums, int added) {
    if (!IS_LONG || (sums->terms += added) + added <= SHORTEST_CHAIN)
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

#if TAPS > 0
// Whether the window of a tile's row r has the j-th element of the source, counted from row 0's
// first.
INLINE bool has_tap(int r, int j) {
    return j >= r * TAP_STRIDE && j < r * TAP_STRIDE + TAPS;
}
#endif

#if SHIFTS > 0 && TAPS > 0
// Adds the terms of a whole window, going down the source's rows. A transpose's taps run backwards.
INLINE void add_run(const product *p, tile t, place at, bool is_whole, chains *sums) {
    place across = IS_FLIPPED ? -p->depth.step[0] : p->depth.step[0];
    place down = IS_FLIPPED ? -p->depth.step[1] : p->depth.step[1];
    if (IS_FLIPPED)
        at -= (SHIFTS - 1) * across + (TAPS - 1) * down;
    EACH(j, (SUM_ROWS - 1) * TAP_STRIDE + TAPS) {
        floats shifts[SHIFTS];
        load_shifts(p, at.IN_SOURCE + j * down.IN_SOURCE, at.X, is_within(p, 1, at.Y + j), shifts);
        EACH(r, SUM_ROWS) if (has_tap(r, j)) {
            index row = at.IN_FILTER + (j - r * TAP_STRIDE) * down.IN_FILTER;
            EACH(i, SHIFTS) {
                sums->recent[r] += shifts[i] * load_filter(p, t, 0, row + i * across.IN_FILTER, 1);
            }
        }
    }
    count_terms(sums, SHIFTS * TAPS);
}
#elif SHIFTS > 0
// Adds the weight gradient's terms along the width. The tile has a row for each tap.
INLINE void add_run(const product *p, tile t, place at, bool is_whole, chains *sums) {
    for (index i = 0; i < p->depth.extent[0]; i += WIDTH) {
        floats shifts[SHIFTS];
        load_shifts(p, at.IN_SOURCE + i * SHIFT_STRIDE, at.X + i * SHIFT_STRIDE, true, shifts);
        floats factor = load_filter(p, t, 0, at.IN_FILTER + i, WIDTH);
        EACH(r, SHIFTS) sums->recent[r] += factor * shifts[r];
        count_terms(sums, 1);
    }
}
#elif TAPS > 0
// Adds the terms along the tile's rows, going through the source instead of the window. A
// transpose's taps run backwards.
INLINE void add_run(const product *p, tile t, place at, bool is_whole, chains *sums) {
    place step = p->depth.step[INNER_DIGIT];
    if (IS_FLIPPED) {
        at += (TAPS - 1) * step;
        step = -step;
    }
    floats factors[TAPS * SUM_VECTORS];
    EACH(i, TAPS) EACH(v, SUM_VECTORS) {
        factors[i * SUM_VECTORS + v] = load_filter(p, t, v, at.IN_FILTER + i * step.IN_FILTER, 1);
    }
    EACH(j, (SUM_ROWS - 1) * TAP_STRIDE + TAPS) EACH(v, SUM_VECTORS) {
        floats value = 0;
        if (is_whole || is_within(p, TILE_DIGIT, (TILE_DIGIT ? at.Y : at.X) + j))
            value = load_source(p, t, v, at.IN_SOURCE + j * step.IN_SOURCE, at.X, 1);
        EACH(r, SUM_ROWS) if (has_tap(r, j)) {
            sums->recent[r * SUM_VECTORS + v] +=
                factors[(j - r * TAP_STRIDE) * SUM_VECTORS + v] * value;
        }
    }
    count_terms(sums, TAPS);
}
#else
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
#endif

INLINE void add_terms(const product *p, tile t, bool is_whole, chains *sums) {
    const numbering *depth = &p->depth;
    bool covers_two_digits = SHIFTS * TAPS > 0 || joins_taps(is_whole);
    index runs = covers_two_digits ? 1 : depth->extent[1 - INNER_DIGIT];
    for (index k = 0; k < depth->extent[3]; k++) {
        for (index j = 0; j < depth->extent[2]; j++) {
            place at = t.corner + k * depth->step[3] + j * depth->step[2];
            NO_UNROLL
            for (index i = 0; i < runs; i++, at += depth->step[1 - INNER_DIGIT])
                if (LANES_ALONG == ROW_LANES ? AXES == 2 || is_within(p, 2, at.Z)
                                             : is_within_outer_axes(p, at))
                    add_run(p, t, at, is_whole, sums);
        }
    }
}
#endif
