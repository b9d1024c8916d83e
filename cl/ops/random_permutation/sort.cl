// What the two bucket sorts share: the parts of scratch, and the prefix sum of the counters.

typedef struct {
    int bucket_bits, segment_bits;
    index chunks, counter_count, segment_count;
    global ulong *records; // High bits: a key without its bucket's bits. Low bits: a row's number.
    global ulong *segment_starts;
    global uint *counters;
    global uint *work;
} sorter;

INLINE sorter sorter_of(cursor at, work_split split) {
    sorter s = {.bucket_bits = (int)split.bucket_bits, .chunks = (index)split.chunks};
    s.counter_count = s.chunks << s.bucket_bits;
    s.segment_bits = SEGMENT_BITS(s.bucket_bits);
    s.segment_count = s.counter_count >> s.segment_bits;
    s.records = (global ulong *)at.scratch;
    s.segment_starts = s.records + row_count(at);
    s.counters = (global uint *)(s.segment_starts + s.segment_count);
    s.work = s.counters + s.counter_count;
    return s;
}

INLINE index bucket_of(sorter s, uint key) {
    return (index)((ulong)key << s.bucket_bits >> 32);
}

INLINE ulong record_of(sorter s, uint key, index row) {
    return (ulong)key << 32 << s.bucket_bits | (ulong)row;
}

INLINE index row_of(sorter s, ulong record) {
    return (index)(record & ((1UL << 32 << s.bucket_bits) - 1));
}

INLINE bool comes_before(cursor at, sorter s, ulong record, ulong other) {
    if ((record ^ other) >> 32 >> s.bucket_bits)
        return record < other;
    return wins_tie(at, row_of(s, record), row_of(s, other));
}

INLINE index place_of(sorter s, index counter, uint within_segment) {
    return (index)s.segment_starts[counter >> s.segment_bits] + within_segment;
}

// Dealing leaves each counter at the end of its rows.
INLINE index end_of_bucket(sorter s, index bucket) {
    index last = (bucket + 1) * s.chunks - 1;
    return bucket < 0 ? 0 : place_of(s, last, s.counters[last]);
}

#ifdef KERNEL_sum_segments
KERNEL(sum_segments) {
    sorter s = sorter_of(ORIGIN, split);
    for (EACH_ITEM(segment, s.segment_count)) {
        uint total = 0;
        for (index i = segment << s.segment_bits; i < (segment + 1) << s.segment_bits; i++) {
            uint count = s.counters[i];
            s.counters[i] = total;
            total += count;
        }
        s.segment_starts[segment] = total;
    }
}
#endif

#ifdef KERNEL_start_segments
KERNEL(start_segments) {
    sorter s = sorter_of(ORIGIN, split);
    ulong total = 0;
    for (index segment = 0; get_global_id(0) == 0 && segment < s.segment_count; segment++) {
        ulong count = s.segment_starts[segment];
        s.segment_starts[segment] = total;
        total += count;
    }
}
#endif
