// Vectors of WIDTH lanes, which may be 1, and moving their bits to and from memory. The host may
// define ALIGNED, if every whole vector lies at a multiple of its own size.
#include "lib/layout.cl"

#ifndef ALIGNED
#define ALIGNED 0
#endif

#if WIDTH == 1
#define VECTOR(name) name
#define load_vector(pointer) (*(pointer))
#define store_vector(value, pointer) (*(pointer) = (value))
#else
#define VECTOR(name) JOIN(name, WIDTH)
#define load_vector(pointer) VECTOR(vload)(0, pointer)
#define store_vector(value, pointer) VECTOR(vstore)(value, 0, pointer)
#endif

typedef VECTOR(float) floats;
typedef VECTOR(int) ints;
typedef VECTOR(uint) uints;
#define as_floats VECTOR(as_float)
#define as_uints VECTOR(as_uint)
#define to_uints VECTOR(convert_uint)

// Each lane of `bits` holds one element as it is stored, padded with zeros.
#if TYPES & 0x88888888
typedef ulong lane_bits;
typedef VECTOR(ulong) bits;
#define to_bits VECTOR(convert_ulong)
#else
typedef uint lane_bits;
typedef uints bits;
#define to_bits to_uints
#endif

// Aligned vectors move as whole words, since NVIDIA splits a vector of smaller elements into
// several accesses.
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

#define NARROWED(type, value) VECTOR(convert_##type)(value)
#if ALIGNED
#define LOAD(type, at) to_bits(VECTOR(as_##type)(*(global const WORDS_##type *)(at)))
#define STORE(type, at, value)                                                                     \
    (*(global WORDS_##type *)(at) = JOIN(as_, WORDS_##type)(NARROWED(type, value)))
#else
#define LOAD(type, at) to_bits(load_vector((global const type *)(at)))
#define STORE(type, at, value) store_vector(NARROWED(type, value), (global type *)(at))
#endif

// Two hints that OpenCL C lacks, for CPU drivers that are built on Clang. A streaming store writes
// a cache line without reading it first, which saves a third of a copy's memory traffic.
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define STREAM(type, at, value)                                                                    \
    __builtin_nontemporal_store(NARROWED(type, value), (global VECTOR(type) *)(at))
#define fetch_soon(at) __builtin_prefetch((const void *)(size_t)(at))
#else
#define STREAM STORE
#define fetch_soon(at) ((void)(at))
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
        return LOAD(uchar, at);
    if (size == 2)
        return LOAD(ushort, at);
    if (size == 4)
        return LOAD(uint, at);
    return LOAD(ulong, at);
}

// Streaming needs an aligned address.
INLINE void store_adjacent(int size, global char *at, bits value, bool streaming) {
#define STORE_AS(type)                                                                             \
    if (size == sizeof(type) && streaming)                                                         \
        STREAM(type, at, value);                                                                   \
    else if (size == sizeof(type))                                                                 \
    STORE(type, at, value)
    STORE_AS(uchar);
    STORE_AS(ushort);
    STORE_AS(uint);
    STORE_AS(ulong);
}

// Loads elements that lie `step` apart. Lanes past the last repeat it, so none reads astray.
INLINE bits gather(int size, global const char *at, index step, int lanes) {
    lane_bits each[WIDTH];
    UNROLL
    for (int lane = 0; lane < WIDTH; lane++)
        each[lane] = load_one(size, at + (long)((lane < lanes ? lane : lanes - 1) * step) * size);
    return load_vector(each);
}

INLINE void scatter(int size, global char *at, index step, int lanes, bits value) {
    lane_bits each[WIDTH];
    store_vector(value, each);
    UNROLL
    for (int lane = 0; lane < WIDTH; lane++)
        if (lane < lanes)
            store_one(size, at + (long)(lane * step) * size, each[lane]);
}

// 0, 1, 2 and so on.
INLINE ints lane_numbers(void) {
    int each[WIDTH];
    UNROLL
    for (int lane = 0; lane < WIDTH; lane++)
        each[lane] = lane;
    return load_vector(each);
}

#if WIDTH == 1
#define first_lane(value) (value)
#else
#define first_lane(value) ((value).s0)
#endif
