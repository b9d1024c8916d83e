// cl/families/elements/elements.cl splits the work.
#include "cl/ops/unary.h"

#define MAIN_OUTPUT Y
#define BATCH 4
#include "cl/families/elements/elements.cl"
#include "cl/math/functions.cl"

INLINE void apply(cursor at) {
    store(at, Y, function_of(load(at, X)));
}

// A core overlaps only instructions that lie close together, so each step is done for all vectors
// before the next.
INLINE void apply_batch(cursor at) {
    floats x[BATCH];
    UNROLL
    for (int i = 0; i < BATCH; i++) {
        x[i] = load(at_column(at, at.column + i * WIDTH), X);
        prefetch_ahead(at_column(at, at.column + i * WIDTH), X);
    }
    floats small[BATCH];
    UNROLL
    for (int i = 0; i < BATCH; i++)
        small[i] = small_exponential(FUNCTION, x[i]);
    UNROLL
    for (int i = 0; i < BATCH; i++)
        x[i] = function_given(FUNCTION, x[i], small[i]);
    UNROLL
    for (int i = 0; i < BATCH; i++)
        store(at_column(at, at.column + i * WIDTH), Y, x[i]);
}
