// lib/elements.cl splits the work.
enum { DY, X, DX };
#define MAIN_OUTPUT DX
#include "lib/elements.cl"
#include "lib/functions.cl"

INLINE void apply(cursor at) {
    store(at, DX, load(at, DY) * slope_at(load(at, X)));
}
