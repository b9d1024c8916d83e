// For CPUs, on rows that come from memory. If a row's passes ran one after another, memory would be
// idle during all but the first. So this is a software pipeline: one loop writes a row, makes the
// last pass over the next row, and makes the first pass over the row furthest ahead.
//
// In keep_terms, the last pass stores its terms in an array of KEPT_TERMS floats, and the stage
// that writes loads each term just before the next row overwrites it. That halves softmax's
// exponentials.
//
// A rare pass has no stage. It is made when its row enters the pipeline.
#include "cl/families/rows/item_per_row.cl"

#if defined(KERNEL_pipeline_rows) || defined(KERNEL_keep_terms) || defined(KERNEL_item_per_band)
#ifndef KEPT_TERMS
#define KEPT_TERMS 0
#endif
#define EACH_PASS(pass)                                                                            \
    UNROLL                                                                                         \
    for (int pass = RARE_PASSES; pass < PASSES; pass++)

// The vectors in one iteration of the loop. With 16 lanes of a 16-bit type, they fill a cache line.
#define TURN 2

// The row at each stage, and what is known of it. A stage has its pass's number, and the last is
// the writing.
typedef struct {
    cursor at[PASSES + 1];
    summary row[PASSES + 1];
    float *kept;
    global float *band; // The column sums that the last pass adds its row to, or none.
    bool writes;        // Not until the pipeline is full.
    int head;    // The stores run this many columns ahead of the passes, so as to be aligned.
    floats tail; // The last vector of the row that was written before.
} pipeline;

#ifdef KERNEL_item_per_band
INLINE void add_to_band(global float *sums, cursor at, pair terms, int from_lane);
INLINE pair column_terms(element e, summary row);
#endif

INLINE floats finished_at(const pipeline *stages, index column) {
#if KEPT_TERMS
    return result_of_term(at_column(stages->at[PASSES], column),
                          load_vector(private, float, stages->kept + column), stages->row[PASSES]);
#else
    return result_at(stages->at[PASSES], column, stages->row[PASSES]);
#endif
}

// One vector's terms in a pass. Its first `seen` lanes overlap the vector before, and must not be
// added to the column sums again.
INLINE pair terms_in(const pipeline *stages, int pass, index column, int seen) {
    cursor at = at_column(stages->at[pass], column);
    element e = load_element(at, stages->row[pass]);
#ifdef KERNEL_item_per_band
    if (pass == PASSES - 1 && stages->band)
        add_to_band(stages->band, at, column_terms(e, stages->row[pass]), seen);
#endif
    pair found = terms(pass, e, stages->row[pass]);
    if (KEPT_TERMS && pass == PASSES - 1)
        store_vector(private, float, stages->kept + column, found.first);
    return found;
}

// Takes `count` vectors through each stage.
INLINE void step_stages(const pipeline *stages, index column, int count, pair *blocks) {
    floats finished[TURN];
    UNROLL
    for (int i = 0; i < TURN; i++)
        if (i < count)
            finished[i] = finished_at(stages, stages->head + column + i * WIDTH);
    UNROLL
    for (int i = 0; i < TURN; i++) {
        if (i >= count)
            continue;
        if (PREFETCH && i * WIDTH * size_of(0) % CPU_LINE_BYTES == 0)
            prefetch_inputs(at_column(stages->at[RARE_PASSES], column + i * WIDTH));
        EACH_PASS(pass) {
            blocks[pass] = combine(REDUCTION(pass), blocks[pass],
                                   terms_in(stages, pass, column + i * WIDTH, 0));
        }
    }
    cursor body = stages->at[PASSES];
    body.streaming = STREAMING;
    UNROLL
    for (int i = 0; i < TURN; i++)
        if (i < count && stages->writes)
            store(at_column(body, stages->head + column + i * WIDTH), MAIN_OUTPUT, finished[i]);
}

// Runs the stages up to `end`, a whole number of vectors.
INLINE void overlap_stages(const pipeline *stages, index end, long_sum *so_far) {
    for (index column = 0; column < end;) {
        pair blocks[PASSES];
        EACH_PASS(pass) {
            blocks[pass] = identity_of(REDUCTION(pass));
        }
        index stop = min(end, column + BLOCK * WIDTH);
        for (; column + TURN * WIDTH <= stop; column += TURN * WIDTH)
            step_stages(stages, column, TURN, blocks);
        if (column < stop) {
            step_stages(stages, column, 1, blocks);
            column += WIDTH;
        }
        EACH_PASS(pass) {
            combine_block(REDUCTION(pass), &so_far[pass], blocks[pass]);
        }
    }
}

