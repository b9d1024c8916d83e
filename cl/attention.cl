// y = softmax(scale * q @ transpose(k) + mask) @ v. Every kernel makes one pass over the keys that
// causality leaves it, and none stores a score outside its own registers or cache.
#include "lib/attention_gpu.cl"   // Long prompts and single queries on GPUs.
#include "lib/attention_query.cl" // A few queries on CPUs.
#include "lib/attention_tiles.cl" // Long prompts on CPUs.

#ifdef KERNEL_join_parts
// A work-item makes one element of y from its query's `share` parts.
KERNEL(join_parts) {
    index row = (index)get_global_id(0) / (index)space.columns;
    if (row >= space.rows)
        return;
    cursor at = at_column(at_row(ORIGIN, row), (index)get_global_id(0) % (index)space.columns);
    float top = -INFINITY;
    float total = 0;
    float sum = 0;
    for (index part = 0; part < (index)share; part++) {
        global const float *sums = partial_sums(at, part, (index)share);
        float2 weights = vload2(0, sums + space.columns);
        float shrink = raise_top(&top, weights.x);
        total = total * shrink + weights.y * weight_of(weights.x, top);
        sum = sum * shrink + sums[at.column] * weight_of(weights.x, top);
    }
    store(at, Y, normalized(sum, total));
}
#endif

#ifdef KERNEL_plain
// For any depth. A work-item makes VALUE_DEPTH elements of one query's result, and computes all of
// that query's scores for itself.
KERNEL(plain) {
    index per_row = divide_up((index)space.columns, VALUE_DEPTH);
    for (index item = (index)get_global_id(0); item < (index)space.rows * per_row;
         item += (index)get_global_size(0)) {
        band query = band_at(ORIGIN, item / per_row, 1);
        cursor at = query.top;
        index first = item % per_row * VALUE_DEPTH;
        int count = (int)min((index)space.columns - first, (index)VALUE_DEPTH);
        tally so_far = EMPTY_TALLY;
        for (index key = 0; key < keys_seen(at, query.first); key++) {
            float score = 0;
            for (index d = 0; d < (index)space.whole[KEY_DEPTH]; d++)
                score += space.real[SCALE] * load_at_depth(at, Q, at.row[Q], d) *
                         load_at_depth(at, K, at_key(at, K, key), d);
            float weight = weigh_key(&so_far, at, key, score);
            for (int i = 0; i < count && weight != 0; i++)
                so_far.sums[i] += weight * load_at_depth(at, V, at_key(at, V, key), first + i);
        }
        for (int i = 0; i < count; i++)
            store(at_column(at, first + i), Y, normalized(so_far.sums[i], so_far.total));
    }
}
#endif
