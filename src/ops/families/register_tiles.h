// The parameters of cl/families/register_tiles.cl, which come first in each variant that uses it.
#pragma once

#include "ops/families/tunables.h"

enum { TILE_WIDTH, TILE_ROWS, TILE_VECTORS, TILE_PARAMETERS };

extern const parameter tile_rows_parameter, tile_vectors_parameter;
#define REGISTER_TILE_PARAMETERS &cpu_width_parameter, &tile_rows_parameter, &tile_vectors_parameter

// The largest tile that the registers hold, and no wider than `lanes` need.
void suggest_register_tile(const target *on, int64_t lanes, int64_t *values);

// Attention multiplies the empty lanes of a last tile too, so this takes narrower tiles where a
// wide one would be half empty.
void suggest_attention_tile(const target *on, int64_t length, int64_t *values);

int64_t register_tile_lanes(const int *values);
void launch_register_tile(launch *step, const int *values);
