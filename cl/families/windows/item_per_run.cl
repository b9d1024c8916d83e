// Each result loads its whole window, and relies on the cache for the overlap with its neighbours'
// windows. That works for any size of window. It also lets a CPU run along each plane of NCHW from
// end to end, so that its stores can be aligned and streamed. Each lane has a row, which is one
// pixel's channels.
#if defined(KERNEL_item_per_run) || defined(KERNEL_plain) || defined(KERNEL_ring_of_channels)

#define IS_LONG (BEFORE < 0)

INLINE index reach_before(cursor at) {
    return IS_LONG ? (index)at.scalars->reach_before : BEFORE;
}

INLINE index reach_after(cursor at) {
    return IS_LONG ? (index)at.scalars->reach_after : AFTER;
}

// A short window unrolls. A long one is clipped first, and its sum is compensated.
#if IS_LONG
#define EACH_IN_WINDOW(c, at, before, after)                                                       \
    for (index c = max((at).column - (before), (index)0);                                          \
         c <= min((at).column + (after), column_count(at) - 1); c++)
#define add_term add_compensated
#else
#define EACH_IN_WINDOW(c, at, before, after)                                                       \
    UNROLL                                                                                         \
    for (index i = 0, c = (at).column - (before); i <= BEFORE + AFTER; i++, c++)                   \
        if (c >= 0 && c < column_count(at))
#define add_term(total, excess, term) (*(total) += (term), (void)(excess))
#endif

INLINE channel_terms terms_at(cursor at) {
    floats squares = 0;
    floats excess = 0;
    EACH_IN_WINDOW(c, at, reach_before(at), reach_after(at)) {
        floats x = load(at_column(at, c), X);
        add_term(&squares, &excess, x * x);
    }
    floats s = scale_of(at, squares);
    if (has_infinity(s)) {
        floats probe = 0;
        EACH_IN_WINDOW(c, at, reach_before(at), reach_after(at)) {
            probe += 0 * load(at_column(at, c), X);
        }
        s = unless_overflowed(s, probe);
    }
    return terms_of_channel(at, load(at, X), load(at, GRADIENT), s);
}

INLINE void step_along_rows(cursor *at, int lanes) {
    at->row_number += lanes;
    UNROLL
    for (int t = 0; t < TENSOR_COUNT; t++)
        at->row[t] += (long)(lanes * lane_step(*at, t)) * size_of(t);
}
#endif

#if defined(KERNEL_item_per_run) || defined(KERNEL_plain)
INLINE global char *spread_in_scratch(cursor at) {
    return at.scratch + ((long)at.column * row_count(at) + at.row_number) * sizeof(float);
}

INLINE floats spread_at(cursor at) {
    if (PASS == ONLY_PASS)
        return terms_at(at).spread;
    return decode(OCELLUS_F32, gather(sizeof(float), spread_in_scratch(at), 1, at.lanes));
}

INLINE void compute(cursor at) {
    channel_terms here = terms_at(at);
    if (PASS == FIRST_PASS) {
        scatter(sizeof(float), spread_in_scratch(at), 1, at.lanes,
                encode(OCELLUS_F32, here.spread));
    } else if (BACKWARD) {
        floats spreads = 0;
        floats excess = 0;
        EACH_IN_WINDOW(c, at, reach_after(at), reach_before(at)) {
            add_term(&spreads, &excess, spread_at(at_column(at, c)));
        }
        store(at, MAIN_OUTPUT, gradient_of(at, load(at, X), here.own, spreads));
    } else {
        store(at, MAIN_OUTPUT, here.own);
    }
}

INLINE void compute_run(cursor at, index left) {
    // The channel to prefetch: the only one in the next work-item's window that is not yet in the
    // cache.
    index ahead = min(at.column + reach_after(at) + 1, column_count(at) - 1);
    while (left > 0) {
        int head = columns_to_alignment(at);
        if (head > 0 || left < WIDTH) {
            cursor part = at;
            part.lanes = (int)min(left, (index)(head > 0 ? head : WIDTH));
            compute(part);
            step_along_rows(&at, part.lanes);
            left -= part.lanes;
        }
        for (at.streaming = STREAMING; left >= WIDTH; left -= WIDTH) {
            prefetch_line(address(at_column(at, ahead), X));
            compute(at);
            step_along_rows(&at, WIDTH);
        }
        at.streaming = false;
    }
}

// A work-item takes a run of `length` rows in one channel. On a CPU the next work-item takes the
// next channel, whose window is then mostly in the cache. Where `length` is 1, work-items follow
// the order of memory instead, so that a GPU's accesses coalesce.
INLINE void compute_runs(cursor origin, index length) {
    index channels = column_count(origin);
    index plane = extent_of(origin, INNER_ROW);
    index runs = divide_up(plane, length);
    bool channels_first = length > 1 || stride_of(origin, X, INNER_COLUMN) == 1;
    for (EACH_ITEM(item, row_count(origin) / plane * runs * channels)) {
        index within = item % (runs * channels);
        index channel = channels_first ? within % channels : within / runs;
        index first = (channels_first ? within / channels : within % runs) * length;
        cursor at = at_row(origin, item / (runs * channels) * plane + first);
        compute_run(at_column(at, channel), min(length, plane - first));
    }
}
#endif

#ifdef KERNEL_item_per_run
KERNEL(item_per_run) {
    compute_runs(ORIGIN, (index)split.run_length);
}
#endif

#ifdef KERNEL_plain
KERNEL(plain) {
    compute_runs(ORIGIN, (index)split.run_length);
}
#endif
