// The kernels for channels-last, whose lanes run along the channels. There all lanes have the same
// taps.

INLINE void compute_channels(cursor origin, place at, axis_taps rows, axis_taps columns) {
    partial_results results;
    combine_taps(origin, at, rows, columns, &results);
    store_results(origin, at, &results, rows.list.divisor * columns.list.divisor);
}

#ifdef KERNEL_item_per_pixel_run
// For CPUs and channels-last. A work-item takes a tile of pixels with all their channels, so its
// source rows are still in the cache for the next row. It lists the columns' taps once for all its
// rows. The last block of channels moves back to end with the pixel, so no vector is partial.
ITEM_KERNEL(item_per_pixel_run) {
    cursor origin = ORIGIN;
    tile own = tile_at(origin, split, item, count_rows(origin), 1);
    axis_taps columns[LISTED_TAPS];
    tap column_table[LISTED_TAPS];
    tap row_table[LISTED_TAPS];
    for (index c = 0, used = 0; c < own.columns.end - own.columns.begin; c++) {
        columns[c] = list_taps(&scalars.width, own.columns.begin + c, column_table + used);
        used += columns[c].list.count;
    }
    index last_block = column_count(origin) - HELD * WIDTH;
    for (index row = own.rows.begin; row < own.rows.end; row++) {
        place at = place_of_row(origin, row);
        axis_taps rows = list_taps(&scalars.height, at.height, row_table);
        for (at.column = own.columns.begin; at.column < own.columns.end; at.column++) {
            index channel = 0;
            do {
                at.channel = min(channel, last_block);
                compute_channels(origin, at, rows, columns[at.column - own.columns.begin]);
                channel += HELD * WIDTH;
            } while (at.channel < last_block);
        }
    }
}
#endif

// Neighbouring work-items take neighbouring vectors of a pixel, and then the next pixel. A
// work-item's HELD vectors lie apart, so that each access of its group is a run of memory.
INLINE void compute_coalesced(cursor origin, work_split split) {
    index blocks = (index)split.blocks.value;
    index total = count_rows(origin) * (index)result_extent(&origin.scalars->width).value * blocks;
    index turns = (index)split.per_run;
    index block = (index)get_group_id(0) * turns * GROUP_SIZE + (index)get_local_id(0);
    NO_UNROLL
    for (; turns > 0 && block < total; turns--, block += GROUP_SIZE) {
        index rest = block;
        index vector = take_digit(&rest, split.blocks);
        index column = take_digit(&rest, result_extent(&origin.scalars->width));
        place at = place_of_row(origin, rest);
        at.channel = vector * WIDTH;
        at.column = column;
        at.gap = blocks * WIDTH;
        compute_channels(origin, at, (axis_taps){taps_of(&origin.scalars->height, at.height), 0},
                         (axis_taps){taps_of(&origin.scalars->width, column), 0});
    }
}

#ifdef KERNEL_coalesced_channels
// For GPUs and channels-last.
KERNEL(coalesced_channels) {
    compute_coalesced(ORIGIN, split);
}
#endif

#ifdef KERNEL_plain
// For any problem, with one lane.
KERNEL(plain) {
    compute_coalesced(ORIGIN, split);
}
#endif
