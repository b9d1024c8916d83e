// The family of pooling, resizing and their gradients. Each element of the result combines a few
// elements of the source, its taps, which are a product of one list for each spatial axis. A
// gradient gathers too, so no two work-items add to one element.
//
// The kernels are in along_channels.cl and along_width.cl, by the axis that their lanes run along.
// The host defines:
//
//   BACKWARD            whether the launch goes from the outputs to the inputs
//   HELD                the vectors that a work-item computes together, of different channels
//   HAS_DEPTH           whether there are three spatial axes
//   NARROW_POSITIONS    whether 32 bits hold every position's numerator
//   IN_VECTORS          a bit for each tensor that moves in whole vectors, and not lane by lane
//   MANY_TAPS           whether the taps are too many for one chain of a sum
//   WINNER_BYTES        the size of an element of WINNERS, or 0 if there are none
//
// The operator defines COMBINATION, `taps_of` and `tap_at`. HAS_WEIGHTS and DIVIDES say whether a
// sum has weights other than 1, and a divisor.
#include "cl/families/taps/taps.h"

#include "cl/core/strided.cl"
#include "cl/math/sums.cl"

// The values of COMBINATION. A rank numbers a window's elements in row-major order.
enum {
    WEIGHTED_SUM,
    SUM_OF_WINS, // Adds the taps whose entry in WINNERS is the element's own rank.
    MAXIMUM,
    RANK_OF_MAXIMUM, // Reads X, and writes WINNERS.
};

enum {
    READ = COMBINATION == RANK_OF_MAXIMUM ? X : SOURCE,
    WRITTEN = COMBINATION == RANK_OF_MAXIMUM ? WINNERS : RESULT,
    IS_MAXIMUM = COMBINATION >= MAXIMUM,
    LONG_SUMS = IS_MAXIMUM ? 0 : MANY_TAPS,
    HAS_RANKS = WINNER_BYTES > 0,
    CHANNELS_PER_VECTOR = LANES_ARE_ROWS ? 1 : WIDTH,
};

#if NARROW_POSITIONS
typedef int position;
#else
typedef long position;
#endif

#define VALUE(of) ((position)(of).value)

// For an n that is not negative. A GPU has no instruction that divides integers.
INLINE position quotient(position n, divisor by) {
#if NARROW_POSITIONS
    return (int)((uint)((ulong)((uint)n * 2) * by.multiplier >> 32) >> by.shift);
#else
    return n / by.value;
#endif
}

// Rounds up, and gives 0 for a negative n.
INLINE position quotient_up(position n, divisor by) {
    return quotient((n > 0 ? n : 0) + VALUE(by) - 1, by);
}

INLINE position at_most(position n, position limit) {
    return n < limit ? n : limit;
}

// Divides *number, and returns the remainder.
INLINE index take_digit(index *number, divisor base) {
    index whole = *number;
    *number = (index)quotient(whole, base);
    return whole - *number * (index)base.value;
}

// The taps of one element of the result along one axis.
typedef struct {
    index first, count, step;
    range
        bounds; // Encloses them within the source. Neither end falls from one element to the next.
    float divisor; // Of the weighted sum.
} tap_list;

INLINE tap_list adjacent_taps(position begin, position end) {
    return (tap_list){(index)begin, (index)(end - begin), 1, {(index)begin, (index)end}, 1};
}

// One tap along one axis. Its rank is its distance from the start of the window in the input.
typedef struct {
    float weight;
    int rank;
} tap;

INLINE tap_list taps_of(const axis_map *axis, index element);
INLINE tap tap_at(const axis_map *axis, index element, index source);

INLINE divisor result_extent(const axis_map *axis) {
    return BACKWARD ? axis->input : axis->output;
}

INLINE index source_extent(const axis_map *axis) {
    return (index)(BACKWARD ? axis->output.value : axis->input.value);
}

