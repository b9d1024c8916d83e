#include "tune/journal.h"

#include "base/error.h"
#include "platform/files.h"
#include "runtime/dispatch.h"
#include "runtime/problem/problem_text.h"
#include "runtime/store/choice_groups.h"
#include "tune/catalog.h"

#include <math.h>
#include <stdlib.h>

typedef ocellus_status file_writer(const collection *to, json_t *entries, text *path);

// Takes over the entry.
static ocellus_status add_entry(const ocellus_context *ctx, const char *name, file_writer *add,
                                json_t *entry) {
    collection to = context_collection(ctx, name);
    json_t *entries = json_pack("[o]", entry);
    ocellus_status status = entries ? add(&to, entries, NULL) : NO_HOST_MEMORY();
    json_decref(entries);
    return status;
}

// Both take over the entry, and give it back with the key, or give NULL if memory ran out.
static json_t *with_value(json_t *entry, const char *key, json_t *value) {
    return whole_or_null(entry, json_object_set_new(entry, key, value) != 0);
}

static json_t *with_time_if_known(json_t *entry, const char *key, double seconds) {
    return is_known_figure(seconds) ? with_value(entry, key, json_real(seconds)) : entry;
}

ocellus_status journal_check_writable(const ocellus_context *ctx) {
    if (ctx->folder.length == 0)
        return INVALID("there is no cache folder; set OCELLUS_CACHE_DIR");
    collection choices = context_collection(ctx, "choices");
    json_t *none = json_array();
    text path;
    ocellus_status status = collection_add(&choices, none, &path);
    json_decref(none);
    if (status == OCELLUS_OK)
        file_remove(path.chars);
    return status;
}

ocellus_status journal_add_trial(const ocellus_context *ctx, const job *j, const choice *c,
                                 double seconds, const char *failure, double time_limit) {
    json_t *entry = choice_entry_create(j->search.problem, c);
    entry = with_time_if_known(entry, "seconds", seconds);
    entry = with_time_if_known(entry, "copy_seconds", j->copy_seconds);
    entry = with_time_if_known(entry, "time_limit", time_limit);
    if (failure)
        entry = with_value(entry, "failure", json_ascii(failure));
    return add_entry(ctx, "trials", collection_add, entry);
}

ocellus_status journal_add_choice(const ocellus_context *ctx, const job *j) {
    json_t *entry = choice_entry_create(j->search.problem, &j->search.stored);
    entry = with_time_if_known(entry, "seconds", j->seconds);
    entry = with_time_if_known(entry, "guess_seconds", j->guess_seconds);
    if (search_is_unfinished(&j->search))
        entry = with_value(entry, "unfinished", json_true());
    return add_entry(ctx, "choices", choice_groups_add, entry);
}

ocellus_status journal_note_risk(const ocellus_context *ctx, json_t *entries, bool in_doubt,
                                 text *note) {
    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_t *entry = json_array_get(entries, i);
        json_t *failure = json_string("the program ended during its trial");
        if (json_object_set_new(entry, "failure", failure) != 0 ||
            (in_doubt && json_object_set_new(entry, "in_doubt", json_true()) != 0))
            return NO_HOST_MEMORY();
    }
    collection trials = context_collection(ctx, "trials");
    trials.is_provisional = true;
    return collection_add(&trials, entries, note);
}

void journal_end_risk(const text *note) {
    if (note->length > 0)
        file_remove(note->chars);
}

// Returns when the job's choice was stored, or 0 if none was measured with these kernels.
static int64_t recall_choice(ocellus_context *ctx, job *j) {
    plan steps;
    dispatch_foresee(ctx, j->search.problem, &steps);
    j->taken = steps.choice;
    const store_record *record = store_find_exact(&ctx->choices, j->search.problem->op, &j->key);
    if (!record || record->stored.stale)
        return 0;
    j->search.stored = record->stored.choice;
    j->search.stored_is_older = record->stored.is_older || record->source != OWN_TUNING;
    if (j->search.stored_is_older)
        return 0;
    j->seconds = record->stored.seconds;
    j->guess_seconds = record->stored.guess_seconds;
    return record->stored.saved_at;
}

static ocellus_status recall_trials(job *j, const json_t *entries, int64_t stored_at,
                                    double trial_limit) {
    j->settled = stored_at > 0;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_t *entry = json_array_get(entries, i);
        problem p;
        stored_choice tried;
        double time_limit = number_at(entry, "time_limit");
        if (choice_entry_read(entry, 0, catalog_ops, &p, &tried) != OCELLUS_OK || tried.stale ||
            tried.is_older || (time_limit > 0 && trial_limit >= 2 * time_limit))
            continue;
        if (flag_at(entry, "in_doubt")) {
            j->batch_is_in_doubt = true;
            j->guess_is_in_doubt |= choice_equal(&tried.choice, &j->search.guess);
            continue;
        }
        TRY(search_add(&j->search, &tried.choice, tried.seconds > 0 ? tried.seconds : INFINITY));
        j->settled &= tried.saved_at <= stored_at;
        j->copy_seconds = fmax(number_at(entry, "copy_seconds"), 0);
    }
    // An imported choice is newer than all trials, though they may show it wrong or slow here.
    const trial *own = j->settled ? search_find(&j->search, &j->search.stored) : NULL;
    const trial *guess = search_find(&j->search, &j->search.guess);
    j->settled = own && guess && isfinite(own->seconds) && own->seconds <= guess->seconds;
    if (j->settled)
        j->final_copy_seconds = j->seconds * j->copy_seconds / own->seconds;
    return OCELLUS_OK;
}

// From each problem's text to its trials, oldest first.
static json_t *read_trials(const ocellus_context *ctx) {
    collection trials = context_collection(ctx, "trials");
    json_t *entries = collection_read(&trials, NULL);
    json_t *by_problem = json_object();
    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_t *entry = json_array_get(entries, i);
        const char *line = string_at(entry, "problem");
        if (!json_object_get(by_problem, line))
            json_object_set_new(by_problem, line, json_array());
        json_t *own = json_object_get(by_problem, line);
        size_t place = json_array_size(own);
        while (place > 0 && integer_at(json_array_get(own, place - 1), "saved_at") >
                                integer_at(entry, "saved_at"))
            place--;
        json_array_insert(own, place, entry);
    }
    json_decref(entries);
    return by_problem;
}

ocellus_status journal_recall(ocellus_context *ctx, job *jobs, int count, bool fresh,
                              double trial_limit) {
    context_reload_choices(ctx);
    json_t *trials = fresh ? NULL : read_trials(ctx);
    ocellus_status status = OCELLUS_OK;
    for (job *j = jobs; j < jobs + count && status == OCELLUS_OK; j++)
        status = recall_trials(j, json_object_get(trials, problem_text(j->search.problem).chars),
                               recall_choice(ctx, j), trial_limit);
    json_decref(trials);
    return status;
}
