// Devices that are not at hand, for which plans can be made all the same.
#pragma once

#include "runtime/device/device.h"

#include <jansson.h>

typedef struct built_in_device {
    const char *name; // As `explain --as` takes it.
    device dev;
} built_in_device;

enum { BUILT_IN_DEVICE_COUNT = 7 };
extern const built_in_device built_in_devices[BUILT_IN_DEVICE_COUNT];

// What `report` writes, which describes its device too.
#define REPORT_FORMAT "ocellus-report"
enum { REPORT_VERSION = 1 };

// "GPU", "CPU" or "accelerator".
const char *device_type_name(cl_device_type type);

// All that a plan may depend on, as `devices --json` prints it.
json_t *description_of(const device *dev);

// Finds a built-in device, or else reads a report or a file that `devices --json` wrote. Of a
// file's devices it takes the one that `which` names as --device does, or its default if `which` is
// NULL.
ocellus_status description_find(const char *name_or_path, const char *which, device *dev);
