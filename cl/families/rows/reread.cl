// The passes over a range of columns, for kernels that do not hold a row in registers. Each pass
// loads the range again, and relies on the cache to have it.
//
// A team's range is a whole number of vectors. That of a lone work-item, a team of one, need only
// be at least one vector long: its last vector steps back to end with the range, so a ragged row
// needs no scalar loop.
#include "cl/core/row_tiles.cl"
#include "cl/math/sums.cl"

#ifndef PREFETCH
#define PREFETCH 0
#endif
// The next row is prefetched during the writing, and during any pass that the operator names here.
// An operator that writes no elements prefetches what lies a little ahead in the same row instead.
#ifndef PREFETCHES_IN
#define PREFETCHES_IN(pass) 0
#endif
#define MAY_BE_RAGGED (TEAM == 1 && STEP > 1)

INLINE void prefetch_inputs(cursor at) {
    UNROLL
    for (int t = 0; t < TENSOR_COUNT; t++)
        if ((ROW_INPUTS >> t) & 1)
            prefetch_ahead(at, t);
}

// Prefetches the next row's inputs at this column. Memory would otherwise stand idle while a core
// computes on a row that it has in cache.
INLINE void prefetch_next_row(cursor at) {
    UNROLL
    for (int t = 0; t < TENSOR_COUNT; t++)
        if (PREFETCH && ((ROW_INPUTS >> t) & 1))
            prefetch_line(address(at, t) + byte_stride_of(at, t, INNER_ROW));
}

INLINE pair terms_at(int pass, cursor at, index column, summary row) {
    if (!WRITES_ELEMENTS && PREFETCH)
        prefetch_inputs(at_column(at, column));
    return terms(pass, load_element(at_column(at, column), row), row);
}

// From one of a work-item's vectors to its next.
enum { TEAM_STEP = TEAM * STEP };

// Additions into one accumulator would each wait for the one before, so four vectors at a time are
// first added as a tree.
#define ADDS_IN_FOURS (WIDTH > 1 && spacing_of(0) == DENSE)

INLINE pair two_terms_at(int pass, cursor at, index column, summary row) {
    return combine(REDUCTION(pass), terms_at(pass, at, column, row),
                   terms_at(pass, at, column + TEAM_STEP, row));
}

INLINE pair four_terms_at(int pass, cursor at, index column, summary row) {
    UNROLL
    for (int i = 0; i < 4; i++)
        if (PREFETCHES_IN(pass))
            prefetch_next_row(at_column(at, column + i * TEAM_STEP));
    return combine(REDUCTION(pass), two_terms_at(pass, at, column, row),
                   two_terms_at(pass, at, column + 2 * TEAM_STEP, row));
}

INLINE pair reduce_range(int pass, cursor at, range s, summary row) {
    long_sum so_far = {identity_of(REDUCTION(pass)), zero_pair()};
    if (skips(pass, row))
        return so_far.total;
    index last = s.end - STEP;
    index column = s.begin + member() * STEP;
    while (column <= last) {
        pair block = identity_of(REDUCTION(pass));
        index stop = min(last, column + ((ADDS_IN_FOURS ? 4 : 1) * BLOCK - 1) * TEAM_STEP);
        for (; ADDS_IN_FOURS && column + 3 * TEAM_STEP <= stop; column += 4 * TEAM_STEP)
            block = combine(REDUCTION(pass), block, four_terms_at(pass, at, column, row));
        for (; column <= stop; column += TEAM_STEP)
            block = combine(REDUCTION(pass), block, terms_at(pass, at, column, row));
        combine_block(REDUCTION(pass), &so_far, block);
    }
    if (!MAY_BE_RAGGED || column >= s.end)
        return so_far.total;
    return combine_overlapping(REDUCTION(pass), so_far.total, terms_at(pass, at, last, row),
                               (int)(column - last));
}

COLLECTIVE summary summarize_range(cursor at, range s, local packed_pair *exchange) {
    summary row = empty_summary();
    if (s.end > s.begin)
        row = begin_row(at);
    UNROLL
    for (int pass = 0; pass < PASSES; pass++) {
        pair mine = reduce_range(pass, at, s, row);
        row = conclude(pass, finish_pass(pass, mine, s.end - s.begin, exchange), row, at);
    }
    return row;
}

// begin_row, and a rare first pass by a lone work-item.
INLINE summary begin_alone(cursor at) {
    summary row = begin_row(at);
    if (RARE_PASSES == 0 || skips(0, row))
        return row;
    pair mine = reduce_range(0, at, (range){0, column_count(at)}, row);
    return conclude(0, finish_pass(0, mine, column_count(at), 0), row, at);
}

INLINE floats result_at(cursor at, index column, summary row) {
    at.column = column;
    return result(at, load_element(at, row), row);
}

// The vectors at the two ends overlap their neighbours. They are computed first and stored last,
// because the output may be the input.
INLINE void write_range(cursor at, range s, summary row) {
    if (!WRITES_ELEMENTS)
        return;
    index last = s.end - STEP;
    int head = MAY_BE_RAGGED ? columns_to_alignment(at_column(at, s.begin)) : 0;
    bool has_tail = MAY_BE_RAGGED && (s.end - s.begin - head) % STEP != 0;
    floats at_head = head > 0 ? result_at(at, s.begin, row) : (floats)(0);
    floats at_tail = has_tail ? result_at(at, last, row) : (floats)(0);

    cursor body = at;
    body.streaming = STREAMING;
    for (body.column = s.begin + head + member() * STEP; body.column <= last;
         body.column += TEAM_STEP) {
        prefetch_next_row(body);
        store(body, MAIN_OUTPUT, result_at(at, body.column, row));
    }
    if (head > 0)
        store(at_column(at, s.begin), MAIN_OUTPUT, at_head);
    if (has_tail)
        store(at_column(at, last), MAIN_OUTPUT, at_tail);
}

// All passes over a row, and its results.
COLLECTIVE void reread_row(cursor at, local packed_pair *exchange) {
    range all = {0, column_count(at)};
    summary row = summarize_range(at, all, exchange);
    write_range(at, all, row);
    if (member() == 0)
        end_row(at, row);
}
