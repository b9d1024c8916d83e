#include "runtime/store/bundles.h"

#include "base/error.h"
#include "platform/files.h"
#include "platform/folders.h"
#include "runtime/store/entry_file.h"

// An application has exports for many devices, so another's is no cause for a warning.
static void read_export(const char *path, const ocellus_device_info *device, store *choices) {
    collection of = {"choices", NULL, device, choices->log, .any_driver = true};
    json_t *root = NULL;
    ocellus_status status = json_file_read(path, &root);
    const json_t *its_device = json_object_get(root, "device");
    if (status == OCELLUS_OK) {
        const char *driver = string_at(its_device, "driver");
        choice_source source = strcmp(driver, device->driver) == 0 ? BUNDLED : BUNDLED_OTHER_DRIVER;
        if (!choices->groups[source])
            choices->groups[source] = json_array();
        status = error_within(path, entry_file_take(&of, root, choices->groups[source]));
    }
    if (status == OCELLUS_OK)
        log_line(choices->log, OCELLUS_LOG_INFO, "taking the bundled choices of %s", path);
    else
        log_line(choices->log,
                 json_is_object(its_device) && !entry_file_is_for(&of, root) ? OCELLUS_LOG_INFO
                                                                             : OCELLUS_LOG_WARNING,
                 "ignoring a bundled export: %s", ocellus_last_error());
    json_decref(root);
}

void bundles_read(const char *const *paths, const ocellus_device_info *device, store *choices) {
    for (; paths && *paths; paths++) {
        folder_listing files;
        folder_list(*paths, &files);
        for (int i = 0; i < files.count; i++)
            if (is_entry_file(listing_name(&files, i)))
                read_export(path_join(*paths, listing_name(&files, i)).chars, device, choices);
        if (files.count == 0)
            read_export(*paths, device, choices);
        listing_release(&files);
    }
}
