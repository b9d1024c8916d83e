// Large products on GPUs. A group of SIDE x SIDE work-items takes a tile of c, and each of them
// keeps ITEM_ROWS x ITEM_COLUMNS sums in registers. TILE_DEPTH steps of a and b at a time pass
// through local memory, as f32 and with the depth outermost, whatever their types and strides. The
// next steps are loaded into registers while the present ones are multiplied. The sums are those of
// one chain, and as many totals gather the chains.
//
// A work-item's rows and columns come in groups of four, 4 * SIDE apart, so that it reads local
// memory a vector at a time and its neighbours read the next vectors.
#include "cl/ops/matmul/product.cl"

#ifdef KERNEL_local_tiles
#define TILE_HEIGHT (SIDE * ITEM_ROWS)
#define TILE_WIDTH (SIDE * ITEM_COLUMNS)

// Padding each line by one vector avoids bank conflicts when neighbours write along the depth.
#define PITCH(length) ((length) / 4 + 1)
#define LOADS(length) ((length)*TILE_DEPTH / GROUP_SIZE)
#define MOST_LOADS LOADS(SIDE * 8)

// A work-group's `length` rows of a, or columns of b, of which `valid` exist.
typedef struct {
    int tensor;
    cursor start;
    index outer_step;
    int length, valid;
    bool along_depth;
} operand;

// The row or column, and the depth, of a work-item's i-th load. Neighbours follow the dense axis.
INLINE int2 place_of_load(operand from, int i) {
    int number = i * GROUP_SIZE + (int)get_local_id(0);
    return from.along_depth ? (int2)(number / TILE_DEPTH, number % TILE_DEPTH)
                            : (int2)(number % from.length, number / from.length);
}

INLINE void load_steps(operand from, index k, float *held) {
    UNROLL
    for (int i = 0; i < MOST_LOADS; i++) {
        int2 place = place_of_load(from, i);
        bool exists =
            i < LOADS(from.length) && place.x < from.valid && k + place.y < depth_of(from.start);
        held[i] = exists ? load_scalar(from.tensor, at_depth(from.start, from.tensor, k + place.y),
                                       place.x * from.outer_step)
                         : 0;
    }
}

INLINE void stage_steps(operand from, const float *held, local float4 *steps) {
    UNROLL
    for (int i = 0; i < MOST_LOADS; i++) {
        int2 place = place_of_load(from, i);
        if (i < LOADS(from.length))
            ((local float *)steps)[place.y * 4 * PITCH(from.length) + place.x] = held[i];
    }
}

// Adds one step of the depth to the sums. `a` and `b` point at this work-item's first four rows and
// first four columns.
INLINE void multiply_step(local const float4 *a, local const float4 *b,
                          float4 sums[ITEM_ROWS][ITEM_COLUMNS / 4]) {
    UNROLL
    for (int r = 0; r < ITEM_ROWS; r += 4) {
        float4 left = a[r / 4 * SIDE];
        UNROLL
        for (int v = 0; v < ITEM_COLUMNS / 4; v++) {
            float4 right = b[v * SIDE];
            sums[r][v] += left.x * right;
            sums[r + 1][v] += left.y * right;
            sums[r + 2][v] += left.z * right;
            sums[r + 3][v] += left.w * right;
        }
    }
}

#define SUMS (ITEM_ROWS * ITEM_COLUMNS / 4)

// The totals are volatile to keep them in private memory. They are touched once for each chain, and
// in registers they would halve the work-groups that a compute unit can hold.
INLINE void end_chains(volatile floats *totals, floats *sums) {
    UNROLL
    for (int i = 0; i < SUMS; i++) {
        totals[i] += sums[i];
        sums[i] = 0;
    }
}

// A long product now and then carries its totals into as many more, which follow them.
INLINE void carry_totals(volatile floats *totals) {
    NO_UNROLL
    for (int i = 0; i < SUMS; i++) {
        floats recent = totals[i];
        floats settled = totals[SUMS + i];
        carry(&settled, &recent);
        totals[i] = recent;
        totals[SUMS + i] = settled;
    }
}

KERNEL(local_tiles) {
    local float4 a_steps[TILE_DEPTH * PITCH(TILE_HEIGHT)];
    local float4 b_steps[TILE_DEPTH * PITCH(TILE_WIDTH)];
    cursor origin = ORIGIN;
    index across = divide_up(column_count(origin), TILE_WIDTH);
    band mine = band_at(origin, (index)get_group_id(0) / across, TILE_HEIGHT);
    cursor corner = at_column(mine.top, (index)get_group_id(0) % across * TILE_WIDTH);
    int columns = (int)min(column_count(origin) - corner.column, (index)TILE_WIDTH);
    operand a = {A, corner, stride_of(corner, A, INNER_ROW), TILE_HEIGHT, mine.rows, A_ALONG_DEPTH};
    operand b = {B, corner, lane_step(corner, B), TILE_WIDTH, columns, B_ALONG_DEPTH};
    int down = (int)get_local_id(0) / SIDE;
    int along = (int)get_local_id(0) % SIDE;

    float4 sums[ITEM_ROWS][ITEM_COLUMNS / 4] = {{0}};
    volatile float4 totals[(1 + IS_LONG) * SUMS];
    for (int i = 0; i < (1 + IS_LONG) * SUMS; i++)
        totals[i] = 0;
    float a_held[MOST_LOADS];
    float b_held[MOST_LOADS];
    load_steps(a, 0, a_held);
    load_steps(b, 0, b_held);
    for (index k = 0; k < depth_of(corner); k += TILE_DEPTH) {
        stage_steps(a, a_held, a_steps);
        stage_steps(b, b_held, b_steps);
        barrier(CLK_LOCAL_MEM_FENCE);
        load_steps(a, k + TILE_DEPTH, a_held);
        load_steps(b, k + TILE_DEPTH, b_held);
        for (int step = 0; step < TILE_DEPTH; step++)
            multiply_step(a_steps + step * PITCH(TILE_HEIGHT) + down,
                          b_steps + step * PITCH(TILE_WIDTH) + along, sums);
        index done = k + TILE_DEPTH;
        if ((done & (CHAIN_LENGTH(depth_of(corner)) - 1)) == 0 || done >= depth_of(corner))
            end_chains(totals, (float4 *)sums);
        if (IS_LONG && done % (MOST_UNCOMPENSATED_TERMS / 2) == 0)
            carry_totals(totals);
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    NO_UNROLL
    for (int i = 0; i < SUMS; i++) {
        int r = i / (ITEM_COLUMNS / 4);
        int row = (r / 4 * SIDE + down) * 4 + r % 4;
        int column = (i % (ITEM_COLUMNS / 4) * SIDE + along) * 4;
        float4 sum = IS_LONG ? totals[i] + totals[SUMS + i] : totals[i];
        if (row < mine.rows && column < columns)
            apply_epilogue(at_vector(below(corner, row), corner.column + column), sum);
    }
}
#endif
