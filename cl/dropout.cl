// An element is dropped if its word is below probability * 2^32. lib/elements.cl splits the work.
enum { X, Y, MASK };
enum { SCALE, THRESHOLD };
#define MAIN_OUTPUT Y
#include "lib/elements.cl"
#include "lib/philox.cl"

INLINE void apply(cursor at) {
    long threshold = at.space->whole[THRESHOLD];
    ints kept = threshold > UINT_MAX ? (ints)(0) : draw_words(at, DROPOUT) >= (uint)threshold;
    store(at, Y, kept ? load(at, X) * at.space->real[SCALE] : (floats)(0));
    if (has(at, MASK))
        store_bits(at, MASK, to_bits(kept & 1));
}
