// Loads and stores of any tensor at a cursor, in any type. None of this needs a device extension.
// The host defines:
//
//   WIDTH            the lanes in a vector
//   LANES_ARE_ROWS   whether the lanes run along the innermost row axis, instead of along a row
//   SPACINGS         each tensor's spacing along that axis
//   ONE_COLUMN_AXIS  whether the columns merged into one axis
//
// The operator defines MAIN_OUTPUT, the tensor that streaming stores apply to.
#include "cl/core/memory.cl"

#ifndef STREAMING
#define STREAMING 0
#endif

// The columns in one vector.
enum { STEP = LANES_ARE_ROWS ? 1 : WIDTH };

#if !defined(AVX512) && !defined(F16C) && !defined(SCALAR_F16C)
// vload_half and vstore_half need a pointer, so the halves pass through a variable. It has a vector
// type because compilers let those alias anything.
#if WIDTH == 1
#define HALVES uchar2
#else
#define HALVES VECTOR(ushort)
#endif

INLINE floats from_halves(ushorts stored) {
    HALVES packed = JOIN(as_, HALVES)(stored);
    return VECTOR(vload_half)(0, (const half *)&packed);
}

INLINE ushorts to_halves(floats value) {
    HALVES packed;
    VECTOR(vstore_half)(value, 0, (half *)&packed);
    return VECTOR(as_ushort)(packed);
}
#endif

INLINE floats decode(int type, bits stored) {
    if (type == OCELLUS_F16)
        return from_halves(convert(ushort, stored));
    return as_floats(convert(uint, stored) << (type == OCELLUS_BF16 ? 16U : 0U));
}

// Rounds to the nearest, and to even on a tie.
INLINE bits encode(int type, floats value) {
    if (type == OCELLUS_F16)
        return convert(lane_bits, to_halves(value));
    uints exact = as_uints(value);
    if (type == OCELLUS_F32)
        return convert(lane_bits, exact);
    uints half_ulp = 0x8000U;
#ifdef AVX512
    half_ulp = as_uints(opaque(as_floats(half_ulp)));
#endif
    uints rounded = exact + ((exact & 0x10000U) != 0U ? half_ulp : (uints)(0x7FFFU));
    return convert(lane_bits, (value == value ? rounded : (uints)(0x7FC00000U)) >> 16);
}

INLINE int spacing_of(int tensor) {
    return (SPACINGS >> (SPACING_BITS * tensor)) & ((1 << SPACING_BITS) - 1);
}

INLINE index lane_step(cursor at, int tensor) {
    if (spacing_of(tensor) == STRIDED)
        return stride_of(at, tensor, LANES_ARE_ROWS ? INNER_ROW : INNER_COLUMN);
    return spacing_of(tensor) == DENSE;
}

INLINE index elements_to_column(cursor at, int tensor) {
    if (!ONE_COLUMN_AXIS)
        return elements_along_columns(at, tensor, at.column);
    return at.column *
           (LANES_ARE_ROWS ? stride_of(at, tensor, INNER_COLUMN) : lane_step(at, tensor));
}

INLINE global char *address(cursor at, int tensor) {
    return at.row[tensor] + (long)elements_to_column(at, tensor) * size_of(tensor);
}

INLINE bits load_bits(cursor at, int tensor) {
#ifdef TRANSPOSED
    if (tensor == TRANSPOSED)
        return convert(lane_bits, as_uints(*(const floats *)at.staged));
#endif
    if (WIDTH == 1 || spacing_of(tensor) == REPEATED)
        return (bits)(load_one(size_of(tensor), address(at, tensor)));
    if (spacing_of(tensor) == DENSE && at.lanes == WIDTH)
        return load_adjacent(size_of(tensor), address(at, tensor));
    if (spacing_of(tensor) == DENSE)
        return load_partial(size_of(tensor), address(at, tensor), at.lanes);
    return gather(size_of(tensor), address(at, tensor), lane_step(at, tensor), at.lanes);
}

// A tensor whose stride along the lanes is 0 gets the first lane's value.
INLINE void store_bits(cursor at, int tensor, bits value) {
#ifdef TRANSPOSED
    if (tensor == TRANSPOSED) {
        *(floats *)at.staged = as_floats(convert(uint, value));
        return;
    }
#endif
    bool is_full = spacing_of(tensor) == DENSE && at.lanes == WIDTH;
    if (WIDTH == 1 || spacing_of(tensor) == REPEATED)
        store_one(size_of(tensor), address(at, tensor), first_lane(value));
    else if (is_full && tensor == MAIN_OUTPUT && at.streaming)
        stream_adjacent(size_of(tensor), address(at, tensor), value);
    else if (is_full)
        store_adjacent(size_of(tensor), address(at, tensor), value);
    else if (spacing_of(tensor) == DENSE)
        store_partial(size_of(tensor), address(at, tensor), at.lanes, value);
    else
        scatter(size_of(tensor), address(at, tensor), lane_step(at, tensor), at.lanes, value);
}

INLINE floats load(cursor at, int tensor) {
    return decode(type_of(tensor), load_bits(at, tensor));
}

INLINE void store(cursor at, int tensor, floats value) {
    store_bits(at, tensor, encode(type_of(tensor), value));
}

// The same for optional tensors.
INLINE floats load_or(cursor at, int tensor, float otherwise) {
    return has(at, tensor) ? load(at, tensor) : (floats)(otherwise);
}

INLINE void store_if_wanted(cursor at, int tensor, floats value) {
    if (has(at, tensor))
        store(at, tensor, value);
}

// Prefetches a dense tensor some way past the cursor. A CPU that is busy with long chains of
// arithmetic would otherwise have too few loads in flight.
INLINE void prefetch_ahead(cursor at, int tensor) {
    enum { BYTES = 2048 };
    if (spacing_of(tensor) == DENSE)
        prefetch_line(address(at, tensor) + BYTES);
}

// The columns from the cursor to the first at which the main output can be streamed.
INLINE int columns_to_alignment(cursor at) {
#if STREAMING
    return (int)(-((size_t)address(at, MAIN_OUTPUT) / size_of(MAIN_OUTPUT)) % WIDTH);
#else
    return 0;
#endif
}
