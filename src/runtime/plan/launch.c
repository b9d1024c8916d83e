#include "runtime/plan/launch.h"

#include "base/hash.h"
#include "runtime/device/workarounds.h"
#include "runtime/plan/arguments.h"
#include "runtime/tensor/dtype.h"
#include "runtime/tensor/geometry.h"

void spec_define(kernel_spec *spec, const char *name, int64_t value) {
    spec->defines[spec->define_count].name = name;
    spec->defines[spec->define_count++].value = value;
}

uint64_t spec_hash(const kernel_spec *spec) {
    uint64_t hash = spec->source->digest;
    for (int i = 0; i < spec->define_count; i++)
        hash = hash_word(hash, (uint64_t)spec->defines[i].value);
    return hash;
}

static bool same_name(const char *a, const char *b) {
    return a == b || strcmp(a, b) == 0;
}

// Sources go by their digests, since libocellus-tune has its own copy of each.
bool spec_equal(const kernel_spec *a, const kernel_spec *b) {
    if (a->source->digest != b->source->digest || a->define_count != b->define_count ||
        !same_name(a->name, b->name))
        return false;
    for (int i = 0; i < a->define_count; i++)
        if (a->defines[i].value != b->defines[i].value ||
            !same_name(a->defines[i].name, b->defines[i].name))
            return false;
    return true;
}

// A larger group may meet barriers, which PoCL compiles less reliably under a condition.
bool launch_can_idle(const launch *step, unsigned workarounds) {
    return (workarounds & BIT(LATE_MACHINE_CODE)) && step->group_size == 1;
}

static bool fits_narrow_index(const problem *p, int64_t limit) {
    for (EACH_PRESENT(t, p)) {
        byte_range range = geometry_range(&p->tensors[t]);
        if (geometry_count(&p->tensors[t]) >= limit ||
            range.end - range.begin >= limit * dtype_size(p->tensors[t].dtype))
            return false;
    }
    return p->greatest_index < limit;
}

// An absent tensor counts as having its default type, so that calls with and without it share a
// program.
static void define_types(launch *step, const target *on) {
    const problem *p = step->problem;
    int64_t types = 0;
    unsigned used = 0;
    int64_t block_starts = 0;
    for (EACH_TENSOR(t, p->op)) {
        ocellus_dtype dtype = problem_has(p, t) ? p->tensors[t].dtype : problem_default_type(p, t);
        types |= (int64_t)dtype << (TYPE_BITS * t);
        used |= BIT(dtype);
        if (dtype_is_block(dtype))
            block_starts |= p->layout.offset[t] | p->misalignment[t] | dtype_size(dtype);
    }
    launch_define(step, "TYPES", types);
    launch_define(step, "HAS_I64", (used & BIT(OCELLUS_I64)) != 0);
    if (used & BLOCK_TYPES)
        launch_define(step, "HAS_BLOCKS", 1);
    if ((used & BLOCK_TYPES) && block_starts % 4 == 0 && !on->is_cpu)
        launch_define(step, "BLOCKS_OF_WORDS", 1);
}

void launch_set_type(launch *step, int tensor, ocellus_dtype dtype) {
    int64_t change = (int64_t)dtype - step->problem->tensors[tensor].dtype;
    for (int i = 0; i < step->kernel.define_count; i++)
        if (strcmp(step->kernel.defines[i].name, "TYPES") == 0)
            step->kernel.defines[i].value += change * (INT64_C(1) << (TYPE_BITS * tensor));
}

// Code is made for the tensors that are present, so other tensors would need another program
// anyway.
static void define_code(launch *step) {
    static const char *const names[MAX_CODE_WORDS] = {
        "CODE_0",  "CODE_1",  "CODE_2",  "CODE_3",  "CODE_4",  "CODE_5",  "CODE_6",  "CODE_7",
        "CODE_8",  "CODE_9",  "CODE_10", "CODE_11", "CODE_12", "CODE_13", "CODE_14", "CODE_15",
        "CODE_16", "CODE_17", "CODE_18", "CODE_19", "CODE_20", "CODE_21", "CODE_22"};
    for (int i = 0; i < MAX_CODE_WORDS; i++)
        launch_define(step, names[i], step->problem->code[i]);
    launch_define(step, "PRESENT", step->problem->present);
}

