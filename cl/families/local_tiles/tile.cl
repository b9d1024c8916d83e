// A tile is some steps of a product's depth for some lines, which are rows of the left operand or
// columns of the right one. It lies in local memory as factors: f32, or 16 bits for a matrix unit,
// in which case the operator defines FACTOR_TYPE.
#include "cl/core/pieces.cl"
#include "cl/families/local_tiles/local_tiles.h"

#ifdef TILE_DEPTH
#define HAS_MATRIX_UNIT (UNIT_ITEMS > 1)

#if HAS_MATRIX_UNIT
typedef ushort factor;

// Rounds to the nearest, except that a finite number stays finite in bf16.
INLINE factor to_factor(float value) {
    if (FACTOR_TYPE == OCELLUS_F16)
        return first_lane(to_halves((floats)(value)));
    bool would_overflow = fabs(value) > 0x1.FEp127F;
    return (factor)(would_overflow ? as_uint(value) >> 16
                                   : first_lane(encode(OCELLUS_BF16, (floats)(value))));
}

INLINE float from_factor(factor stored) {
    return half_of_word(FACTOR_TYPE, stored, 0);
}
#else
typedef float factor;
#define to_factor(value) (value)
#define from_factor(stored) (stored)
#endif

// For declaring local memory, which is done in pieces to align it.
#define TILE_PIECES(lines, depth) (TILE_BYTES(lines, depth, (int)sizeof(factor)) / 16)

typedef struct {
    local factor *start;
    int lines, depth;
    bool along_depth; // Whether its source in global memory runs that way, or across the lines.
} tile;

// A matrix unit's factors lie as in global memory, so that whole pieces are copied. f32 factors
// always run across the lines, so that a work-item reads one step of four lines as a vector.
INLINE local factor *factor_at(tile in, int line, int k) {
    int padding = (int)(sizeof(piece) / sizeof(factor));
    return in.start + (HAS_MATRIX_UNIT && in.along_depth ? line * (in.depth + padding) + k
                                                         : k * (in.lines + padding) + line);
}

// Where a work-group's tiles come from. Beyond `lines` and `depth` they get zeros.
typedef struct {
    int tensor;
    global const char *start;
    index line_step, depth_step;
    index lines, depth;
} operand;

// Neighbouring work-items take neighbouring pieces of a run. But of blocks, one work-item takes
// neighbouring pieces, since those share their scale.
#define EACH_PIECE(i, tensor, to) EACH(i, MOST_PIECES) if (has_piece(tensor, to, i))

INLINE bool has_piece(int tensor, tile to, int i) {
    int left = to.lines * to.depth / piece_length(tensor) - i * GROUP_SIZE;
    return left >= GROUP_SIZE || (left > 0 && (int)get_local_id(0) < left);
}

// The line and the depth of the first element of this work-item's i-th piece.
INLINE int2 place_of_piece(int tensor, tile to, int i) {
    uint per_run = (uint)((to.along_depth ? to.depth : to.lines) / piece_length(tensor));
    uint number = (uint)(i * GROUP_SIZE) + (uint)get_local_id(0) % GROUP_SIZE;
    if (IS_BLOCK_TYPE(type_of(tensor)))
        number = (uint)get_local_id(0) % GROUP_SIZE * max(to.lines * per_run / GROUP_SIZE, 1U) + i;
    int run = (int)(number / per_run);
    int along = (int)(number % per_run) * piece_length(tensor);
    return to.along_depth ? (int2)(run, along) : (int2)(along, run);
}

// Starts loading the tile that begins at this depth into `held`.
INLINE void load_tile(operand from, index first, tile to, piece *held) {
    EACH_PIECE(i, from.tensor, to) {
        int2 place = place_of_piece(from.tensor, to, i);
        index lines = from.lines - place.x;
        index depth = from.depth - first - place.y;
        global const char *start =
            ahead(ahead(from.start, from.tensor, first * from.depth_step), from.tensor,
                  place.x * from.line_step + place.y * from.depth_step);
        held[i] = to.along_depth
                      ? load_piece(from.tensor, start, from.depth_step, lines > 0 ? depth : 0)
                      : load_piece(from.tensor, start, from.line_step, depth > 0 ? lines : 0);
    }
}

INLINE void stage_piece(int tensor, piece held, float scale, tile to, int2 place) {
    local factor *first = factor_at(to, place.x, place.y);
#if HAS_MATRIX_UNIT
    if (type_of(tensor) == FACTOR_TYPE) {
        *(local piece *)first = held;
        return;
    }
#endif
    factor each[LONGEST_PIECE];
    EACH_ELEMENT(i, tensor) {
        each[i] = to_factor(scale * element_of(tensor, held, i));
    }
    EACH_ELEMENT(i, tensor) {
        if (HAS_MATRIX_UNIT)
            first[i] = each[i];
        else if (to.along_depth)
            *factor_at(to, place.x, place.y + i) = each[i];
        else if (i % 4 == 3)
            *(local float4 *)(first + i - 3) =
                (float4)(each[i - 3], each[i - 2], each[i - 1], each[i]);
    }
}

// Stores what load_tile loaded. For a matrix unit, the scale must be 1.
INLINE void stage_tile(int tensor, const piece *held, float scale, tile to) {
    EACH_PIECE(i, tensor, to) {
        stage_piece(tensor, held[i], scale, to, place_of_piece(tensor, to, i));
    }
}
#endif
