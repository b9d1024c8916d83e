// The host's half of cl/families/local_tiles/, and of cl/core/pieces.cl.
#pragma once

#include "cl/families/local_tiles/local_tiles.h"
#include "ops/families/tunables.h"

enum { PIECE_BYTES = 16 };

// What multiplies one block of a product: a vendor's matrix unit, or a lone work-item.
typedef struct unit {
    const char *macro;
    int items;         // Of the sub-group.
    int height, width; // Of the block.
    int lanes;         // The adjacent columns that one work-item has.
} unit;

extern const unit lone_item_unit;

// How a work-group covers a product.
typedef struct tiling {
    const unit *unit;
    int64_t group_size;
    int64_t down; // The sub-groups that stand one above another.
    int64_t height, width, depth;
} tiling;

extern const requirement needs_matrix_unit;

// A tiling for the target's matrix unit. It is at least this large, and gives each sub-group a part
// that is about square.
tiling matrix_tiling(const target *on, int64_t group_size, int64_t height, int64_t width,
                     int64_t depth);

// The columns, rounded up to what the tiling covers.
int64_t tiling_columns(const tiling *t, int64_t columns);

// The local memory of a tile.
int64_t tile_bytes(const tiling *t, int64_t lines, int64_t depth);

// The local memory through which attention's operands pass: a pair of tiles, or one of so many
// lines.
int64_t staged_bytes(const tiling *t, int64_t lines);

// Whether the work-items can hold a tile of this tensor on its way to local memory.
bool can_hold_tile(const tiling *t, const problem *p, int tensor, int64_t lines);

// The f32 sums that a work-item can keep in registers beside its operands.
int64_t most_sums(const target *on);

// For a kernel that needs more than 128 registers. It asks for them where a device must be asked.
void launch_many_registers(launch *step, const target *on);

// The caller defines the vectors, which have the unit's lanes.
launch *launch_tiles(plan *out, const char *kernel, int64_t groups, const tiling *t,
                     bool is_relaxed);

int64_t piece_length(const problem *p, int tensor);

// A tensor's bit of IN_PIECES, if a kernel reads it in runs of `length` along this slot.
unsigned in_pieces(const problem *p, int tensor, int slot, int64_t length);
