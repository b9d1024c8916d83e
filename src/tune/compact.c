#include "tune/compact.h"

#include "base/error.h"
#include "platform/files.h"
#include "platform/folders.h"
#include "runtime/store/choice_groups.h"

#include <string.h>

// Entries are compared as text, so those of operators that this version lacks are kept too. So are
// those for another kernel, which another version that shares the folder may be using.
static json_t *latest_entries(const json_t *entries, bool each_choice) {
    json_t *latest = json_object();
    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_t *entry = json_array_get(entries, i);
        json_t *key = json_sprintf("%s\n%s\n%s", string_at(entry, "kernel"),
                                   each_choice ? string_at(entry, "choice") : "",
                                   string_at(entry, "problem"));
        const json_t *other = json_object_get(latest, json_string_value(key));
        int failed = 0;
        if (!other || integer_at(entry, "saved_at") >= integer_at(other, "saved_at"))
            failed = json_object_set(latest, json_string_value(key), entry);
        json_decref(key);
        if (failed) {
            json_decref(latest);
            return NULL;
        }
    }
    json_t *kept = json_array();
    const char *key = NULL;
    json_t *entry = NULL;
    json_object_foreach(latest, key, entry) {
        if (json_array_append(kept, entry) != 0) {
            json_decref(kept);
            kept = NULL;
        }
    }
    json_decref(latest);
    return kept;
}

static json_t *latest_trials(json_t *trials) {
    return latest_entries(trials, true);
}

static json_t *latest_choices(json_t *groups) {
    json_t *entries = choice_groups_entries(groups, "");
    json_t *latest = entries ? latest_entries(entries, false) : NULL;
    json_t *kept = choice_groups_of(latest);
    json_decref(latest);
    json_decref(entries);
    return kept;
}

// The new file is whole before any old one goes, and only those that were read into it go.
static ocellus_status compact(const collection *files, json_t *(*latest)(json_t *all)) {
    json_t *paths = json_array();
    json_t *entries = collection_read(files, paths);
    ocellus_status status = OCELLUS_OK;
    if (json_array_size(paths) > 1) {
        json_t *kept = latest(entries);
        status = kept ? collection_add(files, kept, NULL) : NO_HOST_MEMORY();
        json_decref(kept);
        for (size_t i = 0; status == OCELLUS_OK && i < json_array_size(paths); i++)
            file_remove(json_string_value(json_array_get(paths, i)));
    }
    json_decref(entries);
    json_decref(paths);
    return status;
}

static void remove_partial_files(const char *folder) {
    folder_listing files;
    folder_list(folder, &files);
    for (int i = 0; i < files.count; i++) {
        text path = path_join(folder, listing_name(&files, i));
        if (strncmp(listing_name(&files, i), PARTIAL_PREFIX, strlen(PARTIAL_PREFIX)) == 0 &&
            file_age_seconds(path.chars) > ABANDONED_SECONDS)
            file_remove(path.chars);
    }
    listing_release(&files);
}

ocellus_status compact_collections(const ocellus_context *ctx) {
    static const char *const folders[] = {"choices", "trials", "barred", "binaries"};
    for (int i = 0; i < COUNT_OF(folders); i++)
        remove_partial_files(path_join(ctx->folder.chars, folders[i]).chars);
    // Whoever read these files first has already said what is wrong with them.
    static const logger silent = {0};
    collection choices = context_collection(ctx, "choices");
    collection trials = context_collection(ctx, "trials");
    choices.log = trials.log = &silent;
    TRY(compact(&choices, latest_choices));
    return compact(&trials, latest_trials);
}
