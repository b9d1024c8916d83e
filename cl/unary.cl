// lib/elements.cl splits the work.
enum { X, Y };
#define MAIN_OUTPUT Y
#include "lib/elements.cl"
#include "lib/functions.cl"

INLINE void apply(cursor at) {
    store(at, Y, function_of(load(at, X)));
}
