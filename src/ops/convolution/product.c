// What the variants of the implicit product share.
#include "ops/convolution/product.h"

#include "base/hash.h"

#include <stdlib.h>

static int64_t count_digits(const product *of, const int64_t *extents, bool has_runs) {
    int padded = of->along_flat ? FLAT : 0;
    int64_t count = 1;
    for (int d = 0; d < MOST_DIGITS; d++)
        count *= has_runs && d == padded
                     ? divide_up(extents[d], of->run_multiple) * of->run_multiple
                     : extents[d];
    return count;
}

int64_t count_rows(const product *of) {
    return count_digits(of, of->rows, !of->along_depth);
}

int64_t count_depth(const product *of) {
    return count_digits(of, of->depth, of->along_depth);
}

int64_t count_taps(const problem *p) {
    bool is_gradient = product_of(p).kind == WEIGHT_GRADIENT;
    int64_t taps = 1;
    for (int axis = 0; axis < MOST_AXES; axis++)
        taps *= p->layout.extent[is_gradient ? ROW_SLOT(axis) : DEPTH_SLOT(axis)];
    return taps;
}

bool is_pointwise(const problem *p, const product *of) {
    bool is_inside = of->phases == 1;
    for (int axis = 0; axis < MOST_AXES; axis++) {
        const spatial_axis *along = &of->scalars.axes[axis];
        is_inside &=
            along->origin == 0 && along->phases == 1 &&
            (of->rows[axis] - 1) * along->row_step + (of->depth[axis] - 1) * along->depth_step <
                along->extent;
    }
    return is_inside && count_taps(p) == 1;
}

int inner_row_slot(const product *of) {
    return ROW_SLOT(of->along_flat && !of->along_depth ? FLAT : 0);
}

int inner_depth_slot(const product *of) {
    return DEPTH_SLOT(of->along_flat && of->along_depth ? FLAT : 0);
}

bool result_runs_along_rows(const problem *p, const product *of) {
    const layout *space = &p->layout;
    int slot = inner_row_slot(of);
    if (space->extent[slot] == 1)
        return false;
    return of->columns == 1 ||
           llabs(space->stride[RESULT][slot]) < llabs(space->stride[RESULT][INNER_COLUMN]);
}

unsigned dense_along(const problem *p, unsigned tensors, int slot) {
    unsigned dense = 0;
    for (int t = 0; t <= RESIDUAL; t++)
        if (p->layout.stride[t][slot] == 1 || !problem_has(p, t))
            dense |= BIT(t);
    return dense & tensors;
}

unsigned dense_outputs(const problem *p, const product *of, bool along_rows) {
    if (along_rows)
        return of->scalars.axes[0].phases > 1
                   ? 0
                   : dense_along(p, BIT(RESULT) | BIT(RESIDUAL), inner_row_slot(of));
    if (!of->is_depthwise)
        return dense_along(p, BIT(RESULT) | BIT(BIAS) | BIT(RESIDUAL), INNER_COLUMN);
    unsigned dense = 0;
    for (int t = RESULT; t <= RESIDUAL; t++)
        dense |= of->scalars.group_strides[t] == 1 || !problem_has(p, t) ? BIT(t) : 0;
    return dense;
}

int64_t scratch_left(const plan *out) {
    const problem *p = out->problem;
    int64_t tensors = 0;
    for (int t = SOURCE; t <= RESULT; t++)
        tensors += geometry_bytes(&p->tensors[t]);
    return smaller(tensors, out->target->scratch_limit) - out->scratch_taken - BUFFER_ALIGNMENT;
}

void launch_describe_product(launch *step, const product *of) {
    launch_define(step, "AXES", of->axes);
    launch_define(step, "IS_PHASED",
                  of->scalars.axes[0].phases * (int64_t)of->scalars.axes[1].phases > 1 ||
                      of->scalars.axes[2].phases > 1);
    launch_define(step, "ALONG_DEPTH", of->along_depth);
    launch_define(step, "ALONG_FLAT", of->along_flat);
    if (of->run_multiple > 1)
        launch_define(step, "RUN_MULTIPLE", of->run_multiple);
    if (of->is_depthwise)
        launch_define(step, "DEPTHWISE", 1);
}

unsigned launch_source_runs(launch *step, const product *of, bool along_depth) {
    int slot = along_depth ? inner_depth_slot(of) : inner_row_slot(of);
    const spatial_axis *width = &of->scalars.axes[0];
    bool is_flat = slot == DEPTH_SLOT(FLAT) || slot == ROW_SLOT(FLAT);
    double distance =
        (double)step->problem->layout.stride[SOURCE][slot] * (is_flat       ? 1
                                                              : along_depth ? width->depth_step
                                                                            : width->row_step);
    if (distance == 2)
        launch_define(step, "EVERY_SECOND", 1);
    return distance == 1 ? BIT(SOURCE) : 0;
}

