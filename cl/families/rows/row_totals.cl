// For row operators that only reduce, in one pass, and write one element for each row in end_row.
// Their summary is the pair that they reduce. They have the kernels of cl/families/rows/rows.cl,
// and two more.
#define PASSES 1
#define WRITES_ELEMENTS 0
#include "cl/families/rows/rows.cl"

INLINE summary begin_row(cursor at) {
    return empty_summary();
}

INLINE pair terms_of_part(int pass, summary part, summary row) {
    return (pair){part.of[0], part.of[1]};
}

INLINE summary conclude(int pass, pair reduced, summary row, cursor at) {
    return (summary){{reduced.first, reduced.second}};
}

INLINE floats result(cursor at, element e, summary row) {
    return 0;
}

#if defined(KERNEL_across_rows) || defined(KERNEL_along_runs)
#if LANES_ARE_ROWS
// The columns that are read side by side, while later ones are prefetched.
#define STREAMS 8
#define COLUMNS_AT_ONCE STREAMS

INLINE pair reduce_streams(cursor at, index column, int lanes) {
    enum { LEAST_BYTES_AHEAD = 2048 };
    long step = STREAMS * byte_stride_of(at, 0, INNER_COLUMN);
    long ahead = step < 0 ? step : max(step, (long)LEAST_BYTES_AHEAD);
    pair block = identity_of(REDUCTION(0));
    at.lanes = lanes;
    EACH(i, STREAMS) {
        prefetch_line(address(at_column(at, column + i), 0) + ahead);
        block = combine(REDUCTION(0), block, terms_at(0, at, column + i, begin_row(at)));
    }
    return block;
}

// Full vectors have a loop of their own, which so tests nothing. A CPU has one for partial vectors
// too, since with few rows those are much of the work.
INLINE pair reduce_columns(cursor at, index column, index end) {
    bool has_all_streams = spacing_of(0) == DENSE && column + STREAMS <= end;
    if (has_all_streams && at.lanes == WIDTH)
        return reduce_streams(at, column, WIDTH);
    if (has_all_streams && FOR_CPU)
        return reduce_streams(at, column, at.lanes);
    pair block = identity_of(REDUCTION(0));
    for (end = min(end, column + STREAMS); column < end; column++)
        block = combine(REDUCTION(0), block, terms_at(0, at, column, begin_row(at)));
    return block;
}
#else
// Here a step reduces one whole run of the innermost column axis. The kernel is built as if that
// were the only column axis, so the offset of the outer ones is added by hand.
#define COLUMNS_AT_ONCE extent_of(origin, INNER_COLUMN)

INLINE pair reduce_columns(cursor at, index column, index end) {
    at.row[0] += (long)elements_along_columns(at, 0, column) * size_of(0);
    return reduce_range(0, at, (range){0, extent_of(at, INNER_COLUMN)}, begin_row(at));
}
#endif

// Stores each row's pair in scratch, as the summary of a part that finish_parts will merge.
INLINE void store_summaries(cursor at, pair reduced, index part, index parts) {
    float each[2][WIDTH];
    store_vector(private, float, each[0], reduced.first);
    store_vector(private, float, each[1], reduced.second);
    UNROLL
    for (int lane = 0; lane < WIDTH; lane++)
        if (lane < (LANES_ARE_ROWS ? at.lanes : 1))
            vstore2((float2)(each[0][lane], each[1][lane]), 0,
                    (global float *)at.scratch +
                        SUMMARY_FLOATS * ((long)(at.row_number + lane) * parts + part));
}

// A work-item takes `length` columns of a span, which is SPAN_TILES consecutive row tiles.
INLINE void reduce_span(cursor origin, index length, index item) {
    index tiles = count_row_tiles(origin);
    index spans = divide_up(tiles, SPAN_TILES);
    index parts = max(column_count(origin) / length, (index)1);
    index part = item / spans;
    if (part >= parts)
        return;
    index first = (item - part * spans) * SPAN_TILES;
    int count = SPAN_TILES == 1 ? 1 : (int)min(tiles - first, (index)SPAN_TILES);
    range mine = columns_of_part(part, parts, length, column_count(origin));
    long_sum so_far[SPAN_TILES];
    for (int i = 0; i < count; i++)
        so_far[i] = (long_sum){identity_of(REDUCTION(0)), zero_pair()};
    for (index column = mine.begin; column < mine.end; column += COLUMNS_AT_ONCE)
        for (int i = 0; i < count; i++)
            combine_block(REDUCTION(0), &so_far[i],
                          reduce_columns(at_row_tile(origin, first + i), column, mine.end));
    for (int i = 0; i < count; i++) {
        cursor at = at_row_tile(origin, first + i);
        pair reduced = finish_pass(0, so_far[i].total, mine.end - mine.begin, 0);
        if (parts == 1)
            end_row(at, conclude(0, reduced, begin_row(at), at));
        else
            store_summaries(at, reduced, part, parts);
    }
}
#endif

#ifdef KERNEL_across_rows
// For rows that lie side by side, as in a sum over a matrix's first axis. On a GPU a span is one
// row tile, so neighbouring work-items read neighbouring elements. On a CPU it is enough rows to
// fill about a page of memory in each column, which a work-item reads from end to end.
ITEM_KERNEL(across_rows) {
    reduce_span(ORIGIN, (index)split.part_length, item);
}
#endif

#ifdef KERNEL_along_runs
// For CPUs, where the runs of neighbouring rows lie side by side, as in a sum for each channel of
// NCHW. The lanes are along a run.
ITEM_KERNEL(along_runs) {
    reduce_span(ORIGIN, (index)split.part_length, item);
}
#endif
