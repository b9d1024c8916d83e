// A reference computes an operator's outputs in double precision, one element at a time, and says
// how far f32 arithmetic may stray from each. Whoever calls it decides what to do with them.
#pragma once

#include "reference/host_tensor.h"

#include <math.h>
#include <ocellus/ocellus.h>

enum { REFERENCE_MAX_FIELDS = 24 };

// A float lies within `bound` of `value` before it is rounded to its type. So does an integer, but
// with a bound of 0 it equals `integer`, which a double may not hold.
typedef struct expectation {
    double value, bound;
    int64_t integer;
} expectation;

// Where a sampler's decision lies within rounding of its threshold, either outcome is right.
enum { MAX_OUTCOMES = 8 };
typedef struct outcomes {
    int count;
    expectation each[MAX_OUTCOMES];
} outcomes;

typedef struct reference_call {
    // The tensors as they are before the call. Both lists end at the first entry without a name.
    host_tensor tensors[REFERENCE_MAX_FIELDS + 1];
    struct {
        const char *name;
        double value;
    } scalars[REFERENCE_MAX_FIELDS + 1]; // An array's entries follow one another under its name.
    const char *text;

    ocellus_rng rng;

    // If not 0, only a sample of the outputs is computed, which takes about this many elements.
    int64_t sample_size;

    // Any one of the `count` expectations will do.
    void (*expect)(void *listener, const host_tensor *output, int64_t index,
                   const expectation *wanted, int count);
    void *listener;
} reference_call;

typedef struct reference {
    // Optional. Turns inputs that hold random numbers into ones that suit the operator.
    void (*prepare)(const reference_call *call);
    void (*compute)(const reference_call *call);
} reference;

// NULL if the call does not have it.
const host_tensor *tensor_named(const reference_call *call, const char *name);
double scalar_named(const reference_call *call, const char *name);
double array_entry_named(const reference_call *call, const char *name, int entry);

// Reports one element of a float output, unless the output is NULL.
void expect_real(const reference_call *call, const host_tensor *output, int64_t index, double value,
                 double bound);
void expect_integer(const reference_call *call, const host_tensor *output, int64_t index,
                    int64_t value);

void expect_one_of(const reference_call *call, const host_tensor *output, int64_t index,
                   const outcomes *possible);

// Loops over `count` units of `size` elements each, or over the call's sample of them, which has
// the units at both ends and others at uneven gaps.
#define EACH_SAMPLED(unit, call, count, size)                                                      \
    int64_t unit = 0;                                                                              \
    (unit) < (count);                                                                              \
    (unit) = next_sampled(call, unit, count, size)
int64_t next_sampled(const reference_call *call, int64_t unit, int64_t count, int64_t size);

// How many of an input's first elements a `prepare` need vary.
int64_t varied_count(const host_tensor *tensor);

// The relative error of one rounding to f32.
#define ROUNDING 0x1p-24

// What OpenCL allows its embedded profile, which is a little more than the full one: 3 units in
// the last place for a division, and 4 for sqrt, rsqrt and log. Such a unit is up to two roundings.
#define DIVISION (6 * ROUNDING)
#define BUILT_IN (8 * ROUNDING)

// The error allowed in a sum of `length` terms, relative to the sum of their magnitudes. It stops
// growing at 4096 terms. A kernel keeps it by summing in chains, as cl/math/chains.h says.
double sum_error(int64_t length);

// The same for a sum of products, at the call's `precision`. If that is relaxed, the factors may be
// rounded unless `left` is of 16 bits, and each addition may be cut off instead of rounded.
double product_error(const reference_call *call, const host_tensor *left, int64_t length);

// The relative error of one rounding to bf16.
#define COARSE_ROUNDING 0x1p-8

static inline bool is_relaxed(const reference_call *call) {
    return scalar_named(call, "precision") == OCELLUS_PRECISION_RELAXED;
}

// A sum, and the sum of its terms' magnitudes, which its error follows.
typedef struct term_sum {
    double sum, magnitude;
} term_sum;

static inline void add_term(term_sum *to, double term) {
    to->sum += term;
    to->magnitude += fabs(term);
}

// A well-mixed function of a number, for test data.
uint64_t scramble(uint64_t value);
