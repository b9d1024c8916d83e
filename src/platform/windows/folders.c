#include "platform/folders.h"

#include "base/environment.h"
#include "base/error.h"
#include "platform/files.h"
#include "platform/native.h"
#include "platform/windows/ownership.h"

#include <stdlib.h>
#include <string.h>

text folder_for_caches(void) {
    return environment_value(CACHES_VARIABLE);
}

// A path that Windows cannot complete stays as it is, so that the error at its use names it.
text path_absolute(const char *path) {
    wide_text given = to_wide(path);
    wide_text whole;
    DWORD length = GetFullPathNameW(given.chars, TEXT_CAPACITY, whole.chars, NULL);
    if (is_converted(&given) && length > 0 && length < TEXT_CAPACITY)
        return from_wide(whole.chars);
    text unchanged = {0};
    text_add(&unchanged, "%s", path);
    return unchanged;
}

static bool add_name(folder_listing *listing, const char *name) {
    if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
        return true;
    char **names = realloc(listing->entries, (size_t)(listing->count + 1) * sizeof *names);
    if (!names)
        return false;
    listing->entries = names;
    names[listing->count] = strdup(name);
    return names[listing->count++] != NULL;
}

static int compare_entries(const void *a, const void *b) {
    return compare_file_names(*(char *const *)a, *(char *const *)b);
}

ocellus_status folder_list(const char *folder, folder_listing *out) {
    *out = (folder_listing){0};
    WIN32_FIND_DATAW found;
    HANDLE search = FindFirstFileW(to_wide(path_join(folder, "*").chars).chars, &found);
    if (search == INVALID_HANDLE_VALUE)
        return was_not_found() || GetLastError() == ERROR_DIRECTORY
                   ? OCELLUS_OK
                   : windows_failure("list", folder);
    ocellus_status status = OCELLUS_OK;
    do {
        if (!add_name(out, from_wide(found.cFileName).chars))
            status = NO_HOST_MEMORY();
    } while (status == OCELLUS_OK && FindNextFileW(search, &found));
    if (status == OCELLUS_OK && GetLastError() != ERROR_NO_MORE_FILES)
        status = windows_failure("list", folder);
    FindClose(search);
    if (status != OCELLUS_OK)
        listing_release(out);
    if (out->count > 0)
        qsort(out->entries, (size_t)out->count, sizeof(char *), compare_entries);
    return status;
}

const char *listing_name(const folder_listing *listing, int index) {
    char **names = listing->entries;
    return names[index];
}

void listing_release(folder_listing *listing) {
    char **names = listing->entries;
    for (int i = 0; i < listing->count; i++)
        free(names[i]);
    free(names);
    *listing = (folder_listing){0};
}

// A path may start with a drive or a server, which cannot be made. So only the last step counts.
ocellus_status folder_create(const char *folder, bool is_private) {
    private_access access;
    SECURITY_ATTRIBUTES *attributes = is_private ? for_user_alone(&access) : NULL;
    if (file_exists(folder))
        return OCELLUS_OK;
    text path = path_join(folder, "");
    DWORD error = ERROR_SUCCESS;
    for (char *end = path.chars; (end = strpbrk(end + 1, PATH_SEPARATORS));) {
        char separator = *end;
        *end = '\0';
        // The cause of a failure is at the first step that finds the folder above it.
        if (CreateDirectoryW(to_wide(path.chars).chars, attributes) ||
            GetLastError() == ERROR_ALREADY_EXISTS)
            error = ERROR_SUCCESS;
        else if (error == ERROR_SUCCESS || !was_not_found())
            error = GetLastError();
        *end = separator;
    }
    SetLastError(error);
    return error == ERROR_SUCCESS ? OCELLUS_OK : windows_failure("create", folder);
}

ocellus_status folder_remove(const char *folder) {
    DWORD kind = GetFileAttributesW(to_wide(folder).chars) &
                 (FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_REPARSE_POINT);
    folder_listing inside = {0};
    if (kind == FILE_ATTRIBUTE_DIRECTORY)
        TRY(folder_list(folder, &inside));
    ocellus_status status = OCELLUS_OK;
    for (int i = 0; status == OCELLUS_OK && i < inside.count; i++)
        status = folder_remove(path_join(folder, listing_name(&inside, i)).chars);
    listing_release(&inside);
    return status == OCELLUS_OK ? file_remove(folder) : status;
}
