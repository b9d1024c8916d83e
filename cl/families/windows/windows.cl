// LRN, which takes one sum over a window of channels, and its gradient, which takes two. Columns
// are channels. The operator defines BACKWARD, and the host defines:
//
//   BEFORE, AFTER  how far a window reaches, or -1 if it is long and they are given as scalars
//   QUARTERS       beta in quarters if that is 2, 3 or 4, and otherwise 0
#include "cl/core/row_tiles.cl"
#include "cl/math/sums.cl"

// What one channel contributes: `own` to its result, and in the gradient `spread` to the results of
// the channels in its window.
typedef struct {
    floats own, spread;
} channel_terms;

typedef struct {
    floats factor, inverse; // s^-beta and 1 / s, where s = k + alpha * the sum of squares.
} powers;

#ifdef AVX512
// The powers for beta = 3/4, without a square root, which would take longer than the rest of the
// kernel. Two hardware estimates give u near s^-1/4, and with e = 1 - s u^4, the series of
// (1 - e)^-3/4 and of 1 / (1 - e) correct its powers.
INLINE powers three_quarters(floats s) {
    floats root = rough_rsqrt(s);
    floats u = root * rough_rsqrt(root);
    floats square = u * u;
    floats e = 1 - (s * square) * square;
    floats cube = square * u;
    floats factor = cube + (cube * e) * (0.75F + 0.65625F * e);
    floats inverse = square * square;
    inverse += (inverse * e) * (1 + e);
    // At s = 0 or infinity the correction is NaN. Every negative power of those equals `root`.
    return (powers){e == e ? factor : root, e == e ? inverse : root};
}

// As accurate as rsqrt, for which a CPU takes a root and then a division, both in the same
// execution unit.
INLINE floats quick_rsqrt(floats x) {
    floats rough = rough_rsqrt(x);
    floats refined = rough + 0.5F * rough * (1 - x * rough * rough);
    return refined == refined ? refined : rough; // Newton's step makes NaN of 0 and infinity.
}
#else
#define quick_rsqrt rsqrt

INLINE powers three_quarters(floats s) {
    floats root = rsqrt(s);
    return (powers){root * sqrt(root), root * root};
}
#endif

// pow costs several times as much as the rest of the kernel, so the usual betas avoid it.
INLINE powers powers_of(floats s, float beta) {
    if (QUARTERS == 3)
        return three_quarters(s);
    floats root = quick_rsqrt(s);
    if (QUARTERS == 2)
        return (powers){root, root * root};
    return (powers){QUARTERS == 4 ? 1 / s : pow(s, (floats)(-beta)), 1 / s};
}

INLINE floats scale_of(cursor at, floats squares) {
    return at.scalars->k + at.scalars->alpha * squares;
}

INLINE bool has_infinity(floats s) {
    return any_lane(fabs(s) == INFINITY);
}

// An infinite s makes the result 0. That is right beside an infinite element, but would hide an
// overflow. `probe` is the window's sum of 0 * x, and so is 0 only if all its elements are finite.
INLINE floats unless_overflowed(floats s, floats probe) {
    return ((fabs(s) == INFINITY) & (probe == 0)) ? (floats)(NAN) : s;
}

// `gradient` is dy, and is unused in LRN itself.
INLINE channel_terms terms_of_channel(cursor at, floats x, floats gradient, floats s) {
    powers of_s = powers_of(s, at.scalars->beta);
    if (!BACKWARD)
        return (channel_terms){x * of_s.factor, 0};
    return (channel_terms){gradient * of_s.factor, gradient * of_s.factor * x * of_s.inverse};
}

INLINE floats gradient_of(cursor at, floats x, floats own, floats spreads) {
    return own - 2 * at.scalars->alpha * at.scalars->beta * x * spreads;
}

#include "cl/families/windows/item_per_run.cl"
#include "cl/families/windows/ring_of_channels.cl"
#include "cl/families/windows/sliding_window.cl"
