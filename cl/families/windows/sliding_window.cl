// A work-item walks along the channels with the window in registers, so each element is loaded once
// and each power taken once. Every window is summed afresh: a running sum would lose small terms
// behind a large one. Lanes are rows for NCHW, and channels for channels-last. The host defines
// RAGGED if the channels do not fill whole vectors, which costs every step several tests.
#if defined(KERNEL_sliding_window) || defined(KERNEL_coalesced_window)

// REACH is how many vectors a window extends to either side. A history is a shift register of
// vectors, with that many on both sides of its middle.
#define REACH ((AFTER + STEP - 1) / STEP)
#define HISTORY (2 * REACH + 1)

INLINE void push(floats *history, floats newest) {
    UNROLL
    for (int i = 0; i + 1 < HISTORY; i++)
        history[i] = history[i + 1];
    history[HISTORY - 1] = newest;
}

// The vector `offset` channels from the middle of a history.
INLINE floats shifted(const floats *history, int offset) {
    if (STEP == 1)
        return history[REACH + offset];
    int start = REACH * WIDTH + offset;
    return as_floats(lanes_from(as_uints(history[start / WIDTH]),
                                as_uints(history[(start + WIDTH - 1) / WIDTH]), start % WIDTH));
}

// Sums the window that starts `before` channels back: BEFORE, or AFTER for the gradient's mirrored
// window.
INLINE floats sum_window(const floats *history, int before) {
    floats sum = shifted(history, -before);
    UNROLL
    for (int i = 1; i <= BEFORE + AFTER; i++)
        sum += shifted(history, i - before);
    return sum;
}

INLINE floats scale_of_window(cursor at, const floats *xs, const floats *squares) {
    floats s = scale_of(at, sum_window(squares, BEFORE));
    if (!has_infinity(s))
        return s;
    floats probes[HISTORY];
    UNROLL
    for (int i = 0; i < HISTORY; i++)
        probes[i] = 0 * xs[i];
    return unless_overflowed(s, sum_window(probes, BEFORE));
}

INLINE bool is_channel(cursor at, index channel) {
    return channel >= 0 && channel < column_count(at);
}

INLINE cursor at_channel(cursor at, index channel) {
    at.column = channel;
    if (STEP > 1 && RAGGED)
        at.lanes = (int)min(column_count(at) - channel, (index)WIDTH);
    return at;
}

INLINE floats zero_past_end(cursor at, floats value) {
    return STEP > 1 && at.lanes < WIDTH ? (lane_numbers() < at.lanes ? value : (floats)(0)) : value;
}

// Loads, and prefetches further on. A CPU's own prefetcher cannot follow a stream for each channel,
// and starts late on a stream that keeps pausing for arithmetic.
INLINE floats load_ahead(cursor at, int tensor) {
    enum { BYTES = 1536 };
    prefetch_line(address(at, tensor) + (LANES_ARE_ROWS ? 2 * WIDTH * size_of(tensor) : BYTES));
    return load(at, tensor);
}

// The loads run REACH vectors ahead of the channel whose terms are computed. In the gradient, that
// channel runs as far ahead of the result.
INLINE void slide_along(cursor row, index begin, index end) {
    floats xs[HISTORY] = {0};
    floats squares[HISTORY] = {0};
    floats owns[HISTORY] = {0};
    floats spreads[HISTORY] = {0};
    int lag = BACKWARD ? REACH * STEP : 0;
    for (index loaded = max(begin - lag - REACH * STEP, (index)0);
         loaded < end + lag + REACH * STEP; loaded += STEP) {
        cursor at = at_channel(row, loaded);
        floats x = is_channel(at, loaded) ? zero_past_end(at, load_ahead(at, X)) : (floats)(0);
        push(xs, x);
        push(squares, x * x);

        at = at_channel(row, loaded - REACH * STEP);
        channel_terms here = {0, 0};
        if (is_channel(at, at.column) && at.column >= begin - lag) {
            floats gradient = BACKWARD ? load_ahead(at, GRADIENT) : (floats)(0);
            here = terms_of_channel(at, xs[REACH], gradient, scale_of_window(at, xs, squares));
        }
        push(owns, here.own);
        push(spreads, zero_past_end(at, here.spread));

        at = at_channel(row, at.column - lag);
        if (at.column < begin)
            continue;
        if (LANES_ARE_ROWS && !at.streaming)
            prefetch_line(address(at, MAIN_OUTPUT) + 2 * WIDTH * size_of(MAIN_OUTPUT));
        store(at, MAIN_OUTPUT,
              BACKWARD ? gradient_of(at, xs[0], owns[REACH], sum_window(spreads, AFTER))
                       : here.own);
    }
}

// A work-item takes CHANNELS channels of `per_item` row tiles. Neighbouring work-items take what is
// adjacent in memory.
INLINE void slide(cursor origin, index per_item) {
    index tiles = count_row_tiles(origin);
    index runs = divide_up(tiles, per_item);
    index chunks = divide_up(column_count(origin), CHANNELS);
    index item = (index)get_global_id(0);
    if (item >= runs * chunks)
        return;
    bool channels_first = !LANES_ARE_ROWS || per_item > 1;
    index begin = (channels_first ? item % chunks : item / runs) * CHANNELS;
    index first = (channels_first ? item / chunks : item % runs) * per_item;
    for (index tile = first; tile < min(first + per_item, tiles); tile++) {
        cursor row = at_row_tile(origin, tile);
        row.streaming = STREAMING;
        slide_along(row, begin, min(begin + CHANNELS, column_count(origin)));
    }
}
#endif

#ifdef KERNEL_sliding_window
// For CPUs, with wide vectors and long slides.
KERNEL(sliding_window) {
    slide(ORIGIN, (index)split.tiles_per_item);
}
#endif

#ifdef KERNEL_coalesced_window
// For GPUs, with one row tile for each work-item.
KERNEL(coalesced_window) {
    slide(ORIGIN, 1);
}
#endif
