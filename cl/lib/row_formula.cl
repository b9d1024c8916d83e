// What a row operator defines. It averages something along each row in PASSES passes, and then
// computes MAIN_OUTPUT from each element and those averages. It also defines ROW_INPUTS, a bit for
// each input that has all the axes.
//
// Everything is a vector. Where the lanes run along a row they agree on its summary; where they run
// across rows, each has its own. So one formula serves every way of splitting the work.
#include "lib/team.cl"
#include "lib/units.cl"

// What is known of a row so far, and what is loaded of an element. The operator names the entries.
typedef struct {
    floats of[4];
} summary;
typedef struct {
    floats of[3];
} element;

INLINE summary begin_row(cursor at);
INLINE element fetch(cursor at, summary row);

// The two things that a pass averages.
INLINE pair terms(int pass, element e, summary row);

// Their averages over a part of the row, from that part's own finished summary.
INLINE pair terms_of_part(int pass, summary part, summary row);

INLINE summary conclude(int pass, pair averages, summary row, cursor at);
INLINE floats result(cursor at, element e, summary row);

// Called by one member of the team, for outputs that have one element per row.
INLINE void end_row(cursor at, summary row);

// From each work-item's sums to the averages over `count` columns.
INLINE pair average(pair sums, index count, local float2 *exchange) {
    pair total = join_team(LANES_ARE_ROWS ? sums : join_lanes(sums), exchange);
    return (pair){total.first / (float)count, total.second / (float)count};
}
