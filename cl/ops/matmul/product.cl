// What all kernels of the matrix product share: finding a and b along the depth, and the epilogue.
#include "cl/ops/matmul/matmul.h"

#define MAIN_OUTPUT C
#include "cl/core/strided.cl"

#include "cl/core/blocks.cl"
#include "cl/math/functions.cl"
#include "cl/math/sums.cl"

INLINE index depth_of(cursor at) {
    return extent_of(at, DEPTH_SLOT);
}

// Where a's row, or b's column, has its k-th element, which may be a block.
INLINE global const char *at_depth(cursor at, int tensor, index k) {
    return ahead(address(at, tensor), tensor, k * stride_of(at, tensor, DEPTH_SLOT));
}

#ifdef HAS_BLOCKS
enum { B_TYPE = TYPE_OF(B), SUB_BLOCKS = BLOCK_LENGTH(B_TYPE) / SUB_BLOCK };
#endif

#ifdef BLOCKS_IN_LANES
// The blocks of a vector of columns that have this sub-block of the depth.
INLINE block_place blocks_of_columns(cursor at, index sub_block) {
    return (block_place){at_depth(at, B, sub_block / SUB_BLOCKS),
                         byte_stride_of(at, B, INNER_COLUMN), at.lanes};
}
#endif

INLINE void activate_and_store(cursor at, floats value) {
    store(at, C, function_of(has(at, BIAS) ? value + load(at, BIAS) : value));
}

INLINE void apply_epilogue(cursor at, floats sum) {
    floats value = at.scalars->alpha * sum;
    if (at.scalars->reads_c)
        value += at.scalars->beta * load(at, C);
    activate_and_store(at, value);
}

// Where one part of split-K leaves its sum in scratch.
INLINE global float *partial_sum(cursor at, index part) {
    long pitch = PARTIAL_ROW_FLOATS(column_count(at));
    return (global float *)at.scratch + ((long)part * row_count(at) + at.row_number) * pitch +
           at.column;
}

// Finishes the sum if the depth is not split, and otherwise leaves it for the epilogue kernel.
INLINE void store_sum(cursor at, floats sum, index part, index parts) {
    if (parts == 1)
        apply_epilogue(at, sum);
    else
        store_vector(global, float, partial_sum(at, part), sum);
}

// On a GPU, a work-group takes one tile of c and one split-K part of the depth.
typedef struct {
    cursor corner;
    int rows;
    index part, parts;
} task;

INLINE task task_of_group(cursor origin, int height, int width, index parts) {
    index across = divide_up(column_count(origin), width);
    index rest = (index)get_group_id(0) / across;
    band rows = band_at(origin, rest / parts, height);
    return (task){at_column(rows.top, (index)get_group_id(0) % across * width), rows.rows,
                  rest % parts, parts};
}
