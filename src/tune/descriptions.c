#include "tune/descriptions.h"

#include "base/error.h"
#include "platform/files.h"
#include "runtime/device/architecture.h"
#include "runtime/store/entry_file.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

const char *device_type_name(cl_device_type type) {
    if (type & CL_DEVICE_TYPE_GPU)
        return "GPU";
    return type & CL_DEVICE_TYPE_CPU ? "CPU" : "accelerator";
}

static json_t *list_extensions(const char *words) {
    json_t *names = json_array();
    while (*(words += strspn(words, " "))) {
        text name = {0};
        text_add(&name, "%.*s", (int)strcspn(words, " "), words);
        json_array_append_new(names, json_ascii(name.chars));
        words += name.length;
    }
    return names;
}

json_t *description_of(const device *dev) {
    json_t *row = device_json(&dev->info);
    json_t *rest = json_pack(
        "{s:s, s:s, s:o, s:I, s:I, s:I, s:I, s:I, s:i, s:i, s:i, s:o}", "type",
        device_type_name(dev->info.type), "vendor", vendor_names[dev->vendor], "architecture",
        json_ascii(dev->architecture), "memory_bytes", (json_int_t)dev->info.memory_bytes,
        "max_buffer_bytes", (json_int_t)dev->info.max_buffer_bytes, "cache_bytes",
        (json_int_t)dev->cache_bytes, "local_bytes", (json_int_t)dev->local_bytes, "argument_bytes",
        (json_int_t)dev->argument_bytes, "max_group_size", dev->max_group_size, "vector_width",
        dev->vector_width, "simd_width", dev->simd_width, "extensions",
        list_extensions(dev->extensions));
    json_object_update(row, rest);
    json_decref(rest);
    return row;
}

static ocellus_status read_number(const json_t *row, const char *key, int64_t least, int most_log2,
                                  int64_t *number) {
    const json_t *value = json_object_get(row, key);
    if (!value)
        return INVALID("it has no %s; write it again with `devices --json` of Ocellus %s", key,
                       ocellus_version());
    *number = json_integer_value(value);
    if (!json_is_integer(value) || *number < least || *number > INT64_C(1) << most_log2)
        return INVALID("its %s must be a whole number from %" PRId64 " to 2^%d", key, least,
                       most_log2);
    return OCELLUS_OK;
}

static ocellus_status read_limits(const json_t *row, device *dev) {
    int64_t group_size = 0;
    int64_t vector_width = 0;
    int64_t simd_width = 0;
    TRY(read_number(row, "compute_units", 1, 20, &dev->info.compute_units));
    TRY(read_number(row, "memory_bytes", 1, 50, &dev->info.memory_bytes));
    TRY(read_number(row, "max_buffer_bytes", 1, 50, &dev->info.max_buffer_bytes));
    TRY(read_number(row, "cache_bytes", 0, 50, &dev->cache_bytes));
    TRY(read_number(row, "local_bytes", 0, 50, &dev->local_bytes));
    TRY(read_number(row, "argument_bytes", LEAST_ARGUMENT_BYTES, 50, &dev->argument_bytes));
    TRY(read_number(row, "max_group_size", 1, 30, &group_size));
    TRY(read_number(row, "vector_width", 1, 4, &vector_width));
    TRY(read_number(row, "simd_width", 0, 10, &simd_width));
    if (vector_width != power_of_two_below(vector_width))
        return INVALID("its vector_width must be a power of two");
    dev->max_group_size = (int)group_size;
    dev->vector_width = (int)vector_width;
    dev->simd_width = (int)simd_width;
    return OCELLUS_OK;
}

static void copy_string(const json_t *string, char *to, size_t room) {
    snprintf(to, room, "%s", json_is_string(string) ? json_string_value(string) : "");
}

