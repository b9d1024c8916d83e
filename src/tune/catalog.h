// Everything that the utility knows of operators. Outside src/tune/cases/, it names only one
// operator: the copy that it measures against.
#pragma once

#include "reference/reference.h"
#include "runtime/problem/problem.h"

// The lists have problem lines, and end with NULL.
typedef struct case_table {
    const char *const *checks;     // Small and awkward, for `check` and the tests.
    const char *const *benchmarks; // As large as real ones, for `tune` and `bench`.
} case_table;

#define LINES(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct catalog_entry {
    const descriptor *op;
    const reference *reference;
    const case_table *cases;
} catalog_entry;

// Both end with NULL, and are in the same order. A test links its own in their place.
extern const catalog_entry catalog[];
extern const descriptor *const catalog_ops[];

static inline const catalog_entry *catalog_entry_of(const descriptor *op) {
    const catalog_entry *entry = catalog;
    while (entry->op != op)
        entry++;
    return entry;
}
