// The kernels for NCHW, whose lanes run along the width. There each lane has other taps, so a row
// takes two steps. The first combines the source's rows, with whole vectors, into one line in fast
// memory. The second combines the line's columns. A source element is thus loaded once for each
// row of the result that needs it, whatever the stride and the window's width.
//
// Rows are cut into strips whose lines fit. The host defines LINE_LENGTH, the elements that the
// lines of one channel may have.

// Here rows are numbered by image, block of HELD channels, depth and height. The last block moves
// back to end with the last channel.
INLINE place place_of_block_row(cursor origin, index row, divisor blocks) {
    place at = place_of_row(origin, row);
    index image = at.image;
    index channel = take_digit(&image, blocks) * HELD;
    at.image = image;
    at.channel = min(channel, column_count(origin) - HELD);
    at.repeated = (int)(channel - at.channel);
    return at;
}

INLINE tile strip_at(cursor origin, work_split split, index number) {
    return tile_at(origin, split, number, count_rows(origin) * (index)split.blocks.value, WIDTH);
}

// The vector at a column of a row of `length`. Unless vectors are aligned, the last one moves back
// to end with the row.
INLINE place at_vector_of_row(place at, index column, index length) {
    at.column = ALIGNED ? column : max(min(column, length - WIDTH), (index)0);
    at.lanes = (int)min(length - at.column, (index)WIDTH);
    return at;
}

// The source's columns that the result's `columns` need. They begin with a whole vector.
INLINE range columns_of_line(const axis_map *axis, range columns) {
    index begin = taps_of(axis, columns.begin).bounds.begin;
    index last_vector = max(source_extent(axis) - WIDTH, (index)0);
    return (range){ALIGNED ? begin / WIDTH * WIDTH : min(begin, last_vector),
                   taps_of(axis, columns.end - 1).bounds.end};
}

// The first step. For SUM_OF_WINS it adds, in each column of dy, the windows whose winner is in the
// result's row. Those have the same elements in that row, so they agree on the winner's column,
// which stays as the rank.
INLINE void combine_rows(cursor origin, place at, axis_taps rows, partial_results *line) {
    combine_taps(origin, at, rows, (axis_taps){adjacent_taps(at.column, at.column + 1), 0}, line);
}

// One tap for each lane of a result vector.
typedef struct {
    ints column; // In the line, or -1 for a lane that has fewer taps.
    ints exists; // Whether the column is not -1, as a comparison gives it.
    ints rank;
    floats weight;
} lane_taps;

// The taps of each lane. Lanes past the row's end repeat the last column.
typedef struct {
    index column[WIDTH], first[WIDTH], count[WIDTH], step, most;
    float divisor[WIDTH];
} lane_lists;

// A CPU lists taps once for many rows, so its code for that need not be unrolled.
#if ALIGNED
#define EACH_LANE(lane) EACH(lane, WIDTH)
#else
#define EACH_LANE(lane)                                                                            \
    NO_UNROLL                                                                                      \
    for (int lane = 0; lane < WIDTH; lane++)
#endif

INLINE void list_lanes(const axis_map *axis, place at, lane_lists *lists) {
    lists->most = 0;
    EACH_LANE(lane) {
        lists->column[lane] = at.column + min(lane, at.lanes - 1);
        tap_list taps = taps_of(axis, lists->column[lane]);
        lists->first[lane] = taps.first;
        lists->count[lane] = taps.count;
        lists->divisor[lane] = taps.divisor;
        lists->step = taps.step;
        lists->most = max(lists->most, taps.count);
    }
}

INLINE lane_taps nth_taps(const axis_map *axis, const lane_lists *lists, index n,
                          index line_begin) {
    int column[WIDTH], rank[WIDTH];
    float weight[WIDTH];
    EACH_LANE(lane) {
        index source = lists->first[lane] + n * lists->step;
        bool exists = n < lists->count[lane];
        tap its = tap_at(axis, lists->column[lane], exists ? source : lists->first[lane]);
        column[lane] = exists ? (int)(source - line_begin) : -1;
        rank[lane] = exists ? its.rank : -1;
        weight[lane] = its.weight;
    }
    ints columns = load_vector(private, int, column);
    return (lane_taps){columns, columns >= 0, load_vector(private, int, rank),
                       load_vector(private, float, weight)};
}

// 0 in the other lanes.
INLINE floats only_if(ints condition, floats value) {
    return as_floats(as_ints(value) & (WIDTH > 1 ? condition : -condition));
}

