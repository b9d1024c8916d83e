// A work-item takes `tiles_per_item` row tiles, one after another, and needs no barriers. Only the
// first pass over a tile reads from memory; later ones find it in the cache.
#include "cl/families/rows/reread.cl"

INLINE range my_tiles(cursor origin, work_split split, index item) {
    index first = item * (index)split.tiles_per_item;
    return (range){first, min(first + (index)split.tiles_per_item, count_row_tiles(origin))};
}

INLINE void reread_tiles(cursor origin, range tiles) {
    for (index tile = tiles.begin; tile < tiles.end; tile++)
        reread_row(at_row_tile(origin, tile), 0);
}

#ifdef KERNEL_item_per_row
// For CPUs, with wide vectors along the row.
ITEM_KERNEL(item_per_row) {
    cursor origin = ORIGIN;
    reread_tiles(origin, my_tiles(origin, split, item));
}
#endif

#ifdef KERNEL_plain
// For any problem, with one lane.
ITEM_KERNEL(plain) {
    cursor origin = ORIGIN;
    reread_tiles(origin, my_tiles(origin, split, item));
}
#endif

#ifdef KERNEL_lane_per_row
// For CPUs, with a row in each lane. Rows of up to HELD columns are gathered only once, and kept.
ITEM_KERNEL(lane_per_row) {
    cursor origin = ORIGIN;
    range tiles = my_tiles(origin, split, item);
#if HELD
    for (index tile = tiles.begin; tile < tiles.end; tile++) {
        cursor at = at_row_tile(origin, tile);
        element held[HELD];
        summary row = hold_and_summarize(at, column_count(at), held, 0);
        write_held(at, column_count(at), held, row);
        end_row(at, row);
    }
#else
    reread_tiles(origin, tiles);
#endif
}
#endif
