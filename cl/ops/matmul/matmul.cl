// c = activation(alpha * a @ b + beta * c + bias). The kernels that multiply are in these files:
#include "cl/ops/matmul/local_blocks.cl"    // Block weights on GPUs.
#include "cl/ops/matmul/local_tiles.cl"     // Large products on GPUs.
#include "cl/ops/matmul/packed_tiles.cl"    // Large products on CPUs.
#include "cl/ops/matmul/stream_blocks.cl"   // Block weights on CPUs.
#include "cl/ops/matmul/stream_weights.cl"  // A few rows on CPUs.
#include "cl/ops/matmul/team_per_column.cl" // A few rows on GPUs.

#ifdef KERNEL_epilogue
// Adds up the partial sums of split-K, in a fixed order, and applies the epilogue. With no parts,
// CLBlast has left the scaled product in c. A work-item takes VECTORS vectors of one row.
KERNEL(epilogue) {
    cursor origin = ORIGIN;
    index per_row = divide_up(column_count(origin), VECTORS * WIDTH);
    index row = (index)get_global_id(0) / per_row;
    if (row >= row_count(origin))
        return;
    index first = ((index)get_global_id(0) - row * per_row) * VECTORS * WIDTH;
    index end = min(first + VECTORS * WIDTH, column_count(origin));
    cursor start = at_row(origin, row);
    for (index column = first; column < end; column += WIDTH) {
        cursor at = at_vector(start, column);
        floats sum = 0;
        floats excess = 0;
        for (index part = 0; part < (index)split.parts; part++)
            add_compensated(&sum, &excess, load_vector(global, float, partial_sum(at, part)));
        if (split.parts > 0)
            apply_epilogue(at, sum);
        else
            activate_and_store(at, load(at, C));
    }
}
#endif

#ifdef KERNEL_plain
INLINE float load_weight(cursor at, index k) {
#ifdef HAS_BLOCKS
    return decode_vector(B, at_depth(at, B, k / BLOCK_LENGTH(B_TYPE)),
                         (uint)k % BLOCK_LENGTH(B_TYPE));
#else
    return load_scalar(B, at_depth(at, B, k), 0);
#endif
}

// For any problem. A work-item sums one element of c at a time.
KERNEL(plain) {
    cursor origin = ORIGIN;
    index columns = column_count(origin);
    index depth = depth_of(origin);
    for (EACH_ITEM(element, row_count(origin) * columns)) {
        cursor at = at_column(at_row(origin, element / columns), element % columns);
        float total = 0;
        float recent = 0;
        for (index k = 0; k < depth; carry(&total, &recent))
            for (index stop = min(k + CHAIN_LENGTH(depth), depth); k < stop; k++)
                recent += load_scalar(A, at_depth(at, A, k), 0) * load_weight(at, k);
        apply_epilogue(at, total);
    }
}
#endif
