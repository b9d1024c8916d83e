// Products of a few rows on CPUs, as in generating text. Their time is that of reading b, so both
// kernels read it once and in the order in which it lies, RUNS runs side by side. A run is a row of
// b in the first kernel, and a column in the second. They take ROWS rows of a at once; a band with
// fewer repeats its last row.
#include "cl/core/transpose.cl"
#include "cl/ops/matmul/product.cl"

INLINE cursor row_of_band(band b, int r) {
    return below(b.top, min(r, b.rows - 1));
}

#ifdef KERNEL_stream_weights_by_rows
// The factors are the elements of a that multiply the runs. With few ROWS they stay in registers.
// With more they cannot, and the kernel takes more runs at once, so that it loads and stores its
// sums less often. FACTOR is a factor's place in their array, in the order that measured faster.
#if ROWS <= 4
#define RUNS 4
#define EACH_RUN UNROLL
#define FACTOR(row, run) ((run)*ROWS + (row))
#else
#define RUNS 16
#define EACH_RUN _Pragma("unroll 2")
#define FACTOR(row, run) ((row)*RUNS + (run))
#endif

// The rows are a constant once these functions are inlined, and at most ROWS.
#define EACH_ROW(r, rows)                                                                          \
    UNROLL                                                                                         \
    for (int r = 0; r < ROWS; r++)                                                                 \
        if (r < (rows))

// Adds one vector from each of `runs` rows of b, times its factors, to the sums. The vector has
// `count` columns, or WIDTH if that is less.
INLINE void add_vectors(cursor at, global const char *start, index count, int runs, int rows,
                        const float *factors, floats *sums) {
    long step = (long)stride_of(at, B, DEPTH_SLOT) * size_of(B);
    floats added[ROWS];
    EACH_ROW(r, rows) added[r] = sums[r];
    EACH_RUN
    for (int i = 0; i < runs; i++) {
        if (PREFETCH)
            prefetch_line(start + (i + RUNS) * step);
        floats weights = load_run(B, start + i * step, lane_step(at, B), count);
        EACH_ROW(r, rows) added[r] += factors[FACTOR(r, i)] * weights;
    }
    EACH_ROW(r, rows) sums[r] = added[r];
}

// Adds `runs` rows of b, from depth k on, each times its element of a, to the sums of some columns.
INLINE void add_runs(band mine, int rows, range columns, index k, int runs, floats *sums) {
    cursor at = at_column(mine.top, columns.begin);
    float factors[RUNS * ROWS];
    EACH_ROW(r, rows) {
        for (int i = 0; i < runs; i++)
            factors[FACTOR(r, i)] = load_scalar(A, at_depth(row_of_band(mine, r), A, k + i), 0);
    }
    global const char *start = at_depth(at, B, k);
    index left = columns.end - columns.begin;
    for (; left >= WIDTH; left -= WIDTH, sums += rows) {
        add_vectors(at, start, WIDTH, runs, rows, factors, sums);
        start += (long)lane_step(at, B) * WIDTH * size_of(B);
    }
    if (left > 0)
        add_vectors(at, start, left, runs, rows, factors, sums);
}

// Bands of 5 to 16 rows share one program, which has a loop for each multiple of four.
INLINE void add_runs_of_any_height(band mine, int rows, range columns, index k, int runs,
                                   floats *sums) {
    if (ROWS > 8 && rows == 8)
        add_runs(mine, 8, columns, k, runs, sums);
    else if (ROWS > 12 && rows == 12)
        add_runs(mine, 12, columns, k, runs, sums);
    else
        add_runs(mine, ROWS, columns, k, runs, sums);
}

// Moves a chain's sum into the total. Only a long product needs the compensation.
INLINE void end_chain(floats *total, floats *sum, bool is_long) {
    if (is_long) {
        carry(total, sum);
    } else {
        *total += *sum;
        *sum = 0;
    }
}

// For a b whose rows are dense. A work-item takes up to MOST_COLUMNS columns over one split-K part
// of the depth, and keeps their sums in the L1 cache. After each chain, those move into the
// totals.
ITEM_KERNEL(stream_weights_by_rows) {
    cursor origin = ORIGIN;
    floats sums[MOST_COLUMNS / WIDTH * ROWS];
    floats totals[MOST_COLUMNS / WIDTH * ROWS];
    index parts = (index)split.parts;
    index blocks = divide_up(column_count(origin), MOST_COLUMNS);
    band mine = band_at(origin, item / parts / blocks, ROWS);
    range depth = part_of(depth_of(mine.top), item % parts, parts);
    range vectors = part_of(divide_up(column_count(origin), WIDTH), item / parts % blocks, blocks);
    range columns = {vectors.begin * WIDTH, min(vectors.end * WIDTH, column_count(origin))};
    int count = (int)(vectors.end - vectors.begin);
    int rows = ROWS <= 4 ? ROWS : max((mine.rows + 3) / 4 * 4, 8);
    for (int i = 0; i < count * rows; i++)
        sums[i] = totals[i] = 0;
    for (index k = depth.begin; k < depth.end;) {
        index stop = min(k + CHAIN_LENGTH(depth_of(mine.top)), depth.end);
        for (; k + RUNS <= stop; k += RUNS)
            add_runs_of_any_height(mine, rows, columns, k, RUNS, sums);
        for (; k < stop; k++)
            add_runs_of_any_height(mine, rows, columns, k, 1, sums);
        for (int i = 0; i < count * rows; i++)
            end_chain(&totals[i], &sums[i], depth.end - depth.begin > MOST_UNCOMPENSATED_TERMS);
    }
    for (int r = 0; r < mine.rows; r++)
        for (int v = 0; v < count; v++)
            store_sum(at_vector(below(mine.top, r), columns.begin + v * WIDTH),
                      totals[v * rows + r], item % parts, parts);
}
#endif

