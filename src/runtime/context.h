// The inside of a context.
#pragma once

#include "platform/threads.h"
#include "runtime/device/jit.h"
#include "runtime/device/watch.h"
#include "runtime/problem/recorder.h"
#include "runtime/profiler.h"
#include "runtime/store/entry_file.h"
#include "runtime/store/store.h"
#include "runtime/tensor/constants.h"

// What the store answered for a signature, so that a warm call does not search it.
typedef struct recent_lookup {
    signature key;
    const store_record *record;
} recent_lookup;

enum { RECENT_LOOKUPS = 1024 };

struct ocellus_context {
    // These do not change after creation.
    device dev;
    target target;
    logger log;
    text folder; // The device's cache folder, or empty.
    bool ignores_tuning;
    recorder *recorder; // NULL unless OCELLUS_RECORD is set.
    profiler *profiler; // NULL unless OCELLUS_PROFILE is.
    cl_context context;
    cl_command_queue queue;

    // Held from choosing to the last enqueue of a call, except while that compiles. Kernel
    // arguments are shared, and so is scratch, which the in-order queue protects only if no other
    // call's launches come between.
    mutex lock;
    barred_list barred;
    jit kernels;
    watch watch;
    store choices;
    recent_lookup recent[RECENT_LOOKUPS];
    unsigned evictions;
    cl_mem scratch;
    int64_t scratch_bytes;
    keeper constants;
    bool has_warned_of_constants;

    int running_tasks;
    bool is_being_tuned; // By one of them.
    condition task_ended;
    shared_count is_closing; // Which cancels them.
};

// Like ocellus_context_create, with properties for the queue that it makes.
ocellus_status context_create(const ocellus_context_options *options,
                              cl_command_queue_properties properties, ocellus_context **created);

// A context on the same device and cache folder, with an OpenCL context of its own, so that what
// the driver reports of it does not reach the first. Its queue has profiling, and its calls are
// neither recorded nor traced. It must not outlive the first.
ocellus_status context_create_beside(const ocellus_context *first, ocellus_context **created);

// The device's "choices" or "trials" on disk.
collection context_collection(const ocellus_context *ctx, const char *name);

// Reads the stored choices again, and frees all records. The caller holds the lock or is the only
// user.
void context_reload_choices(ocellus_context *ctx);

// Makes calls take what has been stored and barred meanwhile. It takes the lock.
ocellus_status context_refresh(ocellus_context *ctx);

// Releases all that the context has from the driver. It can still plan, and read and write files.
void context_release_driver(ocellus_context *ctx);

// Refuses a NULL context, and any in a forked child.
ocellus_status context_admit(const ocellus_context *ctx);

// Waits for the queue, and fails if the device killed a kernel.
ocellus_status context_wait(ocellus_context *ctx);

// The same check, after an OpenCL call that has waited and gave this status.
ocellus_status context_after_waiting(ocellus_context *ctx, ocellus_status status);

// Ends a public function: names it in the message of a failure, and logs that.
ocellus_status context_report(const ocellus_context *ctx, const char *function,
                              ocellus_status status);
