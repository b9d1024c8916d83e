// Each element becomes a record of 64 bits: a key whose rising order is the wanted one, and below
// it the element's index. No two records are equal, so any way of sorting them is stable, and every
// variant gives the same result. top_k.h says how the launches follow one another.
#include "cl/ops/top_k/top_k.h"

#define MAIN_OUTPUT VALUES
#include "cl/core/integers.cl"
#include "cl/core/strided.cl"

typedef ulong record;

// It follows every record, since no index is 2^32 - 1.
#define PADDING ULONG_MAX

// Both zeros have one key, and so have all NaNs.
INLINE uints load_keys(cursor row, index column) {
    cursor at = at_vector(row, column);
    uints rising;
    if (is_float(X)) {
        ints value = as_ints(load(at, X));
        ints magnitude = value & INT_MAX;
        rising = as_uints(magnitude > 0x7F800000 ? (ints)(INT_MAX)
                          : value < 0            ? -magnitude
                                                 : magnitude);
    } else {
        rising = convert(uint, load_integer(at, X));
    }
    return rising ^ (at.scalars->smallest ? 0x80000000U : 0x7FFFFFFFU);
}

INLINE record record_of(uint key, index column) {
    return (record)key << 32 | (uint)column;
}

// One span of one row, and the run that is made of it.
typedef struct {
    cursor row;
    index begin, length, kept;
    global const record *from; // NULL if the records come from x.
    global record *to;         // NULL if they go to the outputs.
} span;

INLINE index spans_per_row(work_split split) {
    return divide_up((index)split.count, (index)split.span);
}

INLINE span span_at(cursor origin, work_split split, index number) {
    index row = number / spans_per_row(split);
    index place = number - row * spans_per_row(split);
    index begin = place * (index)split.span;
    index length = min((index)split.span, (index)split.count - begin);
    global record *records = (global record *)origin.scratch;
    return (span){at_row(origin, row),
                  begin,
                  length,
                  min((index)split.kept, length),
                  split.from == IN_TENSORS ? 0 : records + split.from + row * split.count + begin,
                  split.to == IN_TENSORS
                      ? 0
                      : records + split.to + row * split.next_count + place * split.kept};
}

// WIDTH records from a place in the span on, and padding past its end.
INLINE void load_records(span s, index first, record *each) {
    uint keys[WIDTH];
    store_vector(private, uint, keys,
                 !s.from && first < s.length ? load_keys(s.row, s.begin + first) : (uints)(0));
    EACH(lane, WIDTH) {
        index place = first + lane;
        each[lane] = place >= s.length ? PADDING
                     : s.from          ? s.from[place]
                                       : record_of(keys[lane], s.begin + place);
    }
}

// A value is copied from x, since its key has lost a zero's sign and a NaN's payload.
INLINE void store_record(span s, index place, record kept) {
    if (s.to) {
        s.to[place] = kept;
        return;
    }
    cursor at = at_column(s.row, place);
    if (has(at, VALUES))
        store_one(size_of(VALUES), address(at, VALUES),
                  load_one(size_of(X), address(at_column(s.row, (index)(uint)kept), X)));
    if (has(at, INDICES))
        store_one(size_of(INDICES), address(at, INDICES), (uint)kept);
}

#define EACH_TASK(task, split, count)                                                              \
    index task = (index)get_global_id(0) * (index)(split).tasks_per_item;                          \
    task < min(((index)get_global_id(0) + 1) * (index)(split).tasks_per_item, count);              \
    task++

// In a merge, a span is two runs, of which the second may be short or empty. A task makes one
// segment of the new run, and a short span's last segments are empty.
typedef struct {
    span whole;
    index middle;
    range made;
} segment;

INLINE index segments_per_span(work_split split) {
    return divide_up((index)split.kept, (index)split.segment);
}

INLINE segment segment_at(cursor origin, work_split split, index task) {
    span s = span_at(origin, split, task / segments_per_span(split));
    index begin = min(task % segments_per_span(split) * (index)split.segment, s.kept);
    return (segment){s, min((index)split.span / 2, s.length),
                     (range){begin, min(begin + (index)split.segment, s.kept)}};
}

// How many of the first `count` merged records come from the first run. This is the search of Merge
// Path, which lets the segments be made independently.
INLINE index taken_from_first(segment part, index count) {
    global const record *first = part.whole.from;
    global const record *second = first + part.middle;
    index low = max(count - (part.whole.length - part.middle), (index)0);
    index high = min(count, part.middle);
    while (low < high) {
        index probe = low + (high - low) / 2;
        bool is_taken = first[probe] < second[count - 1 - probe];
        low = is_taken ? probe + 1 : low;
        high = is_taken ? high : probe;
    }
    return low;
}

#ifdef KERNEL_merge_segments
// The later passes of `plain` and of the variants for CPUs. A work-item merges whole segments.
KERNEL(merge_segments) {
    cursor origin = ORIGIN;
    index tasks = row_count(origin) * spans_per_row(split) * segments_per_span(split);
    for (EACH_TASK(task, split, tasks)) {
        segment part = segment_at(origin, split, task);
        index i = taken_from_first(part, part.made.begin);
        index j = part.middle + part.made.begin - i;
        for (index place = part.made.begin; place < part.made.end; place++) {
            record first = i < part.middle ? part.whole.from[i] : PADDING;
            record second = j < part.whole.length ? part.whole.from[j] : PADDING;
            store_record(part.whole, place, first < second ? first : second);
            i += first < second;
            j += first >= second;
        }
    }
}
#endif

#ifdef KERNEL_plain
// For any problem, and for very short rows on a GPU. A work-item counts the records of its span
// that come before its own.
KERNEL(plain) {
    cursor origin = ORIGIN;
    for (EACH_TASK(task, split, row_count(origin) * column_count(origin))) {
        index column = task % column_count(origin);
        span s = span_at(origin, split,
                         task / column_count(origin) * spans_per_row(split) +
                             column / (index)split.span);
        record mine = record_of(load_keys(s.row, column), column);
        index place = 0;
        for (index other = s.begin; other < s.begin + s.length; other++)
            place += record_of(load_keys(s.row, other), other) < mine;
        if (place < s.kept)
            store_record(s, place, mine);
    }
}
#endif

#include "cl/ops/top_k/in_groups.cl"
#include "cl/ops/top_k/in_items.cl"
