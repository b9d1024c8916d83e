// How a GPU's work-group leaves out the keys at both ends of its range that the mask hides from all
// its queries, as a causal mask or that of a padded cache does. It searches inwards from each end
// before its main loop, which so needs no more registers, and stops at the first visible key.
#include "cl/ops/attention/online_softmax.cl"

// The work-group counts the hidden keys at each end in local memory. A count that stops at INT_MAX
// only leaves some hidden keys in.
enum { FRONT, BACK, ENDS };

INLINE void start_hidden_ends(local int *hidden) {
    if (get_local_id(0) == 0)
        hidden[FRONT] = hidden[BACK] = INT_MAX;
}

// Whether the mask shows a key to any of some queries from the cursor's on.
INLINE bool is_shown(cursor at, int rows, index key) {
    enum { BATCH = 8 }; // Loads that are in flight together.
    global const char *column = at_key(at, MASK, key);
    index step = stride_of(at, MASK, INNER_ROW);
    bool shows = false;
    NO_UNROLL
    for (int top = 0; top < rows && !shows; top += BATCH) {
        EACH(r, BATCH) {
            float mask = load_scalar(MASK, column, min(top + r, rows - 1) * step);
            shows |= any_lane(apply_mask(0, (floats)(mask)) != -INFINITY);
        }
    }
    return shows;
}

// Lowers the counts to what holds for these queries. A barrier must come before it and after it.
INLINE void find_hidden_ends(cursor at, int rows, range keys, local int *hidden) {
    index count = has(at, MASK) ? keys.end - keys.begin : 0;
    NO_UNROLL
    for (int end = FRONT; end < ENDS; end++) {
        index passed = (index)get_local_id(0);
        while (passed < count &&
               !is_shown(at, rows, end == FRONT ? keys.begin + passed : keys.end - 1 - passed))
            passed += GROUP_SIZE;
        if (passed < count)
            atomic_min(hidden + end, (int)min(passed, (index)INT_MAX));
    }
}

INLINE range without_hidden_ends(cursor at, range keys, local const int *hidden) {
    if (!has(at, MASK))
        return keys;
    index count = keys.end - keys.begin;
    return (range){keys.begin + min((index)hidden[FRONT], count),
                   keys.end - min((index)hidden[BACK], count)};
}
