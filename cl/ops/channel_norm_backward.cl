// The formula of the gradients of batch norm and group norm. cl/families/channel_norms/ splits the
// work. With h = (x - mean) * rstd, g = dy * weight, and averages over a norm group:
//
//     dx = rstd * (g - avg(g) - h * avg(g * h))
//
// A channel has one weight, so its sums of dy and dy * h give those averages, dweight and dbias.
//
// The saved mean is rounded, which shifts every h if the mean is large beside the deviation. So h
// is summed too. Its average should be 0, and what it is instead is taken out of the other sums.
#include "cl/ops/channel_norm_backward.h"

#define IS_FORWARD 0
#include "cl/families/channel_norms/channel_norms.cl"

// The lines of a summary.
enum { SHIFT, AVERAGE_G, AVERAGE_GH };

INLINE basis basis_at(cursor at) {
    return (basis){load_statistic(at, MEAN), load_statistic(at, RSTD)};
}

INLINE floats h_at(cursor at, basis from) {
    return (load_element(at, X) - from.center) * from.scale;
}

INLINE sums terms(cursor at, basis from) {
    floats h = h_at(at, from);
    floats dy = load_element(at, DY);
    return (sums){h, dy * h, dy};
}

// Corrects a sum of products with h for the shift. A shift of 0 is skipped, since 0 times an
// infinite sum is NaN.
INLINE floats without_shift(floats products, floats factors, floats shift) {
    return shift == 0 ? products : products - shift * factors;
}

// In the merge of group norm, all lanes have the cursor's own element.
INLINE floats load_merged(cursor at, int tensor) {
    return GROUPED ? (floats)(load_scalar(tensor, at.row[tensor], 0)) : load(at, tensor);
}

COLLECTIVE void merge_group(cursor at, bool is_real, const work_split *split,
                            local packed_pair *exchange) {
    index records = record_count(at, is_real, split);
    long_sum of_g = ZERO_SUM;
    long_sum of_h = ZERO_SUM;
    for (index r = member(); r < records; r += TEAM) {
        floats weight = 1;
        if (has(at, WEIGHT))
            weight = load_merged(below(at, r % group_channels(at)), WEIGHT);
        add_block(&of_g, (pair){weight * load_record(at, r, GRADIENTS, split),
                                weight * load_record(at, r, PRODUCTS, split)});
        add_block(&of_h, (pair){load_record(at, r, DEVIATIONS, split), 0});
    }
    pair g = reduce_team(SUM, of_g.total, exchange);
    floats average_h = reduce_team(SUM, of_h.total, exchange).first / group_elements(at);
    if (!is_real)
        return;
    // More than a few roundings is no rounding error, but another mean that the caller chose.
    floats most = MEAN_ROUNDING * fabs(load_merged(at, MEAN) * load_merged(at, RSTD));
    floats shift = fabs(average_h) <= most ? average_h : (floats)(0);
    floats summary[SUMMARY_LINES] = {shift, g.first / group_elements(at),
                                     without_shift(g.second, g.first, shift) / group_elements(at)};
    store_summary(at, summary, split);
}

INLINE coefficients coefficients_at(cursor at, const work_split *split) {
    basis from = basis_at(at);
    coefficients of = {from.center, from.scale, from.scale * load_or(at, WEIGHT, 1), (floats)(0),
                       (floats)(0)};
    if (is_training(at)) {
        of.slope = -from.scale * load_line(at, AVERAGE_GH, true, split);
        of.offset = -from.scale * load_line(at, AVERAGE_G, true, split) -
                    of.slope * load_line(at, SHIFT, true, split);
    }
    return of;
}

INLINE floats result(cursor at, coefficients of) {
    floats dx = load_element(at, DY) * of.gain;
    return is_training(at) ? dx + (h_at(at, (basis){of.center, of.scale}) * of.slope + of.offset)
                           : dx;
}

// Adds up a tile's records over all images and parts.
COLLECTIVE void end_tile(cursor at, bool is_owner, const work_split *split,
                         local packed_pair *exchange) {
    index parts = (index)split->summed_parts;
    bool is_wanted = is_owner && (has(at, DWEIGHT) || has(at, DBIAS));
    index records = is_wanted ? image_count(at) * parts : 0;
    long_sum sum = ZERO_SUM;
    for (index r = member(); r < records; r += TEAM) {
        cursor its = at_image(at, r / parts, split);
        floats dy = load_line(its, line_of(r % parts, GRADIENTS), true, split);
        floats products = load_line(its, line_of(r % parts, PRODUCTS), true, split);
        floats shift = is_training(at) ? load_line(its, SHIFT, true, split) : (floats)(0);
        add_block(&sum, (pair){without_shift(products, dy, shift), dy});
    }
    pair total = reduce_team(SUM, sum.total, exchange);
    if (is_wanted && member() == 0) {
        store_if_wanted(at, DWEIGHT, total.first);
        store_if_wanted(at, DBIAS, total.second);
    }
}
