#include "runtime/store/choice_groups.h"

#include "base/error.h"
#include "runtime/store/choice_entry.h"

#include <stdlib.h>
#include <string.h>

// What a problem's array holds, in order. It ends early where the rest is unknown.
static const char *const figures[] = {"saved_at", "seconds", "guess_seconds"};

// `index` maps the keys and values that a group's entries have in common, as text, to the group's
// problems.
static bool add_to_group(json_t *groups, json_t *index, json_t *entry) {
    json_t *shared = json_copy(entry);
    json_t *own = json_array();
    // json_copy leaves out the keys that it has no memory for.
    bool failed = json_object_size(shared) != json_object_size(entry);
    json_object_del(shared, "problem");
    for (int i = 0; i < COUNT_OF(figures); i++) {
        json_t *figure = json_object_get(entry, figures[i]);
        if (figure && json_array_size(own) == (size_t)i)
            failed |= json_array_append(own, figure) != 0;
        json_object_del(shared, figures[i]);
    }
    char *key = json_text(shared, JSON_SORT_KEYS);
    if (key && !json_object_get(index, key) &&
        json_object_set_new(shared, "problems", json_object()) == 0 &&
        json_array_append(groups, shared) == 0)
        json_object_set(index, key, json_object_get(shared, "problems"));
    json_t *problems = json_object_get(index, key);
    free(key);
    json_decref(shared);
    return json_object_set_new(problems, string_at(entry, "problem"), own) == 0 && !failed;
}

json_t *choice_groups_of(const json_t *entries) {
    json_t *groups = json_array();
    json_t *index = json_object();
    bool failed = !entries;
    for (size_t i = 0; i < json_array_size(entries) && !failed; i++)
        failed = !add_to_group(groups, index, json_array_get(entries, i));
    json_decref(index);
    return whole_or_null(groups, failed);
}

static json_t *entry_of(json_t *group, const char *line, const json_t *own) {
    json_t *entry = json_pack("{s:s}", "problem", line);
    const char *key = NULL;
    json_t *value = NULL;
    bool failed = false;
    json_object_foreach(group, key, value) {
        if (strcmp(key, "problems") != 0)
            failed |= json_object_set_nocheck(entry, key, value) != 0;
    }
    for (size_t i = 0; i < COUNT_OF(figures) && i < json_array_size(own); i++)
        failed |= json_object_set_nocheck(entry, figures[i], json_array_get(own, i)) != 0;
    return whole_or_null(entry, failed);
}

json_t *choice_groups_entries(json_t *groups, const char *prefix) {
    json_t *entries = json_array();
    bool failed = false;
    for (size_t i = 0; i < json_array_size(groups); i++) {
        json_t *group = json_array_get(groups, i);
        json_t *problems = json_object_get(group, "problems");
        if (!json_is_object(problems) && !*prefix)
            failed |= json_array_append_new(entries, entry_of(group, "", NULL)) != 0;
        const char *line = NULL;
        json_t *own = NULL;
        json_object_foreach(problems, line, own) {
            if (strncmp(line, prefix, strlen(prefix)) == 0)
                failed |= json_array_append_new(entries, entry_of(group, line, own)) != 0;
        }
    }
    return whole_or_null(entries, failed);
}

ocellus_status choice_groups_add(const collection *to, json_t *entries, text *path) {
    json_t *groups = choice_groups_of(entries);
    ocellus_status status = groups ? collection_add(to, groups, path) : NO_HOST_MEMORY();
    json_decref(groups);
    return status;
}
