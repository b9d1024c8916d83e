// Cross-entropy's formula. cl/families/rows/rows.cl splits the work, and the two passes are those
// of softmax. With t for the target's logit,
//
//     loss = (greatest - t) + log(sum(exp(x - greatest))) + sum(smoothed * (t - x))
//
// The last sum is measured from t since all parts of a split row know that, so theirs just add up.
// The host defines WRITES_ELEMENTS, as whether there is a dx.
#include "cl/ops/cross_entropy.h"

#define PASSES 2
#define REDUCTION(pass) ((pass) == 0 ? GREATEST_NUMBER : SUM)
#define PREFETCHES_IN(pass) ((pass) == 1)
#define MAIN_OUTPUT DX
#define ROW_INPUTS (1 << X)
#define TEAM_FENCE (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE) // All read the target's logit.
#include "cl/families/rows/rows.cl"

#include "cl/core/integers.cl"
#include "cl/core/strided.cl"
#include "cl/math/exponential.cl"

// TAG has the bits of the target's tag_of, or 0 in a row that is ignored. FACTOR is scale / TOTAL.
enum { TAG, TARGET_LOGIT, TOP, TOTAL, SMOOTHING_LOSS, FACTOR };

// Tells columns apart, unless they lie a multiple of 2^31 from each other. It is never 0.
#define tag_of(column) ((NARROW ? (column) : (column)&0x7FFFFFFFU) + 1U)

// The rows that a vector covers.
#define ROW_LANES (LANES_ARE_ROWS ? WIDTH : 1)

// From the cursor's row to a lane's, in elements. Lanes without a row repeat the last.
INLINE index elements_to_lane(cursor at, int tensor, int lane) {
    return LANES_ARE_ROWS ? min(lane, at.lanes - 1) * stride_of(at, tensor, INNER_ROW) : 0;
}

INLINE long target_of(cursor at, int lane) {
    return index_at(TARGETS, ahead(at.row[TARGETS], TARGETS, elements_to_lane(at, TARGETS, lane)));
}

INLINE summary begin_row(cursor at) {
    uint tags[WIDTH];
    float logits[WIDTH];
    EACH(lane, ROW_LANES) {
        long target = target_of(at, lane);
        tags[lane] = 0;
        logits[lane] = 0;
        if ((ulong)target < (ulong)column_count(at)) {
            tags[lane] = tag_of((uint)target);
            logits[lane] = load_scalar(X, at.row[X],
                                       elements_to_lane(at, X, lane) +
                                           (index)target * stride_of(at, X, INNER_COLUMN));
        }
    }
    summary row = empty_summary();
    row.of[TAG] = as_floats(LANES_ARE_ROWS ? load_vector(private, uint, tags) : (uints)(tags[0]));
    row.of[TARGET_LOGIT] =
        LANES_ARE_ROWS ? load_vector(private, float, logits) : (floats)(logits[0]);
    return row;
}

INLINE element load_element(cursor at, summary row) {
    floats x = load(at, X);
    return (element){{x, at.scalars->smoothed * (row.of[TARGET_LOGIT] - x)}};
}

INLINE floats weight_of(floats x, summary row) {
    return exp_of_negative(x - safe_center(row.of[TOP]));
}

INLINE pair terms(int pass, element e, summary row) {
    return pass == 0 ? (pair){e.of[0], 0} : (pair){weight_of(e.of[0], row), e.of[1]};
}

INLINE pair terms_of_part(int pass, summary part, summary row) {
    if (pass == 0)
        return (pair){part.of[TOP], 0};
    return (pair){weight_of(part.of[TOP], row) * part.of[TOTAL], part.of[SMOOTHING_LOSS]};
}

INLINE floats divisor_of(summary row) {
    return row.of[TOTAL] == 0 ? (floats)(1) : row.of[TOTAL];
}

INLINE summary conclude(int pass, pair reduced, summary row, cursor at) {
    if (pass == 0) {
        row.of[TOP] = reduced.first;
        return row;
    }
    row.of[TOTAL] = reduced.first;
    row.of[SMOOTHING_LOSS] = reduced.second;
    row.of[FACTOR] = at.scalars->scale / divisor_of(row);
    return row;
}

INLINE ints is_target(cursor at, summary row) {
    uints columns = (uint)at.column + (LANES_ARE_ROWS ? (uints)(0) : as_uints(lane_numbers()));
    ints has_tag = tag_of(columns) == as_uints(row.of[TAG]);
    if (NARROW || !any_lane(has_tag))
        return has_tag;
    int each[WIDTH];
    EACH(lane, WIDTH) {
        each[lane] = target_of(at, lane) == at.column + (LANES_ARE_ROWS ? 0 : lane);
    }
    return load_vector(private, int, each) != 0;
}

INLINE floats unless_ignored(summary row, floats value) {
    return as_uints(row.of[TAG]) != 0U ? value : (floats)(0);
}

INLINE floats result_of_term(cursor at, floats weight, summary row) {
    floats wanted =
        is_target(at, row) ? (floats)(at.scalars->of_target) : (floats)(at.scalars->of_other);
    return unless_ignored(row, weight * row.of[FACTOR] - wanted);
}

INLINE floats result(cursor at, element e, summary row) {
    return result_of_term(at, weight_of(e.of[0], row), row);
}

// A logit of -infinity makes SMOOTHING_LOSS NaN if there is no smoothing, or if it is the target's.
INLINE void end_row(cursor at, summary row) {
    if (!has(at, LOSS))
        return;
    floats loss = (safe_center(row.of[TOP]) - row.of[TARGET_LOGIT]) + log(divisor_of(row));
    if (at.scalars->smoothed != 0)
        loss = if_finite(loss, loss + row.of[SMOOTHING_LOSS], loss);
    store(at, LOSS, unless_ignored(row, loss));
}
