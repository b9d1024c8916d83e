// How a GPU's work-group multiplies two tiles, for matmul and attention.
//
// The product is cut into blocks of UNIT_HEIGHT x UNIT_WIDTH. A unit multiplies one block at a
// time, in a sub-group of UNIT_ITEMS work-items, which keep its sums in their registers. It is a
// vendor's matrix unit, or else one work-item's own arithmetic. The sub-groups stand DOWN x ACROSS,
// and that pattern repeats until it covers TILE_HEIGHT rows and all columns. So each work-item has
// ITEM_ROWS rows of some vectors.
//
// A unit defines:
//
//   UNIT_DEPTH       the steps of the depth that it takes at once
//   UNROLL_STEPS     how far to unroll the loop over those, which loads more fragments at once
//   place_of_sums    the row and the column in a block of each of a work-item's vectors
//   load_fragment    a work-item's part of a block of the left or the right operand
//   multiply_block   adds the product of two fragments to a work-item's vectors
//
// The operator defines WIDEST_TILE, the columns of its widest product, and UNROLL_LONE_STEPS for a
// lone work-item, since it knows how many registers are left.
#include "cl/families/local_tiles/tile.cl"
#include "cl/math/sums.cl"

#ifdef TILE_DEPTH
#define ACROSS (GROUP_SIZE / UNIT_ITEMS / DOWN)
#define UNIT_ROWS (UNIT_HEIGHT * UNIT_WIDTH / UNIT_ITEMS / WIDTH) // That one work-item has.
#define ITEM_ROWS (TILE_HEIGHT / (DOWN * UNIT_HEIGHT) * UNIT_ROWS)
#define ITEM_VECTORS(columns) ((columns) / (ACROSS * UNIT_WIDTH))

enum { LEFT, RIGHT };

INLINE int place_in_unit(void) {
    return (int)((uint)get_local_id(0) % UNIT_ITEMS);
}

#include "cl/families/local_tiles/matrix_unit.cl"

#if !HAS_MATRIX_UNIT
enum { UNIT_DEPTH = 1 };
#define UNROLL_STEPS UNROLL_LONE_STEPS
typedef float4 fragment;

INLINE int2 place_of_sums(int item, int r) {
    return (int2)(r, 0);
}

INLINE fragment load_fragment(int side, tile from, int line, int k) {
    return *(local const float4 *)factor_at(from, line, k);
}

INLINE void multiply_block(fragment left, fragment right, floats *sums) {
    sums[0] += left.x * right;
    sums[1] += left.y * right;
    sums[2] += left.z * right;
    sums[3] += left.w * right;
}
#endif

#ifndef UNIT_ATTRIBUTES
#define UNIT_ATTRIBUTES // What a kernel must declare for the unit's sake.
#endif

// With plain arithmetic, a kernel has the name that is given.
#if HAS_MATRIX_UNIT
#define TILE_KERNEL(name) UNIT_ATTRIBUTES KERNEL(matrix_tiles)
#else
#define TILE_KERNEL(name) KERNEL(name)
#endif

// Where the blocks lie that hold this work-item's r-th row and its v-th vector.
INLINE int block_top(int r) {
    return (r / UNIT_ROWS * DOWN + (int)((uint)get_local_id(0) / UNIT_ITEMS / ACROSS)) *
           UNIT_HEIGHT;
}

INLINE int block_left(int v) {
    return (v * ACROSS + (int)((uint)get_local_id(0) / UNIT_ITEMS % ACROSS)) * UNIT_WIDTH;
}

INLINE int row_of(int r) {
    return block_top(r) + place_of_sums(place_in_unit(), r % UNIT_ROWS).x;
}

INLINE int column_of(int v) {
    return block_left(v) + place_of_sums(place_in_unit(), 0).y;
}

#define EACH_ROW(r) EACH(r, ITEM_ROWS)

#define EACH_VECTOR_OF(v, columns) EACH(v, ITEM_VECTORS(WIDEST_TILE)) if (v < ITEM_VECTORS(columns))

// A work-item has one of these for each of its vectors.
typedef floats vector_sums[ITEM_ROWS];

