#include "platform/folders.h"

#include "base/environment.h"
#include "base/error.h"
#include "platform/files.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#define CACHES_IN_HOME "/Library/Caches"
#else
#define CACHES_IN_HOME "/.cache"
#endif

text folder_for_caches(void) {
    // The XDG specification has relative paths ignored.
    text folder = environment_value("XDG_CACHE_HOME");
    if (folder.chars[0] == '/')
        return folder;
    folder = environment_value("HOME");
    if (folder.length > 0)
        text_add(&folder, CACHES_IN_HOME);
    return folder;
}

text path_absolute(const char *path) {
    text absolute = {0};
    char working[TEXT_CAPACITY];
    if (path[0] != '/' && getcwd(working, sizeof working))
        text_add(&absolute, "%s/", working);
    text_add(&absolute, "%s", path);
    return absolute;
}

static int is_own_entry(const struct dirent *entry) {
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static int compare_entries(const struct dirent **a, const struct dirent **b) {
    return compare_file_names((*a)->d_name, (*b)->d_name);
}

ocellus_status folder_list(const char *folder, folder_listing *out) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_own_entry, compare_entries);
    *out = count >= 0 ? (folder_listing){count, entries} : (folder_listing){0};
    if (count >= 0 || errno == ENOENT || errno == ENOTDIR)
        return OCELLUS_OK;
    return system_failure("list", folder);
}

const char *listing_name(const folder_listing *listing, int index) {
    struct dirent **entries = listing->entries;
    return entries[index]->d_name;
}

void listing_release(folder_listing *listing) {
    struct dirent **entries = listing->entries;
    for (int i = 0; i < listing->count; i++)
        free(entries[i]);
    free(entries);
    *listing = (folder_listing){0};
}

ocellus_status folder_create(const char *folder, bool is_private) {
    mode_t mode = is_private ? S_IRWXU : S_IRWXU | S_IRWXG | S_IRWXO;
    text path = path_join(folder, "");
    for (char *slash = path.chars; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(path.chars, mode) != 0 && errno != EEXIST)
            return system_failure("create", path.chars);
        *slash = '/';
    }
    return OCELLUS_OK;
}

static int remove_one(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts;
    (void)kind;
    (void)place;
    return (int)file_remove(path);
}

ocellus_status folder_remove(const char *folder) {
    enum { OPEN_FOLDERS = 4 };
    int result = nftw(folder, remove_one, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    return result < 0 ? system_failure("list", folder) : (ocellus_status)result;
}
