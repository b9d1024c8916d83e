// Resizing and its gradient. cl/families/taps/taps.cl splits the work. Positions are numerators
// over an axis's denominator, so they are exact. For nearest, the host has added any half that
// rounding needs, and so a position is always rounded down.
#include <ocellus/images.h>

#define COMBINATION WEIGHTED_SUM
#define HAS_WEIGHTS (FUNCTION == OCELLUS_RESIZE_LINEAR)
#define DIVIDES 0
#define START_OF_SUM (BACKWARD ? 0.0f : -0.0f)
#define MAIN_OUTPUT RESULT
#include "cl/families/taps/taps.cl"

enum { IS_LINEAR = FUNCTION == OCELLUS_RESIZE_LINEAR };

INLINE position position_of(const axis_map *axis, index output) {
    position exact = output * VALUE(axis->scale) + (position)axis->offset;
    return at_most(exact > 0 ? exact : 0, (VALUE(axis->input) - 1) * VALUE(axis->denominator));
}

INLINE position outputs_before(const axis_map *axis, position place) {
    return at_most(quotient_up(place - (position)axis->offset, axis->scale), VALUE(axis->output));
}

// An output reads the inputs that are less than one element away, or for nearest only the earlier.
INLINE tap_list taps_of(const axis_map *axis, index element) {
    position unit = VALUE(axis->denominator);
    if (BACKWARD)
        return adjacent_taps(outputs_before(axis, element * unit - (IS_LINEAR ? unit - 1 : 0)),
                             outputs_before(axis, element * unit + unit));
    position place = position_of(axis, element);
    position first = quotient(place, axis->denominator);
    return adjacent_taps(first, first + 1 + (IS_LINEAR && place > first * unit));
}

INLINE tap tap_at(const axis_map *axis, index element, index source) {
    position unit = VALUE(axis->denominator);
    position ahead =
        position_of(axis, BACKWARD ? source : element) - (BACKWARD ? element : source) * unit;
    float weight = (float)at_most(unit + ahead, unit - ahead) * (1 / (float)unit);
    return (tap){IS_LINEAR && ahead != 0 ? weight : 1, 0};
}
