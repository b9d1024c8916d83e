// What a CPU's kernels use in place of the portable code of vectors.cl and memory.cl. CPU drivers
// that are built on Clang accept its extensions. Those are used only where the standard has no way
// to say something, or where the driver's own function is slow.

// By default Clang fuses a product with a sum only within one expression. Other compilers do it
// wherever they can, as this asks Clang to. No kernel may depend on either behaviour.
#pragma clang fp contract(fast)

#if WIDTH == 16 && defined(__AVX512BW__) && defined(__AVX512VL__) &&                               \
    __has_builtin(__builtin_ia32_vcvtph2ps512_mask) &&                                             \
    __has_builtin(__builtin_ia32_rsqrt14ps512_mask)
#define AVX512
#endif

#if WIDTH == 8 && defined(__F16C__) && __has_builtin(__builtin_ia32_vcvtph2ps256)
#define F16C
#endif

#if __has_builtin(__builtin_reduce_or)
#define HAS_REDUCE_OR
#endif

// PoCL's vload, vstore and convert split a wide vector into narrow ones, which its optimizer does
// not fully rejoin. These macros keep the vector whole.
#if WIDTH > 1
#define DEFINE_UNALIGNED(type) typedef VECTOR(type) unaligned_##type __attribute__((aligned(1)))
DEFINE_UNALIGNED(uchar);
DEFINE_UNALIGNED(ushort);
DEFINE_UNALIGNED(uint);
DEFINE_UNALIGNED(ulong);
DEFINE_UNALIGNED(int);
DEFINE_UNALIGNED(float);
#define load_vector(space, type, at) (*(space const JOIN(unaligned_, type) *)(at))
#define store_vector(space, type, at, value) (*(space JOIN(unaligned_, type) *)(at) = (value))
#define convert(type, value) __builtin_convertvector(value, VECTOR(type))
#endif

// A streaming store writes a cache line without reading it first, which saves a third of a copy's
// memory traffic. The address must be aligned.
#define stream_vector(type, at, value)                                                             \
    __builtin_nontemporal_store(value, (global VECTOR(type) *)(at))

// OpenCL C's own prefetch does nothing on PoCL.
INLINE void prefetch_line(global const void *at) {
    __builtin_prefetch((const void *)(size_t)at);
}

INLINE void prefetch_to_l2(global const void *at) {
    __builtin_prefetch((const void *)(size_t)at, 0, 2);
}

#if defined(AVX512) || defined(F16C)
// Hides where a value came from, for the few places where LLVM would use that to make slower code.
INLINE floats opaque(floats value) {
    HIDE("+v", value);
    return value;
}
#endif

// Conversions from and to f16 in one instruction each, where PoCL's functions take up to five.
// Without `opaque`, LLVM would move a later comparison before the conversion, and make it lane by
// lane.
#ifdef F16C
INLINE floats from_halves(ushorts stored) {
    return opaque(__builtin_ia32_vcvtph2ps256(as_short8(stored)));
}

INLINE ushorts to_halves(floats value) {
    return as_ushort8(__builtin_ia32_vcvtps2ph256(value, 0));
}

// As for AVX-512 below, but only of 4-byte elements. AVX's masked store is slow on many processors.
#define HAS_MASKED_LOAD(size) ((size) == 4)
INLINE uints load_masked(int size, global const char *at, int lanes, int rest) {
    ints mask = (ints)(0, 1, 2, 3, 4, 5, 6, 7) < lanes;
    ints loaded = as_ints(__builtin_ia32_maskloadps256((const void *)(size_t)at, mask));
    return as_uints(loaded | (~mask & rest));
}
#endif

#if WIDTH == 1 && defined(__F16C__) && __has_builtin(__builtin_ia32_vcvtph2ps)
#define SCALAR_F16C
INLINE floats from_halves(ushorts stored) {
    return as_float4(__builtin_ia32_vcvtph2ps(as_short8((ushort8)(stored)))).s0;
}

INLINE ushorts to_halves(floats value) {
    return as_ushort8(__builtin_ia32_vcvtps2ph((float4)(value), 0)).s0;
}
#endif

#ifdef AVX512
INLINE floats from_halves(ushorts stored) {
    return opaque(__builtin_ia32_vcvtph2ps512_mask(as_short16(stored), (floats)(0), 0xFFFF, 4));
}

INLINE ushorts to_halves(floats value) {
    return as_ushort16(__builtin_ia32_vcvtps2ph512_mask(value, 0, (short16)(0), 0xFFFF));
}

// The hardware's estimate of 1 / sqrt(x), good to 14 bits.
INLINE floats rough_rsqrt(floats x) {
    return __builtin_ia32_rsqrt14ps512_mask(x, x, 0xFFFF);
}

// Masked moves of 2- or 4-byte elements, which do not touch the memory of the other lanes. A load
// gives those lanes `rest`.
#define HAS_MASKED_LOAD(size) ((size) == 2 || (size) == 4)
INLINE uints load_masked(int size, global const char *at, int lanes, int rest) {
    ushort mask = (ushort)((1 << lanes) - 1);
    const void *from = (const void *)(size_t)at;
    if (size == 4)
        return as_uints(__builtin_ia32_loaddqusi512_mask(from, (ints)(rest), mask));
    return convert(uint,
                   as_ushort16(__builtin_ia32_loaddquhi256_mask(from, (short16)(rest), mask)));
}

INLINE void store_masked(int size, global char *at, int lanes, ints value) {
    ushort mask = (ushort)((1 << lanes) - 1);
    if (size == 4)
        __builtin_ia32_storedqusi512_mask((void *)(size_t)at, value, mask);
    else
        __builtin_ia32_storedquhi256_mask((void *)(size_t)at, convert(short, value), mask);
}
#endif
