#include "ops/common/images.h"

#include <inttypes.h>
#include <stdlib.h>

window_axis window_axis_of(const problem *p, int axis) {
    const double *entries = p->scalars + axis - FIRST_SPATIAL_AXIS;
    return (window_axis){(int64_t)entries[STRIDE], (int64_t)entries[DILATION],
                         (int64_t)entries[PADDING_BEFORE], (int64_t)entries[PADDING_AFTER]};
}

ocellus_status require_image(const problem *p, int tensor) {
    int rank = p->tensors[tensor].rank;
    if (rank > FIRST_SPATIAL_AXIS && rank <= FIRST_SPATIAL_AXIS + MOST_SPATIAL_AXES)
        return OCELLUS_OK;
    return INVALID("%s has rank %d, but must have a batch, channels and one to three spatial axes",
                   p->op->tensors[tensor].name, rank);
}

ocellus_status check_window_fields(const problem *p) {
    TRY(require_image(p, p->op->primary));
    for (int s = STRIDE; s < AFTER_WINDOW_FIELDS; s++) {
        bool is_padding = s >= PADDING_BEFORE;
        bool is_legal = p->scalars[s] >= !is_padding && p->scalars[s] <= WINDOW_FIELD_LIMIT;
        if (FIRST_SPATIAL_AXIS + s % MOST_SPATIAL_AXES < problem_primary(p)->rank)
            TRY(require_scalar(p, s, is_legal, is_padding ? "from 0 to 2^24" : "from 1 to 2^24"));
    }
    return OCELLUS_OK;
}

int64_t window_places(window_axis along, int64_t input, int64_t window) {
    int64_t room = input + along.before + along.after + along.stride - 1;
    return window - 1 > room / along.dilation
               ? -1
               : (room - along.dilation * (window - 1)) / along.stride;
}

ocellus_status require_window_fits(const problem *p, int input, int axis, int64_t window) {
    window_axis along = window_axis_of(p, axis);
    const ocellus_tensor *image = &p->tensors[input];
    if (window_places(along, image->shape[axis], window) >= 0)
        return OCELLUS_OK;
    return INVALID("%s has shape %s, but axis %d with its padding of %" PRId64 " and %" PRId64
                   " must hold a window of %" PRId64 " with dilation %" PRId64,
                   p->op->tensors[input].name, geometry_shape_text(image).chars, axis, along.before,
                   along.after, window, along.dilation);
}

static void derive_channels(const problem *p, ocellus_tensor *expected) {
    expected->rank = 1;
    expected->shape[0] = problem_primary(p)->shape[CHANNEL_AXIS];
}

const shape_rule channels_shape = {derive_channels, "the channels of"};

bool is_channels_last(const ocellus_tensor *image) {
    for (int axis = FIRST_SPATIAL_AXIS; axis < image->rank; axis++)
        if (image->shape[axis] > 1 &&
            llabs(image->strides[axis]) < llabs(image->strides[CHANNEL_AXIS]))
            return false;
    return image->shape[CHANNEL_AXIS] > 1;
}
