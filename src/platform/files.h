// Plain files, written so that no reader ever sees half of one and nobody needs a lock. Paths are
// UTF-8 on Windows, and whatever the system has elsewhere.
#pragma once

#include "base/text.h"

#include <ocellus/base.h>
#include <stdio.h>

// How the name of a file starts while it is being written.
#define PARTIAL_PREFIX ".partial-"

// Replaces or creates folder/name, readable by the user alone, and makes the folders above it.
ocellus_status file_write(const char *folder, const char *name, const void *data, size_t size);

// Reads a whole regular file of at most `limit` bytes into memory that the caller frees. If there
// is no such file, it succeeds with *data NULL. With must_be_private, it refuses a file that
// another user could have written.
ocellus_status file_read(const char *path, size_t limit, bool must_be_private, char **data,
                         size_t *size);

// As fopen with the mode "r", "w", "a" or "wx", but the bytes are never translated, and no child
// process inherits the file.
FILE *file_open(const char *path, const char *mode);

bool file_exists(const char *path);

// The time since a file was last written, or 0 if that is unknown.
double file_age_seconds(const char *path);

// Removes a file or an empty folder. It succeeds if there is none.
ocellus_status file_remove(const char *path);

// A file that several processes append to. No other's append can split one of ours.
typedef int shared_file;
ocellus_status shared_file_open(const char *path, shared_file *file);
bool shared_file_is_empty(shared_file file);
bool shared_file_append(shared_file file, const void *data, size_t size);
void shared_file_close(shared_file file);

text path_join(const char *folder, const char *name);

// Fails with "cannot ACTION PATH" and the reason in errno, or as NO_HOST_MEMORY for ENOMEM.
ocellus_status system_failure(const char *action, const char *path);
