// For GPUs, whose caches are too small to keep the rows of all running work-groups. A team keeps
// its row in registers, so that each element is read once and written once, as in a copy. Each
// member holds up to HELD of the row's vectors, and the row is a whole number of vectors.

#ifndef HELD
#define HELD 1
#endif

// Loops over the held vectors must unroll, or the compiler puts their array in memory instead of
// registers. lane_per_row holds its rows on a CPU's stack instead, so that one program serves every
// length.
#if LANES_ARE_ROWS
#define EACH_HELD(i, end) for (int i = 0; i < (end); i++)
#else
#define EACH_HELD(i, end)                                                                          \
    UNROLL                                                                                         \
    for (int i = 0; i < HELD; i++)                                                                 \
        if (held_column(i) < (end))
#endif

// Neighbouring members hold neighbouring vectors, so that their accesses coalesce.
INLINE index held_column(int i) {
    return (i * TEAM + member()) * STEP;
}

// `end` is the row's length. It is 0 for a team past the last row, which must still reach the
// work-group's barriers.
COLLECTIVE summary hold_and_summarize(cursor at, index end, element *held,
                                      local packed_pair *exchange) {
    summary row = empty_summary();
    if (end > 0)
        row = begin_row(at);
    EACH_HELD(i, end) {
        held[i] = load_element(at_column(at, held_column(i)), row);
    }
    UNROLL
    for (int pass = 0; pass < PASSES; pass++) {
        pair mine = identity_of(REDUCTION(pass));
        index reduced = skips(pass, row) ? 0 : end;
        EACH_HELD(i, reduced) {
            mine = combine(REDUCTION(pass), mine, terms(pass, held[i], row));
        }
        row = conclude(pass, finish_pass(pass, mine, column_count(at), exchange), row, at);
    }
    return row;
}

INLINE void write_held(cursor at, index end, const element *held, summary row) {
    EACH_HELD(i, WRITES_ELEMENTS ? end : 0) {
        cursor here = at_column(at, held_column(i));
        store(here, MAIN_OUTPUT, result(here, held[i], row));
    }
}

#ifdef KERNEL_group_per_row
KERNEL(group_per_row) {
    DECLARE_EXCHANGE;
    cursor origin = ORIGIN;
    bool has_row = team_number() < row_count(origin);
    cursor at = at_row(origin, has_row ? team_number() : 0);
    index end = has_row ? column_count(at) : 0;
    element held[HELD];
    summary row = hold_and_summarize(at, end, held, exchange);
    write_held(at, end, held, row);
    if (has_row && member() == 0)
        end_row(at, row);
}
#endif