// A window spans at most `reach` elements on each axis, which gives the ranks their strides.
INLINE int rank_of(cursor origin, tap plane, tap row, tap column) {
    const kernel_scalars *axes = origin.scalars;
    return (plane.rank * (int)axes->height.reach + row.rank) * (int)axes->width.reach + column.rank;
}

// WINNERS has the shape of dy. It is dense, with the axis of the lanes innermost.
INLINE index winners_below(cursor origin, int along) {
    return (along > ALONG_WIDTH ? (index)origin.scalars->width.output.value : 1) *
           (along > ALONG_HEIGHT ? (index)origin.scalars->height.output.value : 1) *
           (along > ALONG_DEPTH ? (index)origin.scalars->depth.output.value : 1);
}

INLINE index stride_along(cursor origin, int tensor, int along) {
    if (tensor != WINNERS)
        return stride_of(origin, tensor, INNER_ROW - along);
    bool is_outside_channels = !LANES_ARE_ROWS || along == ALONG_BATCH;
    return winners_below(origin, along) * (is_outside_channels ? column_count(origin) : 1);
}

INLINE bool moves_in_vectors(int tensor) {
    return (IN_VECTORS >> tensor) & 1;
}

INLINE index channel_stride(cursor origin, int tensor) {
    if (!LANES_ARE_ROWS && moves_in_vectors(tensor))
        return 1;
    if (tensor != WINNERS)
        return stride_of(origin, tensor, INNER_COLUMN);
    return LANES_ARE_ROWS ? winners_below(origin, ALONG_BATCH) : 1;
}

INLINE index column_stride(cursor origin, int tensor) {
    bool is_dense = LANES_ARE_ROWS ? moves_in_vectors(tensor) : false;
    return is_dense ? 1 : stride_along(origin, tensor, ALONG_WIDTH);
}

INLINE index lane_stride(cursor origin, int tensor) {
    return LANES_ARE_ROWS ? column_stride(origin, tensor) : channel_stride(origin, tensor);
}

// The first of a work-item's HELD vectors. The others follow at every `gap` channels.
typedef struct {
    index image, channel, depth, height, column, gap;
    int lanes;
    int repeated; // The first so many vectors are another work-item's to store.
} place;

INLINE int element_size(int tensor) {
    return tensor == WINNERS ? WINNER_BYTES : size_of(tensor);
}

INLINE global char *address_of(cursor origin, int tensor, place at, int held) {
    long elements = (long)(at.image * stride_along(origin, tensor, ALONG_BATCH) +
                           (HAS_DEPTH ? at.depth * stride_along(origin, tensor, ALONG_DEPTH) : 0) +
                           at.channel * channel_stride(origin, tensor)) +
                    (long)(at.height * stride_along(origin, tensor, ALONG_HEIGHT)) +
                    (long)(at.column * column_stride(origin, tensor)) +
                    held * (long)(at.gap * channel_stride(origin, tensor));
    global char *start = tensor == WINNERS ? origin.scratch : origin.row[tensor % TENSOR_COUNT];
    return start + elements * element_size(tensor);
}

INLINE bits load_held(cursor origin, int tensor, place at, int held) {
    global const char *from = address_of(origin, tensor, at, held);
    if (moves_in_vectors(tensor))
        return load_adjacent(element_size(tensor), from);
    return gather(element_size(tensor), from, lane_stride(origin, tensor), at.lanes);
}

// A CPU's own prefetcher loses track of the many short rows that are read in turn.
INLINE void prefetch_held(cursor origin, int tensor, place at, int held) {
#if PREFETCH
    enum { BYTES = 1024 };
    if (LANES_ARE_ROWS || held * WIDTH * element_size(tensor) % CPU_LINE_BYTES == 0)
        prefetch_line(address_of(origin, tensor, at, held) + BYTES);
#endif
}

// The HELD vectors so far. With LONG_SUMS, `value` has the latest chain and `total` the rest.
typedef struct {
    floats value[HELD], total[HELD];
    ints rank[HELD];
} partial_results;