// Adds the product of all of the right tile and as much of the left one, from depth `first` on.
INLINE void multiply_tiles(tile left, int first, tile right, vector_sums *sums) {
    UNROLL_STEPS
    for (int k = 0; k < TILE_DEPTH; k += UNIT_DEPTH) {
        fragment lefts[ITEM_ROWS / UNIT_ROWS];
        UNROLL
        for (int r = 0; r < ITEM_ROWS; r += UNIT_ROWS)
            lefts[r / UNIT_ROWS] = load_fragment(LEFT, left, block_top(r), first + k);
        EACH_VECTOR_OF(v, right.lines) {
            fragment one_right = load_fragment(RIGHT, right, block_left(v), k);
            UNROLL
            for (int r = 0; r < ITEM_ROWS; r += UNIT_ROWS)
                multiply_block(lefts[r / UNIT_ROWS], one_right, sums[v] + r);
        }
    }
}

// The totals of a product's chains. Beside plain arithmetic they are volatile, which keeps them in
// private memory: they are touched once for each chain, and in registers they would halve the
// work-groups that a compute unit can hold. A matrix unit ends a chain too often for that. With
// RELAXED precision a sum is one chain, and the compiler drops its total.
#if HAS_MATRIX_UNIT || RELAXED
typedef floats vector_totals[ITEM_ROWS];
#else
typedef volatile floats vector_totals[ITEM_ROWS];
#endif

#define CLEAR(sums, columns) EACH_VECTOR_OF(v, columns) EACH_ROW(r) sums[v][r] = 0

// Moves the sums into their totals, but for what compensation leaves of them.
INLINE void end_chains(vector_totals *totals, vector_sums *sums, int columns, bool compensates) {
    EACH_VECTOR_OF(v, RELAXED ? 0 : columns) EACH_ROW(r) {
        floats total = totals[v][r];
        carry(&total, &sums[v][r]);
        totals[v][r] = total;
        if (!compensates)
            sums[v][r] = 0;
    }
}

// The products of each of TILE_HEIGHT lines with each of TILE_WIDTH others, times a scale. Their
// tiles pass through `stage`.
COLLECTIVE void multiply_lines(operand own, operand other, float scale, local piece *stage,
                               vector_sums *sums) {
    tile left = {(local factor *)stage, TILE_HEIGHT, TILE_DEPTH, true};
    tile right = {(local factor *)(stage + TILE_PIECES(TILE_HEIGHT, TILE_DEPTH)), TILE_WIDTH,
                  TILE_DEPTH, true};
    vector_totals totals[ITEM_VECTORS(TILE_WIDTH)];
    CLEAR(sums, TILE_WIDTH);
    CLEAR(totals, TILE_WIDTH);
    piece own_held[MOST_PIECES];
    piece other_held[MOST_PIECES];
    load_tile(own, 0, left, own_held);
    load_tile(other, 0, right, other_held);
    NO_UNROLL
    for (int d = TILE_DEPTH; d < own.depth + TILE_DEPTH; d += TILE_DEPTH) {
        stage_tile(own.tensor, own_held, HAS_MATRIX_UNIT ? 1 : scale, left);
        stage_tile(other.tensor, other_held, 1, right);
        barrier(CLK_LOCAL_MEM_FENCE);
        load_tile(own, d, left, own_held);
        load_tile(other, d, right, other_held);
        multiply_tiles(left, 0, right, sums);
        if (d % CHAIN_LENGTH(own.depth) == 0)
            end_chains(totals, sums, TILE_WIDTH, false);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    EACH_VECTOR_OF(v, TILE_WIDTH) EACH_ROW(r) {
        sums[v][r] = (totals[v][r] + sums[v][r]) * (HAS_MATRIX_UNIT ? scale : 1);
    }
}

// These move one of a work-item's vectors between its registers and a tile.
INLINE void store_factors(tile to, int r, int v, floats factors) {
    float each[WIDTH];
    store_vector(private, float, each, factors);
    EACH(lane, WIDTH) {
        *factor_at(to, row_of(r), column_of(v) + lane) = to_factor(each[lane]);
    }
}

INLINE floats load_factors(tile from, int r, int v) {
    float each[WIDTH];
    EACH(lane, WIDTH) {
        each[lane] = from_factor(*factor_at(from, row_of(r), column_of(v) + lane));
    }
    return load_vector(private, float, each);
}
#endif
