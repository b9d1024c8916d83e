// The first pass on a CPU, where a work-item takes whole spans in its private memory.

#ifdef KERNEL_item_with_heap
// Replaces the root of a heap, which is the record that comes last.
INLINE void replace_root(record *heap, int size, record added) {
    int place = 0;
    for (int child = 1; child < size; child = 2 * place + 1) {
        child += heap[child + (child + 1 < size)] > heap[child];
        if (heap[child] <= added)
            break;
        heap[place] = heap[child];
        place = child;
    }
    heap[place] = added;
}

// For a small k. A heap has the best records so far. Soon few elements beat its root, so that most
// vectors cost one comparison. An equal key never does, since its index is greater.
INLINE void select_with_heap(span s) {
    record heap[LARGEST_HEAP];
    int size = (int)s.kept;
    for (int i = 0; i < size; i++)
        heap[i] = PADDING;
    for (index first = 0; first < s.length; first += WIDTH) {
        uints keys = load_keys(s.row, s.begin + first);
        if (first >= size && !any_lane(keys < (uint)(heap[0] >> 32)))
            continue;
        uint each[WIDTH];
        store_vector(private, uint, each, keys);
        for (int lane = 0; lane < min(s.length - first, (index)WIDTH); lane++) {
            record candidate = record_of(each[lane], s.begin + first + lane);
            if (candidate < heap[0])
                replace_root(heap, size, candidate);
        }
    }
    for (int left = size - 1; left >= 0; left--) {
        store_record(s, left, heap[0]);
        replace_root(heap, left, heap[left]);
    }
}

KERNEL(item_with_heap) {
    cursor origin = ORIGIN;
    for (EACH_TASK(task, split, row_count(origin) * spans_per_row(split)))
        select_with_heap(span_at(origin, split, task));
}
#endif

#ifdef KERNEL_radix_sort
enum { DIGITS = 4, RADIX = 256 };

INLINE int digit_of(record of, int digit) {
    return (int)(of >> (32 + 8 * digit)) & (RADIX - 1);
}

// For a large k: a radix sort of the keys, from the lowest byte up, within the core's own cache.
// The records start in the order of their indices, and each step keeps the order of equal digits.
INLINE void sort_by_digits(span s) {
    record buffers[2 * LONGEST_RADIX_SPAN];
    int length = (int)s.length;
    record *from = buffers;
    record *to = buffers + divide_up(length, WIDTH) * WIDTH;
    int places[DIGITS * RADIX];
    for (int i = 0; i < DIGITS * RADIX; i++)
        places[i] = 0;
    for (int first = 0; first < length; first += WIDTH)
        load_records(s, first, from + first);
    for (int i = 0; i < length; i++) {
        EACH(digit, DIGITS) {
            places[digit * RADIX + digit_of(from[i], digit)]++;
        }
    }
    for (int digit = 0; digit < DIGITS; digit++) {
        int *next = places + digit * RADIX;
        if (next[digit_of(from[0], digit)] == length) // As in small integers.
            continue;
        for (int value = 0, total = 0; value < RADIX; value++) {
            int count = next[value];
            next[value] = total;
            total += count;
        }
        for (int i = 0; i < length; i++)
            to[next[digit_of(from[i], digit)]++] = from[i];
        record *sorted = to;
        to = from;
        from = sorted;
    }
    for (index place = 0; place < s.kept; place++)
        store_record(s, place, from[place]);
}

KERNEL(radix_sort) {
    cursor origin = ORIGIN;
    for (EACH_TASK(task, split, row_count(origin) * spans_per_row(split)))
        sort_by_digits(span_at(origin, split, task));
}
#endif
