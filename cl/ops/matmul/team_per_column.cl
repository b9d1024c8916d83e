// Products of a few rows on GPUs, where the time is that of reading b. A team sums one vector of
// columns for ROWS rows, over one split-K part of the depth. A member takes a square of b at a
// time, which is WIDTH pieces whichever way b runs. The members are neighbours if b runs along the
// depth, and otherwise interleaved with other teams, so that a group always reads b in runs.
#include "cl/ops/matmul/product.cl"

#include "cl/core/pieces.cl"

#ifdef KERNEL_team_per_column
INLINE void load_square(cursor at, index k, piece *square) {
    index columns = column_count(at) - at.column;
    index depth = depth_of(at) - k;
    index column_step = lane_step(at, B);
    index depth_step = stride_of(at, B, DEPTH_SLOT);
    EACH(i, WIDTH) {
        global const char *start =
            ahead(at_depth(at, B, k), B, i * (B_ALONG_DEPTH ? column_step : depth_step));
        square[i] = B_ALONG_DEPTH ? load_piece(B, start, depth_step, i < columns ? depth : 0)
                                  : load_piece(B, start, column_step, i < depth ? columns : 0);
    }
}

// One step of the depth, for all of a square's columns.
INLINE floats row_of_square(const piece *square, int step) {
    float each[WIDTH];
    EACH(i, WIDTH) {
        each[i] = B_ALONG_DEPTH ? element_of(B, square[i], step) : element_of(B, square[step], i);
    }
    return load_vector(private, float, each);
}

// An f32 row beside 16-bit weights has two pieces for a square.
INLINE void add_square(cursor at, int rows, index k, floats *sums) {
    piece square[WIDTH];
    load_square(at, k, square);
    piece factors[ROWS];
    EACH(step, WIDTH) {
        floats weights = row_of_square(square, step);
        EACH(r, ROWS) {
            if (step % piece_length(A) == 0)
                factors[r] = load_piece(A, at_depth(below(at, min(r, rows - 1)), A, k + step),
                                        stride_of(at, A, DEPTH_SLOT), depth_of(at) - k - step);
            sums[r] += element_of(A, factors[r], step % piece_length(A)) * weights;
        }
    }
}

// Many totals are kept in memory, which leaves the registers to the sums of the present chain.
#if ROWS * WIDTH > 16
typedef volatile floats seldom_used;
#else
typedef floats seldom_used;
#endif

INLINE void sum_my_squares(cursor at, int rows, range squares, floats *sums) {
    seldom_used totals[ROWS];
    EACH(r, ROWS) {
        totals[r] = sums[r] = 0;
    }
    index chain = CHAIN_LENGTH(depth_of(at)) / WIDTH * TEAM;
    for (index square = squares.begin + member(); square < squares.end;) {
        for (index stop = min(square + chain, squares.end); square < stop; square += TEAM)
            add_square(at, rows, square * WIDTH, sums);
        if (square < squares.end) {
            EACH(r, ROWS) {
                floats total = totals[r];
                carry(&total, &sums[r]);
                totals[r] = total;
            }
        }
    }
    EACH(r, ROWS) {
        sums[r] += totals[r];
    }
}

KERNEL(team_per_column) {
    DECLARE_EXCHANGE;
    task mine = task_of_group(ORIGIN, ROWS, TEAMS * WIDTH, (index)split.parts);
    cursor at = at_vector(mine.corner, mine.corner.column + team_in_group() * WIDTH);
    floats sums[ROWS];
    index squares = at.lanes > 0 ? divide_up(depth_of(at), WIDTH) : 0;
    sum_my_squares(at, mine.rows, part_of(squares, mine.part, (index)split.parts), sums);

    EACH(i, (ROWS + 1) / 2) {
        pair both = reduce_team(SUM, (pair){sums[2 * i], sums[(2 * i + 1) % ROWS]}, exchange);
        sums[(2 * i + 1) % ROWS] = both.second;
        sums[2 * i] = both.first;
    }
    NO_UNROLL
    for (int row = member(); row < mine.rows && at.lanes > 0; row += TEAM) {
        floats sum = sums[0];
        EACH(r, ROWS) sum = r == row ? sums[r] : sum;
        store_sum(below(at, row), sum, mine.part, (index)split.parts);
    }
}
#endif
