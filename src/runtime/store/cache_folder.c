#include "runtime/store/cache_folder.h"

#include "base/environment.h"
#include "base/error.h"
#include "base/hash.h"
#include "platform/folders.h"
#include "platform/native.h"

#include <inttypes.h>

// Leaves room for the names below the root.
enum { MAX_ROOT_LENGTH = TEXT_CAPACITY - 256, MAX_LABEL_LENGTH = 48 };

text device_identity(const ocellus_device_info *info) {
    text identity = {0};
    text_add(&identity, "%s\n%s\n%s\n%" PRId64 "\n", info->platform, info->name, info->driver,
             info->compute_units);
    return identity;
}

static text default_root(void) {
    text root = environment_value("OCELLUS_CACHE_DIR");
    if (root.length > 0)
        return root;
    root = folder_for_caches();
    if (root.length > 0)
        text_add(&root, "/ocellus");
    return root;
}

// The device's name in lower-case letters, digits and dashes, for people who look in the folder.
static void add_label(text *path, const char *name) {
    for (int i = 0; name[i] && i < MAX_LABEL_LENGTH; i++) {
        int c = ascii_lower(name[i]);
        if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9'))
            text_add(path, "%c", c);
        else if (!strchr("/-", path->chars[path->length - 1]))
            text_add(path, "-");
    }
}

ocellus_status cache_folder_find(const char *root, const ocellus_device_info *info, text *folder) {
    text fallback = default_root();
    if (!root || !*root)
        root = fallback.chars;
    if (!*root)
        return INVALID("there is no cache folder; set OCELLUS_CACHE_DIR or " CACHES_VARIABLE);
    text path = path_absolute(root);
    text_add(&path, "/");
    if (path.length > MAX_ROOT_LENGTH)
        return INVALID("the cache folder's path is longer than %d bytes", MAX_ROOT_LENGTH);
    add_label(&path, info->name);
    text_add(&path, ".%016" PRIx64, hash_string(HASH_START, device_identity(info).chars));
    *folder = path;
    return OCELLUS_OK;
}