// The second step, for one tap of each lane, given the line's values and ranks there. Columns do
// not come in the order of their ranks, so a tie is decided by comparing those.
INLINE void combine_column(partial_results *so_far, int held, const lane_taps *taps, floats x,
                           ints rank) {
    floats value = so_far->value[held];
    ints exists = taps->exists;
    if (COMBINATION == WEIGHTED_SUM) {
        so_far->value[held] =
            value + (HAS_WEIGHTS ? taps->weight : (floats)(1)) * only_if(exists, x);
    } else if (COMBINATION == SUM_OF_WINS) {
        so_far->value[held] = value + only_if(rank == taps->rank, x);
    } else if (COMBINATION == MAXIMUM) {
        so_far->value[held] = exists ? raise(value, x) : value;
    } else {
        rank += taps->rank;
        ints is_earlier = rank < so_far->rank[held];
        ints wins = exists & (x != x ? (value == value) | !is_earlier
                                     : (x > value) | ((x == value) & is_earlier));
        so_far->value[held] = wins ? x : value;
        so_far->rank[held] = wins ? rank : so_far->rank[held];
    }
}

#ifdef KERNEL_item_per_strip
// A pick may read two vectors from any column on.
enum { PADDED_LINE = LINE_LENGTH + 2 * WIDTH };

// The lanes' taps for a whole strip. An entry's columns count from its base.
typedef struct {
    lane_taps entry[TABLE_LENGTH];
    floats divisor[TABLE_LENGTH]; // Of each vector.
    int base[TABLE_LENGTH];
    int end[TABLE_LENGTH]; // Of each vector's entries.
    int spread;            // The most vectors of the line that one entry's columns lie in.
} tap_table;

INLINE void add_entry(tap_table *table, int entry, lane_taps taps) {
    int column[WIDTH];
    store_vector(private, int, column, taps.column);
    int least = INT_MAX, greatest = 0;
    EACH(lane, WIDTH) {
        least = column[lane] >= 0 ? min(least, column[lane]) : least;
        greatest = max(greatest, column[lane]);
    }
    taps.column = (taps.column - least) & taps.exists;
    table->entry[entry] = taps;
    table->base[entry] = least;
    table->spread = max(table->spread, (greatest - least) / WIDTH + 1);
}

// `shuffle`, which PoCL does lane by lane.
INLINE ints permute(const int *vector, ints lanes) {
    ints from = load_vector(private, int, vector);
#if defined(AVX512)
    return __builtin_ia32_permvarsi512(from, lanes);
#elif defined(CLANG_CPU) && defined(__AVX2__) && WIDTH == 8
    return __builtin_ia32_permvarsi256(from, lanes);
#elif defined(CLANG_CPU) && defined(__AVX2__) && WIDTH == 4
    return as_ints(__builtin_ia32_vpermilvarps(as_floats(from), lanes));
#else
    return shuffle(from, as_uints(lanes));
#endif
}

INLINE ints pick(const int *line, const ints *columns, int spread) {
    if (spread == 1)
        return permute(line, *columns);
    if (spread == 2)
        return *columns >= WIDTH ? permute(line + WIDTH, *columns) : permute(line, *columns);
    int each[WIDTH];
    EACH(lane, WIDTH) each[lane] = line[((const int *)columns)[lane]];
    return load_vector(private, int, each);
}

INLINE void combine_line(cursor origin, place at, range columns, float divisor,
                         const tap_table *table, const int *values, const int *ranks, int spread) {
    index width = (index)result_extent(&origin.scalars->width).value;
    int entry = 0;
    for (index column = columns.begin, v = 0; column < columns.end; column += WIDTH, v++) {
        partial_results results;
        start_results(&results, INT_MAX);
        for (; entry < table->end[v]; entry++) {
            const lane_taps *taps = &table->entry[entry];
            const int *value = values + table->base[entry];
            const int *rank = HAS_RANKS ? ranks + table->base[entry] : ranks;
            EACH(h, HELD) {
                combine_column(&results, h, taps,
                               as_floats(pick(value + h * PADDED_LINE, &taps->column, spread)),
                               HAS_RANKS ? pick(rank + h * PADDED_LINE, &taps->column, spread)
                                         : (ints)(0));
            }
        }
        store_results(origin, at_vector_of_row(at, column, width), &results,
                      divisor * table->divisor[v]);
    }
}

