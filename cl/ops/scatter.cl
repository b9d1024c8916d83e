// A row of the layout is one index, in row-major order, with its row of x. Its target is the row of
// y that it names. The variants differ in how they find the rows that have the same target.
#include "cl/ops/scatter.h"

#define MAIN_OUTPUT Y
#define TEAM GROUP_SIZE
#include "cl/core/integers.cl"
#include "cl/core/strided.cl"
#include "cl/math/sums.cl"

INLINE long target_of(cursor origin, index row) {
    return index_at(INDICES, at_row(origin, row).row[INDICES]);
}

INLINE bool is_in_table(cursor origin, long target) {
    return (ulong)target < (ulong)origin.scalars->table_rows;
}

// y's cursor stays at the table's first row, until the target moves it.
INLINE cursor at_target(cursor origin, index row, long target) {
    cursor at = at_row(origin, row);
    at.row[Y] += target * origin.scalars->table_stride * size_of(Y);
    return at;
}

// Copies one of `parts` parts of a row, whose vectors are dealt out in turn.
INLINE void copy_row(cursor row, index part, index parts) {
    for (index column = part * WIDTH; column < column_count(row); column += parts * WIDTH) {
        cursor at = at_vector(row, column);
        if (type_of(X) == type_of(Y))
            store_bits(at, Y, load_bits(at, X));
        else
            store(at, Y, load(at, X));
    }
}

// The row at a place in `order`, which is NULL for the rows' own order.
INLINE index row_in(global const long *order, index place) {
    return order ? (index)order[place] : place;
}

// Adds to the target's row all rows at `places` that have this target, in one of `parts` parts of
// the columns. The row at the last place must have it.
INLINE void add_rows(cursor origin, long target, global const long *order, range places, index part,
                     index parts) {
    cursor row = at_target(origin, row_in(order, places.end - 1), target);
    for (index column = part * WIDTH; column < column_count(row); column += parts * WIDTH) {
        floats total = load(at_vector(row, column), Y) + load(at_vector(row, column), X);
        floats excess = 0;
        for (index place = places.begin; place < places.end - 1; place++) {
            index term = row_in(order, place);
            if (target_of(origin, term) == target)
                add_compensated(&total, &excess, load(at_vector(at_row(origin, term), column), X));
        }
        store(at_vector(row, column), Y, total);
    }
}

// Fibonacci hashing, whose high bits spread evenly spaced numbers well.
INLINE ulong hash_of(long number) {
    return (ulong)number * 0x9E3779B97F4A7C15UL;
}

#ifdef KERNEL_split_output_rows
// For CPUs. Each row of y has one owner among a few work-items. Each of those reads all indices in
// order and copies the rows that it owns, so the last wins without any comparing.
// It lists its rows a batch at a time, since a branch on each row's owner could not be predicted.
KERNEL(split_output_rows) {
    enum { BATCH = 256 };
    cursor origin = ORIGIN;
    for (index first = 0; first < row_count(origin); first += BATCH) {
        index owned[BATCH];
        int count = 0;
        for (index row = first; row < min(first + BATCH, row_count(origin)); row++) {
            long target = target_of(origin, row);
            ulong owner = (hash_of(target >> split.run_bits) >> 32) * get_global_size(0) >> 32;
            owned[count] = row;
            count += (owner == get_global_id(0)) & is_in_table(origin, target);
        }
        for (int i = 0; i < count; i++)
            copy_row(at_target(origin, owned[i], target_of(origin, owned[i])), 0, 1);
    }
}
#endif

