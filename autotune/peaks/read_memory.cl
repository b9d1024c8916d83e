// Reads two buffers as fast as the device can. A work-group takes one run of each, and its
// work-items take neighbouring vectors of that, TURNS times.
#define JOINED(name, width) name##width
#define WIDE(name, width) JOINED(name, width)
typedef WIDE(uint, WIDTH) words;

kernel void read_memory(global const words *first, global words *second, ulong count) {
    ulong begin = (ulong)get_group_id(0) * GROUP_SIZE * TURNS;
    ulong end = min(begin + GROUP_SIZE * TURNS, count);
    words seen = 0;
    for (ulong i = begin + get_local_id(0); i < end; i += GROUP_SIZE) {
#ifdef PREFETCH
        __builtin_prefetch((const void *)(size_t)(first + i + PREFETCH));
        __builtin_prefetch((const void *)(size_t)(second + i + PREFETCH));
#endif
        seen |= first[i] | second[i];
    }
    // The host has filled the buffers with ones. So this never holds, but keeps the loads.
    if (any(seen > 1U))
        second[0] = seen;
}
