// For CPUs, on rows that come from memory. Pass after pass, a core would either compute or move
// data. Here one loop makes each pass over another row: while it writes one, it makes the last pass
// over the next, and the first pass over the furthest. So memory is busy all the time.
#include "lib/row_strips.cl"

#ifdef KERNEL_pipeline_rows
#define EACH_PASS(pass)                                                                            \
    UNROLL                                                                                         \
    for (int pass = 0; pass < PASSES; pass++)

// The row at each stage, and what is known of it. The last stage is the writing.
typedef struct {
    cursor at[PASSES + 1];
    summary row[PASSES + 1];
} pipeline;

// Makes all passes and the writing for as many vectors as are sure to fit after `head` columns, and
// returns how many columns that is.
INLINE index overlap_stages(const pipeline *line, int head, bool writes, long_sum *so_far) {
    enum { BYTES_AHEAD = 2048 };
    index end = ((index)line->at[0].space->columns - head) / WIDTH * WIDTH;
    cursor body = line->at[PASSES];
    body.streaming = STREAMING;
    for (index column = 0; column < end;) {
        pair blocks[PASSES];
        EACH_PASS(pass) {
            blocks[pass] = neutral(FOLD(pass));
        }
        for (index stop = min(end, column + BLOCK * WIDTH); column < stop; column += WIDTH) {
            UNROLL
            for (int t = 0; t < TENSOR_COUNT; t++)
                if ((ROW_INPUTS >> t) & 1)
                    fetch_soon(address(at_column(line->at[0], column), t) + BYTES_AHEAD);
            EACH_PASS(pass) {
                blocks[pass] = fold_pairs(FOLD(pass), blocks[pass],
                                          terms_at(pass, line->at[pass], column, line->row[pass]));
            }
            if (writes)
                store(at_column(body, head + column), MAIN_OUTPUT,
                      result_at(body, head + column, line->row[PASSES]));
        }
        EACH_PASS(pass) {
            fold_block(FOLD(pass), &so_far[pass], blocks[pass]);
        }
    }
    return end;
}

// Takes each row through its stage. The ends are as in write_strip.
INLINE void run_stages(pipeline *line, bool writes) {
    cursor last_stage = line->at[PASSES];
    index columns = (index)last_stage.space->columns;
    int head = columns_to_alignment(last_stage);
    floats at_head = result_at(last_stage, 0, line->row[PASSES]);
    floats at_tail = result_at(last_stage, columns - WIDTH, line->row[PASSES]);
    long_sum so_far[PASSES];
    EACH_PASS(pass) {
        so_far[pass] = (long_sum){neutral(FOLD(pass)), ZERO_PAIR};
    }
    index done = overlap_stages(line, head, writes, so_far);
    if (writes && head > 0)
        store(last_stage, MAIN_OUTPUT, at_head);
    if (writes && head + done < columns)
        store(at_column(last_stage, columns - WIDTH), MAIN_OUTPUT, at_tail);
    if (writes)
        end_row(last_stage, line->row[PASSES]);
    EACH_PASS(pass) {
        cursor at = line->at[pass];
        pair mine = so_far[pass].total;
        if (done < columns)
            mine = fold_pairs(FOLD(pass), mine,
                              fold_strip(pass, at, (strip){done, columns}, line->row[pass]));
        line->row[pass] = conclude(pass, finish_pass(pass, mine, columns, 0), line->row[pass], at);
    }
}

// A work-item takes `share` rows. While its pipeline fills and drains, the idle stages go over one
// of those rows again, and what they find is dropped.
KERNEL(pipeline_rows) {
    index first = (index)get_global_id(0) * (index)share;
    index end = min(first + (index)share, (index)space.rows);
    pipeline line;
    UNROLL
    for (int stage = 0; stage <= PASSES; stage++)
        line.row[stage] = (summary){{0}};
    for (index newest = first; first < end && newest < end + PASSES; newest++) {
        UNROLL
        for (int stage = PASSES; stage >= 0; stage--) {
            line.at[stage] = at_row(ORIGIN, clamp(newest - stage, first, end - 1));
            line.row[stage] = stage > 0 ? line.row[stage - 1] : begin_row(line.at[0]);
        }
        run_stages(&line, newest - PASSES >= first);
    }
}
#endif
