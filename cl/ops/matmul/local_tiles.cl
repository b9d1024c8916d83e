// Large products on GPUs, with plain arithmetic or with a matrix unit. A work-group takes a tile of
// c, over one split-K part of the depth.
#include "cl/ops/matmul/product.cl"

#define LEFT_TENSOR A
#define RIGHT_TENSOR B
#define RUNS_ALONG_DEPTH(tensor) ((tensor) == A ? A_ALONG_DEPTH : B_ALONG_DEPTH)

typedef struct {
    cursor corner;
    index rows, columns, depth_end;
} operands;

#include "cl/families/local_tiles/pipeline.cl"

#ifdef TILE_DEPTH
#ifdef HAS_BLOCKS
// The pieces that lie in one sub-block are decoded together.
INLINE void decode_tile(const operands *from, index first, tile to, piece *held) {
    enum { WORDS = TILE_DEPTH < SUB_BLOCK ? TILE_DEPTH / 4 : CODE_WORDS };
    EACH_PIECE(i, B, to) if (i % WORDS == 0) {
        int2 place = place_of_piece(B, to, i);
        index k = first + place.y;
        global const char *block = at_depth(at_column(from->corner, from->corner.column + place.x),
                                            B, k / BLOCK_LENGTH(B_TYPE));
        float values[4 * WORDS] = {0};
        if (place.x < from->columns && k < from->depth_end) {
            EACH(j, WORDS) if (has_piece(B, to, i + j)) {
                decode_word(B_TYPE, block, (uint)k / SUB_BLOCK % SUB_BLOCKS,
                            (int)((uint)k % SUB_BLOCK / 4) | j, values + 4 * j);
            }
        }
        EACH(j, WORDS) if (i + j < MOST_PIECES) held[i + j] = as_uint4(vload4(j, values));
    }
}
#endif

INLINE void load_operand(const operands *from, int tensor, index first, tile to, piece *held) {
    cursor at = from->corner;
#ifdef HAS_BLOCKS
    if (tensor == B) {
        decode_tile(from, first, to, held);
        return;
    }
#endif
    load_tile((operand){tensor, address(at, tensor),
                        tensor == A ? stride_of(at, A, INNER_ROW) : lane_step(at, B),
                        stride_of(at, tensor, DEPTH_SLOT), tensor == A ? from->rows : from->columns,
                        from->depth_end},
              first, to, held);
}

TILE_KERNEL(local_tiles) {
    local piece buffers[BUFFERS * BUFFER_PIECES];
    task mine = task_of_group(ORIGIN, TILE_HEIGHT, TILE_WIDTH, (index)split.parts);
    cursor corner = mine.corner;
    index columns = column_count(corner) - corner.column;
    range steps = part_of(divide_up(depth_of(corner), TILE_DEPTH), mine.part, mine.parts);
    operands both = {corner, mine.rows, columns, min(steps.end * TILE_DEPTH, depth_of(corner))};

    // These lie in private memory, so that the epilogue's code is there only once.
    floats results[ITEM_ROWS * ITEM_VECTORS(TILE_WIDTH)];
    multiply_operands(&both, steps, depth_of(corner), buffers, results);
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
