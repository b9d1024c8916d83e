// For problems where one tensor is dense down the rows instead of along them, as in a transposing
// copy. The host names it in TRANSPOSED, and says whether it IS_WRITTEN. Its elements move a square
// at a time, which is transposed in registers, so every access to memory is a full vector.
#include "cl/core/strided.cl"

#if defined(KERNEL_item_per_tile) || defined(KERNEL_item_per_square)
#include "cl/core/transpose.cl"

// Where one of a square's columns starts in the transposed tensor. Columns beyond the row's end
// repeat the last, so that loads stay in bounds.
INLINE global char *transposed_column(cursor corner, int column) {
    return address(at_column(corner, corner.column + min(column, corner.lanes - 1)), TRANSPOSED);
}

INLINE void load_square(cursor corner, int rows, floats *square) {
    UNROLL
    for (int i = 0; i < WIDTH; i++) {
        global const char *start = transposed_column(corner, i);
        square[i] = as_floats(convert(uint, rows == WIDTH
                                                ? load_adjacent(size_of(TRANSPOSED), start)
                                                : load_partial(size_of(TRANSPOSED), start, rows)));
    }
    transpose(square);
}

// A GPU must unroll the loops over a square to keep it in registers. A CPU is better off with less
// code.
#ifdef KERNEL_item_per_square
#define EACH_LINE(i, count)                                                                        \
    UNROLL                                                                                         \
    for (int i = 0; i < WIDTH; i++)                                                                \
        if (i < (count))
#else
#define EACH_LINE(i, count)                                                                        \
    NO_UNROLL                                                                                      \
    for (int i = 0; i < (count); i++)
#endif

INLINE void store_square(cursor corner, int rows, floats *square) {
    transpose(square);
    EACH_LINE(i, corner.lanes) {
        bits column = convert(lane_bits, as_uints(square[i]));
        if (rows == WIDTH)
            store_adjacent(size_of(TRANSPOSED), transposed_column(corner, i), column);
        else
            store_partial(size_of(TRANSPOSED), transposed_column(corner, i), rows, column);
    }
}

// Prefetches one cache line of each tensor in a square.
INLINE void prefetch_square(cursor corner, int line) {
    prefetch_to_l2(transposed_column(corner, line));
    UNROLL
    for (int t = 0; t < TENSOR_COUNT; t++)
        if (!(t == MAIN_OUTPUT ? STREAMING : 0) && spacing_of(t) == DENSE && has(corner, t))
            prefetch_to_l2(address(below(corner, line), t));
}

// Meanwhile it prefetches the square at `later`.
INLINE void apply_square(cursor corner, int rows, cursor later) {
    floats square[WIDTH];
    if (!IS_WRITTEN)
        load_square(corner, rows, square);
    EACH_LINE(r, rows) {
        cursor at = below(corner, r);
        at.staged = square + r;
        prefetch_square(later, r);
        apply(at);
    }
    if (IS_WRITTEN)
        store_square(corner, rows, square);
}

#ifdef KERNEL_item_per_square
// For GPUs. A work-item takes one square, and a work-group a tile of them, SQUARES_ACROSS wide. So
// 32 neighbours cover 8 squares in one direction and 4 in the other, and move runs on both sides.
KERNEL(item_per_square) {
    cursor origin = ORIGIN;
    index tiles_across = divide_up(column_count(origin), SQUARES_ACROSS * WIDTH);
    index number = (index)get_group_id(0) / tiles_across;
    band mine = band_at(origin, number, GROUP_SIZE / SQUARES_ACROSS * WIDTH);
    int r = (int)get_local_id(0) / SQUARES_ACROSS * WIDTH;
    index column = (((index)get_group_id(0) - number * tiles_across) * SQUARES_ACROSS +
                    (int)get_local_id(0) % SQUARES_ACROSS) *
                   WIDTH;
    if (r < mine.rows && column < column_count(origin))
        apply_square(at_vector(below(mine.top, r), column), min(mine.rows - r, WIDTH), origin);
}
#else
// The square that a work-item prefetches: two below, or else the one to the right. After the last
// column, that is the first of the next band.
INLINE cursor later_square(cursor corner, bool goes_across, int band_rows) {
    if (goes_across)
        return below(corner, 2 * WIDTH);
    bool is_last = corner.column + WIDTH >= column_count(corner);
    return at_vector(below(corner, is_last ? band_rows : 0), is_last ? 0 : corner.column + WIDTH);
}

// For CPUs. A work-item takes a tile of `tile_side` rows and columns, whose pages fit the TLB. It
// goes down each column of squares in turn. But where long rows are not whole vectors, neighbouring
// squares share cache lines, so it goes across.
ITEM_KERNEL(item_per_tile) {
    cursor origin = ORIGIN;
    index across = divide_up(column_count(origin), (index)split.tile_side);
    index number = item / across;
    band mine = band_at(origin, number, (index)split.tile_side);
    index first = (item - number * across) * (index)split.tile_side;
    int columns = (int)min(column_count(origin) - first, (index)split.tile_side);
    bool goes_across = column_count(origin) % WIDTH != 0 && column_count(origin) > 3 * WIDTH;
    for (int outer = 0; outer < (goes_across ? mine.rows : columns); outer += WIDTH) {
        for (int inner = 0; inner < (goes_across ? columns : mine.rows); inner += WIDTH) {
            int r = goes_across ? outer : inner;
            cursor corner = at_vector(below(mine.top, r), first + (goes_across ? inner : outer));
            corner.streaming = STREAMING;
            apply_square(corner, min(mine.rows - r, WIDTH),
                         later_square(corner, goes_across, mine.rows));
        }
    }
}
#endif
#endif
