// The kernels of the convolution, its transpose and its weight gradient. convolution.h tells how
// each is the same implicit product. Those that multiply are in these files:
#include "cl/ops/convolution/direct/direct.cl" // Depthwise layers, and those with few channels.
#include "cl/ops/convolution/local_tiles.cl"   // Other layers on GPUs.
#include "cl/ops/convolution/packed_tiles.cl"  // Other layers on CPUs.
#include "cl/ops/convolution/winograd.cl"      // 3 x 3 windows at relaxed precision.

#ifdef KERNEL_pack_filter
// Packs the filter into panels of so many columns, as f32 or in its own type, with zeros beyond the
// last column. A work-item takes one step of the depth in one panel.
KERNEL(pack_filter) {
    index width = (index)split.columns;
    index number = (index)get_global_id(0);
    index k = take_digit(&number, (index)split.panel_pitch / width);
    index matrix = take_digit(&number, (index)split.matrices);
    product p;
    start_product(&p, ORIGIN, matrix, 0);
    index panels = divide_up(p.columns, width);
    if (number >= panels || k >= p.depth.count)
        return;
    index column = number * width;
    index from = (at_panel(&p, column, 0) + place_of(&p.depth, k)).IN_FILTER;
    index to = (matrix * panels + number) * (index)split.panel_pitch + k * width;
    for (int i = 0; i < width; i++) {
        global const char *element = element_at(&p, FILTER, from + i * p.column_step.IN_FILTER);
        bits value = column + i < p.columns ? load_one(size_of(FILTER), element) : 0;
        if (AS_F32)
            ((global float *)p.at.scratch)[to + i] = decode(type_of(FILTER), value);
        else
            store_one(size_of(FILTER), p.at.scratch + (long)(to + i) * size_of(FILTER), value);
    }
}
#endif

#ifdef KERNEL_join_parts
// Adds up the parts of split-K, in a fixed order. A team takes VECTORS vectors of the result's
// memory, and deals the parts out among its members. With a bias, a vector has one lane.
KERNEL(join_parts) {
    DECLARE_EXCHANGE;
    product p;
    p.at = ORIGIN;
    index channels = column_count(p.at) * (index)scalars.groups;
    index channel_stride = column_count(p.at) > 1 ? stride_of(p.at, RESULT, INNER_COLUMN)
                                                  : (index)scalars.group_strides[RESULT];
    index bias_stride = column_count(p.at) > 1 ? stride_of(p.at, BIAS, INNER_COLUMN)
                                               : (index)scalars.group_strides[BIAS];
    for (int v = 0; v < VECTORS; v++) {
        index element = (team_number() * VECTORS + v) * WIDTH;
        index count = (index)split.result_count - element;
        pair mine = zero_pair();
        for (index part = member(); part < (index)split.parts && count > 0; part += TEAM) {
            global const char *start =
                (global const char *)(partial_sums(p.at, &split, part) + element);
            add_compensated(&mine.first, &mine.second,
                            as_floats(count >= WIDTH
                                          ? load_adjacent(sizeof(float), start)
                                          : load_partial(sizeof(float), start, (int)count)));
        }
        floats sum = reduce_team(SUM, (pair){mine.first, 0}, exchange).first;
        place at = element;
        at.IN_BIAS = element / max(channel_stride, (index)1) % channels * bias_stride;
        if (member() == 0 && count > 0)
            finish(&p, (outputs){at, (place)(1), 0, count}, sum);
    }
}
#endif

#ifdef KERNEL_plain
// For any problem. A work-item sums one element of the result at a time.
KERNEL(plain) {
    index count = (index)split.matrices * (index)split.block_rows * column_count(ORIGIN);
    for (EACH_ITEM(element, count)) {
        index rest = element;
        index column = take_digit(&rest, column_count(ORIGIN));
        index row = take_digit(&rest, (index)split.block_rows);
        product p;
        start_product(&p, ORIGIN, rest, 0);
        if (row >= p.rows.count)
            continue;
        place start = at_panel(&p, column, 0) + place_of(&p.rows, row);
        float total = 0;
        float recent = 0;
        for (index k = 0; k < p.depth.count; carry(&total, &recent)) {
            for (index stop = min(k + CHAIN_LENGTH(p.depth.count), p.depth.count); k < stop; k++) {
                place at = start + place_of(&p.depth, k);
                if (is_inside(&p, at))
                    recent += load_scalar(SOURCE, p.at.row[SOURCE], at.IN_SOURCE) *
                              load_scalar(FILTER, p.at.row[FILTER], at.IN_FILTER);
            }
        }
        finish(&p, (outputs){start, p.column_step, 0, 1}, total);
    }
}
#endif
