#include "ops/matmul/product.h"

#include "ops/families/tunables.h"

int64_t wanted_items(const plan *out, int items_per_core) {
    enum { LEAST_WORK = 1 << 15 }; // That is worth a work-item, in multiplications.
    return clamped((int64_t)(out->problem->operations / 2 / LEAST_WORK), 1,
                   items_per_core * out->target->compute_units);
}

int64_t columns_per_item(const plan *out, int64_t bands, int items_per_core, int width) {
    int64_t per_band = divide_up(wanted_items(out, items_per_core), bands);
    return divide_up(out->problem->layout.columns, per_band * width) * width;
}

launch *launch_product(plan *out, const char *kernel, int64_t items, int group_size, int width,
                       work_split split) {
    launch *step = plan_launch(out, kernel, items, group_size);
    COPY_SPLIT(step, split);
    launch_vectors(step, out->problem, width, INNER_COLUMN);
    return step;
}

static int64_t part_bytes(const layout *space) {
    return space->rows * PARTIAL_ROW_FLOATS(space->columns) * (int64_t)sizeof(float);
}

int64_t parts_within_scratch(const plan *out, int64_t wanted) {
    return parts_that_fit(wanted, part_bytes(&out->problem->layout),
                          out->target->scratch_limit - out->scratch_taken);
}

void launch_epilogue(plan *out, int64_t parts) {
    enum { CPU_VECTORS = 256 };
    const layout *space = &out->problem->layout;
    const target *on = out->target;
    int width = on->is_cpu ? on->vector_width : 1;
    int vectors = on->is_cpu ? CPU_VECTORS : 1;
    plan_last_launch(out)->keeps_inputs = parts > 0;
    int64_t items = space->rows * divide_up(space->columns, (int64_t)width * vectors);
    int group_size = on->is_cpu ? 1 : suggest_group_size(on);
    launch_define(
        launch_product(out, "epilogue", items, group_size, width, (work_split){.parts = parts}),
        "VECTORS", vectors);
    plan_need_scratch(out, parts * part_bytes(space));
}
