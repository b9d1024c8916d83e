#include "runtime/store/entry_file.h"

#include "base/error.h"
#include "base/hash.h"
#include "platform/clock.h"
#include "platform/files.h"
#include "platform/folders.h"

#include <inttypes.h>
#include <stdlib.h>

#define FORMAT_NAME "ocellus"
#define PROVISIONAL_ENDING ".provisional.json"

json_t *device_json(const ocellus_device_info *info) {
    return json_pack("{s:o, s:o, s:o, s:I}", "platform", json_ascii(info->platform), "name",
                     json_ascii(info->name), "driver", json_ascii(info->driver), "compute_units",
                     (json_int_t)info->compute_units);
}

char *entry_file_format(const collection *of, json_t *entries) {
    json_t *root =
        json_pack("{s:s, s:i, s:o, s:O}", "format", FORMAT_NAME, "version", ENTRY_FORMAT_VERSION,
                  "device", device_json(of->device), of->name, entries);
    char *data = json_text(root, JSON_INDENT(1) | JSON_REAL_PRECISION(4));
    json_decref(root);
    return data;
}

// Mesa puts the versions of LLVM and of the kernel's driver after a device's model.
static size_t model_length(const char *name) {
    const char *versions = strstr(name, "LLVM ") ? strstr(name, "LLVM ") : strstr(name, "DRM ");
    return versions ? (size_t)(versions - name) : strlen(name);
}

static bool value_agrees(const collection *of, const char *key, const json_t *ours,
                         const json_t *theirs) {
    if (of->any_driver && strcmp(key, "name") == 0 && json_is_string(theirs)) {
        size_t length = model_length(json_string_value(ours));
        return length == model_length(json_string_value(theirs)) &&
               memcmp(json_string_value(ours), json_string_value(theirs), length) == 0;
    }
    return json_equal(ours, theirs) || (of->any_driver && strcmp(key, "driver") == 0);
}

// The first key of our device in which a file's differs, or NULL.
static const char *find_difference(const collection *of, json_t *ours, const json_t *theirs) {
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(ours, key, value) {
        if (!value_agrees(of, key, value, json_object_get(theirs, key)))
            return key;
    }
    return NULL;
}

bool entry_file_is_for(const collection *of, const json_t *root) {
    json_t *ours = device_json(of->device);
    bool is_for = ours && !find_difference(of, ours, json_object_get(root, "device"));
    json_decref(ours);
    return is_for;
}

static ocellus_status check_device(const collection *of, const json_t *theirs) {
    json_t *ours = device_json(of->device);
    ocellus_status status = ours ? OCELLUS_OK : NO_HOST_MEMORY();
    const char *key = find_difference(of, ours, theirs);
    if (key) {
        char its[256] = "missing";
        char here[256] = "";
        if (json_object_get(theirs, key)) {
            memset(its, 0, sizeof its);
            json_dumpb(json_object_get(theirs, key), its, sizeof its - 1, JSON_ENCODE_ANY);
        }
        json_dumpb(json_object_get(ours, key), here, sizeof here - 1, JSON_ENCODE_ANY);
        status =
            INVALID("it is for another device: its %s is %s, but here it is %s", key, its, here);
    }
    json_decref(ours);
    return status;
}

ocellus_status entry_file_take(const collection *of, const json_t *root, json_t *entries) {
    const char *format = json_string_value(json_object_get(root, "format"));
    json_int_t version = integer_at(root, "version");
    if (!format || strcmp(format, FORMAT_NAME) != 0 || version < 1)
        return INVALID("it is no file of Ocellus's %s", of->name);
    if (version > ENTRY_FORMAT_VERSION)
        return FAIL(OCELLUS_UNSUPPORTED,
                    "it has format version %lld, and needs a newer Ocellus than %s, which reads "
                    "version %d",
                    (long long)version, ocellus_version(), ENTRY_FORMAT_VERSION);
    TRY(check_device(of, json_object_get(root, "device")));
    json_t *found = json_object_get(root, of->name);
    if (!json_is_array(found))
        return INVALID("it has no array of %s", of->name);
    return json_array_extend(entries, found) == 0 ? OCELLUS_OK : NO_HOST_MEMORY();
}

ocellus_status entry_file_read(const collection *of, const char *path, json_t *entries) {
    json_t *root = NULL;
    TRY(json_file_read(path, &root));
    ocellus_status status = error_within(path, entry_file_take(of, root, entries));
    json_decref(root);
    return status;
}

bool is_entry_file(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot && text_matches(dot, ".json");
}

// The paths of the collection's files, oldest first.
static json_t *list_files(const collection *of) {
    json_t *paths = json_array();
    text folder = path_join(of->device_folder, of->name);
    folder_listing files;
    if (folder_list(folder.chars, &files) != OCELLUS_OK)
        log_line(of->log, OCELLUS_LOG_WARNING, "ignoring stored %s: %s", of->name,
                 ocellus_last_error());
    for (int i = 0; i < files.count; i++) {
        text path = path_join(folder.chars, listing_name(&files, i));
        if (is_entry_file(path.chars))
            json_array_append_new(paths, json_string_nocheck(path.chars));
    }
    listing_release(&files);
    return paths;
}

// `seen` has a key for each path that was tried before.
static bool read_new_files(const collection *from, json_t *seen, json_t *entries, json_t *paths) {
    json_t *listed = list_files(from);
    bool found_new = false;
    for (size_t i = 0; i < json_array_size(listed); i++) {
        const char *path = json_string_value(json_array_get(listed, i));
        if (json_object_get(seen, path) || (paths && strstr(path, PROVISIONAL_ENDING) &&
                                            file_age_seconds(path) <= ABANDONED_SECONDS))
            continue;
        found_new = true;
        json_object_set_new_nocheck(seen, path, json_true());
        if (entry_file_read(from, path, entries) == OCELLUS_OK)
            json_array_append(paths, json_array_get(listed, i));
        else if (file_exists(path))
            log_line(from->log, OCELLUS_LOG_WARNING, "ignoring stored %s: %s", from->name,
                     ocellus_last_error());
    }
    json_decref(listed);
    return found_new;
}

// A tuner may merge files into a new one, and remove them, between our listing and our reading. The
// new one is there before they go, so listing again finds it.
json_t *collection_read(const collection *from, json_t *paths) {
    enum { MOST_LISTINGS = 16 };
    json_t *entries = json_array();
    json_t *seen = json_object();
    for (int i = 0; i < MOST_LISTINGS; i++)
        if (!read_new_files(from, seen, entries, paths) && i > 0)
            break;
    json_decref(seen);
    return entries;
}

ocellus_status collection_add(const collection *to, json_t *entries, text *path) {
    char *data = entry_file_format(to, entries);
    if (!data)
        return NO_HOST_MEMORY();
    // With the contents in the name, a file can only ever replace its equal.
    text name = {0};
    text_add(&name, "%" PRId64 "-%016" PRIx64 "%s", microseconds_since_1970(),
             hash_string(HASH_START, data), to->is_provisional ? PROVISIONAL_ENDING : ".json");
    text folder = path_join(to->device_folder, to->name);
    ocellus_status status = file_write(folder.chars, name.chars, data, strlen(data));
    free(data);
    if (path)
        *path = path_join(folder.chars, name.chars);
    return status;
}
