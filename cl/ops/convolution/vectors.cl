// The implicit product's loads from the source, and its epilogue. The lanes of a vector lie `step`
// apart. The host marks as dense each tensor in which that is one element, and may define
// EVERY_SECOND if it is two in the source. It defines MAY_SPLIT if the depth may be split.
#include "cl/ops/convolution/product.cl"

#include "cl/math/sums.cl"
#ifdef FUNCTION // The weight gradient has no epilogue.
#include "cl/math/functions.cl"
#endif

// Only the forward convolution has this tensor, which is the fifth.
#define HAS_RESIDUAL (TENSOR_COUNT >= 5)

#ifndef EVERY_SECOND
#define EVERY_SECOND 0
#endif
#ifndef MAY_SPLIT
#define MAY_SPLIT 0
#endif

INLINE index known_step(int tensor, index step) {
    return spacing_of(tensor) == DENSE ? 1 : step;
}

// A CPU gains by reading the unwanted lanes too, as long as they lie within the source's memory.
INLINE bool can_overread(const product *p, index first) {
    return WIDTH > 1 && FOR_CPU && (spacing_of(SOURCE) == DENSE || EVERY_SECOND) &&
           first >= (index)p->at.scalars->source_begin &&
           first + (1 + EVERY_SECOND) * WIDTH <= (index)p->at.scalars->source_end;
}

INLINE floats overread(const product *p, index first) {
    floats low = load_full_vector(SOURCE, element_at(p, SOURCE, first));
#if EVERY_SECOND && WIDTH > 1
    return (floats)(low.even, load_full_vector(SOURCE, element_at(p, SOURCE, first + WIDTH)).even);
#else
    return low;
#endif
}

// For lanes that have the same coordinates, which are inside. Those beyond `count` get anything.
INLINE floats load_channels(const product *p, index first, index step, index count) {
    if (count < WIDTH && can_overread(p, first))
        return overread(p, first);
    return load_run(SOURCE, element_at(p, SOURCE, first), known_step(SOURCE, step), count);
}

INLINE ints wanted_pixels(const product *p, index x, place step, index count) {
    VECTOR(natural) along = convert(natural, lane_numbers()) * (natural)step.X + (natural)x;
    return convert(int, along < (natural)p->at.scalars->axes[0].extent) &&
           lane_numbers() < (int)min(count, (index)WIDTH);
}

// For lanes along the width, from coordinate x on. Those outside it or beyond `count` get zeros.
// `is_safe` tells that can_overread is known to hold.
INLINE floats load_pixels(const product *p, index first, index x, place step, index count,
                          bool is_safe) {
    if (is_safe || can_overread(p, first)) {
        return wanted_pixels(p, x, step, count) ? overread(p, first) : (floats)(0);
    }
    float each[WIDTH];
    NO_UNROLL
    for (int lane = 0; lane < WIDTH; lane++)
        each[lane] = lane < count && is_within(p, 0, x + lane * step.X)
                         ? load_scalar(SOURCE, p->at.row[SOURCE], first + lane * step.IN_SOURCE)
                         : 0;
    return load_vector(private, float, each);
}

// Some lanes of the result: `count` of them, from `lane` steps past a place on.
typedef struct {
    place at, step;
    index lane, count;
} outputs;

INLINE floats load_lanes(const product *p, int tensor, index first, index step, outputs of) {
    step = known_step(tensor, step);
    global const char *start = element_at(p, tensor, first + of.lane * step);
    return step == 0 ? (floats)(load_scalar(tensor, start, 0))
                     : load_run(tensor, start, step, of.count);
}

// Applies the epilogue, and stores.
INLINE void finish(const product *p, outputs of, floats sum) {
#ifdef FUNCTION
    if (has(p->at, BIAS))
        sum += load_lanes(p, BIAS, of.at.IN_BIAS, of.step.IN_BIAS, of);
#if HAS_RESIDUAL
    if (has(p->at, RESIDUAL))
        sum += load_lanes(p, RESIDUAL, of.at.IN_RESIDUAL, of.step.IN_RESIDUAL, of);
#endif
    sum = function_of(sum);
#endif
    index step = known_step(RESULT, of.step.IN_RESULT);
    store_run(RESULT, element_at(p, RESULT, of.at.IN_RESULT + of.lane * step), step, of.count, sum);
}

// Where one part of split-K leaves its sums.
INLINE global float *partial_sums(cursor at, const work_split *split, index part) {
    return (global float *)at.scratch + part * split->result_count;
}

// Finishes the sums if the depth is not split, and otherwise leaves them for join_parts.
INLINE void store_sums(const product *p, const work_split *split, index part, outputs of,
                       floats sum) {
    if (!MAY_SPLIT || split->parts == 1) {
        finish(p, of, sum);
        return;
    }
    index step = known_step(RESULT, of.step.IN_RESULT);
    global float *first = partial_sums(p->at, split, part) + of.at.IN_RESULT + of.lane * step;
    if (step == 1 && of.count >= WIDTH)
        store_vector(global, float, first, sum);
    else
        scatter(sizeof(float), (global char *)first, step, (int)min(of.count, (index)WIDTH),
                as_uints(sum));
}
