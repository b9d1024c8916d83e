// What operators on images share: their axes, and the window fields.
#pragma once

#include "ops/common/operator.h"

enum { BATCH_AXIS, CHANNEL_AXIS, FIRST_SPATIAL_AXIS, MOST_SPATIAL_AXES = 3 };

// An operator that has the window fields puts them first among its scalars.
enum { STRIDE = 0, DILATION = 3, PADDING_BEFORE = 6, PADDING_AFTER = 9, AFTER_WINDOW_FIELDS = 12 };

#define WINDOW_FIELDS(args_type)                                                                   \
    [STRIDE] = {ARRAY_FIELD(args_type, stride), INTEGER},                                          \
    [DILATION] = {ARRAY_FIELD(args_type, dilation), INTEGER},                                      \
    [PADDING_BEFORE] = {ARRAY_FIELD(args_type, padding_before), INTEGER},                          \
    [PADDING_AFTER] = {ARRAY_FIELD(args_type, padding_after), INTEGER}

enum { WINDOW_FIELD_LIMIT = 1 << 24 };

// The window fields' entries for one axis.
typedef struct window_axis {
    int64_t stride, dilation, before, after;
} window_axis;

// Here and below, `axis` is a tensor's own, from FIRST_SPATIAL_AXIS on.
window_axis window_axis_of(const problem *p, int axis);

// Refuses a tensor without one to three spatial axes.
ocellus_status require_image(const problem *p, int tensor);

// Checks the entries for the primary tensor's spatial axes.
ocellus_status check_window_fields(const problem *p);

// How many places a window takes along an input: the output's extent. It is negative if the window
// is too large even for an empty output.
int64_t window_places(window_axis along, int64_t input, int64_t window);

// Refuses a window for which that is negative.
ocellus_status require_window_fits(const problem *p, int input, int axis, int64_t window);

// A shape rule for a tensor with one element for each of the primary tensor's channels.
extern const shape_rule channels_shape;

// Whether an image's channels lie closer together than the elements of any spatial axis.
bool is_channels_last(const ocellus_tensor *image);
