// Sums that stay accurate at any length, by Kahan's summation. Callers add up a block of terms
// without compensation and pass only its sum here. So the error depends on the length of a block
// alone, and the cost of compensating is spread over the block.
#include "cl/core/reductions.cl"
#include "cl/math/chains.h"

enum { BLOCK = 32 };

typedef struct {
    pair total, excess;
} long_sum;

#define ZERO_SUM ((long_sum){zero_pair(), zero_pair()})

INLINE void add_compensated(floats *total, floats *excess, floats term) {
    floats corrected = term - *excess;
    floats next = *total + corrected;
    // An infinite total would turn its excess, and then itself, into NaN.
    *excess = if_finite(next, (next - *total) - corrected, 0);
    *total = next;
}

// The same compensation with no third variable: moves `recent` into `total`, except for what that
// addition rounds away. The next terms are added to this remainder, in place of zero.
INLINE void carry(floats *total, floats *recent) {
    floats next = *total + *recent;
    *recent = if_finite(next, (*total - next) + *recent, 0);
    *total = next;
}

INLINE void add_block(long_sum *sum, pair block) {
    add_compensated(&sum->total.first, &sum->excess.first, block.first);
    add_compensated(&sum->total.second, &sum->excess.second, block.second);
}

// For any kind of reduction. Only a sum needs the compensation.
INLINE void combine_block(int kind, long_sum *so_far, pair block) {
    if (is_sum(kind))
        add_block(so_far, block);
    else
        so_far->total = combine(kind, so_far->total, block);
}
