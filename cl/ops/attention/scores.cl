// Which keys a query sees, and what the cap and the mask do to their scores.
#include "cl/ops/attention/attention.h"

#define MAIN_OUTPUT Y
#include "cl/core/strided.cl"

#include "cl/math/functions.cl"

#ifndef CAPS_SCORES
#define CAPS_SCORES 0
#endif

// Where a key's row starts in k or v, or its element lies in the mask.
INLINE global const char *at_key(cursor at, int tensor, index key) {
    return ahead(at.row[tensor], tensor, key * stride_of(at, tensor, KEY_SLOT));
}

INLINE float load_at_depth(cursor at, int tensor, global const char *row, index d) {
    return load_scalar(tensor, row, d * stride_of(at, tensor, INNER_COLUMN));
}

// How many keys the cursor's batch has.
INLINE index key_length(cursor at) {
    index keys = extent_of(at, KEY_SLOT);
    if (!has(at, KEY_LENGTHS))
        return keys;
    index given = *(global const int *)at.row[KEY_LENGTHS];
    return clamp(given, (index)0, keys);
}

// How many of those the causal mask hides from the query with this index.
INLINE index keys_to_come(cursor at, index query) {
    return at.scalars->causal ? extent_of(at, INNER_ROW) - 1 - query : 0;
}

// How many keys that query may see. It may be 0 or less.
INLINE index keys_seen(cursor at, index query) {
    return key_length(at) - keys_to_come(at, query);
}

// This calls tanh directly. function_of would bring a copy of every function for each of a tile's
// scores, which Mesa 22 is slow to drop.
INLINE floats capped(const kernel_scalars *given, floats scores) {
#if CAPS_SCORES
    floats x = scores * given->inverse_softcap;
    return given->softcap * hyperbolic_tangent(x, scaled_tail(-2 * fabs(x)));
#else
    return scores;
#endif
}

// A hidden key's score is replaced, not added to, since it may be NaN.
INLINE floats add_bias(floats scores, floats bias) {
    return bias == -INFINITY ? bias : scores + bias;
}

INLINE floats apply_mask(floats scores, floats mask) {
    if (type_of(MASK) == OCELLUS_U8)
        return mask != 0 ? scores : (floats)(-INFINITY);
    return add_bias(scores, mask);
}

#if WIDTH == 1
INLINE float cap_and_mask(cursor at, index key, float score) {
    score = capped(at.scalars, score);
    return has(at, MASK) ? apply_mask(score, load_scalar(MASK, at_key(at, MASK, key), 0)) : score;
}
#endif
