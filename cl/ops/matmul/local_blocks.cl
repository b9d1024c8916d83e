// Block weights on GPUs, as sub_blocks.cl multiplies them. A work-group takes ROWS rows and COLUMNS
// columns, over one split-K part of the depth, in rounds of ROUND_DEPTH. In a round each work-item
// multiplies two sub-blocks of one column.
//
// Most blocks are aligned to only two bytes. So the group copies each column's run of bytes to
// local memory in whole, aligned pieces, and loads the next round's while it multiplies. The host
// defines ALIGNED_RUNS if the runs start and end where pieces do.
#include "cl/ops/matmul/sub_blocks.cl"

#include "cl/core/pieces.cl"

#ifdef KERNEL_local_blocks
enum {
    RUN_BYTES = ROUND_DEPTH / BLOCK_LENGTH(B_TYPE) * BLOCK_BYTES(B_TYPE),
    PITCH = RUN_PITCH(RUN_BYTES, ALIGNED_RUNS),
    ALL_PIECES = COLUMNS * PITCH,
    HELD_PIECES = (ALL_PIECES + GROUP_SIZE - 1) / GROUP_SIZE,
    ROUND_SUB_BLOCKS = ROUND_DEPTH / SUB_BLOCK
};

#define EACH_HELD(i, number)                                                                       \
    EACH(i, HELD_PIECES)                                                                           \
    for (uint number = i * GROUP_SIZE + (uint)get_local_id(0) % GROUP_SIZE, once = 1;              \
         once && number < ALL_PIECES; once = 0)

// Where a column's run starts in b's buffer. Columns past the last repeat that one.
INLINE long start_of_run(cursor corner, global const char *buffer, uint column, index round) {
    index last = column_count(corner) - 1;
    return address(at_column(corner, min(corner.column + (index)column, last)), B) - buffer +
           (long)round * RUN_BYTES;
}

INLINE uint skew_of(long start) {
    return ALIGNED_RUNS ? 0 : (uint)start % sizeof(piece);
}

// A piece that reaches past the end of a column might reach past the end of the buffer.
INLINE piece load_up_to(global const char *start, int bytes) {
    if (bytes >= (int)sizeof(piece))
        return *(global const piece *)start;
    ushort each[8];
    EACH(i, 8) each[i] = (ALIGNED_RUNS ? 0 : 2 * i < bytes) ? ((global const ushort *)start)[i] : 0;
    return as_uint4(vload8(0, each));
}

INLINE void load_runs(cursor corner, global const char *buffer, index round, piece *held) {
    long left = (long)(depth_of(corner) / BLOCK_LENGTH(B_TYPE)) * BLOCK_BYTES(B_TYPE) -
                (long)round * RUN_BYTES;
    EACH_HELD(i, number) {
        long start = start_of_run(corner, buffer, number / PITCH, round);
        int into_run = (int)(number % PITCH * sizeof(piece) - skew_of(start));
        held[i] = load_up_to(buffer + start + into_run,
                             into_run < RUN_BYTES ? (int)min(left, 2L * RUN_BYTES) - into_run : 0);
    }
}

// Rows past the last repeat that one.
INLINE void make_records(task mine, index round, local piece *records) {
    for (uint i = (uint)get_local_id(0); i < ROWS * ROUND_SUB_BLOCKS; i += GROUP_SIZE) {
        int r = (int)(i / ROUND_SUB_BLOCKS);
        cursor at = below(mine.corner, min(r, mine.rows - 1));
        index k = min(round * ROUND_DEPTH + (index)(i % ROUND_SUB_BLOCKS * SUB_BLOCK),
                      depth_of(at) - SUB_BLOCK);
        float values[SUB_BLOCK];
        piece loaded;
        EACH(v, SUB_BLOCK) {
            if (v % piece_length(A) == 0)
                loaded = load_piece(A, at_depth(at, A, k + v), stride_of(at, A, DEPTH_SLOT),
                                    LONGEST_PIECE);
            values[v] = element_of(A, loaded, v % piece_length(A));
        }
        store_record(vload16(0, values), vload16(1, values),
                     records + (i % ROUND_SUB_BLOCKS * ROWS + r) * RECORD_PIECES);
    }
}

// The sums of a column's work-items meet in local memory, a few rows at a time.
COLLECTIVE void finish_columns(task mine, float *sums, local float *exchange) {
    enum { AT_ONCE = ROWS < 8 ? ROWS : 8 };
    NO_UNROLL
    for (int top = 0; top < mine.rows; top += AT_ONCE) {
        EACH(r, AT_ONCE) exchange[r * GROUP_SIZE + get_local_id(0)] = sums[r];
        // The other rows move up, since registers cannot be indexed.
        EACH(r, ROWS - AT_ONCE) sums[r] = sums[r + AT_ONCE];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = (int)get_local_id(0); i < AT_ONCE * COLUMNS; i += GROUP_SIZE) {
            float sum = 0;
            for (int item = i % COLUMNS; item < GROUP_SIZE; item += COLUMNS)
                sum += exchange[i / COLUMNS * GROUP_SIZE + item];
            int r = top + i / COLUMNS;
            cursor at = at_column(below(mine.corner, r), mine.corner.column + i % COLUMNS);
            if (r < mine.rows && at.column < column_count(at))
                store_sum(at, sum, mine.part, mine.parts);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

KERNEL(local_blocks) {
    local piece runs[ALL_PIECES + 1]; // word_at may read one word past the last run.
    local piece records[ROWS * ROUND_SUB_BLOCKS * RECORD_PIECES];
    global const char *buffer = buffer1; // Of b, which is tensor 1.
    task mine = task_of_group(ORIGIN, ROWS, COLUMNS, (index)split.parts);
    index depth = depth_of(mine.corner);
    range rounds = part_of(divide_up(depth, ROUND_DEPTH), mine.part, mine.parts);
    uint column = (uint)get_local_id(0) % COLUMNS;
    uint first = (uint)get_local_id(0) % GROUP_SIZE / COLUMNS * 2;
    float sums[ROWS];
    float recent[ROWS];
    EACH(r, ROWS) sums[r] = recent[r] = 0;
    piece held[HELD_PIECES];
    if (rounds.begin < rounds.end)
        load_runs(mine.corner, buffer, rounds.begin, held);
    for (index round = rounds.begin; round < rounds.end; round++) {
        EACH_HELD(i, number) runs[number] = held[i];
        make_records(mine, round, records);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (round + 1 < rounds.end)
            load_runs(mine.corner, buffer, round + 1, held);
        uint start = column * PITCH * (uint)sizeof(piece) +
                     skew_of(start_of_run(mine.corner, buffer, column, round));
        EACH(i, 2) if (round * ROUND_DEPTH + (index)(first + i) * SUB_BLOCK < depth) {
            block_place in = {(local const uint *)runs,
                              start + (first + i) / SUB_BLOCKS * BLOCK_BYTES(B_TYPE)};
            multiply_sub_block(in, (first + i) % SUB_BLOCKS,
                               records + (first + i) * ROWS * RECORD_PIECES, ROWS, sums, recent);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    // The exchange takes 32 bytes for each work-item, and even Q4_0's runs have 36.
    finish_columns(mine, sums, (local float *)runs);
}
#endif
