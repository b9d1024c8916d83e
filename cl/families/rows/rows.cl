// The kernels of every row operator. Such an operator reduces something along each row in PASSES
// passes, and then computes MAIN_OUTPUT from each element and the row's summary. It defines the
// functions below, ROW_INPUTS with a bit for each input that has all the axes, and REDUCTION(pass)
// unless all its reductions are averages. Tensor 0 must be one of ROW_INPUTS.
//
// Everything is a vector. Where the lanes run along a row they all hold the same summary; where
// they run across rows, each has its own. So one formula serves every way of splitting the work.
#include "cl/families/rows/rows.h"

#include "cl/core/access.cl"
#include "cl/core/reductions.cl"

#ifndef REDUCTION
#define REDUCTION(pass) AVERAGE
#endif
#ifndef RARE_PASSES
#define RARE_PASSES 0
#endif
#ifndef WRITES_ELEMENTS
#define WRITES_ELEMENTS 1
#endif

// What is known of a row so far, and what is loaded of an element. The operator names the entries.
typedef struct {
    floats of[SUMMARY_FLOATS];
} summary;
typedef struct {
    floats of[3];
} element;

INLINE summary empty_summary(void) {
    summary row;
    UNROLL
    for (int i = 0; i < SUMMARY_FLOATS; i++)
        row.of[i] = 0;
    return row;
}

// The operator's functions, in the order in which a kernel calls them.
INLINE summary begin_row(cursor at);
INLINE element load_element(cursor at, summary row);
INLINE pair terms(int pass, element e, summary row); // The two things that a pass reduces.
INLINE summary conclude(int pass, pair reduced, summary row, cursor at);
INLINE floats result(cursor at, element e, summary row);
INLINE void end_row(cursor at, summary row); // Writes the outputs that have one element per row.

// For split_rows: the reduced terms of a part of the row, from that part's own finished summary.
// In the first pass, `row` is the first part's.
INLINE pair terms_of_part(int pass, summary part, summary row);

// For keep_terms: the same as `result`, from the first term of the last pass.
INLINE floats result_of_term(cursor at, floats term, summary row);

// An operator defines RARE_PASSES as 1 if few rows need its first pass, and then tells which do.
// For the others, that pass reduces nothing.
#if RARE_PASSES
INLINE ints needs_first_pass(summary row);
#else
#define needs_first_pass(row) ((ints)(-1))
#endif

INLINE bool skips(int pass, summary row) {
    return pass < RARE_PASSES && !any_lane(needs_first_pass(row));
}

// Reduces the members' results of a pass over the team. An average is then divided by `count`, the
// number of columns.
COLLECTIVE pair finish_team_pass(int pass, pair mine, index count, local packed_pair *exchange) {
    pair total = reduce_team(REDUCTION(pass), mine, exchange);
    if (REDUCTION(pass) != AVERAGE)
        return total;
    return (pair){total.first / (float)count, total.second / (float)count};
}

// The same, for results that have yet to be reduced over their lanes.
COLLECTIVE pair finish_pass(int pass, pair mine, index count, local packed_pair *exchange) {
    return finish_team_pass(pass, LANES_ARE_ROWS ? mine : reduce_lanes(REDUCTION(pass), mine),
                            count, exchange);
}

// The variants. The first is for GPUs, and needs nothing of the others.
#include "cl/families/rows/group_per_row.cl"
#ifndef KERNEL_group_per_row
#include "cl/families/rows/interleaved_teams.cl"
#include "cl/families/rows/item_per_row.cl"
#include "cl/families/rows/pipeline.cl"
#include "cl/families/rows/split_rows.cl"
#endif
