// cl/families/elements/elements.cl splits the work.
#include "cl/ops/unary_backward.h"

#define MAIN_OUTPUT DX
#include "cl/families/elements/elements.cl"
#include "cl/math/functions.cl"

INLINE void apply(cursor at) {
    prefetch_ahead(at, DY);
    prefetch_ahead(at, X);
    store(at, DX, gradient_at(load(at, X), load(at, DY)));
}
