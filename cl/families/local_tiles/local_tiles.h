// The sizes of tiles in local memory, for the host and for local_tiles.cl.
#pragma once

// The most pieces of one tile that a work-item holds on their way to local memory.
enum { MOST_PIECES = 8 };

// Each run of a tile is padded by 16 bytes, so that neighbouring runs start in different banks.
// Factors of 4 bytes always run across the lines. Those of 2 may run along the depth instead.
#define TILE_BYTES(lines, depth, factor_bytes)                                                     \
    ((lines) * (depth) * (factor_bytes) +                                                          \
     16 * ((factor_bytes) == 2 && (lines) > (depth) ? (lines) : (depth)))

// The columns, rounded up so that each work-item of a row has equally many. `stride` is the
// columns from one of a work-item's blocks to its next.
#define WHOLE_BLOCKS(columns, stride) (((columns) + (stride)-1) / (stride) * (stride))
