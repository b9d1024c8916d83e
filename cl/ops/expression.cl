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

// As a macro, this leaves no code of the other operations for a compiler to inline and discard.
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
     function_given(operation, a, small[v]))
// clang-format on

#define EACH_VECTOR(v) EACH(v, MOST_VECTORS) if (v < count)

#define RUN_STEP(number, operation, left, right)                                                   \
    if ((number) < STEP_COUNT) {                                                                   \
        if ((operation) < ADD)                                                                     \
            EACH_VECTOR(v) small[v] = small_exponential(operation, values[left][v]);               \
        EACH_VECTOR(v) {                                                                           \
            floats a = values[left][v];                                                            \
            floats b = values[right][v];                                                           \
            values[FIRST_RESULT + (number)][v] =                                                   \
                OPERATE(operation, a, b, values[FIRST_RESULT + (number)-1][v]);                    \
        }                                                                                          \
    }

#define RUN_FIELDS(word, i)                                                                        \
    {                                                                                              \
        enum {                                                                                     \
            NUMBER = ((word)-1) * STEPS_PER_WORD + (i),                                            \
            OPERATION = FIELD(CODE_##word, STEP_FIELDS * (i)),                                     \
            LEFT = FIELD(CODE_##word, STEP_FIELDS * (i) + 1),                                      \
            RIGHT = FIELD(CODE_##word, STEP_FIELDS * (i) + 2)                                      \
        };                                                                                         \
        RUN_STEP((int)NUMBER, (int)OPERATION, LEFT, RIGHT)                                         \
    }
#define RUN(word) RUN_FIELDS(word, 0) RUN_FIELDS(word, 1) RUN_FIELDS(word, 2)

INLINE floats load_as_float(cursor at, int tensor) {
    return is_float(tensor) ? load(at, tensor) : convert(float, load_integer(at, tensor));
}

INLINE void store_from_float(cursor at, int tensor, floats value) {
    store_bits(at, tensor,
               is_float(tensor) ? encode(type_of(tensor), value)
                                : truncate_and_saturate(tensor, value));
}

INLINE void apply_to_vectors(cursor at, int count) {
    floats values[FIRST_RESULT + MOST_STEPS + STEPS_PER_WORD][MOST_VECTORS];
    floats small[MOST_VECTORS];
    EACH_VECTOR(v) {
        cursor here = at_column(at, at.column + v * WIDTH);
        EACH(t, INPUTS) if (has(at, t)) {
            values[t][v] = load_as_float(here, t);
            if (count > 1)
                prefetch_ahead(here, t);
        }
        EACH(i, SCALARS + MOST_NUMBERS) values[FIRST_SCALAR + i][v] = at.scalars->numbers[i];
    }
    // clang-format off
    RUN(1) RUN(2) RUN(3) RUN(4) RUN(5) RUN(6) RUN(7) RUN(8) RUN(9) RUN(10) RUN(11)
    RUN(12) RUN(13) RUN(14) RUN(15) RUN(16) RUN(17) RUN(18) RUN(19) RUN(20) RUN(21) RUN(22)
        // clang-format on
        EACH(t, OUTPUTS) EACH_VECTOR(v) if (has(at, Y0 + t)) {
        store_from_float(at_column(at, at.column + v * WIDTH), Y0 + t,
                         values[FIELD(CODE_0, FIRST_OUTPUT_FIELD + t)][v]);
    }
}

INLINE void apply(cursor at) {
    apply_to_vectors(at, 1);
}

INLINE void apply_batch(cursor at) {
    apply_to_vectors(at, MOST_VECTORS);
}
