// Softmax's formula. cl/families/rows/rows.cl splits the work. The first pass finds the greatest
// element, which is subtracted so that no exponential overflows, and the second sums the
// exponentials. A NaN spoils that sum, so the first pass need not look for one.
#include "cl/ops/softmax.h"

#define PASSES 2
#define REDUCTION(pass) ((pass) == 0 ? GREATEST_NUMBER : SUM)
#define PREFETCHES_IN(pass) ((pass) == 1)
#define MAIN_OUTPUT Y
#define ROW_INPUTS (1 << X)
#include "cl/families/rows/rows.cl"

#include "cl/math/exponential.cl"

// NORMALIZER is the sum's reciprocal, or its logarithm.
enum { TOP, CENTER, TOTAL, NORMALIZER };
enum { VALUE };

INLINE summary begin_row(cursor at) {
    return empty_summary();
}

INLINE element load_element(cursor at, summary row) {
    return (element){{load(at, X)}};
}

INLINE pair terms(int pass, element e, summary row) {
    return (pair){pass == 0 ? e.of[VALUE] : exp_of_negative(e.of[VALUE] - row.of[CENTER]), 0};
}

INLINE pair terms_of_part(int pass, summary part, summary row) {
    floats its = terms(pass, (element){{part.of[TOP]}}, row).first;
    return (pair){pass == 0 ? its : its * part.of[TOTAL], 0};
}

INLINE summary conclude(int pass, pair reduced, summary row, cursor at) {
    if (pass == 0)
        return (summary){{reduced.first, safe_center(reduced.first)}};
    floats divisor = reduced.first == 0 ? (floats)(1) : reduced.first;
    row.of[TOTAL] = reduced.first;
    row.of[NORMALIZER] = LOGARITHM ? log(divisor) : 1 / divisor;
    return row;
}

INLINE floats result(cursor at, element e, summary row) {
    floats centered = e.of[VALUE] - row.of[CENTER];
    return LOGARITHM ? centered - row.of[NORMALIZER]
                     : exp_of_negative(centered) * row.of[NORMALIZER];
}

INLINE floats result_of_term(cursor at, floats exponential, summary row) {
    return exponential * row.of[NORMALIZER];
}

INLINE void end_row(cursor at, summary row) {
}