// Reduces a row's tail: the columns from `done` on, which are fewer than two vectors.
INLINE pair reduce_rest(const pipeline *stages, int pass, index done, pair so_far) {
    index last = column_count(stages->at[RARE_PASSES]) - WIDTH;
    NO_UNROLL
    for (; done < last + WIDTH; done += WIDTH) {
        index column = min(done, last);
        int seen = (int)(done - column);
        so_far = combine_overlapping(REDUCTION(pass), so_far, terms_in(stages, pass, column, seen),
                                     seen);
    }
    return so_far;
}

// A seam is the vector that holds the end of one output row and the start of the next. Where rows
// are contiguous it is streamed whole, since an ordinary store into a cache line that is being
// streamed stalls.
INLINE bool streams_seams(cursor at) {
    return STREAMING && ONE_ROW_AXIS && stride_of(at, MAIN_OUTPUT, INNER_ROW) == column_count(at);
}

INLINE void stream_seam(const pipeline *stages, floats at_head) {
    floats both[2] = {stages->tail, at_head};
    cursor seam = at_column(stages->at[PASSES], stages->head - WIDTH);
    seam.streaming = true;
    store(seam, MAIN_OUTPUT, load_vector(private, float, (float *)both + stages->head));
}

// Takes each row through its stage. The written row's start is streamed as a seam if the row
// `follows` another, and its end if it `precedes` one. Otherwise they are stored as in write_range.
INLINE void run_stages(pipeline *stages, bool follows, bool precedes) {
    cursor last_stage = stages->at[PASSES];
    index columns = column_count(last_stage);
    stages->head = columns_to_alignment(last_stage);
    index done = (columns - stages->head) / WIDTH * WIDTH;
    floats at_head = finished_at(stages, 0);
    floats at_tail = finished_at(stages, columns - WIDTH);
    long_sum so_far[PASSES];
    EACH_PASS(pass) {
        so_far[pass] = (long_sum){identity_of(REDUCTION(pass)), zero_pair()};
    }
    if (stages->writes && follows && stages->head > 0)
        stream_seam(stages, at_head);
    stages->tail = at_tail;
    overlap_stages(stages, done, so_far);
    if (stages->writes && !follows && stages->head > 0)
        store(last_stage, MAIN_OUTPUT, at_head);
    if (stages->writes && !precedes && stages->head + done < columns)
        store(at_column(last_stage, columns - WIDTH), MAIN_OUTPUT, at_tail);
    if (stages->writes)
        end_row(last_stage, stages->row[PASSES]);
    EACH_PASS(pass) {
        pair mine = reduce_rest(stages, pass, done, so_far[pass].total);
        stages->row[pass] = conclude(pass, finish_pass(pass, mine, columns, 0), stages->row[pass],
                                     stages->at[pass]);
    }
}

// While the pipeline fills and drains, the idle stages go over one of its rows again, and their
// results are dropped.
INLINE void pipe_rows(cursor origin, range rows, global float *band) {
    index first = rows.begin;
    index end = rows.end;
    if (first >= end)
        return;
    floats kept[KEPT_TERMS / WIDTH + 1];
    pipeline stages = {.kept = (float *)kept};
    enum { LAG = PASSES - RARE_PASSES };
    for (index newest = first; newest < end + LAG; newest++) {
        UNROLL
        for (int stage = PASSES; stage >= RARE_PASSES; stage--) {
            stages.at[stage] = at_row(origin, clamp(newest - stage + RARE_PASSES, first, end - 1));
            stages.row[stage] =
                stage > RARE_PASSES ? stages.row[stage - 1] : begin_alone(stages.at[stage]);
        }
        index written = newest - LAG;
        stages.band = written + 1 >= first && written + 1 < end ? band : 0;
        stages.writes = written >= first && has(origin, MAIN_OUTPUT);
        run_stages(&stages, streams_seams(origin) && written > first,
                   streams_seams(origin) && written < end - 1);
    }
}
#endif

#ifdef KERNEL_pipeline_rows
ITEM_KERNEL(pipeline_rows) {
    cursor origin = ORIGIN;
    pipe_rows(origin, my_tiles(origin, split, item), 0);
}
#endif

#ifdef KERNEL_keep_terms
ITEM_KERNEL(keep_terms) {
    cursor origin = ORIGIN;
    pipe_rows(origin, my_tiles(origin, split, item), 0);
}
#endif
