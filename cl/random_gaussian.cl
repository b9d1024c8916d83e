// lib/word_elements.cl splits the work.
enum { Y };
enum { MEAN, STD };
#define MAIN_OUTPUT Y
#define DISTRIBUTION GAUSSIAN
#include "lib/sampling.cl"
#include "lib/word_elements.cl"

INLINE void apply_words(cursor at, uints words) {
    const float *given = at.space->real;
    store(at, Y, given[MEAN] + given[STD] * gaussian_of(words));
}
