#include "runtime/store/store.h"

#include "runtime/plan/plan.h"
#include "runtime/store/choice_groups.h"

#include <stdlib.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

// By size, so that the order means something to people.
static int compare_keys(const void *left, const void *right) {
    const signature *a = &((const store_record *)left)->key;
    const signature *b = &((const store_record *)right)->key;
    int order[] = {COMPARE(a->columns, b->columns), COMPARE(a->rows, b->rows),
                   COMPARE(a->kind, b->kind), COMPARE(a->detail, b->detail),
                   COMPARE(a->alignment, b->alignment)};
    for (int i = 0; i < COUNT_OF(order); i++)
        if (order[i] != 0)
            return order[i];
    for (int i = 0; i < MAX_OWN_SIZES; i++)
        if (a->sizes[i] != b->sizes[i])
            return COMPARE(a->sizes[i], b->sizes[i]);
    return 0;
}

// Of the records for one signature, the one that calls should take comes first.
static int compare_records(const void *left, const void *right) {
    const stored_choice *a = &((const store_record *)left)->stored;
    const stored_choice *b = &((const store_record *)right)->stored;
    int order = compare_keys(left, right);
    if (order == 0)
        order = COMPARE(a->stale != NULL, b->stale != NULL);
    if (order == 0)
        order =
            COMPARE(((const store_record *)left)->source, ((const store_record *)right)->source);
    if (order == 0)
        order = COMPARE(a->is_older, b->is_older);
    return order != 0 ? order : COMPARE(b->saved_at, a->saved_at);
}

// `ends` has the number of entries up to the last of each source.
static void fill_records(const store *choices, operator_records *of_op, const size_t *ends,
                         plan *spare) {
    const descriptor *ops[] = {of_op->op, NULL};
    int count = 0;
    for (size_t i = 0; i < json_array_size(of_op->entries); i++) {
        json_t *entry = json_array_get(of_op->entries, i);
        problem p;
        store_record *record = &of_op->records[count];
        if (choice_entry_read(entry, 0, ops, &p, &record->stored) != OCELLUS_OK) {
            log_line(choices->log, OCELLUS_LOG_WARNING, "ignoring the stored choice for %s: %s",
                     string_at(entry, "problem"), ocellus_last_error());
            continue;
        }
        if (choices->target &&
            stored_choice_is_superseded(&record->stored, &p, choices->target, spare))
            record->stored.stale = "the guess is now a variant that is newer than it";
        record->key = signature_of(&p);
        for (record->source = OWN_TUNING; i >= ends[record->source];)
            record->source++;
        count++;
    }
    qsort(of_op->records, (size_t)count, sizeof of_op->records[0], compare_records);
    for (int i = 0; i < count; i++)
        if (i == 0 || !signature_equal(&of_op->records[i].key, &of_op->records[i - 1].key))
            of_op->records[of_op->count++] = of_op->records[i];
}

static void warn_of_stale(const store *choices, const operator_records *of_op) {
    int stale = 0;
    for (int i = 0; i < of_op->count; i++)
        stale += of_op->records[i].stored.stale != NULL;
    if (stale > 0)
        log_line(choices->log, OCELLUS_LOG_WARNING,
                 "%s has stale choices (%d), from another version; run ocellus-autotune tune again",
                 of_op->op->name, stale);
}

const operator_records *store_records_of(store *choices, const descriptor *op) {
    for (const operator_records *of_op = choices->operators; of_op; of_op = of_op->next)
        if (of_op->op == op)
            return of_op;
    text prefix = {0};
    text_add(&prefix, "%s ", op->name);
    json_t *entries = json_array();
    size_t ends[CHOICE_SOURCES];
    for (int source = 0; source < CHOICE_SOURCES; source++) {
        json_t *more = choice_groups_entries(choices->groups[source], prefix.chars);
        json_array_extend(entries, more);
        json_decref(more);
        ends[source] = json_array_size(entries);
    }
    operator_records *of_op =
        malloc(sizeof *of_op + json_array_size(entries) * sizeof(store_record));
    plan *spare = malloc(sizeof *spare); // The caller may have one on its stack already.
    if (!of_op || !spare) {
        free(of_op);
        free(spare);
        json_decref(entries);
        return NULL;
    }
    *of_op = (operator_records){.next = choices->operators, .op = op, .entries = entries};
    fill_records(choices, of_op, ends, spare);
    free(spare);
    warn_of_stale(choices, of_op);
    choices->operators = of_op;
    return of_op;
}

const store_record *store_find_exact(store *choices, const descriptor *op, const signature *key) {
    const operator_records *of_op = store_records_of(choices, op);
    return of_op ? bsearch(&(store_record){.key = *key}, of_op->records, (size_t)of_op->count,
                           sizeof of_op->records[0], compare_keys)
                 : NULL;
}

const store_record *store_find(store *choices, const descriptor *op, const signature *key,
                               double reach) {
    const store_record *nearest = store_find_exact(choices, op, key);
    if (nearest && !nearest->stored.stale)
        return nearest;
    nearest = NULL;
    const operator_records *of_op = store_records_of(choices, op);
    for (int i = 0; of_op && i < of_op->count; i++) {
        const store_record *record = &of_op->records[i];
        double distance = signature_distance(&record->key, key);
        if (distance <= reach && !record->stored.stale) {
            reach = distance;
            nearest = record;
        }
    }
    return nearest;
}

void store_forget_own(store *choices) {
    while (choices->operators) {
        operator_records *of_op = choices->operators;
        choices->operators = of_op->next;
        json_decref(of_op->entries);
        free(of_op);
    }
    json_decref(choices->groups[OWN_TUNING]);
    choices->groups[OWN_TUNING] = NULL;
}

void store_release(store *choices) {
    store_forget_own(choices);
    for (int source = 0; source < CHOICE_SOURCES; source++) {
        json_decref(choices->groups[source]);
        choices->groups[source] = NULL;
    }
}
