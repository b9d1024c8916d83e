// How a kernel is declared, and how it finds its elements. The operator's header and the family's
// come before this file. The host defines:
//
//   KERNEL_name      the one kernel to compile
//   GROUP_SIZE       the work-items in a work-group
//   FOR_CPU          whether the plan is for a CPU
//   TENSOR_COUNT     the operator's tensors, which kernels know by the enumerators of its header
//   IS_SAMPLER       whether the layout also has strides for positions in the random sequence
//   TYPES, HAS_I64   each tensor's type, and whether any is i64
//   HAS_BLOCKS       only if any has a block type
//   NARROW           whether 32 bits can count and address all elements
//   SLOTS            the slots in the layout
//   ONE_ROW_AXIS     whether the rows merged into one axis
//   CAN_IDLE         only if the host may launch the kernel just to have it compiled
//
// Helpers take a tensor's index or type as an ordinary argument. They are always inlined, so those
// are constants, and only one branch of each test on them is left. Some compilers warn of a
// constant to the right of && or ||, so such a test is written with ?: or as a function.
#include "cl/core/arguments.h"
#include "cl/core/block_types.h"

#include <ocellus/tensor.h>

// A COLLECTIVE function may reach a barrier, so all work-items of the group must call it.
#define COLLECTIVE static inline __attribute__((always_inline))
#ifdef NO_FORCED_INLINING
#define INLINE static inline
#else
#define INLINE COLLECTIVE
#endif

// UNROLL is only for loops whose bounds are constant before inlining, since PoCL unrolls first.
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")
#define EACH(i, count)                                                                             \
    UNROLL                                                                                         \
    for (int i = 0; i < (count); i++)
#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)

// Hides a variable's value from a CPU's compiler. The constraint names its kind of register. Any
// other assembly for a CPU must stay within an ITEM_KERNEL in groups of one: see NO_HIDING.
#if defined(__SPIR__) || defined(NO_HIDING)
#define HIDE(constraint, variable) ((void)0)
#else
#define HIDE(constraint, variable) __asm__("" : constraint(variable))
#endif

#if NARROW
typedef int index;
#else
typedef long index;
#endif

enum { INNER_ROW = SLOTS - 1 };

typedef struct {
    long of[TENSOR_COUNT + 1];
} buffer_offsets;

typedef struct {
    index word[STRIDE_WORD(SLOTS, TENSOR_COUNT + IS_SAMPLER, 0)];
} layout_words;

// One place in all tensors at once.
typedef struct {
    const layout_words *layout;
    const kernel_scalars *scalars;
    global char *row[TENSOR_COUNT]; // Where the row starts in each.
    global char *scratch;
    index row_number, column;
    int lanes;      // How many of a vector's lanes have an element here.
    bool streaming; // Whether the main output is aligned here, and should bypass the cache.
    void *staged;   // In item_per_tile, the registers that stand in for one tensor's memory.
} cursor;

// OpenCL C has no arrays of buffers, so these spell out a parameter for each tensor.
#define BUFFERS_1(each) each(0)
#define BUFFERS_2(each) BUFFERS_1(each), each(1)
#define BUFFERS_3(each) BUFFERS_2(each), each(2)
#define BUFFERS_4(each) BUFFERS_3(each), each(3)
#define BUFFERS_5(each) BUFFERS_4(each), each(4)
#define BUFFERS_6(each) BUFFERS_5(each), each(5)
#define BUFFERS_7(each) BUFFERS_6(each), each(6)
#define BUFFERS_8(each) BUFFERS_7(each), each(7)
#define BUFFERS_9(each) BUFFERS_8(each), each(8)
#define BUFFERS_10(each) BUFFERS_9(each), each(9)
#define BUFFERS_11(each) BUFFERS_10(each), each(10)
#define BUFFERS_12(each) BUFFERS_11(each), each(11)
#define BUFFER_PARAMETER(tensor) global char *buffer##tensor
#define BUFFER_NAME(tensor) buffer##tensor
#define BUFFER_START(tensor) (buffer##tensor + offsets.of[tensor])

// Intel's larger GPUs can run half as many threads, with twice the registers.
#ifdef DOUBLE_REGISTERS
#define REGISTER_ATTRIBUTES __attribute__((annotate("num-thread-per-eu 4")))
#else
#define REGISTER_ATTRIBUTES
#endif

#define PARAMETERS                                                                                 \
    JOIN(BUFFERS_, TENSOR_COUNT)                                                                   \
    (BUFFER_PARAMETER), global char *scratch_buffer, buffer_offsets offsets, layout_words layout,  \
        kernel_scalars scalars, work_split split
#define KERNEL(name)                                                                               \
    kernel REGISTER_ATTRIBUTES __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void name(  \
        PARAMETERS)

// A kernel whose work-items share nothing, and on a CPU each have much to do. Its body is told that
// it is `item` of `item_count`, and does not ask OpenCL. So it can stay a function of its own on
// PoCL, which compiles a kernel three times over and a function once.
#ifdef CAN_IDLE
#define ITEM_BODY static __attribute__((noinline))
#else
#define ITEM_BODY INLINE
#endif
#define ITEM_KERNEL(name)                                                                          \
    ITEM_BODY void name##_body(PARAMETERS, index item, index item_count);                          \
    KERNEL(name) {                                                                                 \
        name##_body(JOIN(BUFFERS_, TENSOR_COUNT)(BUFFER_NAME), scratch_buffer, offsets, layout,    \
                    scalars, split, (index)get_global_id(0), (index)get_global_size(0));           \
    }                                                                                              \
    ITEM_BODY void name##_body(PARAMETERS, index item, index item_count)

