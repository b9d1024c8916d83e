// The formula of batch norm and group norm. cl/families/channel_norms/ splits the work.
//
// avg(x^2) - mean^2 cancels when the mean is large, and a second pass would read all of x again. So
// the deviations are measured from a center, which is the mean of a part's first quarter. That lies
// within sqrt(3) standard deviations of the part's mean whatever the data, so the sum of their
// squares is at most four times what it would be about the mean.
//
// The center in turn averages the distances from the part's first element, so it is exact for a
// constant part, however large. The mean stays a center plus a correction until it is stored, since
// its rounding would matter beside a small deviation.
#include "cl/ops/channel_norm.h"

#define IS_FORWARD 1
#include "cl/families/channel_norms/channel_norms.cl"

// The lines of a summary.
enum { CENTER, CORRECTION, VARIANCE };

INLINE basis basis_at(cursor at) {
    floats first = LANES_ARE_ROWS ? load(at, X) : (floats)(load_scalar(X, address(at, X), 0));
    return (basis){if_finite(first, first, 0), (floats)(1)};
}

INLINE sums terms(cursor at, basis from) {
    floats deviation = load_element(at, X) - from.center;
    return (sums){deviation, deviation * deviation, (floats)(0)};
}

// The averages of a norm group's deviations from a center, and of their squares.
COLLECTIVE pair moments_about(floats center, cursor at, index records, const work_split *split,
                              local packed_pair *exchange) {
    long_sum sum = ZERO_SUM;
    for (index r = member(); r < records; r += TEAM) {
        floats distance = load_record(at, r, PART_CENTER, split) - center;
        floats own = load_record(at, r, DEVIATIONS, split);
        floats moved = own + load_record(at, r, PART_COUNT, split) * distance;
        add_block(&sum,
                  (pair){moved, load_record(at, r, PRODUCTS, split) + distance * (own + moved)});
    }
    pair total = reduce_team(SUM, sum.total, exchange);
    return (pair){total.first / group_elements(at), total.second / group_elements(at)};
}

INLINE floats rstd_of(cursor at, floats variance) {
    return rsqrt(variance + at.scalars->epsilon);
}

COLLECTIVE void merge_group(cursor at, bool is_real, const work_split *split,
                            local packed_pair *exchange) {
    index records = record_count(at, is_real, split);
    floats first = records > 0 ? load_record(at, 0, PART_CENTER, split) : (floats)(0);
    // A first pass over the records finds a center for them all, unless there is only one.
    floats distance = moments_about(first, at, records > 1 ? records : 0, split, exchange).first;
    floats center = if_finite(first + distance, first + distance, first);
    pair moments = moments_about(center, at, records, split, exchange);
    floats variance = moments.second - moments.first * moments.first;
    // If the squares overflowed, rstd would be 0 and y would look valid, so the variance is NaN.
    variance = if_finite(variance, variance < 0 ? (floats)(0) : variance, NAN);
    floats summary[SUMMARY_LINES] = {center, moments.first, variance};
    if (is_real)
        store_summary(at, summary, split);
    if (GROUPED && is_real && member() == 0) {
        if (has(at, MEAN))
            *(global float *)at.row[MEAN] = first_lane(center + moments.first);
        if (has(at, RSTD))
            *(global float *)at.row[RSTD] = first_lane(rstd_of(at, variance));
    }
}

// A line of the summary, for which the running statistics stand in outside training.
INLINE floats statistic(cursor at, int line, const work_split *split) {
#if !GROUPED
    if (!is_training(at))
        return line == CORRECTION ? (floats)(0)
               : line == CENTER   ? load(at, RUNNING_MEAN)
                                  : load(at, RUNNING_VARIANCE);
#endif
    return load_line(at, line, true, split);
}

INLINE coefficients coefficients_at(cursor at, const work_split *split) {
    floats gain = rstd_of(at, statistic(at, VARIANCE, split)) * load_or(at, WEIGHT, 1);
    floats offset = load_or(at, BIAS, 0);
    if (is_training(at))
        offset -= statistic(at, CORRECTION, split) * gain;
    return (coefficients){statistic(at, CENTER, split), (floats)(1), gain, offset, (floats)(0)};
}

INLINE floats result(cursor at, coefficients of) {
    return (load_element(at, X) - of.center) * of.gain + of.offset;
}

INLINE void update_running(cursor at, int tensor, floats value) {
    if (has(at, tensor))
        store(at, tensor, at.scalars->retention * load(at, tensor) + at.scalars->momentum * value);
}

// The running statistics change only in a plan's last launch, so a call can fall back before it.
COLLECTIVE void end_tile(cursor at, bool is_owner, const work_split *split,
                         local packed_pair *exchange) {
#if !GROUPED
    if (!is_owner || member() != 0)
        return;
    floats mean = statistic(at, CENTER, split) + statistic(at, CORRECTION, split);
    floats variance = statistic(at, VARIANCE, split);
    store_if_wanted(at, MEAN, mean);
    if (has(at, RSTD))
        store(at, RSTD, rstd_of(at, variance));
    index count = is_training(at) ? column_count(at) : 0;
    if (count > 0)
        update_running(at, RUNNING_MEAN, mean);
    if (count > 1)
        update_running(at, RUNNING_VARIANCE, variance * ((float)count / (float)(count - 1)));
#endif
}