int64_t launch_pack_filter(plan *out, const product *of, int64_t columns, bool as_f32) {
    enum { MOST_GROWTH = 8 };
    const problem *p = out->problem;
    product unpadded = *of;
    unpadded.run_multiple = 1;
    if (of->is_depthwise)
        unpadded.matrices = of->phases * of->columns;
    int64_t depth = count_depth(&unpadded);
    int64_t panels = divide_up(of->is_depthwise ? of->scalars.groups : of->columns, columns);
    int64_t size = as_f32 ? (int64_t)sizeof(float) : dtype_size(p->tensors[FILTER].dtype);
    double steps = (double)unpadded.matrices * (double)panels * (double)depth;
    double most_bytes = (double)(p->constant ? MOST_GROWTH * geometry_bytes(&p->tensors[FILTER])
                                             : scratch_left(out));
    if (of->kind == WEIGHT_GRADIENT || steps == 0 ||
        steps * (double)columns >= NARROW_INDEX_LIMIT ||
        steps * (double)(columns * size) > most_bytes)
        return 0;

    // A transpose's phases depend on its window fields.
    int64_t format[] = {columns, size, of->along_flat && of->along_depth, of->is_depthwise,
                        of->scalars.groups};
    uint64_t hash = hash_words(HASH_START, format, COUNT_OF(format));
    for (int axis = 0; axis < MOST_AXES && of->kind == TRANSPOSED; axis++) {
        const spatial_axis *along = &of->scalars.axes[axis];
        int64_t phases[] = {along->phases, along->dilation, along->origin,
                            smaller(along->phases, p->layout.extent[ROW_SLOT(axis)])};
        hash = hash_words(hash, phases, COUNT_OF(phases));
    }
    launch *step = plan_packing(out, "pack_filter", (int64_t)steps, suggest_group_size(out->target),
                                FILTER, hash, (int64_t)steps * columns * size);
    SET_SPLIT(step, .matrices = unpadded.matrices, .panel_pitch = depth * columns,
              .columns = columns);
    launch_own_vectors(step, 1, 0);
    launch_describe_product(step, &unpadded);
    launch_define(step, "AS_F32", as_f32);
    return depth * columns;
}

void launch_read_panels(plan *out, launch *step, int64_t columns, bool as_f32, int64_t pitch) {
    if (pitch == 0)
        return;
    plan_read_packed(out, step, FILTER, as_f32 ? OCELLUS_F32 : out->problem->tensors[FILTER].dtype);
    launch_define(step, "PANEL", columns);
}

// Whether the result fills its memory from its start on, and any residual has its strides.
static bool can_join_parts(const problem *p) {
    const ocellus_tensor *result = &p->tensors[RESULT];
    byte_range range = geometry_range(result);
    for (int slot = 0;
         slot < LAYOUT_SLOTS && product_of(p).kind == FORWARD && problem_has(p, RESIDUAL); slot++)
        if (p->layout.stride[RESIDUAL][slot] != p->layout.stride[RESULT][slot])
            return false;
    return range.begin == result->offset && range.end - range.begin == geometry_bytes(result);
}

int64_t allowed_parts(const plan *out, int64_t wanted) {
    if (wanted < 2 || !can_join_parts(out->problem))
        return 1;
    int64_t part_bytes = geometry_count(&out->problem->tensors[RESULT]) * (int64_t)sizeof(float);
    return parts_that_fit(wanted, part_bytes, scratch_left(out));
}

void launch_join_parts(plan *out, int64_t parts) {
    enum { CPU_VECTORS = 64, MOST_TEAM = 16, PARTS_PER_MEMBER = 16 };
    if (parts == 1)
        return;
    const problem *p = out->problem;
    const target *on = out->target;
    product of = product_of(p);
    int64_t count = geometry_count(&p->tensors[RESULT]);
    int group_size = on->is_cpu ? 1 : suggest_group_size(on);
    int width = on->is_cpu && of.kind == WEIGHT_GRADIENT ? on->vector_width : 1;
    int64_t vectors = on->is_cpu ? CPU_VECTORS : 1;
    int64_t team = parts > PARTS_PER_MEMBER ? smaller(MOST_TEAM, group_size) : 1;
    plan_last_launch(out)->keeps_inputs = true;
    launch *step =
        plan_launch(out, "join_parts", divide_up(count, width * vectors) * team, group_size);
    SET_SPLIT(step, .parts = parts, .result_count = count);
    launch_own_vectors(step, width, BIT(RESULT));
    launch_describe_product(step, &(product){.axes = 2});
    launch_define(step, "VECTORS", vectors);
    launch_define(step, "TEAM", team);
    launch_define(step, "INTERLEAVED", 1);
    plan_need_scratch(out, parts * count * (int64_t)sizeof(float));
}
