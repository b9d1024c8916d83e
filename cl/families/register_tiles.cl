// The microkernel of a matrix product on a CPU. A tile of TILE_ROWS x TILE_VECTORS sums stays in
// registers, and each step along the depth adds to it a column of the left matrix times a row of
// the right one. So TILE_ROWS + TILE_VECTORS loads feed TILE_ROWS * TILE_VECTORS multiply-adds.
//
// The right matrix is first packed into a panel of full f32 vectors, in the order of their use. The
// left one is read in place if it is f32, and from a converted copy otherwise.
//
// Under BF16_PAIRS, each float of both stands for two bf16 that follow one another along the depth,
// and depths and strides count those pairs.
#include "cl/core/strided.cl"
#include "cl/core/transpose.cl"
#include "cl/math/sums.cl"

#ifdef TILE_ROWS
// The host defines PANEL, as a panel's lanes, if the panels were packed by an earlier launch.
#if defined(PANEL) && PANEL > 0
#define PANEL_SPACE global
#define IS_PREPACKED 1
#else
#define PANEL_SPACE private
#define IS_PREPACKED 0
#endif

#ifndef BF16_PAIRS
#define BF16_PAIRS 0
#endif

#define TILE_LANES (TILE_VECTORS * WIDTH)
#define VECTORS_OF(length) (((length) + WIDTH - 1) / WIDTH)

// A submatrix of a tensor. Its `outer` axis becomes the lanes of a panel, or the rows of a tile.
typedef struct {
    global const char *start;
    index outer_step, depth_step;
    int outer, depth;
} submatrix;

// Packs a submatrix that is dense along the depth, by transposing squares of WIDTH x WIDTH in
// registers. Returns the depth that whole squares cover.
INLINE int pack_by_squares(int tensor, submatrix from, floats *panel) {
    int depth = from.depth / WIDTH * WIDTH;
    for (int v = 0; v < TILE_VECTORS; v++) {
        for (int k = 0; k < depth; k += WIDTH) {
            floats square[WIDTH];
            UNROLL
            for (int i = 0; i < WIDTH; i++)
                square[i] = load_full_vector(
                    tensor, ahead(from.start, tensor,
                                  min(v * WIDTH + i, from.outer - 1) * from.outer_step + k));
            transpose(square);
            UNROLL
            for (int i = 0; i < WIDTH; i++)
                panel[(k + i) * TILE_VECTORS + v] = square[i];
        }
    }
    return depth;
}

// Packs a submatrix as TILE_VECTORS vectors for each step of the depth. Lanes beyond the submatrix
// get zeros or copies of other lanes.
INLINE void pack_panel(int tensor, submatrix from, floats *panel) {
    enum { ROWS_AHEAD = 32 };
    bool is_across = from.depth_step == 1 && from.outer_step != 0;
    for (int k = is_across ? pack_by_squares(tensor, from, panel) : 0; k < from.depth; k++) {
        global const char *row = ahead(from.start, tensor, k * from.depth_step);
        UNROLL
        for (int v = 0; v < TILE_VECTORS; v++) {
            global const char *start = ahead(row, tensor, v * WIDTH * from.outer_step);
            prefetch_line(start + (long)from.depth_step * ROWS_AHEAD * size_of(tensor));
            panel[k * TILE_VECTORS + v] =
                from.outer_step == 0
                    ? (floats)(load_scalar(tensor, row, 0))
                    : load_run(tensor, start, from.outer_step, from.outer - v * WIDTH);
        }
    }
}

// Converts a submatrix to f32 rows of `pitch` vectors.
INLINE void convert_submatrix(int tensor, submatrix from, floats *to, int pitch) {
    for (int r = 0; r < from.outer; r++)
        for (int k = 0; k < from.depth; k += WIDTH)
            to[r * pitch + k / WIDTH] = load_run(
                tensor, ahead(from.start, tensor, r * from.outer_step + k * from.depth_step),
                from.depth_step, from.depth - k);
}

// The left matrix of a tile: a submatrix of an f32 tensor, or else of the f32 copy at `converted`.
// The strides in `place` are those of whichever is read.
typedef struct {
    submatrix place;
    const float *converted;
} left_matrix;

// Stands for the tensor of a left matrix that is always a copy.
enum { CONVERTED = -1 };

INLINE bool is_read_in_place(int tensor) {
    return tensor != CONVERTED && type_of(tensor) == (BF16_PAIRS ? OCELLUS_BF16 : OCELLUS_F32);
}

// Its rows from `first` on.
INLINE left_matrix rows_from(left_matrix left, int first) {
    left.place.start += (long)(first * left.place.outer_step) * sizeof(float);
    left.converted += first * left.place.outer_step;
    left.place.outer -= first;
    return left;
}

// An f32 submatrix is read in place. Any other is converted into `room`.
INLINE left_matrix as_left_matrix(int tensor, submatrix from, floats *room, int pitch) {
    if (is_read_in_place(tensor))
        return (left_matrix){from, (const float *)room};
    convert_submatrix(tensor, from, room, pitch);
    return (left_matrix){{from.start, pitch * WIDTH, 1, from.outer, from.depth},
                         (const float *)room};
}

INLINE float left_element(int tensor, left_matrix left, long element) {
    return is_read_in_place(tensor) ? ((global const float *)left.place.start)[element]
                                    : left.converted[element];
}

