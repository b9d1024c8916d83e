// Products of a few rows on GPUs. A team sums one column for two rows, over one split-K part of the
// depth. Its members are neighbours if b's columns are dense, and interleaved with other teams if
// its rows are, so that a group's reads of b always coalesce.
#include "cl/ops/matmul/product.cl"

#if defined(KERNEL_team_per_column) || defined(KERNEL_plain)
INLINE pair sum_my_terms(cursor first, cursor second, range depth) {
    long_sum sum = ZERO_SUM;
    for (index k = depth.begin + member(); k < depth.end;) {
        pair block = zero_pair();
        for (index stop = min(depth.end, k + CHAIN_LENGTH(depth_of(first)) * TEAM); k < stop;
             k += TEAM) {
            float weight = load_scalar(B, at_depth(first, B, k), 0);
            block.first += load_scalar(A, at_depth(first, A, k), 0) * weight;
            block.second += load_scalar(A, at_depth(second, A, k), 0) * weight;
        }
        add_block(&sum, block);
    }
    return sum.total;
}

COLLECTIVE void multiply_by_teams(cursor origin, index parts, local packed_pair *exchange) {
    index per_band = divide_up(column_count(origin), TEAMS);
    index tasks = count_bands(origin, 2) * parts * per_band;
    for (index task = (index)get_group_id(0); task < tasks; task += (index)get_num_groups(0)) {
        index column = task % per_band * TEAMS + team_in_group();
        index part = task / per_band % parts;
        band mine = band_at(origin, task / per_band / parts, 2);
        cursor at = at_column(mine.top, min(column, column_count(origin) - 1));
        cursor second = below(at, mine.rows - 1);
        range depth = part_of(depth_of(at), part, parts);
        pair sums = reduce_team(SUM, sum_my_terms(at, second, depth), exchange);
        for (int r = member(); r < mine.rows && column < column_count(origin); r += TEAM)
            store_sum(below(at, r), r == 0 ? sums.first : sums.second, part, parts);
    }
}
#endif

#ifdef KERNEL_team_per_column
KERNEL(team_per_column) {
    DECLARE_EXCHANGE;
    multiply_by_teams(ORIGIN, (index)split.parts, exchange);
}
#endif

#ifdef KERNEL_plain
// For any problem, with teams of one.
KERNEL(plain) {
    multiply_by_teams(ORIGIN, (index)split.parts, 0);
}
#endif
