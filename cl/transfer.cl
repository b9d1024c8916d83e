// y = x, bit for bit. lib/elements.cl splits the work.
enum { X, Y };
#define MAIN_OUTPUT Y
#include "lib/elements.cl"

INLINE void apply(cursor at) {
    store_bits(at, Y, load_bits(at, X));
}
