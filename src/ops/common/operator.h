// What every operator's host file needs.
#pragma once

#include "base/error.h"
#include "base/sized_struct.h"
#include "runtime/dispatch.h"
#include "runtime/tensor/dtype.h"
#include "runtime/tensor/geometry.h"

#include <ocellus/ocellus.h>

enum {
    ONLY_F32 = BIT(OCELLUS_F32),
    ONLY_U8 = BIT(OCELLUS_U8),
    ANY_FLOAT = PRIMARY_TYPE | FLOAT_TYPES, // The primary tensor's type is the default.
    INDEX_TYPES = BIT(OCELLUS_I32) | BIT(OCELLUS_I64),
};

// The rest of a scalar field that selects among `names`, and of one that is 0 or 1.
#define SELECTS(names, values)                                                                     \
    INTEGER, .keyed = true, .words = (names), .word_count = COUNT_OF(names), .allowed = (values)
#define IS_FLAG SELECTS(flag_words, BIT(0) | BIT(1))
#define VALUES_FROM(first, last) (BIT((last) + 1) - BIT(first))
extern const char *const flag_words[2];

// The same for an ocellus_precision.
#define IS_PRECISION SELECTS(precision_words, BIT(0) | BIT(1))
extern const char *const precision_words[OCELLUS_PRECISION_RELAXED + 1];

// The varying axes of an operator on images.
extern const varying_axis batch_of_images[];

// Refuses a tensor whose type is not among `types`, which `other` has decided.
ocellus_status require_type(const problem *p, int tensor, unsigned types, int other);

// For weights and caches: the primary tensor's type, or any float beside f32.
ocellus_status require_primary_type_or_narrower(const problem *p, int tensor);

ocellus_status require_an_axis(const problem *p, int tensor);

// Refuses a scalar unless `holds`, with "NAME is VALUE, but must be RULE".
ocellus_status require_scalar(const problem *p, int scalar, bool holds, const char *rule);

// Refuses a finite scalar that would be infinite as an f32.
ocellus_status require_fits_f32(const problem *p, int scalar);

ocellus_status require_finite(const problem *p, int scalar);
ocellus_status require_finite_and_not_negative(const problem *p, int scalar);

// Refuses a tensor, if it is present, whose type does not hold every number below `count`.
ocellus_status require_holds_indices(const problem *p, int tensor, int64_t count);

// For a scalar that names one of the primary tensor's axes, from the end if it is negative.
ocellus_status require_axis(const problem *p, int scalar);
int axis_of(const problem *p, int scalar);

// The parts of a descriptor that follow from the operator's name, for a file that has defined
// args_type. `last` is the last field of the struct's first release.
// NOLINTBEGIN(bugprone-macro-parentheses): an initializer cannot be put in parentheses.
#define DESCRIBE(op, initializer, last)                                                            \
    .name = #op, .defaults = &(const args_type)initializer,                                        \
    .first_size = SIZE_THROUGH(args_type, last)
// NOLINTEND(bugprone-macro-parentheses)
