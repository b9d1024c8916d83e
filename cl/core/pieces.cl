// A piece is 16 bytes of a float tensor, which is the most that a GPU's work-item loads at once. It
// stays as it is stored until it is used: that takes fewer registers, and a conversion would make
// the work-item wait for each load before it starts the next.
//
// The host defines IN_PIECES, with a bit for each tensor whose runs are whole, aligned pieces. The
// others are loaded an element at a time.
#include "cl/core/strided.cl"

#ifdef IN_PIECES
typedef uint4 piece;

enum { LONGEST_PIECE = sizeof(piece) / sizeof(ushort) };

// Blocks are decoded into pieces of f32.
INLINE bool has_f32_pieces(int tensor) {
    return type_of(tensor) == OCELLUS_F32 || IS_BLOCK_TYPE(type_of(tensor));
}

INLINE int piece_length(int tensor) {
    return has_f32_pieces(tensor) ? 4 : LONGEST_PIECE;
}

#define EACH_ELEMENT(i, tensor) EACH(i, LONGEST_PIECE) if (i < piece_length(tensor))

// Joins the bits of single elements.
INLINE piece piece_of(int tensor, const uint *each) {
    if (has_f32_pieces(tensor))
        return (piece)(each[0], each[1], each[2], each[3]);
    piece odd = (piece)(each[1], each[3], each[5], each[7]);
    return (piece)(each[0], each[2], each[4], each[6]) | odd << 16;
}

// The first `count` elements that lie `step` apart, and zeros after them.
INLINE piece load_piece(int tensor, global const char *start, index step, index count) {
    if ((IN_PIECES >> tensor) & 1)
        return count > 0 ? *(global const piece *)start : (piece)(0);
    uint each[LONGEST_PIECE];
    EACH_ELEMENT(i, tensor) {
        each[i] = i < count ? load_one(size_of(tensor), ahead(start, tensor, i * step)) : 0;
    }
    return piece_of(tensor, each);
}

INLINE float element_of(int tensor, piece from, int i) {
    int place = has_f32_pieces(tensor) ? i : i / 2;
    uint word = place == 0 ? from.x : place == 1 ? from.y : place == 2 ? from.z : from.w;
    return has_f32_pieces(tensor) ? as_float(word) : half_of_word(type_of(tensor), word, i % 2);
}

// Adding 1 to an exponent carries into the sign's place only if all its bits are set.
INLINE bool is_all_finite(int tensor, piece from) {
    int type = type_of(tensor);
    uint exponents = type == OCELLUS_F16    ? 0x7C007C00U
                     : type == OCELLUS_BF16 ? 0x7F807F80U
                                            : 0x7F800000U;
    piece raised = (from & exponents) + (exponents & ~(exponents << 1));
    return ((raised.x | raised.y | raised.z | raised.w) & (exponents << 1) & ~exponents) == 0;
}
#endif