// Adding to -0 leaves every number as it is, so a single tap of weight 1 is copied exactly. But a
// sum that may have no terms must start from +0.
#ifndef START_OF_SUM
#define START_OF_SUM 0.0f
#endif

INLINE void start_results(partial_results *so_far, int rank) {
    EACH(h, HELD) {
        so_far->value[h] = IS_MAXIMUM ? -INFINITY : START_OF_SUM;
        so_far->total[h] = 0;
        so_far->rank[h] = rank;
    }
}

// A CPU's maximum is one instruction, which keeps a NaN that it has but takes no new one. Setting
// all bits makes one, in less time than selecting it would take.
INLINE floats raise(floats greatest, floats x) {
    floats raised = x > greatest ? x : greatest;
#if WIDTH > 1
    return as_floats(as_ints(raised) | (x != x));
#else
    return x != x ? x : raised;
#endif
}

// The taps of one element along one axis. A CPU's kernels, which define LISTED_TAPS, keep the
// weights and ranks in a table for as long as they apply. A GPU computes each where it needs it.
typedef struct {
    tap_list list;
    const tap *table;
} axis_taps;

#ifdef LISTED_TAPS
#define NTH_TAP(axis, element, taps, n) ((taps).table[n])

// The table gets at least one entry.
INLINE axis_taps list_taps(const axis_map *axis, index element, tap *table) {
    tap_list list = taps_of(axis, element);
    NO_UNROLL
    for (index n = 0; n == 0 || n < list.count; n++)
        table[n] = tap_at(axis, element, list.first + n * list.step);
    return (axis_taps){list, table};
}
#else
#define NTH_TAP(axis, element, taps, n)                                                            \
    tap_at(axis, element, (taps).list.first + (n) * (taps).list.step)
#endif

INLINE void combine_tap(cursor origin, place from, float weight, int rank,
                        partial_results *so_far) {
    EACH(h, HELD) {
        floats x = decode(type_of(READ), load_held(origin, READ, from, h));
        floats value = so_far->value[h];
        prefetch_held(origin, READ, from, h);
        if (COMBINATION == WEIGHTED_SUM) {
            so_far->value[h] = value + weight * x;
        } else if (COMBINATION == SUM_OF_WINS) {
            // Lanes along the width take any winner of the row, and keep its column as the rank.
            ints column = as_ints(load_held(origin, WINNERS, from, h)) - rank;
            ints wins =
                LANES_ARE_ROWS ? as_uints(column) < (uint)origin.scalars->width.reach : column == 0;
            so_far->value[h] = value + (wins ? x : (floats)(0));
            so_far->rank[h] = wins ? column : so_far->rank[h];
        } else if (COMBINATION == MAXIMUM) {
            so_far->value[h] = raise(value, x);
        } else {
            ints wins = (x > value) | (x != x);
            so_far->value[h] = wins ? x : value;
            so_far->rank[h] = wins ? (ints)(rank) : so_far->rank[h];
        }
    }
}

