#include "base/error.h"
#include "runtime/store/entry_file.h"
#include "table.h"
#include "tune/descriptions.h"

static const column columns[] = {
    {"index", "index", NUMBER, 5},
    {"", "mark", WORDS, -7},
    {"type", "type", WORDS, -11},
    {"units", "compute_units", NUMBER, 5},
    {"memory", "memory_bytes", BYTES, 8},
    {"name", "name", WORDS, -40},
    {"platform", "platform", WORDS, -27},
    {"driver", "driver", WORDS, 0},
    {0},
};

static json_t *describe(int index, cl_device_id default_id, bool for_json) {
    device dev;
    if (device_select(&(ocellus_context_options){.device_index = index}, &dev) != OCELLUS_OK)
        return json_pack("{s:i, s:o}", "index", index, "note", json_ascii(ocellus_last_error()));
    bool is_default = dev.info.id == default_id;
    json_t *row = json_pack("{s:i, s:b}", "index", index, "default", is_default);
    json_t *description = description_of(&dev);
    json_object_update(row, description);
    json_decref(description);
    if (!for_json)
        json_object_set_new(row, "mark", json_string(is_default ? "default" : ""));
    return row;
}

exit_code command_devices(request *r) {
    int count = 0;
    if (ocellus_device_count(&count) != OCELLUS_OK)
        return give_up(EXIT_NO_DEVICE);
    // The list is most useful when OCELLUS_DEVICE names none of them.
    device chosen = {0};
    if (device_select(&(ocellus_context_options)OCELLUS_CONTEXT_OPTIONS_INIT, &chosen) !=
        OCELLUS_OK)
        complain("%s", ocellus_last_error());
    table out = table_begin(r, "devices", columns);
    for (int i = 0; i < count; i++)
        table_row(&out, describe(i, chosen.info.id, r->json));
    table_end(&out);
    return EXIT_OK;
}
