#include "ops/common/norm_groups.h"

static void derive_groups_shape(const problem *p, ocellus_tensor *expected) {
    expected->rank = 2;
    expected->shape[0] = problem_primary(p)->shape[BATCH_AXIS];
    expected->shape[1] = (int64_t)p->scalars[GROUPS];
}

const shape_rule groups_shape = {derive_groups_shape, "the batch and the groups of"};

ocellus_status require_batch_and_channels(const problem *p) {
    int rank = p->tensors[X].rank;
    if (rank >= FIRST_SPATIAL_AXIS && rank <= FIRST_SPATIAL_AXIS + MOST_SPATIAL_AXES)
        return OCELLUS_OK;
    return INVALID("x has rank %d, but must have a batch, channels and up to three spatial axes",
                   rank);
}

ocellus_status check_groups(const problem *p) {
    TRY(require_batch_and_channels(p));
    double groups = p->scalars[GROUPS];
    TRY(require_scalar(p, GROUPS, groups >= 1, "1 or more"));
    if (p->tensors[X].shape[CHANNEL_AXIS] % (int64_t)groups == 0)
        return OCELLUS_OK;
    return INVALID("groups is %s, but must divide the channels of x, which has shape %s",
                   text_of_number(groups).chars, geometry_shape_text(&p->tensors[X]).chars);
}

// Keeps as many whole groups as the remaining channels hold, or else a part of one.
void mend_groups(problem *p) {
    int64_t *channels = &p->tensors[X].shape[CHANNEL_AXIS];
    int64_t each = smaller(p->sizes[GROUP_CHANNELS_SIZE], *channels);
    int64_t groups = each > 0 ? *channels / each : 1;
    *channels = groups * each;
    p->scalars[GROUPS] = (double)groups;
}

// Broadcasting has lined the small tensors up with x's last axes, and this moves them. An absent
// one gets the strides of a dense one, so that calls with and without it can share a program.
static void line_up_small_tensors(const problem *p, frame *f) {
    for (EACH_TENSOR(t, p->op)) {
        const shape_rule *rule = p->op->tensors[t].shape;
        if (rule != &channels_shape && rule != &groups_shape)
            continue;
        for (int axis = 0; axis < p->tensors[X].rank; axis++)
            f->axes[axis].stride[t] = 0;
        bool has_stride = problem_has(p, t) && p->tensors[t].shape[0] > 1;
        if (rule == &channels_shape)
            f->axes[CHANNEL_AXIS].stride[t] = has_stride ? p->tensors[t].strides[0] : 1;
        else if (has_stride)
            f->axes[BATCH_AXIS].stride[t] = p->tensors[t].strides[0];
    }
}

// The channels, and group norm's images, each keep a slot of their own and are never reversed.
void arrange_norm_groups(problem *p, kernel_scalars scalars) {
    bool is_grouped = is_group_norm(p);
    unsigned rows = BIT(CHANNEL_AXIS) | (is_grouped ? BIT(BATCH_AXIS) : 0);
    frame f = layout_frame(p, X);
    line_up_small_tensors(p, &f);
    layout_frame_rows(p, &f, ~rows, rows);
    layout *space = &p->layout;
    layout_set_axis(space, INNER_ROW, &f.axes[CHANNEL_AXIS]);
    if (is_grouped)
        layout_set_axis(space, INNER_ROW - 1, &f.axes[BATCH_AXIS]);
    space->row_axes = 1 + is_grouped;

    int64_t channels = space->extent[INNER_ROW];
    scalars.groups = is_grouped ? (int64_t)p->scalars[GROUPS] : channels;
    scalars.group_channels = is_grouped ? channels / scalars.groups : 1;
    scalars.mean_stride = is_grouped ? p->tensors[MEAN].strides[1] : 0;
    scalars.rstd_stride = is_grouped ? p->tensors[RSTD].strides[1] : 0;
    COPY_KERNEL_SCALARS(p, scalars);
    p->sizes[GROUP_CHANNELS_SIZE] = scalars.group_channels;
    p->sizes[GROUPS_SIZE] = scalars.groups;
    p->sizes[RUN_SIZE] = space->extent[INNER_COLUMN];
}
