// Products of a few rows on CPUs, as in generating text. Their time is that of reading b, so both
// kernels read it once and in the order in which it lies, RUNS runs side by side. They take ROWS
// rows of a at once; a lower band repeats its last.
#include "lib/product.cl"
#include "lib/transpose.cl"

#define RUNS 4

INLINE cursor row_of_band(band b, int r) {
    return below(b.top, min(r, b.rows - 1));
}

#ifdef KERNEL_add_rows
// Adds `runs` rows of b, from depth k on, each times its element of a, to the sums of some columns.
INLINE void add_runs(band mine, piece columns, index k, int runs, floats *sums) {
    cursor at = at_column(mine.top, columns.begin);
    global const char *starts[RUNS];
    float factors[ROWS][RUNS];
    UNROLL
    for (int i = 0; i < RUNS; i++) {
        starts[i] = at_depth(at, B, k + min(i, runs - 1));
        UNROLL
        for (int r = 0; r < ROWS; r++)
            factors[r][i] =
                load_scalar(A, at_depth(row_of_band(mine, r), A, k + min(i, runs - 1)), 0);
    }
    long to_next = (long)stride_of(at, B, DEPTH_SLOT) * RUNS * size_of(B);
    index count = columns.end - columns.begin;
    for (index column = 0; column < count; column += WIDTH, sums += ROWS) {
        floats added[ROWS];
        UNROLL
        for (int r = 0; r < ROWS; r++)
            added[r] = sums[r];
        UNROLL
        for (int i = 0; i < RUNS; i++) {
            if (i >= runs)
                continue;
            global const char *start = ahead(starts[i], B, column * lane_step(at, B));
            if (PREFETCH)
                fetch_soon(start + to_next);
            floats weights = load_run(B, start, lane_step(at, B), count - column);
            UNROLL
            for (int r = 0; r < ROWS; r++)
                added[r] += factors[r][i] * weights;
        }
        UNROLL
        for (int r = 0; r < ROWS; r++)
            sums[r] = added[r];
    }
}

// For a b whose rows are dense. A work-item takes up to MOST_COLUMNS columns of one of the `share`
// parts of the depth, and keeps their sums in its first cache.
KERNEL(add_rows) {
    floats sums[MOST_COLUMNS / WIDTH * ROWS];
    index parts = (index)share;
    index blocks = divide_up((index)space.columns, MOST_COLUMNS);
    index item = (index)get_global_id(0);
    band mine = band_at(ORIGIN, item / parts / blocks, ROWS);
    piece depth = piece_of(depth_of(mine.top), item % parts, parts);
    piece vectors = piece_of(divide_up((index)space.columns, WIDTH), item / parts % blocks, blocks);
    piece columns = {vectors.begin * WIDTH, min(vectors.end * WIDTH, (index)space.columns)};
    int count = (int)(vectors.end - vectors.begin);
    for (int i = 0; i < count * ROWS; i++)
        sums[i] = 0;
    index k = depth.begin;
    for (; k + RUNS <= depth.end; k += RUNS)
        add_runs(mine, columns, k, RUNS, sums);
    for (; k < depth.end; k++)
        add_runs(mine, columns, k, 1, sums);
    for (int r = 0; r < mine.rows; r++)
        for (int v = 0; v < count; v++)
            deliver(at_vector(below(mine.top, r), columns.begin + v * WIDTH), sums[v * ROWS + r],
                    item % parts, parts);
}
#endif

#ifdef KERNEL_dot_columns
// Adds `count` terms from depth k on, or a vector's worth, to the sums of RUNS columns.
INLINE void add_terms(band mine, global const char **columns, index k, index count, floats *sums) {
    long to_next = (long)stride_of(mine.top, B, INNER_COLUMN) * RUNS * size_of(B);
    floats factors[ROWS];
    UNROLL
    for (int r = 0; r < ROWS; r++)
        factors[r] = load_run(A, at_depth(row_of_band(mine, r), A, k),
                              A_ALONG_DEPTH ? 1 : stride_of(mine.top, A, DEPTH_SLOT), count);
    UNROLL
    for (int i = 0; i < RUNS; i++) {
        if (PREFETCH)
            fetch_soon(ahead(columns[i], B, k) + to_next);
        floats weights = load_run(B, ahead(columns[i], B, k), 1, count);
        UNROLL
        for (int r = 0; r < ROWS; r++)
            sums[r * RUNS + i] += factors[r] * weights;
    }
}

// Leaves the terms of RUNS dot products in each row's square, with their lanes still apart.
INLINE void multiply_columns(band mine, index column, floats *squares) {
    global const char *columns[RUNS];
    floats sums[ROWS * RUNS];
    UNROLL
    for (int i = 0; i < RUNS; i++)
        columns[i] =
            address(at_column(mine.top, min(column + i, (index)mine.top.space->columns - 1)), B);
    UNROLL
    for (int i = 0; i < ROWS * RUNS; i++)
        sums[i] = 0;
    index k = 0;
    for (; k + WIDTH <= depth_of(mine.top); k += WIDTH)
        add_terms(mine, columns, k, WIDTH, sums);
    if (k < depth_of(mine.top))
        add_terms(mine, columns, k, depth_of(mine.top) - k, sums);
    UNROLL
    for (int i = 0; i < ROWS * RUNS; i++)
        squares[i / RUNS * WIDTH + i % RUNS] = sums[i];
}

// For a b whose columns are dense. A work-item takes `share` columns, whole vectors of them.
KERNEL(dot_columns) {
    index per_band = divide_up((index)space.columns, (index)share);
    band mine = band_at(ORIGIN, (index)get_global_id(0) / per_band, ROWS);
    index first = (index)get_global_id(0) % per_band * (index)share;
    index end = min(first + (index)share, (index)space.columns);
    for (index column = first; column < end; column += WIDTH) {
        floats squares[ROWS * WIDTH];
        NO_UNROLL
        for (int i = 0; i < WIDTH; i += RUNS)
            multiply_columns(mine, column + i, squares + i);
        for (int r = 0; r < mine.rows; r++)
            finish_sum(at_vector(below(mine.top, r), column), sum_each(squares + r * WIDTH));
    }
}
#endif
