#include "ops/families/local_tiles.h"

#include "runtime/tensor/dtype.h"

const unit lone_item_unit = {NULL, 1, 4, 4, 4};

static bool has_dpas(const target *on) {
    return target_has_extension(on, "cl_intel_subgroup_matrix_multiply_accumulate");
}

// The lone work-item, if the target has no matrix unit that a kernel knows.
static const unit *best_unit_of(const target *on) {
    static const unit mma = {"NVIDIA_MMA", 32, 16, 8, 2};
    static const unit wmma = {"AMD_WMMA", 32, 16, 16, 1};
    static const unit narrow_dpas = {"INTEL_DPAS", 8, 8, 8, 1};
    static const unit wide_dpas = {"INTEL_DPAS", 16, 8, 16, 1};
    if (on->vendor == NVIDIA && text_version(on->architecture) >= VERSION(80, 0))
        return &mma;
    // Only AMD's own driver has the compiler's built-in, and only it has this extension.
    if (target_has_extension(on, "cl_amd_device_attribute_query") &&
        text_contains(on->architecture, "gfx11") && on->simd_width == 32)
        return &wmma;
    if (!has_dpas(on))
        return &lone_item_unit;
    return has_wide_intel_engines(on) ? &wide_dpas : &narrow_dpas;
}

static bool has_matrix_unit(const target *on) {
    return best_unit_of(on) != &lone_item_unit;
}

const requirement needs_matrix_unit = {"a matrix unit", has_matrix_unit};

tiling matrix_tiling(const target *on, int64_t group_size, int64_t height, int64_t width,
                     int64_t depth) {
    tiling t = {best_unit_of(on), group_size, 1, height, width, depth};
    int64_t across = group_size / t.unit->items;
    while (across > 1 && height / t.down > t.unit->height && height / t.down > 2 * width / across) {
        t.down *= 2;
        across /= 2;
    }
    t.width = tiling_columns(&t, width);
    return t;
}

int64_t tiling_columns(const tiling *t, int64_t columns) {
    return WHOLE_BLOCKS(columns, t->group_size / t->unit->items / t->down * t->unit->width);
}

int64_t tile_bytes(const tiling *t, int64_t lines, int64_t depth) {
    return TILE_BYTES(lines, depth, t->unit == &lone_item_unit ? 4 : 2);
}

int64_t staged_bytes(const tiling *t, int64_t lines) {
    return larger(tile_bytes(t, t->height, t->depth) + tile_bytes(t, t->width, t->depth),
                  tile_bytes(t, lines, t->depth));
}

bool can_hold_tile(const tiling *t, const problem *p, int tensor, int64_t lines) {
    return lines * t->depth <= MOST_PIECES * t->group_size * piece_length(p, tensor);
}

// NVIDIA's and AMD's work-items can have 255 registers. Intel's have 128, unless those are doubled,
// and no more is assumed of any other GPU.
int64_t most_sums(const target *on) {
    return on->vendor == NVIDIA || on->vendor == AMD || has_dpas(on) ? 64 : 32;
}

void launch_many_registers(launch *step, const target *on) {
    // The request is an annotation, which makes PoCL 3.1 corrupt its heap.
    if (has_dpas(on) && !on->is_modelled)
        launch_define(step, "DOUBLE_REGISTERS", 1);
}

launch *launch_tiles(plan *out, const char *kernel, int64_t groups, const tiling *t,
                     bool is_relaxed) {
    launch *step =
        plan_launch(out, kernel, items_of_teams(groups, t->group_size), (int)t->group_size);
    if (t->unit->macro) {
        launch_define(step, t->unit->macro, 1);
        launch_define(step, "UNIT_IS_MODELLED", out->target->is_modelled);
    }
    launch_define(step, "UNIT_ITEMS", t->unit->items);
    launch_define(step, "UNIT_HEIGHT", t->unit->height);
    launch_define(step, "UNIT_WIDTH", t->unit->width);
    launch_define(step, "DOWN", t->down);
    launch_define(step, "TILE_HEIGHT", t->height);
    launch_define(step, "TILE_WIDTH", t->width);
    launch_define(step, "TILE_DEPTH", t->depth);
    launch_define(step, "RELAXED", is_relaxed);
    return step;
}

int64_t piece_length(const problem *p, int tensor) {
    ocellus_dtype dtype = p->tensors[tensor].dtype;
    return PIECE_BYTES / dtype_size(dtype_is_block(dtype) ? OCELLUS_F32 : dtype);
}

unsigned in_pieces(const problem *p, int tensor, int slot, int64_t length) {
    const layout *space = &p->layout;
    int64_t elements = length;
    for (int other = 0; other < LAYOUT_SLOTS; other++)
        elements |= other == slot ? 0 : space->stride[tensor][other];
    bool is_aligned = (space->offset[tensor] | p->misalignment[tensor]) % PIECE_BYTES == 0 &&
                      elements % piece_length(p, tensor) == 0;
    return is_aligned && space->stride[tensor][slot] == 1 ? BIT(tensor) : 0;
}
