// The sort for CPUs: few enough buckets that dealing writes to only a cache's worth of places, no
// atomics, and a second, counting sort within each bucket, which fits a core's cache.
#include "cl/ops/random_permutation/sort.cl"

// Counts the rows of one chunk in each bucket, or deals them.
INLINE void visit_chunk(cursor origin, sorter s, bool deals) {
    index chunk = (index)get_global_id(0);
    if (chunk >= s.chunks)
        return;
    // Private, since neighbouring counters in scratch belong to other cores.
    index next[1 << MAX_CACHED_BUCKET_BITS];
    for (index bucket = 0, c = chunk; c < s.counter_count; bucket++, c += s.chunks)
        next[bucket] = deals ? place_of(s, c, s.counters[c]) : 0;
    index length = divide_up(row_count(origin), s.chunks * KEYS) * KEYS;
    index end = min((chunk + 1) * length, row_count(origin));
    for (index first = chunk * length; first < end; first += KEYS) {
        uint keys[KEYS];
        for (int i = 0, count = draw_keys(origin, first, end, keys); i < count; i++) {
            index place = next[bucket_of(s, keys[i])]++;
            if (deals) {
                s.records[place] = record_of(s, keys[i], first + i);
                prefetch_line(&s.records[place + 8]);
            }
        }
    }
    for (index bucket = 0, c = chunk; c < s.counter_count; bucket++, c += s.chunks)
        s.counters[c] = (uint)(next[bucket] - (deals ? place_of(s, c, 0) : 0));
}

#ifdef KERNEL_cached_buckets_count
KERNEL(cached_buckets_count) {
    cursor origin = ORIGIN;
    visit_chunk(origin, sorter_of(origin, split), false);
}
#endif

#ifdef KERNEL_cached_buckets_deal
KERNEL(cached_buckets_deal) {
    cursor origin = ORIGIN;
    visit_chunk(origin, sorter_of(origin, split), true);
}
#endif

#ifdef KERNEL_cached_buckets_sort
// A counting sort on the keys' next `bits` bits, which leave about one record to each value. It
// moves only 32 bits for each record: its number in the bucket in the low bits, and as much of its
// key as fits above them.
INLINE void sort_roughly(global const ulong *records, uint count, int bits, uint number_mask,
                         global uint *starts, global uint *order) {
    for (uint i = 0; i < 1U << bits; i++)
        starts[i] = 0;
    for (uint i = 0; i < count; i++)
        starts[records[i] >> (64 - bits)]++;
    for (uint i = 0, total = 0; i < 1U << bits; i++) {
        uint here = starts[i];
        starts[i] = total;
        total += here;
    }
    for (uint i = 0; i < count; i++)
        order[starts[records[i] >> (64 - bits)]++] = ((uint)(records[i] >> 32) & ~number_mask) | i;
}

// A pass of odd-even transposition sort: puts each pair in order, from `first` on and as far as
// whole vectors reach. It has no branch to mispredict, and a few passes leave little for the
// insertion sort to do.
INLINE void order_pairs(global uint *order, uint first, uint count) {
    for (uint i = first; i + WIDTH <= count; i += WIDTH) {
        uints own = load_vector(global, uint, order + i);
        uints other = own.s1032547698badcfe;
        store_vector(global, uint, order + i,
                     ((own < other) == (lane_numbers() % 2 == 0)) ? own : other);
    }
}

INLINE void sort_exactly(cursor origin, sorter s, global const ulong *records, uint count,
                         uint number_mask, global uint *order) {
    for (uint i = 1; i < count; i++) {
        uint moving = order[i];
        uint place = i;
        for (; place > 0 && (moving & ~number_mask) <= order[place - 1]; place--) {
            if (!comes_before(origin, s, records[moving & number_mask],
                              records[order[place - 1] & number_mask]))
                break;
            order[place] = order[place - 1];
        }
        order[place] = moving;
    }
}

// There is a work-item for each chunk, and each has its own table of `starts`, which lies in
// scratch after the `order` of all rows.
KERNEL(cached_buckets_sort) {
    cursor origin = ORIGIN;
    sorter s = sorter_of(origin, split);
    index item = (index)get_global_id(0);
    int bits = 63 - (int)clz((long)row_count(origin) >> s.bucket_bits);
    global uint *starts = s.work + row_count(origin) + ((long)item << bits);
    for (index bucket = item; item < s.chunks && bucket < (index)1 << s.bucket_bits;
         bucket += s.chunks) {
        index begin = end_of_bucket(s, bucket - 1);
        uint count = (uint)(end_of_bucket(s, bucket) - begin);
        if (count == 0)
            continue;
        global const ulong *records = s.records + begin;
        global uint *order = s.work + begin;
        // The mask is wide enough that no bit of a record's row number is taken for its key.
        uint number_mask = UINT_MAX >> min(clz(count), (uint)(32 - s.bucket_bits));
        sort_roughly(records, count, bits, number_mask, starts, order);
        for (uint pass = 0; pass < 5; pass++)
            order_pairs(order, pass % 2, count);
        sort_exactly(origin, s, records, count, number_mask, order);
        for (uint i = 0; i < count; i++)
            emit(origin, begin + i, row_of(s, records[order[i] & number_mask]));
    }
}
#endif
