// cl/families/elements/elements.cl splits the work. A row of the layout is one index, or one
// block of its row. x's cursor stays at the table's first row, and the index moves it.
#include "cl/ops/gather.h"

#define MAIN_OUTPUT Y
#include "cl/families/elements/elements.cl"

#include "cl/core/blocks.cl"
#include "cl/core/integers.cl"

INLINE cursor at_table_row(cursor at, long row) {
    at.row[X] += (ulong)row * at.scalars->table_stride * size_of(X);
    return at;
}

INLINE void apply(cursor at) {
#ifdef CLANG_CPU
    // A hardware prefetcher cannot know which row is next. Prefetching one that does not exist is
    // harmless.
    if (ONE_ROW_AXIS && at.row_number + 1 < row_count(at)) {
        long next = index_at(INDICES, at.row[INDICES] + byte_stride_of(at, INDICES, INNER_ROW));
        prefetch_line(address(at_table_row(at, next), X));
    }
#endif
    long row = index_at(INDICES, at.row[INDICES]);
    bool exists = (ulong)row < (ulong)at.scalars->table_rows;
#ifdef HAS_BLOCKS
    floats value = 0;
    if (exists)
        value = decode_vector(X, at_table_row(at, row).row[X], (uint)at.column);
    store(at, Y, value);
#else
    bits value = 0;
    if (exists)
        value = load_bits(at_table_row(at, row), X);
    store_bits(at, Y,
               type_of(X) == type_of(Y) ? value : encode(OCELLUS_F32, decode(type_of(X), value)));
#endif
}
