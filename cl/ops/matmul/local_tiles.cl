// Large products on GPUs, with plain arithmetic or with a matrix unit. A work-group takes a tile of
// c, over one split-K part of the depth. TILE_DEPTH steps of a and b at a time pass through local
// memory, and the next steps are loaded while the present ones are multiplied. With two BUFFERS
// they are staged without waiting for the work-items that still multiply.
#include "cl/ops/matmul/product.cl"

#define FACTOR_TYPE (type_of(A) == OCELLUS_F16 ? OCELLUS_F16 : OCELLUS_BF16)
#define WIDEST_TILE TILE_WIDTH
// Without a hint, NVIDIA's and AMD's compilers keep the kernel within 128 registers.
#define UNROLL_LONE_STEPS
#include "cl/families/local_tiles/local_tiles.cl"

#ifdef TILE_DEPTH
#define A_PIECES TILE_PIECES(TILE_HEIGHT, TILE_DEPTH)
#define BUFFER_PIECES (A_PIECES + TILE_PIECES(TILE_WIDTH, TILE_DEPTH))

INLINE tile tile_of(int tensor, local piece *buffer) {
    if (tensor == A)
        return (tile){(local factor *)buffer, TILE_HEIGHT, TILE_DEPTH, A_ALONG_DEPTH};
    return (tile){(local factor *)(buffer + A_PIECES), TILE_WIDTH, TILE_DEPTH, B_ALONG_DEPTH};
}

INLINE operand operand_of(cursor at, int tensor, index line_step, index lines, index depth) {
    return (operand){
        tensor, address(at, tensor), line_step, stride_of(at, tensor, DEPTH_SLOT), lines, depth};
}

// `results` has a vector for each of the work-item's sums.
COLLECTIVE void multiply_operands(operand a, operand b, range steps, index whole_depth,
                                  local piece *buffers, floats *results) {
    vector_sums sums[ITEM_VECTORS(TILE_WIDTH)];
    vector_totals totals[ITEM_VECTORS(TILE_WIDTH)];
    CLEAR(sums, TILE_WIDTH);
    CLEAR(totals, TILE_WIDTH);
    // Matrix units cut their sums off instead of rounding them, which doubles a chain's error.
    int chain = max(CHAIN_LENGTH(whole_depth) / (HAS_MATRIX_UNIT ? 2 : 1) / TILE_DEPTH, 1);
    piece a_held[MOST_PIECES];
    piece b_held[MOST_PIECES];
    load_tile(a, steps.begin * TILE_DEPTH, tile_of(A, buffers), a_held);
    load_tile(b, steps.begin * TILE_DEPTH, tile_of(B, buffers), b_held);
    for (index step = steps.begin; step < steps.end; step++) {
        local piece *buffer = buffers + (step & (BUFFERS - 1)) * BUFFER_PIECES;
        stage_tile(a, a_held, 1, tile_of(A, buffer));
        stage_tile(b, b_held, 1, tile_of(B, buffer));
        barrier(CLK_LOCAL_MEM_FENCE);
        load_tile(a, (step + 1) * TILE_DEPTH, tile_of(A, buffer), a_held);
        load_tile(b, (step + 1) * TILE_DEPTH, tile_of(B, buffer), b_held);
        multiply_tiles(tile_of(A, buffer), 0, tile_of(B, buffer), sums);
        if (((step + 1) & (chain - 1)) == 0)
            end_chains(totals, sums, TILE_WIDTH, HAS_MATRIX_UNIT || IS_LONG);
        if (BUFFERS == 1)
            barrier(CLK_LOCAL_MEM_FENCE);
    }
    EACH_VECTOR_OF(v, TILE_WIDTH) EACH_ROW(r) {
        results[r * ITEM_VECTORS(TILE_WIDTH) + v] = totals[v][r] + sums[v][r];
    }
}

#if HAS_MATRIX_UNIT
UNIT_ATTRIBUTES KERNEL(matrix_tiles) {
#else
KERNEL(local_tiles) {
#endif
    local piece buffers[BUFFERS * BUFFER_PIECES];
    task mine = task_of_group(ORIGIN, TILE_HEIGHT, TILE_WIDTH, (index)split.parts);
    cursor corner = mine.corner;
    index columns = column_count(corner) - corner.column;
    range steps = part_of(divide_up(depth_of(corner), TILE_DEPTH), mine.part, mine.parts);
    index end = min(steps.end * TILE_DEPTH, depth_of(corner));
    operand a = operand_of(corner, A, stride_of(corner, A, INNER_ROW), mine.rows, end);
    operand b = operand_of(corner, B, lane_step(corner, B), columns, end);

    // These lie in private memory, so that the epilogue's code is there only once.
    floats results[ITEM_ROWS * ITEM_VECTORS(TILE_WIDTH)];
    multiply_operands(a, b, steps, depth_of(corner), buffers, results);
    NO_UNROLL
    for (int i = 0; i < ITEM_ROWS * ITEM_VECTORS(TILE_WIDTH); i++) {
        int row = row_of(i / ITEM_VECTORS(TILE_WIDTH));
        int column = column_of(i % ITEM_VECTORS(TILE_WIDTH));
        if (row < mine.rows && column < columns)
            store_sum(at_vector(below(corner, row), corner.column + column), results[i], mine.part,
                      mine.parts);
    }
}
#endif
