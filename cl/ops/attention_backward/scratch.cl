// What the fast kernels keep in scratch, and the small kernels that run before and after them. The
// host defines IN_PARTS, with a bit for each gradient whose sums are cut into `parts`.
#include "cl/ops/attention_backward/gradients.cl"

#ifdef IN_PARTS
// A query's center_of, and its dy . y, which is the weighted mean of dy . v over its keys.
INLINE global float2 *statistics_of(cursor at, index query) {
    return (global float2 *)at.scratch + at.row_number + query;
}

INLINE long partial_floats(cursor at, int gradient, index parts) {
    if (((IN_PARTS >> gradient) & 1) == 0)
        return 0;
    return (long)line_count(at, gradient) * parts * PADDED(depth_of(at, gradient));
}

// `line` counts through all heads.
INLINE global float *partial_line(cursor at, int gradient, index line, index part, index parts) {
    return (global float *)at.scratch + STATISTICS_FLOATS((long)row_count(at)) +
           (gradient == DV ? partial_floats(at, DK, parts) : 0) +
           ((long)line * parts + part) * PADDED(depth_of(at, gradient));
}

// The cursor for storing dk and dv, whose row_number counts keys.
INLINE cursor at_key_head(cursor origin, index key_head) {
    cursor head = at_reader(origin, key_head, 0);
    head.row_number = key_head * extent_of(origin, KEY_SLOT);
    return head;
}

// Stores a vector of a gradient, in a line that counts from the cursor's, or leaves its sums for
// join_parts.
INLINE void store_part(cursor at, int gradient, index line, int column, index part, index parts,
                       floats sums) {
    if ((IN_PARTS >> gradient) & 1)
        *(global floats *)(partial_line(at, gradient, at.row_number + line, part, parts) + column) =
            sums;
    else
        store_gradient(at, gradient, line, column, sums);
}
#endif

#ifdef KERNEL_summarize_queries
// A team takes a query, whose y is a whole number of vectors.
KERNEL(summarize_queries) {
    DECLARE_EXCHANGE;
    cursor origin = ORIGIN;
    cursor at = at_row(origin, min(team_number(), row_count(origin) - 1));
    pair mine = zero_pair();
    floats excess = 0;
    for (index column = member() * WIDTH; column < column_count(at); column += TEAM * WIDTH)
        add_compensated(&mine.first, &excess,
                        load(at_column(at, column), DY) * load(at_column(at, column), Y));
    pair total = reduce_team(SUM, reduce_lanes(SUM, mine), exchange);
    if (member() == 0 && team_number() < row_count(at))
        *statistics_of(at, 0) = (float2)(center_of(at), first_lane(total.first));
}
#endif

#ifdef KERNEL_join_parts
INLINE void join_line(cursor at, int gradient, index line, index parts) {
    if (((IN_PARTS >> gradient) & 1) == 0)
        return;
    for (int column = member() * WIDTH; column < depth_of(at, gradient); column += TEAM * WIDTH) {
        floats total = 0;
        floats excess = 0;
        for (index part = 0; part < parts; part++) {
            global const float *sums =
                partial_line(at, gradient, at.row_number + line, part, parts);
            add_compensated(&total, &excess, *(global const floats *)(sums + column));
        }
        store_gradient(at, gradient, line, column, total);
    }
}

// A team takes a line of dq, or one of dk and of dv.
KERNEL(join_parts) {
    cursor origin = ORIGIN;
    index keys = extent_of(origin, KEY_SLOT);
    index line = team_number();
    if (line >= line_count(origin, IN_PARTS == 1 << DQ ? DQ : DK))
        return;
    join_line(at_row(origin, line), DQ, 0, (index)split.parts);
    join_line(at_key_head(origin, line / keys), DK, line % keys, (index)split.parts);
    join_line(at_key_head(origin, line / keys), DV, line % keys, (index)split.parts);
}
#endif
