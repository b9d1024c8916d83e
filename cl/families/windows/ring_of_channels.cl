// The gradient on a CPU, along the planes of NCHW. A work-item takes a run of up to RUN rows
// through all channels, so it reads and writes few streams. It calls item_per_run's terms_at once
// for each element, and keeps the results for a window's worth of channels in a ring buffer. The
// sum of the ring's `spread` is then the sum over the mirrored window, which the gradient needs.
#ifdef KERNEL_ring_of_channels
#define SIZE (BEFORE + AFTER + 1)

// The cursor's channel enters the ring, and the one BEFORE channels back gets its result. `newest`
// and `finished` are their places in the ring.
INLINE void turn_ring(cursor at, channel_terms *ring, int newest, int finished) {
    channel_terms here = {0, 0};
    if (at.column < column_count(at))
        here = terms_at(at);
    ring[newest] = here;
    if (at.column < BEFORE)
        return;
    floats spreads = ring[0].spread;
    UNROLL
    for (int i = 1; i < SIZE; i++)
        spreads += ring[i].spread;
    at.column -= BEFORE;
    store(at, MAIN_OUTPUT, gradient_of(at, load(at, X), ring[finished].own, spreads));
}

INLINE void prefetch_next_channel(cursor at) {
    prefetch_line(address(at_column(at, at.column + AFTER + 1), X));
    prefetch_line(address(at_column(at, at.column + 1), GRADIENT));
    prefetch_line(address(at_column(at, at.column - BEFORE + 1), MAIN_OUTPUT));
}

// A plane is cut into runs of nearly equal length.
KERNEL(ring_of_channels) {
    cursor origin = ORIGIN;
    channel_terms rings[RUN / WIDTH][SIZE];
    index plane = extent_of(origin, INNER_ROW);
    index runs = divide_up(plane, RUN);
    index length = divide_up(plane, runs * WIDTH) * WIDTH;
    index first = (index)get_global_id(0) % runs * length;
    int count = (int)min(length, plane - first);
    cursor start = at_row(origin, (index)get_global_id(0) / runs * plane + first);
    for (int v = 0; v * WIDTH < count; v++)
        for (int i = 0; i < SIZE; i++)
            rings[v][i].spread = 0;
    for (index channel = 0; channel < column_count(origin) + BEFORE; channel++) {
        int newest = (int)(channel % SIZE);
        int finished = (newest + SIZE - BEFORE) % SIZE;
        cursor at = at_column(start, channel);
        for (int v = 0; v < count / WIDTH; v++) {
            prefetch_next_channel(at);
            turn_ring(at, rings[v], newest, finished);
            step_along_rows(&at, WIDTH);
        }
        at.lanes = count % WIDTH;
        if (at.lanes > 0)
            turn_ring(at, rings[count / WIDTH], newest, finished);
    }
}
#endif