static ocellus_status read_kind(const json_t *row, device *dev) {
    static const cl_device_type types[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_CPU,
                                           CL_DEVICE_TYPE_ACCELERATOR};
    char word[32];
    copy_string(json_object_get(row, "vendor"), word, sizeof word);
    for (int vendor = 0; vendor < VENDOR_COUNT; vendor++)
        if (text_matches(word, vendor_names[vendor]))
            dev->vendor = (device_vendor)vendor;
    copy_string(json_object_get(row, "type"), word, sizeof word);
    for (int i = 0; i < COUNT_OF(types); i++)
        if (text_matches(word, device_type_name(types[i])))
            dev->info.type = types[i];
    dev->is_cpu = dev->info.type == CL_DEVICE_TYPE_CPU;
    return dev->info.type ? OCELLUS_OK
                          : INVALID("its type is \"%s\"; expected GPU, CPU or accelerator", word);
}

static ocellus_status read_row(const json_t *row, device *dev) {
    *dev = (device){.info = OCELLUS_DEVICE_INFO_INIT};
    copy_string(json_object_get(row, "name"), dev->info.name, sizeof dev->info.name);
    copy_string(json_object_get(row, "platform"), dev->info.platform, sizeof dev->info.platform);
    copy_string(json_object_get(row, "driver"), dev->info.driver, sizeof dev->info.driver);
    copy_string(json_object_get(row, "architecture"), dev->architecture, sizeof dev->architecture);
    const json_t *extensions = json_object_get(row, "extensions");
    for (size_t i = 0, length = 0;
         i < json_array_size(extensions) && length + 2 < sizeof dev->extensions; i++) {
        dev->extensions[length++] = ' ';
        copy_string(json_array_get(extensions, i), dev->extensions + length,
                    sizeof dev->extensions - length);
        length += strlen(dev->extensions + length);
    }
    TRY(read_kind(row, dev));
    return read_limits(row, dev);
}

static bool is_named(const json_t *row, const char *which) {
    if (!which)
        return flag_at(row, "default");
    ocellus_context_options asked = OCELLUS_CONTEXT_OPTIONS_INIT;
    device_option_from_word(which, &asked);
    if (!asked.device_name)
        return integer_at(row, "index") == asked.device_index;
    const char *name = json_string_value(json_object_get(row, "name"));
    const char *platform = json_string_value(json_object_get(row, "platform"));
    return (name && text_contains(name, which)) || (platform && text_contains(platform, which));
}

static ocellus_status read_document(const json_t *root, const char *which, device *dev) {
    const char *format = json_string_value(json_object_get(root, "format"));
    if (format && strcmp(format, REPORT_FORMAT) == 0)
        return which ? INVALID("a report has one device, so --device has nothing to choose")
                     : read_row(json_object_get(root, "device"), dev);
    const json_t *rows = json_object_get(root, "devices");
    if (json_array_size(rows) == 0)
        return INVALID("it has no devices; expected a report, or what `ocellus-autotune devices "
                       "--json` prints");
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (is_named(json_array_get(rows, i), which) || (!which && json_array_size(rows) == 1))
            return read_row(json_array_get(rows, i), dev);
    return which ? INVALID("none of its devices is \"%s\"", which)
                 : INVALID("it has no default device; name one with --device");
}

ocellus_status description_find(const char *name_or_path, const char *which, device *dev) {
    text names = {0};
    for (int i = 0; i < BUILT_IN_DEVICE_COUNT; i++) {
        if (text_matches(name_or_path, built_in_devices[i].name)) {
            *dev = built_in_devices[i].dev;
            return which ? INVALID("%s is one device, so --device has nothing to choose",
                                   name_or_path)
                         : OCELLUS_OK;
        }
        text_add_item(&names, built_in_devices[i].name);
    }
    if (!file_exists(name_or_path))
        return INVALID("\"%s\" is neither a file nor one of %s", name_or_path, names.chars);
    json_t *root = NULL;
    TRY(json_file_read(name_or_path, &root));
    ocellus_status status = error_within(name_or_path, read_document(root, which, dev));
    json_decref(root);
    return status;
}
