/* Devices and contexts. A context belongs to one device and owns its compiled kernels, its tuned
 * choices and its scratch memory. Any call may come from any thread.
 *
 * Drivers do not survive a fork. In the child of a process that has called the library, calls that
 * need the driver give OCELLUS_UNSUPPORTED, and nothing of the parent's is freed. */
#ifndef OCELLUS_CONTEXT_H
#define OCELLUS_CONTEXT_H

#include <ocellus/base.h>

OCELLUS_BEGIN_DECLARATIONS

typedef struct ocellus_context ocellus_context;

typedef struct ocellus_device_info {
    size_t struct_size;
    cl_device_id id; /* For clGetDeviceInfo, which tells everything that this struct does not. */
    cl_device_type type;
    char name[256];
    char platform[256];
    char driver[256]; /* The driver's version. */
    int64_t compute_units;
    int64_t memory_bytes;
    int64_t max_buffer_bytes;
} ocellus_device_info;

#define OCELLUS_DEVICE_INFO_INIT                                                                   \
    { sizeof(ocellus_device_info), NULL, 0, "", "", "", 0, 0, 0 }

/* Counts the devices of all platforms. With none, it sets zero and returns OCELLUS_NO_DEVICE. */
OCELLUS_API ocellus_status ocellus_device_count(int *count);

/* Describes device 0 to count - 1. Start info from OCELLUS_DEVICE_INFO_INIT. */
OCELLUS_API ocellus_status ocellus_device_describe(int index, ocellus_device_info *info);

typedef enum ocellus_log_level {
    OCELLUS_LOG_ERROR = 1,   /* A call failed. */
    OCELLUS_LOG_WARNING = 2, /* Something costs time, such as a damaged cache. */
    OCELLUS_LOG_INFO = 3     /* What is compiled, loaded and chosen. */
} ocellus_log_level;

/* Runs on the thread of the call or task that logs, so on several at once. It must not call into
 * the same context. */
typedef void (*ocellus_log_callback)(ocellus_log_level level, const char *line, void *user_data);

/* Start from OCELLUS_CONTEXT_OPTIONS_INIT. Zeros are not the defaults: they ask for device 0. */
typedef struct ocellus_context_options {
    size_t struct_size;

    /* Set at most one of these three. With none, the context takes the device that OCELLUS_DEVICE
     * names, or else the most capable one. */
    cl_command_queue queue;  /* An in-order queue to adopt. The context retains it. */
    const char *device_name; /* Part of a device's or its platform's name, in any letter case. */
    int device_index;        /* As for ocellus_device_describe; -1 for unset. */

    int ignore_tuning;     /* Nonzero ignores stored choices, as OCELLUS_TUNING=off does. */
    const char *cache_dir; /* NULL for OCELLUS_CACHE_DIR, or else ocellus in the user's cache. */
    size_t scratch_limit;  /* In bytes; 0 for a quarter of the device's memory. */

    ocellus_log_callback log_callback; /* Gets every line, whatever OCELLUS_LOG says. */
    void *log_user_data;

    /* The bytes for packed copies of constant tensors; 0 for a quarter of the device's memory.
     * Once they are used up, further tensors are treated as if they were not constant. */
    size_t constant_limit;

    /* Files that `ocellus-autotune export` wrote, or folders of them, with NULL after the last
     * path. Those for this model of device serve under any version of its driver, for problems that
     * the user has not tuned. A file that is missing, damaged or for another device is only logged.
     */
    const char *const *bundled_exports;
} ocellus_context_options;

#define OCELLUS_CONTEXT_OPTIONS_INIT                                                               \
    { sizeof(ocellus_context_options), NULL, NULL, -1, 0, NULL, 0, NULL, NULL, 0, NULL }

/* Options may be NULL, for the defaults. On failure *ctx is NULL. */
OCELLUS_API ocellus_status ocellus_context_create(const ocellus_context_options *options,
                                                  ocellus_context **ctx);

/* Cancels its tasks and waits for them and for the queue. Then it frees the context, which no other
 * thread may be using. NULL is ignored. Tensors may be released before or after. */
OCELLUS_API void ocellus_context_destroy(ocellus_context *ctx);

/* The in-order queue that all work goes to. It is borrowed: retain it to outlive the context. */
OCELLUS_API cl_command_queue ocellus_context_queue(const ocellus_context *ctx);

/* Describes the context's device. Start info from OCELLUS_DEVICE_INFO_INIT. */
OCELLUS_API ocellus_status ocellus_context_device(const ocellus_context *ctx,
                                                  ocellus_device_info *info);

/* Waits until everything enqueued so far has run.
 *
 * If the device has killed a kernel or stopped answering, it gives OCELLUS_DRIVER_ERROR and says
 * that the device is lost. Transfers notice that too, and from then on they and all operators fail.
 * Destroy the context and its tensors, and make new ones. */
OCELLUS_API ocellus_status ocellus_finish(ocellus_context *ctx);

OCELLUS_END_DECLARATIONS

#endif
