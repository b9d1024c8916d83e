// cl/families/elements/elements.cl splits the work.
#include "cl/ops/random_gamma.h"

#define MAIN_OUTPUT Y
#include "cl/families/elements/elements.cl"
#include "cl/math/gamma.cl"

INLINE void apply(cursor at) {
    floats shape = load(at, SHAPE);
    floats scale = load_or(at, SCALE, 1);
    ints valid = is_valid(shape) & is_valid(scale);
    gamma_variate g = draw_gamma(at, GAMMA, valid ? shape : (floats)(1));
    floats y = g.base * times_exp(scale, g.shrink);
    store(at, Y, valid ? y : (floats)(NAN));
}
