// Moves the bits of elements of `size` bytes to and from global memory.
#include "cl/core/vectors.cl"

// Aligned vectors move as 32-bit words, since NVIDIA splits a vector of smaller elements into
// several accesses. WORDS_type is the type that moves a vector of `type`, and has the same size.
#if WIDTH == 16
#define WORDS_uchar uint4
#define WORDS_ushort uint8
#elif WIDTH == 8
#define WORDS_uchar uint2
#define WORDS_ushort uint4
#elif WIDTH == 4
#define WORDS_uchar uint
#define WORDS_ushort uint2
#else
#define WORDS_uchar VECTOR(uchar)
#define WORDS_ushort VECTOR(ushort)
#endif
#define WORDS_uint VECTOR(uint)
#define WORDS_ulong VECTOR(ulong)

#if ALIGNED
#define LOAD(type, at) VECTOR(as_##type)(*(global const WORDS_##type *)(at))
#define STORE(type, at, value) (*(global WORDS_##type *)(at) = JOIN(as_, WORDS_##type)(value))
#else
#define LOAD(type, at) load_vector(global, type, at)
#define STORE(type, at, value) store_vector(global, type, at, value)
#endif

INLINE lane_bits load_one(int size, global const char *at) {
    if (size == 1)
        return *(global const uchar *)at;
    if (size == 2)
        return *(global const ushort *)at;
    if (size == 4)
        return *(global const uint *)at;
    return *(global const lane_bits *)at;
}

INLINE void store_one(int size, global char *at, lane_bits value) {
    if (size == 1)
        *(global uchar *)at = (uchar)value;
    else if (size == 2)
        *(global ushort *)at = (ushort)value;
    else if (size == 4)
        *(global uint *)at = (uint)value;
    else
        *(global lane_bits *)at = value;
}

INLINE bits load_adjacent(int size, global const char *at) {
    if (size == 1)
        return convert(lane_bits, LOAD(uchar, at));
    if (size == 2)
        return convert(lane_bits, LOAD(ushort, at));
    if (size == 4)
        return convert(lane_bits, LOAD(uint, at));
    return convert(lane_bits, LOAD(ulong, at));
}

INLINE void store_adjacent(int size, global char *at, bits value) {
    if (size == 1)
        STORE(uchar, at, convert(uchar, value));
    else if (size == 2)
        STORE(ushort, at, convert(ushort, value));
    else if (size == 4)
        STORE(uint, at, convert(uint, value));
    else
        STORE(ulong, at, convert(ulong, value));
}

// The same at an aligned address, bypassing the cache where the device can.
INLINE void stream_adjacent(int size, global char *at, bits value) {
#ifdef CLANG_CPU
    if (size == 1)
        stream_vector(uchar, at, convert(uchar, value));
    else if (size == 2)
        stream_vector(ushort, at, convert(ushort, value));
    else if (size == 4)
        stream_vector(uint, at, convert(uint, value));
    else
        stream_vector(ulong, at, convert(ulong, value));
#else
    store_adjacent(size, at, value);
#endif
}

// Volatile keeps these loads scalar. Otherwise the compiler merges them into a hardware gather,
// which on most x86 cores is several times as slow.
INLINE lane_bits load_lane(int size, global const char *at) {
#if defined(CLANG_CPU) && WIDTH > 1
    if (size == 4)
        return *(global const volatile uint *)at;
#endif
    return load_one(size, at);
}

// Unused lanes take the address of the last used one, so that they stay in bounds without a branch.
INLINE long lane_offset(int lane, int lanes, index step) {
    return (lane < lanes ? lane : lanes - 1) * step;
}

// Loads elements that lie `step` apart.
INLINE bits gather(int size, global const char *at, index step, int lanes) {
    lane_bits each[WIDTH];
    UNROLL
    for (int lane = 0; lane < WIDTH; lane++)
        each[lane] = load_lane(size, at + lane_offset(lane, lanes, step) * size);
    return load_vector(private, lane_bits, each);
}

INLINE void scatter(int size, global char *at, index step, int lanes, bits value) {
    lane_bits each[WIDTH];
    store_vector(private, lane_bits, each, value);
    // Unused lanes write to the last element too. Storing in falling order leaves it with its own
    // lane's value.
    UNROLL
    for (int lane = WIDTH - 1; lane >= 0; lane--)
        store_one(size, at + lane_offset(lane, lanes, step) * size, each[lane]);
}

// Like gather and scatter with a step of 1.
INLINE bits load_partial(int size, global const char *at, int lanes) {
#ifdef HAS_MASKED_LOAD
    if (HAS_MASKED_LOAD(size))
        return convert(lane_bits,
                       load_masked(size, at, lanes, (int)load_one(size, at + (lanes - 1) * size)));
#endif
    return gather(size, at, 1, lanes);
}

INLINE void store_partial(int size, global char *at, int lanes, bits value) {
#ifdef AVX512
    if (size == 2 || size == 4) {
        store_masked(size, at, lanes, convert(int, value));
        return;
    }
#endif
    scatter(size, at, 1, lanes, value);
}
