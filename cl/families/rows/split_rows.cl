// A few long rows would leave most of a device idle. These kernels cut each into parts of
// `part_length` columns, of which the last also takes the remainder, and give each part to a team.
// A work-group is one team. The first kernel leaves each part's summary in scratch.
#include "cl/families/rows/reread.cl"

INLINE range columns_of_part(index part, index parts, index length, index columns) {
    return (range){part * length, part == parts - 1 ? columns : (part + 1) * length};
}

#ifdef KERNEL_split_rows
KERNEL(split_rows) {
    DECLARE_EXCHANGE;
    cursor origin = ORIGIN;
    index parts = column_count(origin) / (index)split.part_length;
    index team = team_number();
    range mine =
        columns_of_part(team % parts, parts, (index)split.part_length, column_count(origin));
    summary part = summarize_range(at_row(origin, team / parts), mine, exchange);
    if (member() == 0) {
        UNROLL
        for (int i = 0; i < SUMMARY_FLOATS; i++)
            ((global float *)origin.scratch)[SUMMARY_FLOATS * (long)team + i] =
                first_lane(part.of[i]);
    }
}
#endif

#ifdef KERNEL_finish_parts
INLINE summary load_summary(global const float *summaries, index part) {
    summary loaded;
    UNROLL
    for (int i = 0; i < SUMMARY_FLOATS; i++)
        loaded.of[i] = summaries[SUMMARY_FLOATS * part + i];
    return loaded;
}

INLINE pair reduce_parts(int pass, global const float *summaries, index length, index columns,
                         summary row) {
    index parts = columns / length;
    long_sum so_far = {identity_of(REDUCTION(pass)), zero_pair()};
    for (index p = member(); p < parts; p += TEAM) {
        pair its = terms_of_part(pass, load_summary(summaries, p), row);
        range s = columns_of_part(p, parts, length, columns);
        if (REDUCTION(pass) == AVERAGE)
            its =
                (pair){its.first * (float)(s.end - s.begin), its.second * (float)(s.end - s.begin)};
        combine_block(REDUCTION(pass), &so_far, its);
    }
    return so_far.total;
}

// Every team merges its row's summaries for itself, which costs less than a third launch. With no
// elements to write, a row has only one team.
KERNEL(finish_parts) {
    DECLARE_EXCHANGE;
    cursor origin = ORIGIN;
    index columns = column_count(origin);
    index parts = columns / (index)split.part_length;
    index team = team_number() * (WRITES_ELEMENTS ? 1 : parts);
    cursor at = at_row(origin, team / parts);
    global const float *summaries =
        (global float *)origin.scratch + SUMMARY_FLOATS * (long)(team - team % parts);
    // begin_row might read an input that another team is overwriting.
    summary row = load_summary(summaries, 0);
    UNROLL
    for (int pass = 0; pass < PASSES; pass++) {
        pair mine = reduce_parts(pass, summaries, (index)split.part_length, columns, row);
        row = conclude(pass, finish_team_pass(pass, mine, columns, exchange), row, at);
    }
    write_range(at, columns_of_part(team % parts, parts, (index)split.part_length, columns), row);
    if (team % parts == 0 && member() == 0)
        end_row(at, row);
}
#endif

#ifdef KERNEL_split_rows_uncut
// For rows that are too short to cut, and yet too long for a team's registers.
KERNEL(split_rows_uncut) {
    DECLARE_EXCHANGE;
    reread_row(at_row(ORIGIN, team_number()), exchange);
}
#endif
