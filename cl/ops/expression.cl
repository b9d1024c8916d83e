// A user's formula, from the steps that expression.h describes. All of those are constants, so the
// compiler leaves only their operations, and the loads of the inputs that they use.
// cl/families/elements/elements.cl splits the work.
#include "cl/ops/expression.h"

#define FIELD(word, number) (int)((long)(word) >> (FIELD_BITS * (number)) & ((1 << FIELD_BITS) - 1))
enum { STEP_COUNT = FIELD(CODE_0, STEP_COUNT_FIELD) };

// A core overlaps only instructions that lie close together, so each step is done for several
// vectors before the next. A long formula would have too few registers for that.
#define MAIN_OUTPUT Y0
#define BATCH (STEP_COUNT <= 8 ? MOST_VECTORS : 0)
enum { MOST_VECTORS = 4 };
#include "cl/families/elements/elements.cl"

#include "cl/core/integers.cl"
#include "cl/math/functions.cl"

INLINE floats one_where(ints condition) {
    return condition != 0 ? (floats)(1) : (floats)(0);
}

// As a macro, this leaves no code of the other operations for a compiler to inline and discard. For
// a unary function, b is its small exponential.
// clang-format off
#define OPERATE(operation, a, b, before)                                                           \
    ((operation) == ADD            ? a + b :                                                       \
     (operation) == SUBTRACT       ? a - b :                                                       \
     (operation) == MULTIPLY       ? a * b :                                                       \
     (operation) == DIVIDE         ? a / b :                                                       \
     (operation) == LESS           ? one_where(a < b) :                                            \
     (operation) == AT_MOST        ? one_where(a <= b) :                                           \
     (operation) == EQUAL          ? one_where(a == b) :                                           \
     (operation) == UNEQUAL        ? one_where(a != b) :                                           \
     (operation) == WHERE          ? (before != 0 ? a : b) :                                       \
     (operation) == LESSER         ? -greater(-a, -b) :                                            \
     (operation) == GREATER        ? greater(a, b) :                                               \
     (operation) == POWER          ? pow(a, b) :                                                   \
     (operation) == SINE           ? sin(a) :                                                      \
     (operation) == COSINE         ? cos(a) :                                                      \
     (operation) == ERROR_FUNCTION ? erf(a) :                                                      \
     (operation) == FLOOR          ? floor(a) :                                                    \
     (operation) == ROUND          ? rint(a) :                                                     \
     function_given(operation, a, b))
// clang-format on

// All indices below are constants from the start. With loops, a compiler that gives up on unrolling
// one would keep all values in memory.
#define FOR_VECTOR(number, statement)                                                              \
    if ((number) == 0 ? true : (number) < BATCH ? is_batch : false) {                              \
        enum { V = (number) };                                                                     \
        statement;                                                                                 \
    }
#define EACH_VECTOR(statement)                                                                     \
    FOR_VECTOR(0, statement)                                                                       \
    FOR_VECTOR(1, statement) FOR_VECTOR(2, statement) FOR_VECTOR(3, statement)
#define HERE at_column(at, at.column + V * WIDTH)

#define IS_NUMBER(value) ((uint)((value)-FIRST_SCALAR) < SCALARS + MOST_NUMBERS)
#define VALUE(value)                                                                               \
    (IS_NUMBER(value) ? (floats)(at.scalars->numbers[IS_NUMBER(value) * ((value)-FIRST_SCALAR)])   \
                      : values[value][V])

#define LOAD_INPUT(t)                                                                              \
    if ((PRESENT >> (t)) & 1) {                                                                    \
        EACH_VECTOR(values[t][V] = load_as_float(HERE, t, is_batch))                               \
    }

#define RUN_STEP(word, i)                                                                          \
    if (((word)-1) * STEPS_PER_WORD + (i) < STEP_COUNT) {                                          \
        enum {                                                                                     \
            RESULT = FIRST_RESULT + ((word)-1) * STEPS_PER_WORD + (i),                             \
            OPERATION = FIELD(CODE_##word, STEP_FIELDS * (i)),                                     \
            LEFT = FIELD(CODE_##word, STEP_FIELDS * (i) + 1),                                      \
            RIGHT = FIELD(CODE_##word, STEP_FIELDS * (i) + 2)                                      \
        };                                                                                         \
        EACH_VECTOR((a[V] = VALUE(LEFT), b[V] = VALUE(RIGHT)))                                     \
        if ((int)OPERATION < ADD) {                                                                \
            EACH_VECTOR(b[V] = small_exponential(OPERATION, a[V]))                                 \
        }                                                                                          \
        EACH_VECTOR(values[RESULT][V] =                                                            \
                        OPERATE((int)OPERATION, a[V], b[V], values[RESULT - 1][V]))                \
    }
#define RUN(word) RUN_STEP(word, 0) RUN_STEP(word, 1) RUN_STEP(word, 2)

#define STORE_OUTPUT(i)                                                                            \
    if ((PRESENT >> (Y0 + (i))) & 1) {                                                             \
        EACH_VECTOR(                                                                               \
            store_from_float(HERE, Y0 + (i), VALUE(FIELD(CODE_0, FIRST_OUTPUT_FIELD + (i)))))      \
    }

INLINE floats load_as_float(cursor at, int tensor, bool prefetches) {
    if (prefetches)
        prefetch_ahead(at, tensor);
    return is_float(tensor) ? load(at, tensor) : convert(float, load_integer(at, tensor));
}

INLINE void store_from_float(cursor at, int tensor, floats value) {
    store_bits(at, tensor,
               is_float(tensor) ? encode(type_of(tensor), value)
                                : truncate_and_saturate(tensor, value));
}

INLINE void apply_to_vectors(cursor at, bool is_batch) {
    floats values[FIRST_RESULT + MOST_STEPS + STEPS_PER_WORD][MOST_VECTORS];
    floats a[MOST_VECTORS];
    floats b[MOST_VECTORS];
    // clang-format off
    LOAD_INPUT(0) LOAD_INPUT(1) LOAD_INPUT(2) LOAD_INPUT(3)
    LOAD_INPUT(4) LOAD_INPUT(5) LOAD_INPUT(6) LOAD_INPUT(7)
    RUN(1) RUN(2) RUN(3) RUN(4) RUN(5) RUN(6) RUN(7) RUN(8) RUN(9) RUN(10) RUN(11)
    RUN(12) RUN(13) RUN(14) RUN(15) RUN(16) RUN(17) RUN(18) RUN(19) RUN(20) RUN(21) RUN(22)
    STORE_OUTPUT(0) STORE_OUTPUT(1) STORE_OUTPUT(2) STORE_OUTPUT(3)
    // clang-format on
}

INLINE void apply(cursor at) {
    apply_to_vectors(at, false);
}

INLINE void apply_batch(cursor at) {
    apply_to_vectors(at, true);
}