#define FIRST_CURSOR                                                                               \
    ((cursor){&layout,                                                                             \
              &scalars,                                                                            \
              {JOIN(BUFFERS_, TENSOR_COUNT)(BUFFER_START)},                                        \
              scratch_buffer + offsets.of[TENSOR_COUNT],                                           \
              0,                                                                                   \
              0,                                                                                   \
              WIDTH,                                                                               \
              false,                                                                               \
              0})

// Within a kernel: the cursor at row 0 and column 0. No kernel can touch a buffer without it, so an
// idle launch ends here. That takes an extension of Clang's, which is PoCL's compiler.
//
// PoCL 7.1 puts barriers into loops that all work-items are sure to reach, and in a group of one it
// may then run the code after them twice. So HIDE conceals that they all pass this test, and such a
// group does without barriers of its own.
#ifdef CAN_IDLE
#undef barrier
#define barrier(fence) ((void)0)
#define ORIGIN                                                                                     \
    __extension__({                                                                                \
        int is_idle = offsets.of[TENSOR_COUNT] == IDLE_OFFSET;                                     \
        HIDE("+r", is_idle);                                                                       \
        if (is_idle)                                                                               \
            return;                                                                                \
        FIRST_CURSOR;                                                                              \
    })
#else
#define ORIGIN FIRST_CURSOR
#endif

#define TYPE_OF(tensor) ((int)((long)TYPES >> (TYPE_BITS * (tensor))) & ((1 << TYPE_BITS) - 1))

INLINE int type_of(int tensor) {
    return TYPE_OF(tensor);
}

INLINE bool is_float(int tensor) {
    return type_of(tensor) <= OCELLUS_BF16;
}

INLINE int size_of(int tensor) {
    int type = type_of(tensor);
    if (IS_BLOCK_TYPE(type))
        return BLOCK_BYTES(type);
    if (type == OCELLUS_I8 || type == OCELLUS_U8)
        return 1;
    if (type == OCELLUS_F32 || type == OCELLUS_I32)
        return 4;
    return type == OCELLUS_I64 ? 8 : 2;
}

// Calls with and without an optional tensor share a program, unless the host defines PRESENT.
INLINE bool has(cursor at, int tensor) {
#ifdef PRESENT
    return (PRESENT >> tensor) & 1;
#else
    return (at.layout->word[PRESENT_WORD] >> tensor) & 1;
#endif
}

INLINE index row_count(cursor at) {
    return at.layout->word[ROWS_WORD];
}

INLINE index column_count(cursor at) {
    return at.layout->word[COLUMNS_WORD];
}

INLINE index extent_of(cursor at, int slot) {
    return at.layout->word[FIRST_EXTENT_WORD + slot];
}

INLINE index stride_of(cursor at, int tensor, int slot) {
    return at.layout->word[STRIDE_WORD(SLOTS, tensor, slot)];
}

INLINE long byte_stride_of(cursor at, int tensor, int slot) {
    return (long)stride_of(at, tensor, slot) * size_of(tensor);
}

// The elements from a tensor's start to a position among `axes` merged axes. These fill the slots
// from `first` on, in the given direction. Unrolling keeps the layout in registers, and lets the
// tensors of a call share the divisions.
INLINE index elements_to(cursor at, int tensor, index position, int first, int direction,
                         int axes) {
    index elements = 0;
    UNROLL
    for (int i = 0; i < SLOTS - 1; i++) {
        int slot = first + i * direction;
        if (i < axes) {
            index outer = i + 1 < axes ? position / extent_of(at, slot) : 0;
            position -= outer * extent_of(at, slot);
            elements += position * stride_of(at, tensor, slot);
            position = outer;
        }
    }
    return elements;
}

INLINE index elements_to_row(cursor at, int tensor, index row) {
    return elements_to(at, tensor, row, INNER_ROW, -1,
                       ONE_ROW_AXIS ? 1 : (int)at.layout->word[ROW_AXES_WORD]);
}

INLINE index elements_along_columns(cursor at, int tensor, index column) {
    return elements_to(at, tensor, column, INNER_COLUMN, 1, (int)at.layout->word[COLUMN_AXES_WORD]);
}

INLINE cursor at_row(cursor origin, index row) {
    UNROLL
    for (int t = 0; t < TENSOR_COUNT; t++)
        origin.row[t] += (long)elements_to_row(origin, t, row) * size_of(t);
    origin.row_number = row;
    return origin;
}

INLINE cursor at_column(cursor at, index column) {
    at.column = column;
    return at;
}

INLINE index divide_up(index total, index part) {
    return (total + part - 1) / part;
}

// For a loop in which the launch's work-items take `count` tasks in turn.
#define EACH_ITEM(i, count)                                                                        \
    index i = (index)get_global_id(0);                                                             \
    i < (count);                                                                                   \
    i += (index)get_global_size(0)

// The indices from `begin` up to `end`.
typedef struct {
    index begin, end;
} range;
