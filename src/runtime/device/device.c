#include "runtime/device/device.h"

#include "base/environment.h"
#include "base/error.h"
#include "base/sized_struct.h"
#include "platform/process.h"
#include "platform/threads.h"
#include "runtime/device/architecture.h"
#include "runtime/device/workarounds.h"

#include <CL/cl_ext.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

ASSERT_ENDS_WITH(ocellus_device_info, max_buffer_bytes);

enum { MAX_PLATFORMS = 32, MAX_DEVICES = 256, MAX_INFO_LENGTH = 1024, MAX_DIMENSIONS = 16 };

typedef struct device_list {
    int count;
    cl_device_id ids[MAX_DEVICES];
} device_list;

ocellus_status refuse_forked_child(void) {
    if (!process_was_forked_since_first_call())
        return OCELLUS_OK;
    return FAIL(OCELLUS_UNSUPPORTED,
                "this process was forked after its parent had used OpenCL, and drivers do not "
                "survive that; fork before the first call, or start the child with exec");
}

static ocellus_status list_platforms_devices(device_list *list) {
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    cl_int code = clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count);
    if (code != CL_PLATFORM_NOT_FOUND_KHR)
        TRY(opencl_status("clGetPlatformIDs", code));
    cl_int failure = CL_SUCCESS;
    for (int i = 0; i < smaller(platform_count, MAX_PLATFORMS) && list->count < MAX_DEVICES; i++) {
        // A driver that is installed without its hardware fails here, and must not hide the rest.
        cl_uint found = 0;
        code =
            clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, (cl_uint)(MAX_DEVICES - list->count),
                           list->ids + list->count, &found);
        if (code == CL_SUCCESS)
            list->count = (int)smaller(list->count + (int64_t)found, MAX_DEVICES);
        else if (code != CL_DEVICE_NOT_FOUND)
            failure = code;
    }
    if (list->count == 0)
        TRY(opencl_status("clGetDeviceIDs", failure));
    if (list->count == 0)
        return FAIL(OCELLUS_NO_DEVICE,
                    "no OpenCL device was found; install your GPU's OpenCL driver, or PoCL for the "
                    "CPU (pocl-opencl-icd on Debian and Ubuntu)");
    return OCELLUS_OK;
}

static ocellus_status list_devices(device_list *list) {
    // Drivers start up on the first query, and not all of them survive two at once.
    static mutex lock = MUTEX_INIT;
    list->count = 0;
    TRY(refuse_forked_child());
    mutex_lock(&lock);
    ocellus_status status = list_platforms_devices(list);
    mutex_unlock(&lock);
    return status;
}

#define QUERY(id, what, value) TRY(OPENCL(clGetDeviceInfo, id, what, sizeof(value), &(value), NULL))

static ocellus_status query_names(device *dev) {
    ocellus_device_info *info = &dev->info;
    char name[MAX_INFO_LENGTH];
    QUERY(info->id, CL_DEVICE_NAME, name);
    snprintf(info->name, sizeof info->name, "%.255s", name);
    QUERY(info->id, CL_DRIVER_VERSION, name);
    snprintf(info->driver, sizeof info->driver, "%.255s", name);
    QUERY(info->id, CL_DEVICE_VERSION, name);
    snprintf(dev->version, sizeof dev->version, "%.255s", name);
    TRY(OPENCL(clGetDeviceInfo, info->id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id),
               &dev->platform, NULL));
    TRY(OPENCL(clGetPlatformInfo, dev->platform, CL_PLATFORM_NAME, sizeof name, name, NULL));
    snprintf(info->platform, sizeof info->platform, "%.255s", name);
    return OCELLUS_OK;
}

static ocellus_status query_limits(device *dev) {
    ocellus_device_info *info = &dev->info;
    QUERY(info->id, CL_DEVICE_TYPE, info->type);
    QUERY(info->id, CL_DEVICE_GLOBAL_MEM_SIZE, info->memory_bytes);
    QUERY(info->id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, info->max_buffer_bytes);
    QUERY(info->id, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, dev->cache_bytes);
    QUERY(info->id, CL_DEVICE_LOCAL_MEM_SIZE, dev->local_bytes);
    QUERY(info->id, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, dev->vector_width);
    cl_uint compute_units = 0;
    size_t group_size = 0;
    size_t argument_bytes = 0;
    size_t item_sizes[MAX_DIMENSIONS];
    QUERY(info->id, CL_DEVICE_MAX_COMPUTE_UNITS, compute_units);
    QUERY(info->id, CL_DEVICE_MAX_WORK_GROUP_SIZE, group_size);
    QUERY(info->id, CL_DEVICE_MAX_WORK_ITEM_SIZES, item_sizes);
    QUERY(info->id, CL_DEVICE_MAX_PARAMETER_SIZE, argument_bytes);
    QUERY(info->id, CL_DEVICE_EXTENSIONS, dev->extensions);
    dev->argument_bytes = (int64_t)argument_bytes;
    info->compute_units = larger(compute_units, 1);
    dev->max_group_size = (int)smaller((int64_t)group_size, (int64_t)item_sizes[0]);
    dev->is_cpu = (info->type & CL_DEVICE_TYPE_CPU) && !(info->type & CL_DEVICE_TYPE_GPU);
    // OpenCL 2.0 deprecates this query, so a failure leaves the cautious answer.
    cl_bool shares_memory = CL_TRUE;
    clGetDeviceInfo(info->id, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof shares_memory, &shares_memory,
                    NULL);
    dev->shares_memory = dev->is_cpu || shares_memory;
    return OCELLUS_OK;
}

