// The scalars and rules that pooling shares with its gradient. They share their program too.
#pragma once

#include "ops/families/taps.h"

enum {
    WINDOW = AFTER_WINDOW_FIELDS,
    FUNCTION = WINDOW + MOST_SPATIAL_AXES,
    ROUND_UP,
    COUNT_PADDING
};

extern const char *const pool_words[OCELLUS_POOL_AVERAGE + 1];

#define POOL_SCALARS(args_type)                                                                    \
    WINDOW_FIELDS(args_type), [WINDOW] = {ARRAY_FIELD(args_type, window), INTEGER},                \
                              [FUNCTION] = {FIELD(args_type, function),                            \
                                            SELECTS(pool_words,                                    \
                                                    VALUES_FROM(OCELLUS_POOL_MAX,                  \
                                                                OCELLUS_POOL_AVERAGE)),            \
                                            .macro = "FUNCTION"},                                  \
                              [ROUND_UP] = {FIELD(args_type, round_up), IS_FLAG},                  \
                              [COUNT_PADDING] = {FIELD(args_type, count_padding), IS_FLAG}

#define EACH_SPATIAL_AXIS(axis, p)                                                                 \
    int axis = FIRST_SPATIAL_AXIS;                                                                 \
    (axis) < problem_primary(p)->rank;                                                             \
    (axis)++

static inline bool is_max(const problem *p) {
    return p->scalars[FUNCTION] == OCELLUS_POOL_MAX;
}

extern const shape_rule pooled_shape;

axis_map map_pool_axis(const problem *p, int axis);

// For the descriptors.
ocellus_status check_pool(const problem *p);
void arrange_pool(problem *p);
void mend_pool_shapes(problem *p);

// Views the input with an axis for each window's taps, and the output to match. Returns the taps in
// a window, or 0 if there are no such views.
int64_t unfold_windows(const problem *p, ocellus_tensor *taps, ocellus_tensor *windows);

bool is_global_pool(const problem *p);
