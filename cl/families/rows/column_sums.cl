// For row operators that also sum one or two terms down each column, as the gradients of weights
// do. COLUMN_SUMS says how many.
//
// Rows are cut into bands. Each band's sums go to scratch, as two rows of floats, and add_bands
// adds those up in a fixed order. So there are no atomics, and every run gives the same bits.
#include "cl/families/rows/rows.cl"

#include "cl/math/sums.cl"

// The operator defines these two. column_terms may use the first entry of a rare pass's summary.
INLINE pair column_terms(element e, summary row);
INLINE void store_column_sums(cursor at, pair sums);

INLINE global float *bands_in(cursor at) {
    return (global float *)at.scratch;
}

INLINE global float *band_sums(global float *scratch, index band, cursor at) {
    return scratch + MOST_COLUMN_SUMS * (long)band * column_count(at) + at.column;
}

INLINE floats load_floats(global const float *from, int lanes) {
    if (lanes == WIDTH)
        return load_vector(global, float, from);
    return decode(OCELLUS_F32, load_partial(sizeof(float), (global const char *)from, lanes));
}

INLINE pair load_band(global float *scratch, index band, cursor at) {
    global const float *first = band_sums(scratch, band, at);
    return (pair){load_floats(first, at.lanes),
                  COLUMN_SUMS > 1 ? load_floats(first + column_count(at), at.lanes) : (floats)(0)};
}

INLINE void store_floats(global float *to, int lanes, floats value) {
    if (lanes == WIDTH)
        store_vector(global, float, to, value);
    else
        store_partial(sizeof(float), (global char *)to, lanes, encode(OCELLUS_F32, value));
}

INLINE void store_band(global float *scratch, index band, cursor at, pair sums) {
    global float *first = band_sums(scratch, band, at);
    store_floats(first, at.lanes, sums.first);
    if (COLUMN_SUMS > 1)
        store_floats(first + column_count(at), at.lanes, sums.second);
}

INLINE global float *saved_first_pass(cursor at, work_split split) {
    return band_sums(bands_in(at), (index)split.bands, at_column(at, 0)) + at.row_number;
}

#ifdef KERNEL_first_pass
// Saves each row's entry for sum_columns, in scratch after the bands. A team takes a row tile.
KERNEL(first_pass) {
    DECLARE_EXCHANGE;
    cursor origin = ORIGIN;
    cursor at = at_row_tile(origin, min(team_number(), count_row_tiles(origin) - 1));
    summary row = begin_row(at);
    pair mine = reduce_range(0, at, (range){0, column_count(at)}, row);
    row = conclude(0, finish_pass(0, mine, column_count(at), exchange), row, at);
    if (member() == 0 && team_number() < count_row_tiles(origin))
        store_floats(saved_first_pass(at, split), LANES_ARE_ROWS ? at.lanes : 1, row.of[0]);
}
#endif

#ifdef KERNEL_sum_columns
// What column_terms must know of a row.
INLINE summary know_row(cursor at, work_split split) {
    if (FIRST_PASS == OWN_PASS) {
        at.lanes = LANES_ARE_ROWS ? at.lanes : WIDTH;
        return begin_alone(at);
    }
    summary row = begin_row(at);
    global const float *saved = saved_first_pass(at, split);
    if (FIRST_PASS == SAVED_PASS)
        row.of[0] = LANES_ARE_ROWS ? load_floats(saved, at.lanes) : (floats)(*saved);
    return row;
}