// The compiler may not know that the processor has the instruction, and so would refuse its
// built-in.
INLINE floats add_product(floats sum, float left, floats right) {
#if BF16_PAIRS && defined(X86_BF16) && defined(AVX512)
    __asm__("vdpbf16ps %2, %1, %0" : "+v"(sum) : "v"((floats)(left)), "v"(right));
    return sum;
#elif BF16_PAIRS
    sum += as_float(as_uint(left) & 0xFFFF0000U) * as_floats(as_uints(right) & 0xFFFF0000U);
    return sum + as_float(as_uint(left) << 16) * as_floats(as_uints(right) << 16);
#else
    return sum + left * right;
#endif
}

// The right matrix of a tile. While it is multiplied, a line from `upcoming` on is prefetched for
// each step, if panels were packed by an earlier launch.
typedef struct {
    PANEL_SPACE const floats *panel, *upcoming;
} right_matrix;

// The first few tiles that pass over a panel each prefetch a part of the next. Memory would
// otherwise work only during the first.
INLINE right_matrix as_right_matrix(PANEL_SPACE const floats *panel, PANEL_SPACE const floats *next,
                                    int depth, int tile_number) {
    int vectors = tile_number * depth * (CPU_LINE_FLOATS / WIDTH);
    return (right_matrix){panel, vectors < depth * TILE_VECTORS ? next + vectors : panel};
}

// The first rows and vectors of a tile. They are constants once the functions are inlined.
typedef struct {
    int rows, vectors;
} subtile;

#define WHOLE_TILE ((subtile){TILE_ROWS, TILE_VECTORS})
#define EACH_SUM(i, used)                                                                          \
    EACH(i, (TILE_ROWS * TILE_VECTORS))                                                            \
    if (i / TILE_VECTORS < (used).rows && i % TILE_VECTORS < (used).vectors)

// The product over some steps of the depth, at least one.
INLINE void multiply_chain(int tensor, const left_matrix *rows, right_matrix right, long k,
                           long end, floats *tile, subtile used) {
    EACH_SUM(i, used) tile[i] = 0;
    PANEL_SPACE const floats *step = right.panel + k * TILE_VECTORS;
    do {
#if IS_PREPACKED
        prefetch_to_l2((global const float *)right.upcoming + CPU_LINE_FLOATS * k);
#endif
        EACH_SUM(i, used) {
            float factor =
                left_element(tensor, rows[i / TILE_VECTORS], k * rows[0].place.depth_step);
            tile[i] = add_product(tile[i], factor, step[i % TILE_VECTORS]);
        }
        step += TILE_VECTORS;
    } while (++k != end);
}

// Each row of a tile as a matrix of its own. Rows beyond the matrix repeat its last.
INLINE void list_rows(left_matrix left, left_matrix *rows) {
    UNROLL
    for (int r = 0; r < TILE_ROWS; r++)
        rows[r] = rows_from(left, min(r, left.place.outer - 1));
}

// Sets a subtile of sums to rows @ right, or adds that. It sums in chains of the given length. The
// sums are volatile so that the compiler leaves them where they are: no registers are free for
// them.
INLINE void multiply_subtile(int tensor, const left_matrix *rows, right_matrix right,
                             volatile floats *sums, bool adds, int chain, subtile used) {
    int depth = rows[0].place.depth;
    if (depth == 0 && !adds) {
        EACH_SUM(i, used) sums[i] = 0;
    }
    NO_UNROLL
    for (long k = 0; k < depth; k += chain) {
        floats tile[TILE_ROWS * TILE_VECTORS];
        multiply_chain(tensor, rows, right, k, min(k + chain, (long)depth), tile, used);
        if (adds || k > 0) {
            EACH_SUM(i, used) tile[i] += sums[i];
        }
        EACH_SUM(i, used) sums[i] = tile[i];
    }
}

INLINE void multiply_tile(int tensor, left_matrix left, PANEL_SPACE const floats *panel,
                          floats *sums, bool adds, int chain) {
    left_matrix rows[TILE_ROWS];
    list_rows(left, rows);
    multiply_subtile(tensor, rows, (right_matrix){panel, panel}, sums, adds, chain, WHOLE_TILE);
}

// Multiplies a tile whose panel has `lanes` columns. A last panel that is at least half empty is
// quicker one vector at a time, which skips the empty vectors.
INLINE void multiply_lanes(int tensor, const left_matrix *rows, right_matrix right, floats *sums,
                           bool adds, int chain, int lanes) {
    if (TILE_VECTORS == 1 || 2 * lanes > TILE_LANES) {
        multiply_subtile(tensor, rows, right, sums, adds, chain, WHOLE_TILE);
        return;
    }
    NO_UNROLL
    for (int v = 0; v * WIDTH < lanes; v++, right.panel++)
        multiply_subtile(tensor, rows, right, sums + v, adds, chain, (subtile){TILE_ROWS, 1});
}

#ifdef BLOCK_DEPTH
// In a very long product, this carries a tile's sums into its totals after every few blocks, and
// brings the totals back after the last.
INLINE void carry_tile(floats *totals, floats *sums, index block, index blocks) {
    enum { PERIOD = MOST_UNCOMPENSATED_TERMS / 2 / BLOCK_DEPTH };
    bool is_last = block == blocks - 1;
    if (blocks <= 2 * PERIOD || (block % PERIOD != 0 && !is_last))
        return;
    NO_UNROLL
    for (int i = 0; i < TILE_ROWS * TILE_VECTORS; i++) {
        totals[i] = block > 0 ? totals[i] : (floats)(0);
        carry(&totals[i], &sums[i]);
        sums[i] = is_last ? totals[i] : sums[i];
    }
}
#endif
#endif
