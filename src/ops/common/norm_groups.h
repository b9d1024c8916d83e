// The shapes and the layout of batch norm, group norm and their gradients.
// cl/families/channel_norms/channel_norms.h says what a norm group is.
#pragma once

#include "cl/families/channel_norms/channel_norms.h"
#include "ops/common/images.h"

// Group norm's first scalar.
enum { GROUPS };

// The problem's own sizes. A run is the innermost column axis.
enum { GROUP_CHANNELS_SIZE, GROUPS_SIZE, RUN_SIZE };

// The rest of the field of a weight, a bias, a running statistic or a gradient of one.
#define FOR_EACH_CHANNEL ANY_FLOAT, &channels_shape, .optional = true

// Batch by groups.
extern const shape_rule groups_shape;

ocellus_status require_batch_and_channels(const problem *p);
ocellus_status check_groups(const problem *p);
void mend_groups(problem *p);

static inline bool is_group_norm(const problem *p) {
    return p->op->tensors[MEAN].shape == &groups_shape;
}

// Fills the layout, and the kernels' scalars that follow from the shapes.
void arrange_norm_groups(problem *p, kernel_scalars scalars);
