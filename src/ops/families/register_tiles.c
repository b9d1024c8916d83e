#include "ops/families/register_tiles.h"

const parameter tile_rows_parameter = PARAMETER("tile_rows", 4, 6, 8, 12);
const parameter tile_vectors_parameter = PARAMETER("tile_vectors", 1, 2, 3, 4);

// OpenCL does not tell how many registers there are. AVX has 16, and AVX-512 and NEON have 32.
void suggest_register_tile(const target *on, int64_t lanes, int64_t *values) {
    int64_t width = larger(on->vector_width, 4);
    int64_t most = width == 8 ? 2 : 4;
    values[TILE_WIDTH] = width;
    values[TILE_VECTORS] = clamped(power_of_two_above(divide_up(lanes, width)), 1, most);
    values[TILE_ROWS] = values[TILE_VECTORS] == most ? 6 : 8;
}

void suggest_attention_tile(const target *on, int64_t length, int64_t *values) {
    enum { NARROW = 32, LONG = 512 };
    bool pads_less = length > NARROW && length < LONG && divide_up(length, NARROW) % 2 == 1;
    suggest_register_tile(on, pads_less ? NARROW : length, values);
}

int64_t register_tile_lanes(const int *values) {
    return (int64_t)values[TILE_WIDTH] * values[TILE_VECTORS];
}

void launch_register_tile(launch *step, const int *values) {
    launch_define(step, "TILE_ROWS", values[TILE_ROWS]);
    launch_define(step, "TILE_VECTORS", values[TILE_VECTORS]);
}
