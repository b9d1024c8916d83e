#include "ops/attention/heads.h"

#include "ops/families/local_tiles.h"

void define_scoring(launch *step) {
    SET_SPLIT(step, .parts = 1);
    launch_define(step, "CAPS_SCORES", step->problem->scalars[SOFTCAP] != 0);
}

void define_depths(launch *step) {
    define_scoring(step);
    launch_define(step, "DEPTH", key_depth(step->problem));
    launch_define(step, "VALUE_DEPTH", step->problem->layout.columns);
}

static int64_t key_part_bytes(const layout *space) {
    return space->rows * PARTIAL_ROW_FLOATS(space->columns) * (int64_t)sizeof(float);
}

int64_t key_parts_within_scratch(const plan *out, int64_t wanted) {
    return parts_that_fit(wanted, key_part_bytes(&out->problem->layout),
                          out->target->scratch_limit);
}

void split_keys(plan *out, launch *first, int64_t parts, int group_size) {
    const problem *p = out->problem;
    SET_SPLIT(first, .parts = parts);
    launch_define(first, "SPLITS_KEYS", 1);
    launch *step = plan_launch(out, "join_parts", p->layout.rows * p->layout.columns, group_size);
    SET_SPLIT(step, .parts = parts);
    launch_vectors(step, p, 1, INNER_COLUMN);
    plan_need_scratch(out, parts * key_part_bytes(&p->layout));
}

int64_t most_results(const target *on) {
    return on->vendor == NVIDIA || on->vendor == AMD ? most_sums(on) : most_sums(on) / 2;
}
