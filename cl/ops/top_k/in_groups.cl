// The passes on a GPU, where a work-group takes a span or a segment in local memory.

INLINE int me(void) {
    return (int)get_local_id(0);
}

// Where a work-item's i-th vector starts. Neighbours take neighbouring vectors.
INLINE index start_of_vector(int i) {
    return (i * GROUP_SIZE + me()) * WIDTH;
}

#ifdef KERNEL_group_with_threshold
INLINE int count_before(local const record *all, int count, record mine) {
    int before = 0;
    for (int i = 0; i < count; i++)
        before += all[i] < mine;
    return before;
}

// For k up to half a group. The span is dealt into at least 2k classes, and the k-th best of the
// classes' best records is a threshold that the span's best k all reach. Only k classes have such
// records, so at most half the span survives, and usually little more than k. Those are ranked.
KERNEL(group_with_threshold) {
    enum { HELD = SELECTED_PER_ITEM };
    local record best[GROUP_SIZE];
    local record survivors[GROUP_SIZE * HELD / 2];
    local record threshold;
    local int count;
    span s = span_at(ORIGIN, split, (index)get_group_id(0));
    record held[HELD];
    EACH(i, HELD / WIDTH) {
        load_records(s, start_of_vector(i), held + i * WIDTH);
    }
    record mine = PADDING;
    EACH(i, HELD) {
        mine = min(mine, held[i]);
    }
    best[me()] = mine;
    if (me() == 0) {
        threshold = PADDING - 1; // It stays if fewer than k classes have a record.
        count = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    int classes = max(2 << (32 - clz((int)s.kept - 1)), 32);
    if (me() < classes) {
        for (int other = me() + classes; other < GROUP_SIZE; other += classes)
            mine = min(mine, best[other]);
        best[me()] = mine;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me() < classes && mine != PADDING && count_before(best, classes, mine) == s.kept - 1)
        threshold = mine;
    barrier(CLK_LOCAL_MEM_FENCE);

    EACH(i, HELD) {
        if (held[i] <= threshold)
            survivors[atomic_inc(&count)] = held[i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = me(); i < count; i += GROUP_SIZE) {
        int place = count_before(survivors, count, survivors[i]);
        if (place < s.kept)
            store_record(s, place, survivors[i]);
    }
}
#endif

// For a large k: a merge sort. In each step a work-item makes HELD consecutive records of a tile.
#if defined(KERNEL_merge_sort_tiles) || defined(KERNEL_merge_sort_runs)
enum { HELD = SORTED_PER_ITEM, TILE = GROUP_SIZE * HELD };

// A gap after each work-item's records puts its neighbours' into other banks.
INLINE int spaced(int place) {
    return place + (int)((uint)place / HELD);
}

INLINE record peek(local const record *tile, int place, int end) {
    return place < end ? tile[spaced(place)] : PADDING;
}

// Takes the records from the `skipped`-th on of two merged runs, which lie in the tile from `begin`
// to `middle` and from there to `end`.
INLINE void merge_held(local const record *tile, int begin, int middle, int end, int skipped,
                       record *held) {
    int i = begin + max(skipped - (end - middle), 0);
    int places = begin + middle + skipped; // The sum of those in the two runs.
    for (int high = min(begin + skipped, middle); i < high;) {
        int probe = (i + high) / 2;
        bool is_taken = tile[spaced(probe)] < tile[spaced(places - 1 - probe)];
        i = is_taken ? probe + 1 : i;
        high = is_taken ? high : probe;
    }
    int j = places - i;
    record first = peek(tile, i, middle);
    record second = peek(tile, j, end);
    EACH(n, HELD) {
        bool takes_first = first < second;
        held[n] = takes_first ? first : second;
        i += takes_first;
        j += !takes_first;
        record next = peek(tile, takes_first ? i : j, takes_first ? middle : end);
        first = takes_first ? next : first;
        second = takes_first ? second : next;
    }
}

COLLECTIVE void replace_tile(local record *tile, const record *held) {
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH(n, HELD) {
        tile[spaced(me() * HELD + n)] = held[n];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE void store_tile(span s, range made, local const record *tile) {
    for (int i = me(); i < made.end - made.begin; i += GROUP_SIZE)
        store_record(s, made.begin + i, tile[spaced(i)]);
}
#endif

#ifdef KERNEL_merge_sort_tiles
// The first pass. A work-item sorts its own records in registers, by odd-even transposition.
KERNEL(merge_sort_tiles) {
    local record tile[TILE + GROUP_SIZE];
    span s = span_at(ORIGIN, split, (index)get_group_id(0));
    record held[HELD];
    EACH(i, HELD / WIDTH) {
        load_records(s, start_of_vector(i), held + i * WIDTH);
    }
    EACH(round, HELD) {
        EACH(n, HELD - 1) {
            if (n % 2 == round % 2) {
                record earlier = min(held[n], held[n + 1]);
                held[n + 1] = max(held[n], held[n + 1]);
                held[n] = earlier;
            }
        }
    }
    replace_tile(tile, held);
    for (int length = HELD; length < TILE; length *= 2) {
        int begin = me() * HELD & -2 * length;
        merge_held(tile, begin, begin + length, begin + 2 * length, me() * HELD - begin, held);
        replace_tile(tile, held);
    }
    store_tile(s, (range){0, s.kept}, tile);
}
#endif

#ifdef KERNEL_merge_sort_runs
// A later pass. A group finds the parts of the two runs that make its segment, and merges them.
KERNEL(merge_sort_runs) {
    local record tile[TILE + GROUP_SIZE];
    local index taken[2];
    segment part = segment_at(ORIGIN, split, (index)get_group_id(0));
    if (me() < 2)
        taken[me()] = taken_from_first(part, me() == 0 ? part.made.begin : part.made.end);
    barrier(CLK_LOCAL_MEM_FENCE);
    int middle = (int)(taken[1] - taken[0]);
    int end = (int)(part.made.end - part.made.begin);
    index second = part.middle + part.made.begin - taken[0];
    EACH(n, HELD) {
        int i = n * GROUP_SIZE + me();
        if (i < end)
            tile[spaced(i)] = part.whole.from[i < middle ? taken[0] + i : second + i - middle];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    record held[HELD];
    merge_held(tile, 0, middle, end, min(me() * HELD, end), held);
    replace_tile(tile, held);
    store_tile(part.whole, part.made, tile);
}
#endif
