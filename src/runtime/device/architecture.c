#include "runtime/device/architecture.h"

#include "base/text.h"

#include <stdio.h>
#include <string.h>

const char *const vendor_names[] = {"other", "nvidia", "amd", "intel", "arm", "qualcomm", "apple"};

// Queries of OpenCL 3.0 and of vendors' extensions, which older headers lack.
enum {
    PREFERRED_GROUP_SIZE_MULTIPLE = 0x1067,
    COMPUTE_CAPABILITY_MAJOR_NV = 0x4000,
    COMPUTE_CAPABILITY_MINOR_NV = 0x4001,
    WARP_SIZE_NV = 0x4003,
    WAVEFRONT_WIDTH_AMD = 0x4043,
    IP_VERSION_INTEL = 0x4250,
};

// Returns 0 if the device lacks the extension.
static int query_extension(const device *dev, const char *extension, cl_device_info what) {
    cl_uint value = 0;
    if (text_has_word(dev->extensions, extension))
        clGetDeviceInfo(dev->info.id, what, sizeof value, &value, NULL);
    return (int)value;
}

static device_vendor query_vendor(const device *dev) {
    char name[256] = "";
    clGetDeviceInfo(dev->info.id, CL_DEVICE_VENDOR, sizeof name - 1, name, NULL);
    for (int vendor = OTHER_VENDOR + 1; vendor < VENDOR_COUNT; vendor++)
        if (text_contains(name, vendor_names[vendor]))
            return (device_vendor)vendor;
    return text_contains(name, "Advanced Micro Devices") ? AMD : OTHER_VENDOR;
}

// Takes the first word of `within` that starts with the prefix, if there is one.
static void take_word(device *dev, const char *within, const char *prefix) {
    const char *word = strstr(within, prefix);
    if (word)
        snprintf(dev->architecture, sizeof dev->architecture, "%.*s", (int)strcspn(word, " ,:)"),
                 word);
}

static void query_nvidia(device *dev) {
    static const char extension[] = "cl_nv_device_attribute_query";
    int major = query_extension(dev, extension, COMPUTE_CAPABILITY_MAJOR_NV);
    if (major > 0)
        snprintf(dev->architecture, sizeof dev->architecture, "sm_%d%d", major,
                 query_extension(dev, extension, COMPUTE_CAPABILITY_MINOR_NV));
    dev->simd_width = query_extension(dev, extension, WARP_SIZE_NV);
}

// Intel's compiler runs each kernel in sub-groups of 8, 16 or 32, and all of its GPUs offer 16.
// Drivers that encode the version in an older way give a major number of 0 here.
static void query_intel(device *dev) {
    int version = query_extension(dev, "cl_intel_device_attribute_query", IP_VERSION_INTEL);
    if (version >> 22 > 0)
        snprintf(dev->architecture, sizeof dev->architecture, "%d.%d", version >> 22,
                 version >> 14 & 0xFF);
    dev->simd_width = 16;
}

// The device's version has the model, as in "OpenCL 3.0 Adreno(TM) 740".
static void query_qualcomm(device *dev) {
    const char *model = strstr(dev->version, "Adreno");
    if (model)
        snprintf(dev->architecture, sizeof dev->architecture, "a%d",
                 (int)(text_version(model) / VERSION(1, 0)));
}

// PoCL compiles for the nearest processor that it knows, and tells nothing of the real one.
static void query_processor(device *dev) {
    size_t length = strlen(dev->extensions);
    if (*newer_x86_features())
        snprintf(dev->extensions + length, sizeof dev->extensions - length, " %s",
                 newer_x86_features());
}

void architecture_query(device *dev) {
    dev->vendor = query_vendor(dev);
    if (dev->is_cpu) {
        query_processor(dev);
        return;
    }
    if (dev->vendor == NVIDIA)
        query_nvidia(dev);
    else if (dev->vendor == INTEL)
        query_intel(dev);
    else if (dev->vendor == QUALCOMM)
        query_qualcomm(dev);
    else
        take_word(dev, dev->info.name, dev->vendor == AMD ? "gfx" : "Mali-");
    if (dev->vendor == AMD)
        dev->simd_width =
            query_extension(dev, "cl_amd_device_attribute_query", WAVEFRONT_WIDTH_AMD);
    size_t multiple = 0;
    if (dev->simd_width == 0 && text_version(dev->version) >= VERSION(3, 0) &&
        clGetDeviceInfo(dev->info.id, PREFERRED_GROUP_SIZE_MULTIPLE, sizeof multiple, &multiple,
                        NULL) == CL_SUCCESS)
        dev->simd_width = (int)multiple;
}
