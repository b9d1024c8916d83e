// Notices a kernel that the device killed. Many drivers let clFinish and reads succeed after that,
// and tell of it only in the kernel's event or through the OpenCL context's callback.
//
// The caller holds the context's lock.
#pragma once

#include "base/common.h"

#include <ocellus/base.h>

enum { WATCH_TEXT_BYTES = 256 };

typedef struct watch {
    cl_event *launches; // Those that have not been seen to end, oldest first.
    int count, capacity;
    char loss[WATCH_TEXT_BYTES]; // How the device was lost, or empty. It stays lost.

    // The callback may come on any thread, so these have a lock of their own.
    struct watch *next;
    uintptr_t number;
    char notice[WATCH_TEXT_BYTES];
} watch;

// Creates an OpenCL context whose callback reports to the watch.
ocellus_status watch_create_context(watch *w, cl_platform_id platform, cl_device_id id,
                                    cl_context *created);
void watch_release(watch *w);

// While this is on, callbacks on the calling thread are ignored. They repeat what the failing
// function returns.
void watch_ignore_own_callbacks(bool on);

// Discards what the callback reported about a call whose failure has already been returned.
void watch_forget_notice(watch *w);

// Makes room for one more launch, so that adding it cannot fail.
ocellus_status watch_reserve(watch *w);

// Takes over the event.
void watch_add(watch *w, cl_event launched);

// Fails if the device is known to be lost. It asks the driver nothing.
ocellus_status watch_refusal(const watch *w);

// The same, after looking at the launches that have ended. It never waits.
ocellus_status watch_inspect(watch *w);

// The status for what clFinish returned.
ocellus_status watch_finished(watch *w, cl_int code);
