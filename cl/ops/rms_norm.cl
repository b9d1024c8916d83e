// RMSNorm's formula. cl/families/rows/rows.cl splits the work.
#include "cl/ops/rms_norm.h"

#define PASSES 1
#define MAIN_OUTPUT Y
#define ROW_INPUTS (1 << X)
#include "cl/families/rows/rows.cl"

enum { MEAN_SQUARE, PROBE, SCALE };
enum { VALUE };

INLINE summary begin_row(cursor at) {
    return empty_summary();
}

INLINE element load_element(cursor at, summary row) {
    return (element){{load(at, X)}};
}

// The second term is 0 unless the element is infinite or NaN. It tells those from an overflow.
INLINE pair terms(int pass, element e, summary row) {
    return (pair){e.of[VALUE] * e.of[VALUE], e.of[VALUE] * 0};
}

INLINE pair terms_of_part(int pass, summary part, summary row) {
    return (pair){part.of[MEAN_SQUARE], part.of[PROBE]};
}

// If the squares of finite elements overflowed, rsqrt gives 0 and y would look valid, so the scale
// becomes NaN.
INLINE summary conclude(int pass, pair averages, summary row, cursor at) {
    floats scale = rsqrt(averages.first + at.scalars->epsilon);
    scale = if_finite(averages.first, scale, if_finite(averages.second, NAN, scale));
    return (summary){{averages.first, averages.second, scale}};
}

INLINE floats result(cursor at, element e, summary row) {
    floats y = e.of[VALUE] * row.of[SCALE];
    return has(at, WEIGHT) ? y * load(at, WEIGHT) : y;
}

INLINE void end_row(cursor at, summary row) {
    store_if_wanted(at, RSTD, row.of[SCALE]);
}
