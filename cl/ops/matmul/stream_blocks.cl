// Block weights on CPUs, as sub_blocks.cl multiplies them. A work-item takes `columns_per_item`
// columns of a band of rows. It makes all of the band's records first, so that a call is one
// launch. Then it passes over b once, WIDTH columns at a time, and prefetches the next ones
// meanwhile.
#include "cl/ops/matmul/sub_blocks.cl"

#ifdef KERNEL_stream_blocks
INLINE void make_records(band mine, uint4 *records) {
    index step = stride_of(mine.top, A, DEPTH_SLOT);
    for (int r = 0; r < mine.rows; r++) {
        for (index k = 0; k < depth_of(mine.top); k += SUB_BLOCK) {
            union {
                floats vectors[SUB_BLOCK / WIDTH];
                float16 halves[2];
            } values;
            global const char *start = at_depth(below(mine.top, r), A, k);
            EACH(v, SUB_BLOCK / WIDTH) {
                values.vectors[v] = load_run(A, ahead(start, A, v * WIDTH * step), step, WIDTH);
            }
            store_record(values.halves[0], values.halves[1],
                         records + (k / SUB_BLOCK * mine.rows + r) * RECORD_PIECES);
        }
    }
}

INLINE void multiply_columns(cursor at, const uint4 *records, int rows, floats *sums) {
    // Sub-blocks that share their bytes are decoded together.
    enum { TOGETHER = SUB_BLOCKS > 1 ? 4 : 1 };
    enum { STEP_BYTES = WIDTH * TOGETHER * BLOCK_BYTES(B_TYPE) / SUB_BLOCKS };
    floats recent[ONE_ROW ? 1 : MOST_RECORD_ROWS];
    EACH_RECORD(r, rows) sums[r] = recent[r] = 0;
    global const char *next = address(at_column(at, at.column + WIDTH), B);
    uint count = (uint)(depth_of(at) / SUB_BLOCK);
    for (uint first = 0; first < count; first += TOGETHER, next += STEP_BYTES) {
        EACH(line, (STEP_BYTES + CPU_LINE_BYTES - 1) / CPU_LINE_BYTES)
        prefetch_line(next + line * CPU_LINE_BYTES);
        block_place in = blocks_of_columns(at, (index)first);
        EACH(i, TOGETHER) {
            multiply_sub_block(in, (first / TOGETHER * TOGETHER + i) % SUB_BLOCKS, records, rows,
                               sums, recent);
            records += rows * RECORD_PIECES;
        }
    }
}

ITEM_KERNEL(stream_blocks) {
    uint4 records[MOST_RECORD_WORDS / 4];
    cursor origin = ORIGIN;
    index per_band = divide_up(column_count(origin), (index)split.columns_per_item);
    band mine = band_at(origin, item / per_band, (index)split.band_rows);
    index first = item % per_band * (index)split.columns_per_item;
    index end = min(first + (index)split.columns_per_item, column_count(origin));
    make_records(mine, records);
    for (index column = first; column < end; column += WIDTH) {
        floats sums[ONE_ROW ? 1 : MOST_RECORD_ROWS];
        multiply_columns(at_vector(mine.top, column), records, ONE_ROW ? 1 : mine.rows, sums);
        EACH_RECORD(r, mine.rows) apply_epilogue(at_vector(below(mine.top, r), column), sums[r]);
    }
}
#endif
