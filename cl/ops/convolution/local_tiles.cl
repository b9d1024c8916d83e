// The implicit product on GPUs, with plain arithmetic or with a matrix unit. It is matmul's
// pipeline, but each piece of a tile is found through the digits of its row and its depth. The
// source's runs are padded to whole pieces, so that a piece never crosses from one to the next.
//
// The lanes of the sums run along the right operand. So with RESULT_ALONG_ROWS that is the source,
// and otherwise the filter.
#include "cl/ops/convolution/vectors.cl"

#ifdef TILE_DEPTH
#define LEFT_TENSOR (RESULT_ALONG_ROWS ? FILTER : SOURCE)
#define RIGHT_TENSOR (RESULT_ALONG_ROWS ? SOURCE : FILTER)
#define RUNS_ALONG_DEPTH(tensor) ((tensor) == SOURCE ? ALONG_DEPTH : FILTER_ALONG_DEPTH)

typedef struct {
    const product *p;
    place corner;
    index first_row, columns, depth_end;
} operands;
#endif

#include "cl/families/local_tiles/pipeline.cl"

#ifdef TILE_DEPTH
INLINE piece load_source_piece(const operands *from, index row, index k) {
    const product *p = from->p;
    place at = from->corner + place_of(&p->rows, row) + place_of(&p->depth, k);
    place step = ALONG_DEPTH ? p->depth.step[0] : p->rows.step[0];
    index count = ALONG_DEPTH ? left_in_run(&p->depth, k) : left_in_run(&p->rows, row);
    bool is_wanted = row < p->rows.count && k < from->depth_end && is_within_outer_axes(p, at);
    global const char *start = element_at(p, SOURCE, at.IN_SOURCE);
    if (ALONG_FLAT)
        return load_piece(SOURCE, start, step.IN_SOURCE,
                          is_wanted && is_within(p, 0, at.X) ? count : 0);
    uint each[LONGEST_PIECE];
    EACH_ELEMENT(i, SOURCE) {
        each[i] = is_wanted && i < count && is_within(p, 0, at.X + i * step.X)
                      ? load_one(size_of(SOURCE), ahead(start, SOURCE, i * step.IN_SOURCE))
                      : 0;
    }
    return piece_of(SOURCE, each);
}

// A piece may run along the depth if the depth is padded, or else if the filter is dense along all
// of it.
INLINE piece load_filter_piece(const operands *from, index column, index k) {
    const product *p = from->p;
    bool is_linear = ALONG_DEPTH ? false : FILTER_ALONG_DEPTH;
    index first = from->corner.IN_FILTER + column * p->column_step.IN_FILTER +
                  (is_linear ? k : place_of(&p->depth, k).IN_FILTER);
    index steps = k >= from->depth_end ? 0
                  : ALONG_DEPTH        ? left_in_run(&p->depth, k)
                                       : from->depth_end - k;
    index columns = from->columns - column;
    global const char *start = element_at(p, FILTER, first);
    return FILTER_ALONG_DEPTH
               ? load_piece(FILTER, start, 1, columns > 0 ? steps : 0)
               : load_piece(FILTER, start, p->column_step.IN_FILTER, steps > 0 ? columns : 0);
}

INLINE void load_operand(const operands *from, int tensor, index first, tile to, piece *held) {
    EACH_PIECE(i, tensor, to) {
        int2 spot = place_of_piece(tensor, to, i);
        held[i] = tensor == SOURCE
                      ? load_source_piece(from, from->first_row + spot.x, first + spot.y)
                      : load_filter_piece(from, spot.x, first + spot.y);
    }
}

// A vector has several columns of one row.
INLINE void store_along_columns(const operands *mine, const work_split *split, index part,
                                const floats *results) {
    const product *p = mine->p;
    NO_UNROLL
    for (int r = 0; r < ITEM_ROWS; r++) {
        index row = mine->first_row + row_of(r);
        if (row >= p->rows.count || left_in_run(&p->rows, row) <= 0)
            continue;
        place at = mine->corner + place_of(&p->rows, row);
        NO_UNROLL
        for (int v = 0; v < ITEM_VECTORS(TILE_WIDTH) && column_of(v) < mine->columns; v++)
            store_sums(p, split, part,
                       (outputs){at, p->column_step, column_of(v), mine->columns - column_of(v)},
                       results[r * ITEM_VECTORS(TILE_WIDTH) + v]);
    }
}

// A vector has several rows of one column, and is stored in parts if those are of several runs.
INLINE void store_along_rows(const operands *mine, const work_split *split, index part,
                             const floats *results) {
    const product *p = mine->p;
    place step = p->rows.step[0];
    NO_UNROLL
    for (int v = 0; v < ITEM_VECTORS(TILE_WIDTH); v++) {
        for (int lane = 0, count; lane < WIDTH; lane += count) {
            index row = mine->first_row + column_of(v) + lane;
            count = (int)min(left_in_run(&p->rows, row), (index)(WIDTH - lane));
            if (row >= p->rows.count || count <= 0)
                break;
            place at = mine->corner + place_of(&p->rows, row);
            NO_UNROLL
            for (int r = 0; r < ITEM_ROWS; r++)
                if (row_of(r) < mine->columns)
                    store_sums(
                        p, split, part, (outputs){at + row_of(r) * p->column_step, step, 0, count},
                        load_vector(private, float,
                                    (const float *)(results + r * ITEM_VECTORS(TILE_WIDTH) + v) +
                                        lane));
        }
    }
}

// Neighbouring work-groups share their rows, which so stay in the cache.
TILE_KERNEL(local_tiles) {
    enum {
        ROWS = RESULT_ALONG_ROWS ? TILE_WIDTH : TILE_HEIGHT,
        COLUMNS = RESULT_ALONG_ROWS ? TILE_HEIGHT : TILE_WIDTH
    };
    local piece buffers[BUFFERS * BUFFER_PIECES];
    index number = (index)get_group_id(0);
    index column = take_digit(&number, divide_up(column_count(ORIGIN), COLUMNS)) * COLUMNS;
    product p;
    start_product(&p, ORIGIN, take_digit(&number, (index)split.matrices), (index)split.panel_pitch);
    index row = take_digit(&number, (index)split.row_blocks) * ROWS;
    range steps = part_of(divide_up(p.depth.count, TILE_DEPTH), number, (index)split.parts);
    operands mine = {&p, at_panel(&p, column, (index)split.panel_pitch), row, p.columns - column,
                     min(steps.end * TILE_DEPTH, p.depth.count)};

    // These lie in private memory, so that the epilogue's code is there only once. A vector that is
    // stored in parts reads into the spare one.
    floats results[ITEM_ROWS * ITEM_VECTORS(TILE_WIDTH) + 1];
    results[ITEM_ROWS * ITEM_VECTORS(TILE_WIDTH)] = 0;
    multiply_operands(&mine, steps, (index)split.depth, buffers, results);
    if (RESULT_ALONG_ROWS)
        store_along_rows(&mine, &split, number, results);
    else
        store_along_columns(&mine, &split, number, results);
}
#endif