// Combines the taps of the vectors at `at`. If the lanes run along the width, `columns` is the
// vectors' own column.
INLINE void combine_taps(cursor origin, place at, axis_taps rows, axis_taps columns,
                         partial_results *so_far) {
    const kernel_scalars *axes = origin.scalars;
    tap_list planes = HAS_DEPTH ? taps_of(&axes->depth, at.depth) : adjacent_taps(0, 1);
    tap neutral = {1, 0};
    // If every tap is -infinity, the first one wins.
    start_results(
        so_far, rank_of(origin, HAS_DEPTH ? tap_at(&axes->depth, at.depth, planes.first) : neutral,
                        NTH_TAP(&axes->height, at.height, rows, 0),
                        LANES_ARE_ROWS ? neutral : NTH_TAP(&axes->width, at.column, columns, 0)));
    place from = at;
    uint terms = 0;
    for (index p = 0; p < planes.count; p++) {
        from.depth = planes.first + p * planes.step;
        tap plane = HAS_DEPTH ? tap_at(&axes->depth, at.depth, from.depth) : neutral;
        NO_UNROLL
        for (index r = 0; r < rows.list.count; r++) {
            from.height = rows.list.first + r * rows.list.step;
            tap row = NTH_TAP(&axes->height, at.height, rows, r);
            NO_UNROLL
            for (index c = 0; c < columns.list.count; c++) {
                from.column = columns.list.first + c * columns.list.step;
                tap column =
                    LANES_ARE_ROWS ? neutral : NTH_TAP(&axes->width, at.column, columns, c);
                combine_tap(origin, from,
                            HAS_WEIGHTS ? plane.weight * row.weight * column.weight : 1,
                            rank_of(origin, plane, row, column), so_far);
                if (LONG_SUMS ? ++terms % BLOCK == 0 : false)
                    EACH(h, HELD) carry(&so_far->total[h], &so_far->value[h]);
            }
        }
    }
    if (LONG_SUMS)
        EACH(h, HELD) so_far->value[h] += so_far->total[h];
}

INLINE bits encode_result(const partial_results *done, int held, floats divisor) {
    floats value = done->value[held];
    if (COMBINATION == RANK_OF_MAXIMUM)
        return as_uints(done->rank[held]);
    if (COMBINATION == MAXIMUM)
        value = value == value ? value : (floats)(NAN);
    return encode(type_of(RESULT), DIVIDES ? value / divisor : value);
}

// `divisor` is that of the height and the width.
INLINE void store_results(cursor origin, place at, const partial_results *done, floats divisor) {
    divisor *= HAS_DEPTH ? taps_of(&origin.scalars->depth, at.depth).divisor : 1;
    int size = element_size(WRITTEN);
    EACH(h, HELD) {
        if (h + 1 < HELD && h < at.repeated)
            continue;
        global char *to = address_of(origin, WRITTEN, at, h);
        bits stored = encode_result(done, h, divisor);
        if (!STREAMING)
            prefetch_held(origin, WRITTEN, at, h);
        if (!moves_in_vectors(WRITTEN))
            scatter(size, to, lane_stride(origin, WRITTEN), at.lanes, stored);
        else if (STREAMING)
            stream_adjacent(size, to, stored);
        else
            store_adjacent(size, to, stored);
    }
}

// The rows that a launch writes in each channel, over the batch.
INLINE index count_rows(cursor origin) {
    return extent_of(origin, INNER_ROW - ALONG_BATCH) *
           (index)result_extent(&origin.scalars->depth).value *
           (index)result_extent(&origin.scalars->height).value;
}

// Rows are numbered by image, depth and height.
INLINE place place_of_row(cursor origin, index row) {
    place at = {0, 0, 0, 0, 0, CHANNELS_PER_VECTOR, WIDTH, 0};
    at.height = take_digit(&row, result_extent(&origin.scalars->height));
    at.depth = HAS_DEPTH ? take_digit(&row, result_extent(&origin.scalars->depth)) : 0;
    at.image = row;
    return at;
}

// The part of the result that a work-item or a work-group takes: one strip of a run of rows.
typedef struct {
    range rows, columns;
} tile;

// A strip is counted in units of `unit` columns. The last one takes all that are left.
INLINE tile tile_at(cursor origin, work_split split, index number, index rows, index unit) {
    index run = number / (index)split.strips;
    index strip = number - run * (index)split.strips;
    index length = (index)split.strip.value * unit;
    index end = strip + 1 < split.strips ? (strip + 1) * length
                                         : (index)result_extent(&origin.scalars->width).value;
    index top = run * (index)split.per_run;
    return (tile){{top, min(top + (index)split.per_run, rows)}, {strip * length, end}};
}

#if LANES_ARE_ROWS
#include "cl/families/taps/along_width.cl"
#else
#include "cl/families/taps/along_channels.cl"
#endif
