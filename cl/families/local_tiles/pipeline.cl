// A work-group's loop over the depth, for matmul and convolution. TILE_DEPTH steps of both operands
// at a time pass through local memory, and the next steps are loaded while the present ones are
// multiplied. With two BUFFERS they are staged without waiting for the work-items that still
// multiply.
//
// The operator defines LEFT_TENSOR, RIGHT_TENSOR, RUNS_ALONG_DEPTH(tensor), the type `operands` and
// load_operand. The operands are its first two tensors, and their types decide the factors'.
#define FACTOR_TYPE                                                                                \
    (type_of(0) == OCELLUS_F16 && type_of(1) == OCELLUS_F16 ? OCELLUS_F16 : OCELLUS_BF16)
#define WIDEST_TILE TILE_WIDTH
// Empty on purpose: with no unroll pragma, NVIDIA's and AMD's compilers stay within 128 registers.
#define UNROLL_LONE_STEPS
#include "cl/families/local_tiles/local_tiles.cl"

#ifdef TILE_DEPTH
#define LEFT_PIECES TILE_PIECES(TILE_HEIGHT, TILE_DEPTH)
#define BUFFER_PIECES (LEFT_PIECES + TILE_PIECES(TILE_WIDTH, TILE_DEPTH))

// Starts loading a tensor's tile that begins at this depth into `held`.
INLINE void load_operand(const operands *from, int tensor, index first, tile to, piece *held);

INLINE tile tile_of(int tensor, local piece *buffer) {
    if (tensor == LEFT_TENSOR)
        return (tile){(local factor *)buffer, TILE_HEIGHT, TILE_DEPTH,
                      RUNS_ALONG_DEPTH(LEFT_TENSOR)};
    return (tile){(local factor *)(buffer + LEFT_PIECES), TILE_WIDTH, TILE_DEPTH,
                  RUNS_ALONG_DEPTH(RIGHT_TENSOR)};
}

// `steps` counts tiles. `results` gets a vector for each of the work-item's sums.
COLLECTIVE void multiply_operands(const operands *from, range steps, index whole_depth,
                                  local piece *buffers, floats *results) {
    vector_sums sums[ITEM_VECTORS(TILE_WIDTH)];
    vector_totals totals[ITEM_VECTORS(TILE_WIDTH)];
    CLEAR(sums, TILE_WIDTH);
    CLEAR(totals, TILE_WIDTH);
    // Matrix units cut their sums off instead of rounding them, which doubles a chain's error.
    int chain = max(CHAIN_LENGTH(whole_depth) / (HAS_MATRIX_UNIT ? 2 : 1) / TILE_DEPTH, 1);
    piece left[MOST_PIECES];
    piece right[MOST_PIECES];
    load_operand(from, LEFT_TENSOR, steps.begin * TILE_DEPTH, tile_of(LEFT_TENSOR, buffers), left);
    load_operand(from, RIGHT_TENSOR, steps.begin * TILE_DEPTH, tile_of(RIGHT_TENSOR, buffers),
                 right);
    for (index step = steps.begin; step < steps.end; step++) {
        local piece *buffer = buffers + (step & (BUFFERS - 1)) * BUFFER_PIECES;
        stage_tile(LEFT_TENSOR, left, 1, tile_of(LEFT_TENSOR, buffer));
        stage_tile(RIGHT_TENSOR, right, 1, tile_of(RIGHT_TENSOR, buffer));
        barrier(CLK_LOCAL_MEM_FENCE);
        load_operand(from, LEFT_TENSOR, (step + 1) * TILE_DEPTH, tile_of(LEFT_TENSOR, buffer),
                     left);
        load_operand(from, RIGHT_TENSOR, (step + 1) * TILE_DEPTH, tile_of(RIGHT_TENSOR, buffer),
                     right);
        multiply_tiles(tile_of(LEFT_TENSOR, buffer), 0, tile_of(RIGHT_TENSOR, buffer), sums);
        if (((step + 1) & (chain - 1)) == 0)
            end_chains(totals, sums, TILE_WIDTH, HAS_MATRIX_UNIT || IS_LONG);
        if (BUFFERS == 1)
            barrier(CLK_LOCAL_MEM_FENCE);
    }
    EACH_VECTOR_OF(v, TILE_WIDTH) EACH_ROW(r) {
        results[r * ITEM_VECTORS(TILE_WIDTH) + v] = totals[v][r] + sums[v][r];
    }
}
#endif
