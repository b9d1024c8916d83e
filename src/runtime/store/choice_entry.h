// One choice as it is stored in a file.
#pragma once

#include "runtime/json.h"
#include "runtime/plan/choice.h"
#include "runtime/problem/problem.h"

typedef struct stored_choice {
    json_t *entry; // Borrowed.
    choice choice;
    const char *stale;             // Why this build cannot use it, or NULL.
    bool is_older;                 // It was measured with another release's kernels.
    bool is_unfinished;            // Its search had candidates left.
    int generation;                // The newest generation of variants that its operator had then.
    int64_t saved_at;              // Microseconds since 1970.
    double seconds, guess_seconds; // 0 if unknown.
} stored_choice;

// Whether the guess for a problem is a variant that did not exist when the choice was stored. The
// choice has then never been measured against it, and gives way. `spare` is overwritten.
bool stored_choice_is_superseded(const stored_choice *stored, const problem *p, const target *on,
                                 plan *spare);

// A new entry with the present time, to which the caller adds what it measured.
json_t *choice_entry_create(const problem *p, const choice *c);

// Reads an entry whose problem is of one of `ops`. A stale one is read too. The flag JSON_STRICT
// refuses keys that a choice does not have.
ocellus_status choice_entry_read(json_t *entry, size_t flags, const descriptor *const *ops,
                                 problem *p, stored_choice *out);
