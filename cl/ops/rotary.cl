// A row of the layout is one head, and a lane is one pair. The host makes an axis of heads with the
// same position the innermost, so a band of rows can share its sines, which cost more than the
// rest.
#include "cl/ops/rotary.h"

#define MAIN_OUTPUT Y
#include "cl/core/integers.cl"
#include "cl/core/strided.cl"
#include "cl/math/angles.cl"

// The cursor at a vector that stops short of `end`.
INLINE cursor at_lanes(cursor at, index column, index end) {
    at.column = column;
    at.lanes = (int)min(end - column, (index)WIDTH);
    return at;
}

INLINE rotation scaled_rotation(cursor at, index pair) {
    floats frequency = load(at_lanes(at, pair, (index)at.scalars->pairs), FREQUENCIES);
    rotation by = rotation_by(index_at(POSITIONS, at.row[POSITIONS]), frequency);
    float scale = at.scalars->scale;
    return (rotation){by.cosine * scale, by.sine * (at.scalars->inverse ? -scale : scale)};
}

INLINE void rotate_halves(cursor at, index pair, rotation by) {
    index pairs = (index)at.scalars->pairs;
    cursor first = at_lanes(at, pair, pairs);
    cursor second = at_column(first, pairs + pair);
    floats a = load(first, X);
    floats b = load(second, X);
    store(first, Y, a * by.cosine - b * by.sine);
    store(second, Y, a * by.sine + b * by.cosine);
}

// The pairs fill two vectors, of which the second may lie past the last pair.
INLINE void rotate_neighbours(cursor at, index pair, rotation by) {
    index end = 2 * (index)at.scalars->pairs;
    cursor first = at_lanes(at, 2 * pair, end);
    cursor second = at_lanes(at, 2 * pair + WIDTH, end);
    floats low = load(first, X);
    floats high = second.lanes > 0 ? load(second, X) : low;
#if WIDTH == 1
    floats a = low;
    floats b = high;
    low = a * by.cosine - b * by.sine;
    high = a * by.sine + b * by.cosine;
#else
    floats a = (floats)(low.even, high.even);
    floats b = (floats)(low.odd, high.odd);
    floats evens = a * by.cosine - b * by.sine;
    floats odds = a * by.sine + b * by.cosine;
    low.even = evens.lo;
    low.odd = odds.lo;
    high.even = evens.hi;
    high.odd = odds.hi;
#endif
    store(first, Y, low);
    if (second.lanes > 0)
        store(second, Y, high);
}

INLINE void rotate_vector(cursor at, index pair, rotation by) {
    if (at.scalars->interleaved)
        rotate_neighbours(at, pair, by);
    else
        rotate_halves(at, pair, by);
}

// `first` counts from the end of the pairs.
INLINE void copy_vector(cursor row, index first) {
    cursor at = at_vector(row, 2 * (index)row.scalars->pairs + first);
    store_bits(at, Y, load_bits(at, X));
}

#ifdef KERNEL_item_per_band
// Heads may lie far apart, as more streams than a CPU's prefetcher follows.
INLINE void prefetch_vectors(cursor row, index column) {
    enum { BYTES = 512 };
    EACH(v, 2) {
        prefetch_line(address(at_column(row, column + v * WIDTH), X) + BYTES);
        prefetch_line(address(at_column(row, column + v * WIDTH), Y) + BYTES);
    }
}

// For CPUs. A work-item keeps the sines for a whole head of the usual size, so that it reads and
// writes the band's rows in the order of their memory.
INLINE void rotate_band(band heads, index copied) {
    enum { HELD = 128 / WIDTH };
    index pairs = (index)heads.top.scalars->pairs;
    for (index first = 0; first < pairs; first += HELD * WIDTH) {
        int count = (int)min(divide_up(pairs - first, WIDTH), (index)HELD);
        rotation held[HELD];
        for (int i = 0; i < count; i++)
            held[i] = scaled_rotation(heads.top, first + i * WIDTH);
        for (int row = 0; row < heads.rows; row++)
            for (int i = 0; i < count; i++) {
                prefetch_vectors(below(heads.top, row), 2 * (first + i * WIDTH));
                rotate_vector(below(heads.top, row), first + i * WIDTH, held[i]);
            }
    }
    for (int row = 0; row < heads.rows; row++)
        for (index first = 0; first < copied; first += WIDTH)
            copy_vector(below(heads.top, row), first);
}

ITEM_KERNEL(item_per_band) {
    cursor origin = ORIGIN;
    index first = item * (index)split.bands_per_item;
    index end =
        min(first + (index)split.bands_per_item, count_bands(origin, (index)split.band_rows));
    for (index number = first; number < end; number++)
        rotate_band(band_at(origin, number, (index)split.band_rows), (index)split.copied);
}
#endif

// A work-item takes one vector of pairs, or of the elements after them, in each row of a band.
// Neighbours take neighbouring vectors.
INLINE void rotate_coalesced(cursor origin, index band_rows, index copied) {
    index turned = divide_up((index)origin.scalars->pairs, WIDTH);
    index per_band = turned + divide_up(copied, WIDTH);
    for (EACH_ITEM(task, count_bands(origin, band_rows) * per_band)) {
        band heads = band_at(origin, task / per_band, band_rows);
        index vector = task % per_band;
        if (vector < turned) {
            rotation by = scaled_rotation(heads.top, vector * WIDTH);
            for (int row = 0; row < heads.rows; row++)
                rotate_vector(below(heads.top, row), vector * WIDTH, by);
        } else {
            for (int row = 0; row < heads.rows; row++)
                copy_vector(below(heads.top, row), (vector - turned) * WIDTH);
        }
    }
}

#ifdef KERNEL_coalesced
// For GPUs.
KERNEL(coalesced) {
    rotate_coalesced(ORIGIN, (index)split.band_rows, (index)split.copied);
}
#endif

#ifdef KERNEL_plain
// For any problem, with one lane.
KERNEL(plain) {
    rotate_coalesced(ORIGIN, 1, (index)split.copied);
}
#endif
