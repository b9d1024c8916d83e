// LayerNorm's formula. cl/families/rows/rows.cl splits the work.
//
// The variance comes from a second pass, since avg(x^2) - mean^2 cancels when the mean is large.
// Even the first pass's mean is rounded, and beside a small deviation that matters. So it serves
// only as a center: the second pass also averages x - center, which is the error of that center.
//
// The first pass in turn averages the distances from the row's first element. So the center of a
// constant row is exact, and no rounding error of a huge mean is squared.
#include "cl/ops/layer_norm.h"

#define PASSES 2
#define MAIN_OUTPUT Y
#define ROW_INPUTS (1 << X)
#define TEAM_FENCE (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE) // All read the first element.
#include "cl/families/rows/rows.cl"

enum { CENTER, CORRECTION, VARIANCE, SCALE };
enum { VALUE };

INLINE summary begin_row(cursor at) {
    summary row = empty_summary();
    if (column_count(at) > 0) {
        floats first = LANES_ARE_ROWS ? load(at, X) : (floats)(first_lane(load(at, X)));
        row.of[CENTER] = if_finite(first, first, 0);
    }
    return row;
}

INLINE element load_element(cursor at, summary row) {
    return (element){{load(at, X)}};
}

INLINE pair terms(int pass, element e, summary row) {
    floats deviation = e.of[VALUE] - row.of[CENTER];
    return (pair){deviation, pass == 0 ? (floats)(0) : deviation * deviation};
}

// An infinite mean has NaN for its correction, and must stay infinite.
INLINE floats mean_of(summary row) {
    return if_finite(row.of[CENTER], row.of[CENTER] + row.of[CORRECTION], row.of[CENTER]);
}

// What the first pass measures from.
INLINE floats pivot_of(summary row) {
    return if_finite(row.of[CENTER], row.of[CENTER], 0);
}

INLINE pair terms_of_part(int pass, summary part, summary row) {
    floats deviation = (part.of[CENTER] - row.of[CENTER]) + part.of[CORRECTION];
    return pass == 0 ? (pair){mean_of(part) - pivot_of(row), 0}
                     : (pair){deviation, part.of[VARIANCE] + deviation * deviation};
}

INLINE summary conclude(int pass, pair averages, summary row, cursor at) {
    if (pass == 0) {
        row.of[CENTER] = pivot_of(row) + averages.first;
        return row;
    }
    floats variance = averages.second - averages.first * averages.first;
    variance = variance < 0 ? (floats)(0) : variance; // Unlike fmax, this keeps a NaN.
    row.of[CORRECTION] = averages.first;
    row.of[VARIANCE] = variance;
    // If the squares overflowed, rsqrt gives 0 and y would look valid, so the scale becomes NaN.
    row.of[SCALE] = if_finite(variance, rsqrt(variance + at.scalars->epsilon), NAN);
    return row;
}

INLINE floats result_of_term(cursor at, floats deviation, summary row) {
    floats y = (deviation - row.of[CORRECTION]) * row.of[SCALE];
    if (has(at, WEIGHT))
        y *= load(at, WEIGHT);
    if (has(at, BIAS))
        y += load(at, BIAS);
    return y;
}

INLINE floats result(cursor at, element e, summary row) {
    return result_of_term(at, e.of[VALUE] - row.of[CENTER], row);
}

INLINE void end_row(cursor at, summary row) {
    store_if_wanted(at, MEAN, mean_of(row));
    store_if_wanted(at, RSTD, row.of[SCALE]);
}
