// Pooling and its gradient. cl/families/taps/taps.cl splits the work. An axis with a fixed window
// has the stride as its scale, and an adaptive one its extents as scale and denominator.
//
// The gradient of a maximum takes two launches. The first goes forward, and leaves in WINNERS which
// element of each window is the greatest. The second adds up dy where an element has won.
#include <ocellus/images.h>

#define COMBINATION                                                                                \
    (FUNCTION == OCELLUS_POOL_AVERAGE ? WEIGHTED_SUM                                               \
     : WINNER_BYTES == 0              ? MAXIMUM                                                    \
     : BACKWARD                       ? SUM_OF_WINS                                                \
                                      : RANK_OF_MAXIMUM)
#define HAS_WEIGHTS (FUNCTION == OCELLUS_POOL_AVERAGE ? BACKWARD : 0)
#define DIVIDES (FUNCTION == OCELLUS_POOL_AVERAGE && !BACKWARD)
#define MAIN_OUTPUT RESULT
#include "cl/families/taps/taps.cl"

// The elements of an axis of `extent` that overlap one of `parts` equal parts of it.
INLINE tap_list overlapped(position part, divisor parts, divisor extent) {
    return adjacent_taps(quotient(part * VALUE(extent), parts),
                         quotient_up((part + 1) * VALUE(extent), parts));
}

// A fixed window's first tap, which may be in the padding.
INLINE position window_start(const axis_map *axis, position output) {
    return output * VALUE(axis->scale) + (position)axis->offset;
}

// How many of a fixed window's taps come before a place.
INLINE position taps_before(const axis_map *axis, position start, position place) {
    return at_most(quotient_up(place - start, axis->dilation), (position)axis->window);
}

INLINE index within(position place, divisor extent) {
    return (index)at_most(place > 0 ? place : 0, VALUE(extent));
}

INLINE tap_list window_of(const axis_map *axis, index output) {
    tap_list taps;
    position counted;
    if (axis->window == 0) {
        taps = overlapped(output, axis->denominator, axis->input);
        counted = taps.count;
    } else {
        position start = window_start(axis, output);
        position skipped = taps_before(axis, start, 0);
        taps.step = (index)axis->dilation.value;
        taps.first = within(start + skipped * taps.step, axis->input);
        taps.count = (index)(taps_before(axis, start, VALUE(axis->input)) - skipped);
        taps.bounds.begin = within(start, axis->input);
        taps.bounds.end = within(start + ((position)axis->window - 1) * taps.step + 1, axis->input);
        counted = taps_before(axis, start, (position)axis->counted_end) -
                  taps_before(axis, start, (position)axis->counted_begin);
    }
    taps.divisor = (float)(counted > 0 ? counted : 1);
    return taps;
}

// The outputs whose windows have an input as a tap.
INLINE tap_list windows_with(const axis_map *axis, index input) {
    if (axis->window == 0)
        return overlapped(input, axis->scale, axis->output);
    position padded = input - (position)axis->offset;
    position span = ((position)axis->window - 1) * VALUE(axis->dilation);
    position end = at_most(quotient(padded, axis->scale) + 1, VALUE(axis->output));
    tap_list taps = adjacent_taps(at_most(quotient_up(padded - span, axis->scale), end), end);
    // A dilated window may span the input and yet step over it. Only one in each period does not,
    // and the first of those has the input as the latest tap.
    taps.step = (index)axis->period.value;
    if (axis->dilation.value > 1) {
        position k = at_most(quotient(padded, axis->dilation), (position)axis->window - 1);
        position start = padded - k * VALUE(axis->dilation);
        NO_UNROLL
        for (; k >= 0 && start != quotient(start, axis->scale) * VALUE(axis->scale); k--)
            start += VALUE(axis->dilation);
        taps.first = (index)(k >= 0 ? at_most(quotient(start, axis->scale), end) : end);
        taps.count = (index)quotient_up(end - taps.first, axis->period);
    }
    return taps;
}

INLINE tap_list taps_of(const axis_map *axis, index element) {
    return BACKWARD ? windows_with(axis, element) : window_of(axis, element);
}

INLINE tap tap_at(const axis_map *axis, index element, index source) {
    tap_list window = window_of(axis, BACKWARD ? source : element);
    return (tap){HAS_WEIGHTS ? 1 / window.divisor : 1,
                 (int)((BACKWARD ? element : source) - window.bounds.begin)};
}
