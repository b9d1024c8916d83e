// The formula of LayerNorm's gradients. cl/families/rows/rows.cl splits the work for dx, and
// cl/families/rows/column_sums.cl for dweight and dbias. With h = (x - mean) * rstd and
// g = dy * weight:
//
//     dx = rstd * (g - avg(g) - h * avg(g * h))
//
// The saved mean is rounded, which shifts every h if the mean is large beside the deviation. So a
// first pass averages h, which should give 0, and the rest subtracts what it gives.
#include "cl/ops/layer_norm_backward.h"

#define PASSES 2
#define RARE_PASSES 1
#define COLUMN_SUMS 2
#define MAIN_OUTPUT DX
#define ROW_INPUTS ((1 << DY) | (1 << X))
#include "cl/families/rows/column_sums.cl"

enum { SHIFT, AVERAGE_H, CENTER, SCALE, AVERAGE_G, AVERAGE_GH };
enum { GRADIENT, G, H };

INLINE summary begin_row(cursor at) {
    summary row = empty_summary();
    row.of[CENTER] = load(at, MEAN);
    row.of[SCALE] = load(at, RSTD);
    return row;
}

// The mean, in deviations.
INLINE floats offset_of(summary row) {
    return fabs(row.of[CENTER] * row.of[SCALE]);
}

INLINE ints needs_first_pass(summary row) {
    const float large_mean = 2;
    return offset_of(row) > large_mean;
}

INLINE element load_element(cursor at, summary row) {
    floats dy = load(at, DY);
    floats g = has(at, WEIGHT) ? dy * load(at, WEIGHT) : dy;
    return (element){{dy, g, (load(at, X) - row.of[CENTER]) * row.of[SCALE]}};
}

INLINE floats h_of(element e, summary row) {
    return e.of[H] - row.of[SHIFT];
}

INLINE pair terms(int pass, element e, summary row) {
    return pass == 0 ? (pair){e.of[H], 0} : (pair){e.of[G], e.of[G] * h_of(e, row)};
}

INLINE pair terms_of_part(int pass, summary part, summary row) {
    floats further = part.of[SHIFT] - row.of[SHIFT];
    return pass == 0
               ? (pair){part.of[AVERAGE_H], 0}
               : (pair){part.of[AVERAGE_G], part.of[AVERAGE_GH] + part.of[AVERAGE_G] * further};
}

INLINE summary conclude(int pass, pair averages, summary row, cursor at) {
    if (pass == 0) {
        // More than a few roundings is no rounding error, but another mean that the caller chose.
        ints is_rounding = fabs(averages.first) <= MEAN_ROUNDING * offset_of(row);
        row.of[AVERAGE_H] = averages.first;
        row.of[SHIFT] = is_rounding ? averages.first : (floats)(0);
        return row;
    }
    row.of[AVERAGE_G] = averages.first;
    row.of[AVERAGE_GH] = averages.second;
    return row;
}

INLINE floats result(cursor at, element e, summary row) {
    return row.of[SCALE] * (e.of[G] - row.of[AVERAGE_G] - h_of(e, row) * row.of[AVERAGE_GH]);
}

INLINE void end_row(cursor at, summary row) {
}

INLINE pair column_terms(element e, summary row) {
    return (pair){e.of[GRADIENT] * h_of(e, row), e.of[GRADIENT]};
}

INLINE void store_column_sums(cursor at, pair sums) {
    store_if_wanted(at, DWEIGHT, sums.first);
    store_if_wanted(at, DBIAS, sums.second);
}
