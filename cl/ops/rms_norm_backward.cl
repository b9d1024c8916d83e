// The formula of RMSNorm's gradients. cl/families/rows/rows.cl splits the work for dx, and
// cl/families/rows/column_sums.cl for dweight. With h = x * rstd and g = dy * weight:
//
//     dx = rstd * (g - h * avg(g * h))
#include "cl/ops/rms_norm_backward.h"

#define PASSES 1
#define COLUMN_SUMS 1
#define MAIN_OUTPUT DX
#define ROW_INPUTS ((1 << DY) | (1 << X))
#include "cl/families/rows/column_sums.cl"

enum { SCALE, AVERAGE_GH };
enum { GRADIENT, G, H };

INLINE summary begin_row(cursor at) {
    return (summary){{load(at, RSTD)}};
}

INLINE element load_element(cursor at, summary row) {
    floats dy = load(at, DY);
    return (element){
        {dy, has(at, WEIGHT) ? dy * load(at, WEIGHT) : dy, load(at, X) * row.of[SCALE]}};
}

INLINE pair terms(int pass, element e, summary row) {
    return (pair){e.of[G] * e.of[H], 0};
}

INLINE pair terms_of_part(int pass, summary part, summary row) {
    return (pair){part.of[AVERAGE_GH], 0};
}

INLINE summary conclude(int pass, pair averages, summary row, cursor at) {
    return (summary){{row.of[SCALE], averages.first}};
}

INLINE floats result(cursor at, element e, summary row) {
    return row.of[SCALE] * (e.of[G] - e.of[H] * row.of[AVERAGE_GH]);
}

INLINE void end_row(cursor at, summary row) {
}

INLINE pair column_terms(element e, summary row) {
    return (pair){e.of[GRADIENT] * e.of[H], 0};
}

INLINE void store_column_sums(cursor at, pair sums) {
    store(at, DWEIGHT, sums.first);
}
