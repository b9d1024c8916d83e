// lib/elements.cl splits the work.
enum { Y };
enum { MEAN, STD };
#define MAIN_OUTPUT Y
#include "lib/elements.cl"
#include "lib/sampling.cl"

INLINE void apply(cursor at) {
    const float *given = at.space->real;
    store(at, Y, given[MEAN] + given[STD] * gaussian_of(draw_words(at, GAUSSIAN)));
}
