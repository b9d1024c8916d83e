// A device's stored choices in memory, and which of them a problem takes.
#pragma once

#include "base/log.h"
#include "runtime/problem/signature.h"
#include "runtime/store/choice_entry.h"

// Where choices come from. For one signature, a call takes that of the first.
typedef enum choice_source {
    OWN_TUNING,
    BUNDLED,
    BUNDLED_OTHER_DRIVER,
    CHOICE_SOURCES
} choice_source;

typedef struct store_record {
    signature key;
    choice_source source;
    stored_choice stored;
} store_record;

// One operator's choices, with one record for each signature.
typedef struct operator_records {
    struct operator_records *next;
    const descriptor *op;
    json_t *entries;
    int count;
    store_record records[];
} operator_records;

typedef struct store {
    json_t *groups[CHOICE_SOURCES]; // Of all files of each, or NULL for none.
    const logger *log;
    const target *target; // Whose guesses may supersede a choice, or NULL.
    // Filled on an operator's first lookup, since the runtime has no list of operators.
    operator_records *operators;
} store;

// Returns NULL if memory ran out.
const operator_records *store_records_of(store *choices, const descriptor *op);

// Beyond this many doublings, the guess knows more about a problem than another's choice does.
#define STORE_REACH 4.0

// The choice for this signature, even if it is stale, or NULL.
const store_record *store_find_exact(store *choices, const descriptor *op, const signature *key);

// The usable choice for this signature, or else for the nearest one within reach, or else NULL.
const store_record *store_find(store *choices, const descriptor *op, const signature *key,
                               double reach);

// Drops the user's own choices, so that they can be read again.
void store_forget_own(store *choices);

void store_release(store *choices);
