// LRN and its gradient, which is two sums over windows where LRN is one. Columns are channels. The
// operator defines BACKWARD, and the host defines:
//
//   BEFORE, AFTER  how far a window reaches, or -1 if it is long and they are given as scalars
//   QUARTERS       beta in quarters if that is 2, 3 or 4, and otherwise 0
#include "lib/sums.cl"
#include "lib/units.cl"

enum { REACH_BEFORE, K, ALPHA, BETA, REACH_AFTER };

// What one channel contributes: `own` to its result, and in the gradient `spread` to the results of
// the channels in its window.
typedef struct {
    floats own, spread;
} weighed;

// `gradient` is dy, and is unused in LRN itself. A general power costs several times as much as all
// the rest, and even roots and divisions are worth counting.
INLINE weighed weigh(cursor at, floats x, floats gradient, floats squares) {
    const float *given = at.space->real;
    floats s = given[K] + given[ALPHA] * squares;
    floats root = quick_rsqrt(s);
    floats inverse = QUARTERS == 2 || QUARTERS == 3 ? root * root : 1 / s;
    floats factor = QUARTERS == 2 ? root : QUARTERS == 3 ? root * sqrt(root) : inverse;
    if (QUARTERS == 0)
        factor = pow(s, (floats)(-given[BETA]));
    if (!BACKWARD)
        return (weighed){x * factor, 0};
    return (weighed){gradient * factor, gradient * factor * x * inverse};
}

INLINE floats gradient_of(cursor at, floats x, floats own, floats spreads) {
    const float *given = at.space->real;
    return own - 2 * given[ALPHA] * given[BETA] * x * spreads;
}

#include "lib/lrn_direct.cl"
#include "lib/lrn_sliding.cl"
