// What all kernels of attention's gradient share: the formula for one score, and the way from a key
// head to its readers. A line is a query or a key, and so one row of a gradient.
#include "cl/ops/attention_backward/attention_backward.h"

#include "cl/ops/attention/online_softmax.cl"

// What to subtract from a query's scores. If it sees no key, all its weights become 0.
INLINE float center_of(cursor query) {
    float logsumexp = *(global const float *)query.row[LOGSUMEXP];
    return logsumexp == -INFINITY ? INFINITY : logsumexp;
}

// A huge score may exceed its logsumexp by a rounding error that is itself huge.
INLINE floats weight_again(floats masked_score, floats center) {
    floats exponent = masked_score - center;
    return exp_of_negative(exponent > 0 ? (floats)(0) : exponent);
}

INLINE floats slope_of_cap(const kernel_scalars *given, floats capped_score) {
    floats ratio = capped_score * given->inverse_softcap;
    return CAPS_SCORES ? 1 - ratio * ratio : (floats)(1);
}

// `excess` is dy . (v - y), times the slope of the cap. For a hidden key it may be NaN.
INLINE floats score_gradient(floats weight, floats excess) {
    return weight == 0 ? weight : weight * excess;
}

INLINE bool is_of_keys(int tensor) {
    return (tensor == K) | (tensor == V) | (tensor == DK) | (tensor == DV);
}

INLINE index depth_of(cursor at, int tensor) {
    bool is_of_scores = (tensor == Q) | (tensor == K) | (tensor == DQ) | (tensor == DK);
    return is_of_scores ? (index)at.scalars->key_depth : column_count(at);
}

INLINE index line_step(cursor at, int tensor) {
    return is_of_keys(tensor) ? stride_of(at, tensor, KEY_SLOT) : stride_of(at, tensor, INNER_ROW);
}

// Where a line starts, counting from the cursor's.
INLINE global char *line_start(cursor at, int tensor, index line) {
    return at.row[tensor] + (long)(line * line_step(at, tensor)) * size_of(tensor);
}

// An output has stride 0 only on an axis of extent 1, so this tells that k has a single batch.
INLINE bool batches_share_keys(cursor at) {
    return (stride_of(at, DK, INNER_ROW - BATCH_AXIS) |
            stride_of(at, DV, INNER_ROW - BATCH_AXIS)) == 0;
}

// Through all of k's batches.
INLINE index key_head_count(cursor at) {
    return extent_of(at, INNER_ROW - KEY_HEAD_AXIS) *
           (batches_share_keys(at) ? 1 : extent_of(at, INNER_ROW - BATCH_AXIS));
}

INLINE index reader_count(cursor at) {
    return extent_of(at, INNER_ROW - SHARER_AXIS) *
           (batches_share_keys(at) ? extent_of(at, INNER_ROW - BATCH_AXIS) : 1);
}

INLINE index line_count(cursor at, int gradient) {
    return gradient == DQ ? row_count(at) : key_head_count(at) * extent_of(at, KEY_SLOT);
}

// The cursor at a reader's first query. Unlike at_row, this also works if there is none.
INLINE cursor at_reader(cursor origin, index key_head, index reader) {
    index heads = extent_of(origin, INNER_ROW - KEY_HEAD_AXIS);
    index sharers = max(extent_of(origin, INNER_ROW - SHARER_AXIS), (index)1);
    index batch = key_head / heads + reader / sharers;
    index head = key_head % heads;
    index sharer = reader % sharers;
    EACH(t, TENSOR_COUNT) {
        // Mesa 22 would copy the cursor for each stride_of, and is slow to drop the copies.
        int inner = STRIDE_WORD(SLOTS, t, INNER_ROW);
        index elements = batch * origin.layout->word[inner - BATCH_AXIS] +
                         head * origin.layout->word[inner - KEY_HEAD_AXIS] +
                         sharer * origin.layout->word[inner - SHARER_AXIS];
        origin.row[t] += (long)elements * size_of(t);
    }
    origin.row_number = ((batch * heads + head) * sharers + sharer) * extent_of(origin, INNER_ROW);
    return origin;
}

// The first of a reader's queries that may see a key. If none does, it is their count or more.
INLINE index first_to_see(cursor reader, index key) {
    if (key >= key_length(reader))
        return extent_of(reader, INNER_ROW);
    return max(key + 1 - keys_seen(reader, 0), (index)0);
}

// Stores the sums for a vector of a line, which may reach past its end.
INLINE void store_gradient(cursor at, int gradient, index line, index column, floats sums) {
    index step = lane_step(at, gradient);
    store_run(gradient, line_start(at, gradient, line) + (long)(column * step) * size_of(gradient),
              step, depth_of(at, gradient) - column,
              gradient == DV ? sums : at.scalars->scale * sums);
}
