// lib/elements.cl splits the work.
enum { X, Y };
#define MAIN_OUTPUT Y
#define BATCH 4
#include "lib/elements.cl"
#include "lib/functions.cl"

INLINE void apply(cursor at) {
    store(at, Y, function_of(load(at, X)));
}

// All loads come before the stores: y may be x, so the compiler could not overlap the chains
// otherwise.
INLINE void apply_batch(cursor at) {
    floats x[BATCH];
    UNROLL
    for (int i = 0; i < BATCH; i++) {
        x[i] = load(at_column(at, at.column + i * WIDTH), X);
        fetch_ahead(at_column(at, at.column + i * WIDTH), X);
    }
    UNROLL
    for (int i = 0; i < BATCH; i++)
        x[i] = function_of(x[i]);
    UNROLL
    for (int i = 0; i < BATCH; i++)
        store(at_column(at, at.column + i * WIDTH), Y, x[i]);
}