// The column sums alone, unfused, for any layout. A work-item sums one vector of columns down a
// band of `tiles_per_item` row tiles. A single band needs no scratch, and goes straight to the
// outputs.
KERNEL(sum_columns) {
    cursor origin = ORIGIN;
    index columns = column_count(origin);
    index tiles = count_row_tiles(origin);
    index bands = max(divide_up(tiles, (index)split.tiles_per_item), (index)1);
    index per_band = divide_up(columns, STEP);
    for (EACH_ITEM(item, bands * per_band)) {
        index band = item / per_band;
        cursor top = at_column(origin, (item - band * per_band) * STEP);
        top.lanes = (int)min(columns - top.column, (index)STEP);
        long_sum sum = ZERO_SUM;
        index end = min(tiles, (band + 1) * (index)split.tiles_per_item);
        for (index tile = band * (index)split.tiles_per_item; tile < end;) {
            pair block = zero_pair();
            for (index stop = min(end, tile + BLOCK); tile < stop; tile++) {
                cursor at = at_row_tile(top, tile);
                summary row = know_row(at, split);
                block = add_pairs(
                    block, keep_lanes(column_terms(load_element(at, row), row), 0, at.lanes));
            }
            add_block(&sum, block);
        }
        pair sums = LANES_ARE_ROWS ? reduce_lanes(SUM, sum.total) : sum.total;
        if (bands == 1)
            store_column_sums(top, sums);
        else
            store_band(bands_in(origin), band, top, sums);
    }
}
#endif

#ifdef KERNEL_item_per_band
INLINE void add_to_band(global float *sums, cursor at, pair terms, int from_lane) {
    pair added = keep_lanes(terms, from_lane, WIDTH);
    store_band(sums, 0, at, add_pairs(load_band(sums, 0, at), added));
}

// Fused, for CPUs. A work-item takes a band of `tiles_per_item` rows through the pipeline, and the
// last pass over each row also adds its terms to the band's sums, which stay in the cache. So the
// inputs come from memory once.
ITEM_KERNEL(item_per_band) {
    cursor origin = ORIGIN;
    index band = item;
    range rows = my_tiles(origin, split, band);
    index columns = column_count(origin);
    if (rows.begin >= rows.end)
        return;
    for (index column = 0; column < columns; column += WIDTH)
        store_band(bands_in(origin), band, at_column(origin, min(column, columns - WIDTH)),
                   zero_pair());
    pipe_rows(origin, rows, band_sums(bands_in(origin), band, origin));
}
#endif

#ifdef KERNEL_group_per_band
// Fused, for GPUs. A team takes a band of `tiles_per_item` rows. Each member sees the same columns
// in every row, so it keeps their sums in registers too.
KERNEL(group_per_band) {
    DECLARE_EXCHANGE;
    cursor origin = ORIGIN;
    index rows = row_count(origin);
    index first = team_number() * (index)split.tiles_per_item;
    pair sums[HELD];
    UNROLL
    for (int i = 0; i < HELD; i++)
        sums[i] = zero_pair();
    for (index turn = 0; turn < (index)split.tiles_per_item; turn++) {
        cursor at = at_row(origin, min(first + turn, rows - 1));
        index end = first + turn < rows ? column_count(origin) : 0;
        element held[HELD];
        summary row = hold_and_summarize(at, end, held, exchange);
        EACH_HELD(i, end) {
            sums[i] = add_pairs(sums[i], column_terms(held[i], row));
        }
        write_held(at, end, held, row);
    }
    EACH_HELD(i, first < rows ? column_count(origin) : 0) {
        store_band(bands_in(origin), team_number(), at_column(origin, held_column(i)), sums[i]);
    }
}
#endif

#ifdef KERNEL_add_bands
// A team adds up one vector of columns over all the bands. Where a team has several members, WIDTH
// is 1, since reduce_team exchanges only one lane.
KERNEL(add_bands) {
    DECLARE_EXCHANGE;
    cursor origin = ORIGIN;
    cursor at = at_column(origin, team_number() * WIDTH);
    at.lanes = (int)min(column_count(origin) - at.column, (index)WIDTH);
    long_sum sum = ZERO_SUM;
    for (index band = member(); band < (index)split.bands && at.lanes > 0; band += TEAM)
        add_block(&sum, load_band(bands_in(origin), band, at));
    pair sums = reduce_team(SUM, sum.total, exchange);
    if (at.lanes > 0 && member() == 0)
        store_column_sums(at, sums);
}
#endif
