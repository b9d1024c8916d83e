// How the host describes a problem to a kernel. Both include this file, as they do every header
// under cl/. A kernel's arguments are, in order:
//
//   buffers   one for each of the operator's tensors, and then the scratch buffer
//   offsets   where each of those starts in its buffer, in bytes, as 64-bit integers
//   layout    the sizes and strides below, as integers of 32 bits if NARROW and else of 64
//   scalars   the `kernel_scalars` of the operator's header
//   split     the `work_split` of the family's header, which says how a launch divides the work
//
// Those structs have no implicit padding and no array of arrays: see workarounds.c.
#pragma once

#ifdef __OPENCL_C_VERSION__
typedef short cl_short;
typedef int cl_int;
typedef uint cl_uint;
typedef long cl_long;
typedef ulong cl_ulong;
typedef float cl_float;
#else
#include <CL/cl_platform.h>
#endif

// The words of a layout. After these come an extent for each slot, and then each tensor's stride
// for each slot, in elements. A slot holds one axis. Column axes fill the slots from the front and
// row axes from the back, innermost first, so a kernel finds every axis at a constant index.
enum { ROWS_WORD, COLUMNS_WORD, ROW_AXES_WORD, COLUMN_AXES_WORD, PRESENT_WORD, FIRST_EXTENT_WORD };
#define STRIDE_WORD(slots, tensor, slot) (FIRST_EXTENT_WORD + ((tensor) + 1) * (slots) + (slot))
enum { INNER_COLUMN = 0 };

// How a tensor's elements follow one another along an axis: with a stride of 1, of 0, or any other.
typedef enum spacing { DENSE, REPEATED, STRIDED } spacing;

// The build options TYPES and SPACINGS have this many bits for each tensor.
enum { TYPE_BITS = 5, SPACING_BITS = 2 };

// A line of a CPU's cache.
enum { CPU_LINE_BYTES = 64, CPU_LINE_FLOATS = CPU_LINE_BYTES / 4 };

// As the scratch buffer's offset, this makes a kernel that was built with CAN_IDLE do nothing.
enum { IDLE_OFFSET = -1 };

// The `kernel_scalars` of an operator that has none. C has no empty struct.
typedef cl_long no_scalars;

// A sampler has this among its scalars. `position` is that of the layout's first element.
typedef struct {
    cl_ulong seed, stream, position;
} random_state;
