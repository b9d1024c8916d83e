// The variants of pooling, resizing and their gradients. cl/families/taps/taps.cl has the kernels.
#pragma once

#include "ops/common/axis_maps.h"

extern const variant item_per_strip, item_per_pixel_run, group_per_strip, coalesced_channels,
    plain_taps;

// The end of an operator's list of variants.
#define TAP_VARIANTS                                                                               \
    &item_per_strip, &item_per_pixel_run, &group_per_strip, &coalesced_channels, &plain_taps, NULL
