// A problem's one text form, such as "layer_norm x=f32:4096x768 weight bias". docs/tuner.md has the
// grammar.
#pragma once

#include "base/text.h"
#include "runtime/problem/problem.h"

// The longest line that is parsed, in bytes. Every line that problem_text writes is shorter.
enum { MAX_PROBLEM_LENGTH = TEXT_CAPACITY - 1 };

// May stand for a tensor's strides.
#define CHANNELS_LAST_WORD "channels_last"

// Names the constant tensors, as a field would.
#define CONSTANT_WORD "constant"

// The names of the fields of an ocellus_rng, in its order.
enum { RNG_FIELDS = 3 };
extern const char *const rng_field_names[RNG_FIELDS];

// The shortest line that parses back to the problem.
text problem_text(const problem *p);

// Parses and prepares a problem of one of the operators in `ops`, which ends with NULL.
ocellus_status problem_parse(const char *line, const descriptor *const *ops, problem *p);