// For CPUs. A work-item takes one strip of many rows. All of them have the same taps along the
// width, so it lists those once. The columns of one entry mostly lie in one or two vectors of the
// line, and then a permutation picks them.
ITEM_KERNEL(item_per_strip) {
    cursor origin = ORIGIN;
    const axis_map *axis = &scalars.width;
    tile own = strip_at(origin, split, item);
    range needed = columns_of_line(axis, own.columns);

    tap_table table;
    table.spread = 1;
    place at = place_of_row(origin, 0);
    int entries = 0;
    for (index column = own.columns.begin, v = 0; column < own.columns.end; column += WIDTH, v++) {
        lane_lists lists;
        list_lanes(axis, at_vector_of_row(at, column, (index)result_extent(axis).value), &lists);
        for (index n = 0; n < lists.most; n++)
            add_entry(&table, entries++, nth_taps(axis, &lists, n, needed.begin));
        table.divisor[v] = load_vector(private, float, lists.divisor);
        table.end[v] = entries;
    }

    int values[HELD * PADDED_LINE] __attribute__((aligned(64)));
    int ranks[HAS_RANKS ? HELD * PADDED_LINE : 1] __attribute__((aligned(64)));
    tap row_table[LISTED_TAPS];
    for (index row = own.rows.begin; row < own.rows.end; row++) {
        at = place_of_block_row(origin, row, split.blocks);
        axis_taps rows = list_taps(&scalars.height, at.height, row_table);
        for (index column = needed.begin; column < needed.end; column += WIDTH) {
            place from = at_vector_of_row(at, column, source_extent(axis));
            partial_results line;
            combine_rows(origin, from, rows, &line);
            long to = from.column - needed.begin;
            EACH(h, HELD) {
                store_vector(private, int, values + to + h * PADDED_LINE, as_ints(line.value[h]));
                if (HAS_RANKS)
                    store_vector(private, int, ranks + to + h * PADDED_LINE, line.rank[h]);
            }
        }
        if (table.spread == 1)
            combine_line(origin, at, own.columns, rows.list.divisor, &table, values, ranks, 1);
        else if (table.spread == 2)
            combine_line(origin, at, own.columns, rows.list.divisor, &table, values, ranks, 2);
        else
            combine_line(origin, at, own.columns, rows.list.divisor, &table, values, ranks, WIDTH);
    }
}
#endif

#ifdef KERNEL_group_per_strip
// Work-items' columns lie a power of two apart. A spare word after every 32 keeps them in
// different banks of local memory.
#define SKEWED(column) ((column) + (column) / 32)

enum { SKEWED_LINE = SKEWED(LINE_LENGTH) };

INLINE uints pick(local const uint *line, ints columns) {
    int column[WIDTH];
    uint each[WIDTH];
    store_vector(private, int, column, columns);
    EACH(lane, WIDTH) each[lane] = line[SKEWED((uint)column[lane])];
    return load_vector(private, uint, each);
}

INLINE void put(local uint *line, uint column, uints value) {
    uint each[WIDTH];
    store_vector(private, uint, each, value);
    EACH(lane, WIDTH) line[SKEWED(column) + lane] = each[lane];
}

// For GPUs. A work-group takes one strip of a few rows, whose lines lie one after another in local
// memory. In both steps, neighbouring work-items take neighbouring vectors. The HELD channels of a
// work-item have the same taps, so they share the arithmetic that finds them.
KERNEL(group_per_strip) {
    local uint values[HELD * SKEWED_LINE];
    local uint ranks[HAS_RANKS ? HELD * SKEWED_LINE : 1];
    cursor origin = ORIGIN;
    const axis_map *axis = &scalars.width;
    index width = (index)result_extent(axis).value;
    tile own = strip_at(origin, split, (index)get_group_id(0));
    range needed = columns_of_line(axis, own.columns);
    int rows = (int)(own.rows.end - own.rows.begin);
    int pitch = (int)split.pitch.value;
    partial_results results;

    NO_UNROLL
    for (int vector = (int)get_local_id(0); vector < rows * pitch; vector += GROUP_SIZE) {
        index row = vector;
        index column = needed.begin + take_digit(&row, split.pitch) * WIDTH;
        if (column >= needed.end)
            continue;
        place at = place_of_block_row(origin, own.rows.begin + row, split.blocks);
        combine_rows(origin, at_vector_of_row(at, column, source_extent(axis)),
                     (axis_taps){taps_of(&scalars.height, at.height), 0}, &results);
        EACH(h, HELD) {
            put(values + h * SKEWED_LINE, vector * WIDTH, as_uints(results.value[h]));
            if (HAS_RANKS)
                put(ranks + h * SKEWED_LINE, vector * WIDTH, as_uints(results.rank[h]));
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    NO_UNROLL
    for (int vector = (int)get_local_id(0); vector < rows * (int)split.strip.value;
         vector += GROUP_SIZE) {
        index row = vector;
        index column = own.columns.begin + take_digit(&row, split.strip) * WIDTH;
        if (column >= width)
            continue;
        place at = at_vector_of_row(place_of_block_row(origin, own.rows.begin + row, split.blocks),
                                    column, width);
        lane_lists lists;
        list_lanes(axis, at, &lists);
        start_results(&results, INT_MAX);
        NO_UNROLL
        for (index n = 0; n < lists.most; n++) {
            lane_taps taps = nth_taps(axis, &lists, n, needed.begin);
            ints columns = max(taps.column, (ints)(0)) + (int)row * pitch * WIDTH;
            EACH(h, HELD) {
                ints rank = HAS_RANKS ? as_ints(pick(ranks + h * SKEWED_LINE, columns)) : (ints)(0);
                combine_column(&results, h, &taps,
                               as_floats(pick(values + h * SKEWED_LINE, columns)), rank);
            }
        }
        store_results(origin, at, &results,
                      taps_of(&scalars.height, at.height).divisor *
                          load_vector(private, float, lists.divisor));
    }
}
#endif
