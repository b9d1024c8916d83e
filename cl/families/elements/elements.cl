// The kernels of every operator that treats each element alone. The operator defines `apply`.
// Columns are the innermost run of memory, and a dense problem is one long row.
#include "cl/families/elements/elements.h"

#include "cl/core/access.cl"

// Loads, computes and stores one vector of elements.
INLINE void apply(cursor at);

// An operator whose arithmetic is one long chain can define BATCH, and take that many full vectors
// at once, so that a CPU has several chains to overlap.
#ifdef BATCH
INLINE void apply_batch(cursor at);
#else
#define BATCH 0
#define apply_batch apply
#endif

#ifdef KERNEL_item_per_run
// For CPUs. A work-item takes `run_length` consecutive elements, which may span rows, so that a
// core reads and writes long runs, and few long rows split as well as many short ones. Partial
// vectors at a row's ends take the slow path; the loop between them is nothing but full loads and
// stores.
ITEM_KERNEL(item_per_run) {
    cursor origin = ORIGIN;
    index columns = column_count(origin);
    index first = item * (index)split.run_length;
    index left = min((index)split.run_length, row_count(origin) * columns - first);
    index row = first / columns;
    for (index column = first - row * columns; left > 0; row++, column = 0) {
        cursor at = at_column(at_row(origin, row), column);
        index end = min(columns, column + left);
        left -= end - column;
        while (at.column < end) {
            int head = columns_to_alignment(at);
            if (head > 0 || end - at.column < WIDTH) {
                cursor part = at;
                part.lanes = (int)min(end - at.column, (index)(head > 0 ? head : WIDTH));
                apply(part);
                at.column += part.lanes;
            }
            at.streaming = STREAMING;
            for (; BATCH > 0 && at.column + BATCH * WIDTH <= end; at.column += BATCH * WIDTH)
                apply_batch(at);
            for (; at.column + WIDTH <= end; at.column += WIDTH)
                apply(at);
            at.streaming = false;
        }
    }
}
#endif

// Neighbouring work-items take neighbouring vectors, so each access of a work-group is one run of
// memory.
INLINE void apply_coalesced(cursor origin, index vectors_per_item) {
    index columns = column_count(origin);
    index per_row = divide_up(columns, WIDTH);
    index vectors = row_count(origin) * per_row;
    index vector = (index)get_group_id(0) * vectors_per_item * GROUP_SIZE + (index)get_local_id(0);
    for (index turn = 0; turn < vectors_per_item && vector < vectors;
         turn++, vector += GROUP_SIZE) {
        index row = row_count(origin) == 1 ? 0 : vector / per_row;
        cursor at = at_column(at_row(origin, row), (vector - row * per_row) * WIDTH);
        at.lanes = (int)min(columns - at.column, (index)WIDTH);
        apply(at);
    }
}

#ifdef KERNEL_coalesced
// For GPUs.
KERNEL(coalesced) {
    apply_coalesced(ORIGIN, (index)split.vectors_per_item);
}
#endif

#ifdef KERNEL_plain
// For any problem, with one lane.
KERNEL(plain) {
    apply_coalesced(ORIGIN, (index)split.vectors_per_item);
}
#endif

#include "cl/families/elements/transposing.cl"
