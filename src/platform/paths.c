// What files.h and folders.h do the same way on every system.
#include "base/error.h"
#include "platform/files.h"
#include "platform/folders.h"

#include <errno.h>
#include <string.h>

text path_join(const char *folder, const char *name) {
    text path = {0};
    text_add(&path, "%s/%s", folder, name);
    return path;
}

// The C libraries that we build with keep strerror's text constant, or apart for each thread.
ocellus_status system_failure(const char *action, const char *path) {
    if (errno == ENOMEM)
        return NO_HOST_MEMORY();
    return INVALID("cannot %s %s: %s", action, path, strerror(errno));
}

int compare_file_names(const char *a, const char *b) {
    static const char digits[] = "0123456789";
    bool is_in_number = false;
    for (; *a && *a == *b; a++, b++)
        is_in_number = strchr(digits, *a) != NULL;
    size_t a_digits = strspn(a, digits);
    size_t b_digits = strspn(b, digits);
    if (a_digits != b_digits && (is_in_number || (a_digits > 0 && b_digits > 0)))
        return a_digits < b_digits ? -1 : 1;
    return strcmp(a, b);
}