void launch_describe_problem(launch *step, const target *on) {
    const problem *p = step->problem;
    step->is_narrow = fits_narrow_index(p, on->narrow_limit);
    launch_define(step, "GROUP_SIZE", step->group_size);
    launch_define(step, "FOR_CPU", on->is_cpu);
    launch_define(step, "TENSOR_COUNT", tensor_count(p->op));
    launch_define(step, "IS_SAMPLER", p->op->rng_offset != 0);
    define_types(step, on);
    launch_define(step, "NARROW", step->is_narrow);
    launch_define(step, "SLOTS", slot_count(&p->layout));
    launch_define(step, "ONE_ROW_AXIS", p->layout.row_axes == 1);
    if (p->has_code)
        define_code(step);
    for (EACH_SCALAR(s, p->op))
        if (p->op->scalars[s].macro)
            launch_define(step, p->op->scalars[s].macro, (int64_t)p->scalars[s]);
    for (workaround w = 0; on->workarounds >> w; w++)
        if ((on->workarounds & BIT(w)) && workaround_macro(w))
            launch_define(step, workaround_macro(w), 1);
    if (launch_can_idle(step, on->workarounds))
        launch_define(step, "CAN_IDLE", 1);
}

// The spacing that a tensor has when it is dense, so that leaving it out needs no other program.
static spacing usual_spacing(const problem *p, int t, int slot) {
    const shape_rule *rule = p->op->tensors[t].shape;
    spacing primary = layout_spacing(&p->layout, p->op->primary, slot);
    if (!rule)
        return primary;
    if (slot == INNER_COLUMN)
        return rule->per_row ? REPEATED : primary;
    if (rule->per_row)
        return DENSE;
    return rule->per_column ? REPEATED : primary;
}

// `p` is the problem as a single vector sees it.
static void define_vectors(launch *step, const problem *p, bool has_one_column_axis, int width,
                           int slot) {
    int64_t spacings = 0;
    for (EACH_TENSOR(t, p->op)) {
        spacing kind =
            problem_has(p, t) ? layout_spacing(&p->layout, t, slot) : usual_spacing(p, t, slot);
        spacings |= (int64_t)(width == 1 ? STRIDED : kind) << (SPACING_BITS * t);
    }
    if (p->op->rng_offset)
        spacings |= (int64_t)(width == 1 ? STRIDED : layout_spacing(&p->layout, POSITION, slot))
                    << (SPACING_BITS * tensor_count(p->op));
    launch_define(step, "ONE_COLUMN_AXIS", has_one_column_axis);
    launch_define(step, "WIDTH", width);
    launch_define(step, "LANES_ARE_ROWS", slot == INNER_ROW);
    launch_define(step, "SPACINGS", spacings);
}

void launch_vectors(launch *step, const problem *p, int width, int slot) {
    define_vectors(step, p, p->layout.column_axes == 1, width, slot);
}

void launch_aligned_vectors(launch *step, const problem *p, int width, int slot) {
    if (p->layout.column_axes == 1) {
        launch_vectors(step, p, width, slot);
    } else {
        problem one_run = *p;
        one_run.layout.column_axes = 1;
        define_vectors(step, &one_run, false, width, slot);
    }
    launch_define(step, "ALIGNED", 1);
}

void launch_own_vectors(launch *step, int width, unsigned dense) {
    int64_t spacings = 0;
    for (EACH_TENSOR(t, step->problem->op))
        spacings |= (int64_t)(width > 1 && (dense & BIT(t)) ? DENSE : STRIDED)
                    << (SPACING_BITS * t);
    launch_define(step, "ONE_COLUMN_AXIS", 1);
    launch_define(step, "WIDTH", width);
    launch_define(step, "LANES_ARE_ROWS", 0);
    launch_define(step, "SPACINGS", spacings);
}