#ifdef KERNEL_group_per_row
// For few indices, in one launch. A work-group compares its row's target with all others. The last
// row that has a target writes it.
KERNEL(group_per_row) {
    DECLARE_EXCHANGE;
    cursor origin = ORIGIN;
    index row = (index)get_group_id(0) / (index)split.parts;
    index part = (index)get_group_id(0) % (index)split.parts * GROUP_SIZE + member();
    long target = row < row_count(origin) ? target_of(origin, row) : -1;
    float earlier = 0;
    float later = 0;
    for (index other = (ADD ? 0 : row + 1) + member(); other < row_count(origin);
         other += GROUP_SIZE) {
        bool is_equal = target_of(origin, other) == target;
        earlier += is_equal && other < row;
        later += is_equal && other > row;
    }
    pair equal = reduce_team(SUM, (pair){(floats)(earlier), (floats)(later)}, exchange);
    if (first_lane(equal.second) > 0 || !is_in_table(origin, target))
        return;
    if (ADD)
        add_rows(origin, target, 0, (range){first_lane(equal.first) > 0 ? 0 : row, row + 1}, part,
                 (index)split.parts * GROUP_SIZE);
    else
        copy_row(at_target(origin, row, target), part, (index)split.parts * GROUP_SIZE);
}
#endif

// For many indices on a GPU, in three launches. A hash table with linear probing keeps the last row
// for each target. Where that row lies in the table depends on timing, but not which row it is.
enum { NO_ROW = -1 };

INLINE index first_probe(work_split split, long target) {
    return (index)(hash_of(target) >> (64 - split.hash_bits));
}

INLINE index next_probe(work_split split, index probe) {
    return (probe + 1) & (((index)1 << split.hash_bits) - 1);
}

#ifdef KERNEL_hash_indices_clear
KERNEL(hash_indices_clear) {
    for (EACH_ITEM(probe, (index)1 << split.hash_bits))
        ((global int *)ORIGIN.scratch)[probe] = NO_ROW;
}
#endif

#ifdef KERNEL_hash_indices_insert
KERNEL(hash_indices_insert) {
    cursor origin = ORIGIN;
    global int *table = (global int *)origin.scratch;
    for (EACH_ITEM(row, row_count(origin))) {
        long target = target_of(origin, row);
        bool is_done = !is_in_table(origin, target);
        for (index probe = first_probe(split, target); !is_done; probe = next_probe(split, probe)) {
            int found = atomic_cmpxchg(table + probe, NO_ROW, (int)row);
            is_done = found == NO_ROW || target_of(origin, found) == target;
            if (is_done && found != NO_ROW)
                atomic_max(table + probe, (int)row);
        }
    }
}
#endif

#ifdef KERNEL_hash_indices_write
KERNEL(hash_indices_write) {
    cursor origin = ORIGIN;
    global const int *table = (global const int *)origin.scratch;
    for (EACH_ITEM(task, row_count(origin) * (index)split.parts)) {
        index row = task / (index)split.parts;
        long target = target_of(origin, row);
        if (!is_in_table(origin, target))
            continue;
        index probe = first_probe(split, target);
        while (table[probe] != row && target_of(origin, table[probe]) != target)
            probe = next_probe(split, probe);
        if (table[probe] == row)
            copy_row(at_target(origin, row, target), task % (index)split.parts, (index)split.parts);
    }
}
#endif

#ifdef KERNEL_sort_indices
// For adding many rows. Scratch has their numbers, in a stable order by the low 32 bits of their
// targets. So the rows of one target lie together, unless another has the same low bits. The last
// of them writes it.
INLINE bool has_low_bits(cursor origin, global const long *order, index place, long target) {
    return place >= 0 && place < row_count(origin) &&
           (uint)target_of(origin, row_in(order, place)) == (uint)target;
}

INLINE void write_if_last(cursor origin, index place, index part, index parts) {
    global const long *order = (global const long *)origin.scratch;
    long target = target_of(origin, row_in(order, place));
    if (!is_in_table(origin, target))
        return;
    for (index later = place + 1; has_low_bits(origin, order, later, target); later++)
        if (target_of(origin, row_in(order, later)) == target)
            return;
    index first = place;
    while (ADD && has_low_bits(origin, order, first - 1, target))
        first--;
    if (ADD)
        add_rows(origin, target, order, (range){first, place + 1}, part, parts);
    else
        copy_row(at_target(origin, row_in(order, place), target), part, parts);
}

KERNEL(sort_indices) {
    cursor origin = ORIGIN;
    index parts = (index)split.parts;
    for (EACH_ITEM(task, row_count(origin) * parts))
        write_if_last(origin, task / parts, task % parts, parts);
}
#endif
