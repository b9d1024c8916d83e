// Finding, listing, making and removing folders.
#pragma once

#include "base/text.h"

#include <ocellus/base.h>

// The folder for the user's caches, or nothing if the environment names none.
text folder_for_caches(void);

// The path as seen from the present working folder, which the program may change later.
text path_absolute(const char *path);

typedef struct folder_listing {
    int count;
    void *entries;
} folder_listing;

// Like strcmp, but numbers within the names go by their size: 9.json is before 10.json.
int compare_file_names(const char *a, const char *b);

// Lists the names in a folder, in that order. One that does not exist has none. The listing is
// empty after a failure.
ocellus_status folder_list(const char *folder, folder_listing *out);
const char *listing_name(const folder_listing *listing, int index);
void listing_release(folder_listing *listing);

// Makes a folder and those above it. With is_private, the new ones are for the user alone.
ocellus_status folder_create(const char *folder, bool is_private);

// Removes a folder with all that is in it. Links are removed, and never followed.
ocellus_status folder_remove(const char *folder);
