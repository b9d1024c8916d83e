// The sizes of GGUF's block types. cl/core/blocks.cl has what is in a block.
#pragma once

// A sub-block is the values that all formats treat together. A block has one, or eight.
enum { SUB_BLOCK = 32 };

#define IS_BLOCK_TYPE(type) ((type) >= OCELLUS_Q4_0)

// The values in one element of any type.
#define BLOCK_LENGTH(type) ((type) >= OCELLUS_Q4_K ? 256 : IS_BLOCK_TYPE(type) ? 32 : 1)

#define BLOCK_BYTES(type)                                                                          \
    ((type) == OCELLUS_Q4_0   ? 18                                                                 \
     : (type) == OCELLUS_Q4_1 ? 20                                                                 \
     : (type) == OCELLUS_Q5_0 ? 22                                                                 \
     : (type) == OCELLUS_Q5_1 ? 24                                                                 \
     : (type) == OCELLUS_Q8_0 ? 34                                                                 \
     : (type) == OCELLUS_Q4_K ? 144                                                                \
     : (type) == OCELLUS_Q5_K ? 176                                                                \
                              : 210)