// Checks what the library needs and OpenCL's embedded profile makes optional.
static ocellus_status query_embedded_defect(device *dev) {
    const cl_device_fp_config needed = CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN;
    cl_device_fp_config arithmetic = 0;
    char profile[MAX_INFO_LENGTH];
    QUERY(dev->info.id, CL_DEVICE_SINGLE_FP_CONFIG, arithmetic);
    QUERY(dev->info.id, CL_DEVICE_PROFILE, profile);
    dev->is_embedded = strcmp(profile, "EMBEDDED_PROFILE") == 0;
    if ((arithmetic & needed) != needed)
        dev->defect = "lacks infinities, or rounding to the nearest";
    else if (dev->argument_bytes < LEAST_ARGUMENT_BYTES)
        dev->defect = "allows a kernel less than 1 KiB of arguments";
    else if (dev->is_embedded && !text_has_word(dev->extensions, "cles_khr_int64"))
        dev->defect = "has no 64-bit integers";
    return OCELLUS_OK;
}

static ocellus_status query_defect(device *dev) {
    cl_bool available = CL_FALSE;
    cl_bool has_compiler = CL_FALSE;
    cl_bool little_endian = CL_FALSE;
    QUERY(dev->info.id, CL_DEVICE_AVAILABLE, available);
    QUERY(dev->info.id, CL_DEVICE_COMPILER_AVAILABLE, has_compiler);
    QUERY(dev->info.id, CL_DEVICE_ENDIAN_LITTLE, little_endian);
    if (!available)
        dev->defect = "is not available";
    else if (!has_compiler)
        dev->defect = "has no compiler";
    else if (!little_endian)
        dev->defect = "is big-endian";
    else if (text_version(dev->version) < VERSION(1, 2))
        dev->defect = "is older than OpenCL 1.2";
    return dev->defect ? OCELLUS_OK : query_embedded_defect(dev);
}

ocellus_status device_query(cl_device_id id, device *dev) {
    *dev = (device){.info = OCELLUS_DEVICE_INFO_INIT};
    dev->info.id = id;
    TRY(query_names(dev));
    TRY(query_limits(dev));
    architecture_query(dev);
    workarounds_correct_limits(dev);
    return query_defect(dev);
}

// A usable device beats one that is not, a card beats a GPU that shares the host's memory, and
// that beats a CPU. Compute units decide the rest.
static int64_t merit(const device *dev) {
    int64_t kind = 0;
    if (!dev->defect)
        kind = 1 + !dev->is_cpu + !dev->shares_memory;
    return (kind << 32) + dev->info.compute_units;
}

static ocellus_status select_by_name(const char *name, device *best) {
    device_list list;
    TRY(list_devices(&list));
    text seen = {0};
    int64_t best_merit = -1;
    for (int i = 0; i < list.count; i++) {
        device dev;
        if (device_query(list.ids[i], &dev) != OCELLUS_OK) {
            text_add(&seen, "\n  %d: %s", i, ocellus_last_error());
            continue;
        }
        text_add(&seen, "\n  %d: %s (%s)", i, dev.info.name, dev.info.platform);
        bool matches = text_contains(dev.info.name, name) || text_contains(dev.info.platform, name);
        if (matches && merit(&dev) > best_merit) {
            best_merit = merit(&dev);
            *best = dev;
        }
    }
    if (best_merit < 0 && !*name)
        return FAIL(OCELLUS_NO_DEVICE, "no device answers:%s", seen.chars);
    if (best_merit < 0)
        return FAIL(OCELLUS_NO_DEVICE, "no device's name contains \"%s\"; the devices are:%s", name,
                    seen.chars);
    return OCELLUS_OK;
}

static ocellus_status select_by_index(int index, device *dev) {
    device_list list;
    TRY(list_devices(&list));
    if (index < 0 || index >= list.count)
        return FAIL(OCELLUS_NO_DEVICE, "there is no device %d; the devices are 0 to %d", index,
                    list.count - 1);
    return device_query(list.ids[index], dev);
}

static ocellus_status select_by_options(const ocellus_context_options *options, device *dev) {
    if (options->device_index != -1)
        return select_by_index(options->device_index, dev);
    return select_by_name(options->device_name ? options->device_name : "", dev);
}

void device_option_from_word(const char *word, ocellus_context_options *options) {
    // Longer numbers are parts of names, such as 4090.
    size_t digits = strspn(word, "0123456789");
    if (digits >= 1 && digits <= 2 && word[digits] == '\0')
        options->device_index = (int)strtol(word, NULL, 10);
    else
        options->device_name = word;
}

ocellus_status device_select(const ocellus_context_options *options, device *dev) {
    text word = environment_value("OCELLUS_DEVICE");
    if (options->device_name || options->device_index != -1 || word.length == 0)
        return select_by_options(options, dev);
    ocellus_context_options asked = OCELLUS_CONTEXT_OPTIONS_INIT;
    device_option_from_word(word.chars, &asked);
    return error_within("OCELLUS_DEVICE", select_by_options(&asked, dev));
}

ocellus_status device_export(const device *dev, ocellus_device_info *info) {
    TRY(sized_struct_check("info", info, SIZE_THROUGH(ocellus_device_info, max_buffer_bytes)));
    sized_struct_write(info, &dev->info, sizeof dev->info);
    return OCELLUS_OK;
}

ocellus_status ocellus_device_count(int *count) {
    if (!count)
        return INVALID("device_count: count is NULL");
    device_list list;
    ocellus_status status = list_devices(&list);
    *count = list.count;
    return error_within("device_count", status);
}

ocellus_status ocellus_device_describe(int index, ocellus_device_info *info) {
    device dev;
    ocellus_status status = select_by_index(index, &dev);
    if (status == OCELLUS_OK)
        status = device_export(&dev, info);
    return error_within("device_describe", status);
}
