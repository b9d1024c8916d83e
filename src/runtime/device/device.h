// Finding a device, and the facts about it that plans and caches depend on.
#pragma once

#include "base/common.h"

#include <ocellus/context.h>

// What the full profile promises for a kernel's arguments.
enum { LEAST_ARGUMENT_BYTES = 1024 };

typedef enum device_vendor {
    OTHER_VENDOR,
    NVIDIA,
    AMD,
    INTEL,
    ARM,
    QUALCOMM,
    APPLE,
    VENDOR_COUNT
} device_vendor;

typedef struct device {
    ocellus_device_info info;
    cl_platform_id platform;
    char version[256]; // Of OpenCL.
    bool is_cpu;
    bool shares_memory; // With the host.
    bool is_embedded;   // It has OpenCL's embedded profile.
    int max_group_size;
    int vector_width;    // The floats in one native vector.
    int64_t cache_bytes; // The last level.
    int64_t local_bytes;
    int64_t argument_bytes; // The most that a kernel's arguments may take.

    device_vendor vendor;
    char architecture[32];  // As the vendor's compiler names it: "sm_90", "gfx1100". May be empty.
    int simd_width;         // The work-items of a warp, wavefront or sub-group, or 0 if unknown.
    char extensions[16384]; // With spaces between. A CPU's end with newer_x86_features.

    const char *defect; // Why the library cannot use the device, or NULL.
} device;

// To be called before any use of a driver. A forked child lacks the threads that its parent's
// driver started, and would wait for them for ever.
ocellus_status refuse_forked_child(void);

ocellus_status device_query(cl_device_id id, device *dev);

// The device that the options ask for, or else OCELLUS_DEVICE, or else the best.
ocellus_status device_select(const ocellus_context_options *options, device *dev);

// Sets device_index if word is a number, and device_name otherwise.
void device_option_from_word(const char *word, ocellus_context_options *options);

// Fills as much of the caller's struct as it has.
ocellus_status device_export(const device *dev, ocellus_device_info *info);
