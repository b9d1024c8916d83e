// For GPUs, where rows lie side by side, as in a softmax over the channels of NCHW. Each lane has a
// row, and a team shares the columns of a row tile. Neighbouring work-items belong to neighbouring
// teams, so that together they read a run of each column. Each pass reads the rows again.
#include "cl/families/rows/reread.cl"

#ifdef KERNEL_interleaved_teams
KERNEL(interleaved_teams) {
    DECLARE_EXCHANGE;
    cursor origin = ORIGIN;
    index tiles = count_row_tiles(origin);
    // A team past the last tile has no columns, but must still reach the work-group's barriers.
    bool has_tile = team_number() < tiles;
    cursor at = at_row_tile(origin, min(team_number(), tiles - 1));
    range all = {0, has_tile ? column_count(at) : 0};
    summary row = summarize_range(at, all, exchange);
    write_range(at, all, row);
    if (has_tile && member() == 0)
        end_row(at, row);
}
#endif
