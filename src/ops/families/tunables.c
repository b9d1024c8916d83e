#include "ops/families/tunables.h"

#include "runtime/tensor/dtype.h"

const parameter group_size_parameter =
    PARAMETER("group_size", 1, 8, 16, 32, 64, 128, 256, 512, 1024);
const parameter cpu_group_size_parameter = PARAMETER("group_size", 1, 4, 16, 64);
const parameter width_parameter = PARAMETER("width", 1, 2, 4, 8, 16);
const parameter cpu_width_parameter = PARAMETER("width", 4, 8, 16);
const parameter gpu_width_parameter = PARAMETER("width", 1, 2, 4, 8);
const parameter streaming_parameter = PARAMETER("streaming", 0, 1);
const parameter prefetch_parameter = PARAMETER("prefetch", 0, 1);
const parameter items_per_core_parameter = PARAMETER("items_per_core", 1, 2, 4, 8);
const parameter groups_per_unit_parameter = PARAMETER("groups_per_unit", 1, 2, 4, 8, 16);
const parameter gpu_group_size_parameter = PARAMETER("group_size", 32, 64, 128, 256);

int suggest_group_size(const target *on) {
    return (int)power_of_two_below(smaller(on->max_group_size, on->is_cpu ? 64 : 256));
}

bool has_wide_intel_engines(const target *on) {
    int64_t design = text_version(on->architecture);
    return on->vendor == INTEL && (design == VERSION(12, 60) || design >= VERSION(20, 0));
}

int64_t core_count(const target *on) {
    if (on->vendor != INTEL || on->is_cpu)
        return on->compute_units;
    return divide_up(on->compute_units, has_wide_intel_engines(on) ? 8 : 16);
}

bool suggest_plain(const problem *p, const target *on, int64_t *values) {
    (void)p;
    values[0] = suggest_group_size(on);
    return true;
}

int64_t suggest_width(const problem *p, const target *on) {
    int tensor = dtype_is_block(problem_primary(p)->dtype) ? main_output(p->op) : p->op->primary;
    return on->is_cpu ? on->vector_width : 16 / dtype_size(p->tensors[tensor].dtype);
}

int64_t parts_that_fit(int64_t wanted, int64_t part_bytes, int64_t free_bytes) {
    return larger(smaller(wanted, free_bytes / part_bytes), 1);
}

int main_output(const descriptor *op) {
    int t = 0;
    while (!(op->tensors[t].role & OUTPUT))
        t++;
    return t;
}

bool suggest_streaming(const problem *p, const target *on) {
    int output = main_output(p->op);
    bool in_place = p->op->tensors[output].role == IN_PLACE || p->same_as[output];
    return on->is_cpu && !in_place && problem_traffic(p) > (double)on->cache_bytes;
}

bool suggest_row_streaming(const problem *p, const target *on) {
    enum { LONG_ROW = 8192 };
    int64_t columns = p->layout.columns;
    return suggest_streaming(p, on) &&
           (columns >= LONG_ROW || (columns % 16 == 0 && layout_row_alignment(p) == 16));
}

int64_t suggest_per_item(const target *on, int64_t tasks, int64_t elements) {
    enum { LEAST_ELEMENTS = 4096, MOST_ELEMENTS = 65536, ITEMS_PER_CORE = 4 };
    elements = larger(elements, 1);
    return clamped(tasks / (ITEMS_PER_CORE * on->compute_units),
                   divide_up(LEAST_ELEMENTS, elements), divide_up(MOST_ELEMENTS, elements));
}

void launch_streaming(launch *step, const problem *p, bool wanted) {
    bool dense = layout_spacing(&p->layout, main_output(p->op), INNER_COLUMN) == DENSE;
    // Streaming moves the vectors to where the output is aligned, but a block's may not move.
    for (EACH_PRESENT(t, p))
        wanted &= !dtype_is_block(p->tensors[t].dtype) || layout_row_alignment(p) == 16;
    launch_define(step, "STREAMING", wanted && dense);
}
