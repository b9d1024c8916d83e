// Cutting the rows into row tiles and bands, and a length into parts.
#include "cl/core/access.cl"

// A row tile is the rows that a work-item handles at once: one row if the lanes run along it, and
// otherwise a row for each lane.
INLINE index count_row_tiles(cursor origin) {
    index rows = row_count(origin);
    index height = extent_of(origin, INNER_ROW);
    return LANES_ARE_ROWS && rows > 0 ? rows / height * divide_up(height, WIDTH) : rows;
}

INLINE cursor at_row_tile(cursor origin, index tile) {
    if (!LANES_ARE_ROWS)
        return at_row(origin, tile);
    index height = extent_of(origin, INNER_ROW);
    index outer = ONE_ROW_AXIS ? 0 : tile / divide_up(height, WIDTH);
    index first = (tile - outer * divide_up(height, WIDTH)) * WIDTH;
    origin.lanes = (int)min(height - first, (index)WIDTH);
    return at_row(origin, outer * height + first);
}

// The cursor some rows further along the innermost row axis.
INLINE cursor below(cursor at, index rows) {
    UNROLL
    for (int t = 0; t < TENSOR_COUNT; t++)
        at.row[t] += (long)(rows * stride_of(at, t, INNER_ROW)) * size_of(t);
    at.row_number += rows;
    return at;
}

// The cursor at a vector that may reach past the end of the row.
INLINE cursor at_vector(cursor at, index column) {
    at.column = column;
    at.lanes = (int)min(column_count(at) - column, (index)WIDTH);
    return at;
}

// A band is consecutive rows of the innermost row axis. That axis is cut into bands of a given
// height, of which the last may have fewer rows.
typedef struct {
    cursor top;
    index first; // The top row's index on that axis.
    int rows;
} band;

INLINE index bands_per_axis(cursor origin, index height) {
    return divide_up(extent_of(origin, INNER_ROW), height);
}

INLINE index count_bands(cursor origin, index height) {
    return row_count(origin) / extent_of(origin, INNER_ROW) * bands_per_axis(origin, height);
}

INLINE band band_at(cursor origin, index number, index height) {
    index extent = extent_of(origin, INNER_ROW);
    index outer = number / bands_per_axis(origin, height);
    index first = (number - outer * bands_per_axis(origin, height)) * height;
    return (band){at_row(origin, outer * extent + first), first, (int)min(extent - first, height)};
}

// One of `parts` nearly equal parts of a length. It may be empty.
INLINE range part_of(index length, index part, index parts) {
    index each = divide_up(length, parts);
    return (range){min(part * each, length), min(part * each + each, length)};
}
