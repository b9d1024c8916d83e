// y = x, in y's type. cl/families/elements/elements.cl splits the work.
#include "cl/ops/copy.h"

#define MAIN_OUTPUT Y
#include "cl/core/integers.cl"
#include "cl/families/elements/elements.cl"

#include "cl/core/blocks.cl"

#ifdef HAS_BLOCKS
// If the blocks are decoded, a row is one block of x.
INLINE void apply(cursor at) {
    if (is_float(Y)) {
        store(at, Y, decode_vector(X, at.row[X], (uint)at.column));
        return;
    }
    for (int lane = 0; lane < at.lanes; lane++) {
        global const ushort *from =
            (global const ushort *)address(at_column(at, at.column + lane), X);
        global ushort *to = (global ushort *)address(at_column(at, at.column + lane), Y);
        for (int i = 0; i < size_of(X) / 2; i++)
            to[i] = from[i];
    }
}
#else
// Rounding to f32 and then to bf16 would round twice. So first the bits that f32 cannot hold are
// replaced by a sticky bit, which only says whether any was set.
INLINE floats round_to_odd(integers x) {
    bits magnitude = x < 0 ? -as_bits(x) : as_bits(x);
    lane_bits kept = 8 * sizeof(lane_bits) - 24;
    bits dropped = ((bits)(1) << (kept - min(clz(magnitude), (bits)(kept)))) - 1;
    floats exact = convert(float, (magnitude | ((magnitude & dropped) + dropped)) & ~dropped);
    return convert(float, x) < 0 ? -exact : exact;
}

INLINE void apply(cursor at) {
    if (type_of(X) == type_of(Y))
        store_bits(at, Y, load_bits(at, X));
    else if (is_float(X) && is_float(Y))
        store(at, Y, load(at, X));
    else if (is_float(X))
        store_bits(at, Y, truncate_and_saturate(Y, load(at, X)));
    else if (!is_float(Y))
        store_bits(at, Y, as_bits(load_integer(at, X)));
    else if (type_of(Y) == OCELLUS_BF16 && size_of(X) > 2)
        store(at, Y, round_to_odd(load_integer(at, X)));
    else
        store(at, Y, convert(float, load_integer(at, X)));
}
#endif