#ifdef KERNEL_stream_weights_by_columns
// AVX has 16 registers, too few for four rows of four sums.
#define RUNS (ROWS == 4 && WIDTH == 8 ? 2 : 4)

// A work-item's band has up to SLICES slices of ROWS rows. They pass over the runs in turn while
// those are in the cache, and each prefetches its own part of the next runs, so that memory is
// never idle.
typedef struct {
    band rows;
    long to_prefetch, pace; // In bytes: how far ahead it prefetches, and how much for each vector.
} slice;

INLINE int count_slices(band whole) {
    return SLICES == 1 ? 1 : (whole.rows + ROWS - 1) / ROWS;
}

INLINE slice slice_of(band whole, int number) {
    int above = number * ROWS;
    band rows = {below(whole.top, above), whole.first + above, whole.rows - above};
    long to_next = (long)stride_of(whole.top, B, INNER_COLUMN) * RUNS * size_of(B);
    long pace = (WIDTH * size_of(B) + count_slices(whole) - 1) / count_slices(whole);
    return (slice){rows, to_next + number * pace * divide_up(depth_of(whole.top), WIDTH), pace};
}

// Adds one vector of terms from depth k on to the sums of RUNS columns. The vector has `count`
// terms, or WIDTH if that is less.
INLINE void add_terms(slice mine, global const char **columns, index k, index count, floats *sums) {
    floats factors[ROWS];
    UNROLL
    for (int r = 0; r < ROWS; r++)
        factors[r] = load_run(A, at_depth(row_of_band(mine.rows, r), A, k),
                              A_ALONG_DEPTH ? 1 : stride_of(mine.rows.top, A, DEPTH_SLOT), count);
    UNROLL
    for (int i = 0; i < RUNS; i++) {
        if (PREFETCH)
            prefetch_line(columns[i] + mine.to_prefetch + k / WIDTH * mine.pace);
        floats weights = load_run(B, ahead(columns[i], B, k), 1, count);
        UNROLL
        for (int r = 0; r < ROWS; r++)
            sums[r * RUNS + i] += factors[r] * weights;
    }
}

// Adds one chain, from depth `first` on. It moves the pointers there, since a loop that counts from
// zero compiles to fewer instructions.
INLINE void add_chain(slice mine, index column, index first, floats *sums) {
    cursor top = mine.rows.top;
    global const char *columns[RUNS];
    UNROLL
    for (int i = 0; i < RUNS; i++)
        columns[i] = at_depth(at_column(top, min(column + i, column_count(top) - 1)), B, first);
    mine.rows.top.row[A] += first * byte_stride_of(top, A, DEPTH_SLOT);
    mine.to_prefetch += first / WIDTH * (mine.pace - WIDTH * size_of(B));
    index depth = min(depth_of(top) - first, (index)LANES_CHAIN_DEPTH(WIDTH));
    index k = 0;
    for (; k + WIDTH <= depth; k += WIDTH)
        add_terms(mine, columns, k, WIDTH, sums);
    if (k < depth)
        add_terms(mine, columns, k, depth - k, sums);
}

// Computes RUNS dot products for each row, without summing their lanes. It leaves them in the
// row's square of WIDTH vectors, which sum_each reduces all at once.
INLINE void multiply_columns(slice mine, index column, floats *squares) {
    floats excess[ROWS * RUNS] = {0};
    index first = 0;
    do {
        floats sums[ROWS * RUNS] = {0};
        floats stored[ROWS * RUNS];
        add_chain(mine, column, first, sums);
        UNROLL
        for (int i = 0; i < ROWS * RUNS; i++) {
            stored[i] = sums[i];
            if (first == 0)
                squares[i / RUNS * WIDTH + i % RUNS] = sums[i];
        }
        // Unrolled, this would take registers that the chain's own sums need.
        NO_UNROLL
        for (int i = 0; i < ROWS * RUNS && first > 0; i++)
            add_compensated(&squares[i / RUNS * WIDTH + i % RUNS], &excess[i], stored[i]);
        first += LANES_CHAIN_DEPTH(WIDTH);
    } while (IS_LONG && first < depth_of(mine.rows.top));
}

// For a b whose columns are dense. A work-item takes `columns_per_item` columns, a multiple of
// WIDTH.
ITEM_KERNEL(stream_weights_by_columns) {
    cursor origin = ORIGIN;
    index per_band = divide_up(column_count(origin), (index)split.columns_per_item);
    band mine = band_at(origin, item / per_band, SLICES * ROWS);
    index first = item % per_band * (index)split.columns_per_item;
    index end = min(first + (index)split.columns_per_item, column_count(origin));
    for (index column = first; column < end; column += WIDTH) {
        floats squares[SLICES * ROWS * WIDTH];
        NO_UNROLL
        for (int i = 0; i < WIDTH; i += RUNS)
            for (int s = 0; s < count_slices(mine); s++)
                multiply_columns(slice_of(mine, s), column + i, squares + s * ROWS * WIDTH + i);
        for (int r = 0; r < mine.rows; r++)
            apply_epilogue(at_vector(below(mine.top, r), column), sum_each(squares + r * WIDTH));
    }
}
#endif
