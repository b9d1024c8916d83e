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

// s^-beta. A general power costs more than all the rest of LRN, several times over.
INLINE floats inverse_power(floats s, float beta) {
    if (QUARTERS == 2)
        return rsqrt(s);
    if (QUARTERS == 3)
        return 1 / (sqrt(s) * sqrt(sqrt(s)));
    return QUARTERS == 4 ? 1 / s : pow(s, (floats)(-beta));
}

// `gradient` is dy, and is unused in LRN itself.
INLINE weighed weigh(cursor at, floats x, floats gradient, floats squares) {
    const float *given = at.space->real;
    floats s = given[K] + given[ALPHA] * squares;
    floats factor = inverse_power(s, given[BETA]);
    if (!BACKWARD)
        return (weighed){x * factor, 0};
    return (weighed){gradient * factor, gradient * factor * x / s};
}

INLINE floats gradient_of(cursor at, floats x, floats own, floats spreads) {
    const float *given = at.space->real;
    return own - 2 * given[ALPHA] * given[BETA] * x * spreads;
}

#include "lib/lrn_direct.cl"
#include "lib/lrn_sliding.cl"
