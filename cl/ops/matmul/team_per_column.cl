// Products of a few rows on GPUs, where the time is that of reading b. A team sums SIDE columns for
// ROWS rows, over one split-K part of the depth. SIDE is the length of a piece of b, and a member
// takes a square of b at a time, which is SIDE pieces whichever way b runs. The members are
// neighbours if b runs along the depth, and otherwise interleaved with other teams, so that a group
// always reads b in runs.
#include "cl/ops/matmul/product.cl"

#include "cl/core/pieces.cl"

#ifdef KERNEL_team_per_column
#define EACH_SUM(r, column) EACH(r, ROWS) EACH(column, SIDE)

INLINE void load_square(cursor at, index k, piece *square) {
    index columns = column_count(at) - at.column;
    index depth = depth_of(at) - k;
    index column_step = lane_step(at, B);
    index depth_step = stride_of(at, B, DEPTH_SLOT);
    EACH(i, SIDE) {
        global const char *start =
            ahead(at_depth(at, B, k), B, i * (B_ALONG_DEPTH ? column_step : depth_step));
        square[i] = B_ALONG_DEPTH ? load_piece(B, start, depth_step, i < columns ? depth : 0)
                                  : load_piece(B, start, column_step, i < depth ? columns : 0);
    }
}

// An f32 row beside 16-bit weights has two pieces for a square.
INLINE void add_square(cursor at, int rows, index k, float sums[ROWS][SIDE]) {
    piece square[SIDE];
    load_square(at, k, square);
    piece factors[ROWS];
    EACH(step, SIDE) EACH(r, ROWS) {
        if (step % piece_length(A) == 0)
            factors[r] = load_piece(A, at_depth(below(at, min(r, rows - 1)), A, k + step),
                                    stride_of(at, A, DEPTH_SLOT), depth_of(at) - k - step);
        EACH(column, SIDE) {
            sums[r][column] += element_of(A, factors[r], step % piece_length(A)) *
                               (B_ALONG_DEPTH ? element_of(B, square[column], step)
                                              : element_of(B, square[step], column));
        }
    }
}

// Only the host can tell whether a member's terms are more than one chain, and so defines IS_LONG.
// Then the totals are kept in memory, which leaves the registers to the present chain.
INLINE void sum_my_squares(cursor at, int rows, range squares, float sums[ROWS][SIDE]) {
    volatile float totals[ROWS][SIDE];
    EACH_SUM(r, column) {
        sums[r][column] = 0;
        if (IS_LONG)
            totals[r][column] = 0;
    }
    index chain = CHAIN_LENGTH(depth_of(at)) / SIDE * TEAM;
    for (index square = squares.begin + member(); square < squares.end;) {
        NO_UNROLL
        for (index stop = min(square + chain, squares.end); square < stop; square += TEAM)
            add_square(at, rows, square * SIDE, sums);
        EACH_SUM(r, column) if (IS_LONG) {
            float total = totals[r][column];
            carry(&total, &sums[r][column]);
            totals[r][column] = total;
        }
    }
    EACH_SUM(r, column) if (IS_LONG) sums[r][column] += totals[r][column];
}

// The members' sums meet in local memory, EXCHANGED_ROWS at a time. Each of their elements has a
// line there, with a place for each work-item and one of padding.
typedef float exchange_line[GROUP_SIZE + 1];

// A work-item adds up one element at a time.
INLINE void finish_rows(task mine, int top, local exchange_line *exchange) {
    for (int i = (int)get_local_id(0); i < EXCHANGED_ROWS * TEAMS * SIDE; i += GROUP_SIZE) {
        int r = i / (TEAMS * SIDE);
        int column = i % (TEAMS * SIDE);
        local const float *terms =
            exchange[r * SIDE + column % SIDE] + column / SIDE * (INTERLEAVED ? 1 : TEAM);
        float sum = 0;
        float chain = 0;
        for (int m = 0; m < TEAM; m++) {
            chain += terms[m * (INTERLEAVED ? TEAMS : 1)];
            if (m % BLOCK == BLOCK - 1 || m == TEAM - 1) {
                sum += chain;
                chain = 0;
            }
        }
        cursor at = at_column(below(mine.corner, top + r), mine.corner.column + column);
        if (top + r < mine.rows && at.column < column_count(at))
            store_sum(at, sum, mine.part, mine.parts);
    }
}

KERNEL(team_per_column) {
    local exchange_line exchange[EXCHANGED_ROWS * SIDE];
    task mine = task_of_group(ORIGIN, ROWS, TEAMS * SIDE, (index)split.parts);
    cursor at = at_column(mine.corner, mine.corner.column + team_in_group() * SIDE);
    float sums[ROWS][SIDE];
    index squares = at.column < column_count(at) ? divide_up(depth_of(at), SIDE) : 0;
    sum_my_squares(at, mine.rows, part_of(squares, mine.part, mine.parts), sums);
    NO_UNROLL
    for (int top = 0; top < mine.rows; top += EXCHANGED_ROWS) {
        EACH(r, EXCHANGED_ROWS) EACH(column, SIDE) {
            exchange[r * SIDE + column][get_local_id(0)] = sums[r][column];
        }
        // The other rows move up, since registers cannot be indexed.
        EACH(r, ROWS - EXCHANGED_ROWS) EACH(column, SIDE) {
            sums[r][column] = sums[r + EXCHANGED_ROWS][column];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        finish_rows(mine, top, exchange);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
#endif
