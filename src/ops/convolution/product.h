// The host's half of the implicit product of cl/ops/convolution/convolution.h.
#pragma once

#include "cl/ops/convolution/convolution.h"
#include "ops/convolution/shapes.h"
#include "ops/families/tile_pipeline.h"

typedef enum product_kind { FORWARD, TRANSPOSED, WEIGHT_GRADIENT } product_kind;

// Fills a problem's layout and kernel scalars with the product of these tensors.
void arrange_product(problem *p, product_kind kind, int source, int filter, int result);

// What variants want to know of an arranged problem.
typedef struct product {
    kernel_scalars scalars;
    product_kind kind;
    bool is_channels_last; // Its source is.
    int axes;
    int64_t phases, matrices, columns;
    int64_t rows[MOST_DIGITS], depth[MOST_DIGITS]; // The digits' extents in the largest phase.

    // How the source is read, as in product.cl. A variant may change these.
    bool along_depth, along_flat, is_depthwise;
    int64_t run_multiple;
} product;

product product_of(const problem *p);

// These are with the padding of the runs.
int64_t count_rows(const product *of);
int64_t count_depth(const product *of);

int64_t count_taps(const problem *p);

// Whether each row meets one pixel of the source, which is not padding.
bool is_pointwise(const problem *p, const product *of);

// The slots of the innermost digits.
int inner_row_slot(const product *of);
int inner_depth_slot(const product *of);

// Whether the result's elements lie closer along the rows than along the columns.
bool result_runs_along_rows(const problem *p, const product *of);

// BIT(index) of each of these tensors whose stride in a slot is 1, or which is absent.
unsigned dense_along(const problem *p, unsigned tensors, int slot);

// The same for the tensors of the epilogue, if their lanes run along the rows or the columns.
unsigned dense_outputs(const problem *p, const product *of, bool along_rows);

// The scratch that a plan may yet take. In all it takes no more than the operator's tensors do.
int64_t scratch_left(const plan *out);

// Gives a launch the defines of product.cl.
void launch_describe_product(launch *step, const product *of);

// Defines EVERY_SECOND for lanes along the source's runs, and returns its bit if they are dense.
unsigned launch_source_runs(launch *step, const product *of, bool along_depth);

// Packs the filter into panels of so many columns, as f32 or in its own type. Returns the panels'
// pitch, or 0 if that would take too much memory and nothing was added.
int64_t launch_pack_filter(plan *out, const product *of, int64_t columns, bool as_f32);

// For the launch that reads them, if there are any.
void launch_read_panels(plan *out, launch *step, int64_t columns, bool as_f32, int64_t pitch);

// The most split-K parts, up to `wanted`, that the result's layout and the scratch allow.
int64_t allowed_parts(const plan *out, int64_t wanted);

// Adds up the parts of the latest launch, if there are several.
void launch_join_parts(plan *out, int64_t parts);

extern const variant *const convolution_variants[];
extern const variant as_matmul_variant, direct_variant, convolution_local_tiles,
    convolution_matrix_tiles, winograd_variant;
