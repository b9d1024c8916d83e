// For scalars that hold an ocellus_unary_function. Their kernels include cl/math/functions.cl.
#pragma once

#include "ops/common/operator.h"

extern const char *const unary_words[OCELLUS_UNARY_NEGATE + 1];

enum { ACTIVATIONS = VALUES_FROM(OCELLUS_UNARY_RELU, OCELLUS_UNARY_HARD_SWISH) };

#define SELECTS_UNARY(values) SELECTS(unary_words, values), .macro = "FUNCTION"

// The rest of a scalar field that is an epilogue's activation.
#define IS_ACTIVATION                                                                              \
    INTEGER, .words = unary_words, .word_count = COUNT_OF(unary_words),                            \
             .allowed = BIT(OCELLUS_UNARY_NONE) | ACTIVATIONS, .macro = "FUNCTION"
