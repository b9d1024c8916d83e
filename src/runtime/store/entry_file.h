// The JSON files that hold a device's choices and its tuner's trials. docs/files.md has the format.
//
// A collection is a folder of such files. A file is never edited: a save adds one, and readers
// merge them all. So two writers cannot lose each other's work, and nobody takes a lock.
#pragma once

#include "base/log.h"
#include "base/text.h"
#include "runtime/json.h"

#include <ocellus/context.h>

enum { ENTRY_FORMAT_VERSION = 1 };

// A partial or provisional file of this age was left by a writer that was killed.
enum { ABANDONED_SECONDS = 3600 };

typedef struct collection {
    const char *name; // "choices" or "trials": the folder, and the array in each file.
    const char *device_folder;
    const ocellus_device_info *device;
    const logger *log;
    bool any_driver;     // Files are taken from the same model under any version of its driver.
    bool is_provisional; // A file that is added may be taken back, so it must not be merged yet.
} collection;

// A file's contents, for the caller to free, or NULL if memory ran out.
char *entry_file_format(const collection *of, json_t *entries);

// Appends a file's entries to an array, unless it is damaged, newer or for another device.
ocellus_status entry_file_read(const collection *of, const char *path, json_t *entries);

// The same for a file that has been parsed.
ocellus_status entry_file_take(const collection *of, const json_t *root, json_t *entries);

// Whether a parsed file names the collection's device. It sets no message.
bool entry_file_is_for(const collection *of, const json_t *root);

// Whether a file's name ends as those of a collection do.
bool is_entry_file(const char *name);

// The entries of all usable files; others are logged. If `paths` is an array, they are read
// to be merged: it gets their paths, and provisional files are left out until they are abandoned.
json_t *collection_read(const collection *from, json_t *paths);

// Adds a file, and gives its path if `path` is not NULL.
ocellus_status collection_add(const collection *to, json_t *entries, text *path);

// What identifies a device in a file.
json_t *device_json(const ocellus_device_info *info);
