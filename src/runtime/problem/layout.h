// A problem as kernels see it: its axes sorted, merged, and divided into rows and columns.
#pragma once

#include "cl/core/arguments.h"
#include "runtime/problem/descriptor.h"

// cl/core/arguments.h says what a slot is. There is at least one column axis and one row axis. A
// kernel may get fewer slots than the host has.
enum { LAYOUT_SLOTS = OCELLUS_MAX_RANK + 1, INNER_ROW = LAYOUT_SLOTS - 1 };

// In a sampler, this place after the tensors holds no memory: its offset and strides give each
// element's position in the random sequence.
enum { POSITION = MAX_TENSORS };

typedef struct layout {
    int64_t rows, columns;
    int row_axes, column_axes;
    int own_axes; // Those that the operator has put after the column axes, such as a product's K.
    int64_t extent[LAYOUT_SLOTS];
    int64_t offset[POSITION + 1];               // In bytes.
    int64_t stride[POSITION + 1][LAYOUT_SLOTS]; // In elements.
} layout;

// In both of these, the primary tensor has all the axes, and its strides decide their order.

// For operators that work along rows: the primary tensor's axes in column_axes become the columns.
// An axis may be walked from either end, unless it is in ordered_axes.
void layout_rows(problem *p, unsigned column_axes, unsigned ordered_axes);

// For operators that treat each element alone: the innermost run in memory becomes the columns.
void layout_elements(problem *p);

// For other operators: the axes that the work runs over, which are those of the tensor `guide`.
typedef struct shared_axis {
    int64_t extent;
    int64_t stride[POSITION + 1];
} shared_axis;

// Whether two axes can merge into one.
bool shared_axis_continues(const shared_axis *inner, const shared_axis *outer);

typedef struct frame {
    int guide;
    shared_axis axes[OCELLUS_MAX_RANK];
} frame;

// Lines all tensors up with the guide as broadcasting does. The operator then corrects the strides
// of those that it indexes otherwise, and passes the frame on.
frame layout_frame(const problem *p, int guide);
void layout_frame_rows(problem *p, const frame *f, unsigned column_axes, unsigned ordered_axes);

// For operators that fill the slots themselves: sets all but the axes.
void layout_start(problem *p);

shared_axis layout_axis(const layout *space, int slot);
void layout_set_axis(layout *space, int slot, const shared_axis *axis);

// Puts an axis that is neither a row nor a column axis into the next slot after the columns.
void layout_add_own_axis(layout *space, const shared_axis *axis);

spacing layout_spacing(const layout *space, int tensor, int slot);

// The most elements, as a power of two up to 16, to which every run along a slot is aligned, in
// every tensor whose stride there is 1.
int layout_alignment(const problem *p, int slot);

// The same for whole rows, in every tensor with dense columns.
int layout_row_alignment(const problem *p);

// How many tiles of `height` rows the innermost row axis makes, over all the outer ones. If `slot`
// is not INNER_ROW, a tile is one row.
int64_t layout_row_tiles(const layout *space, int height, int slot);
