// A worker in a process of its own. If a candidate crashes the driver or never ends, only that
// process is lost.
#pragma once

#include "platform/utility/child.h"
#include "platform/utility/interruption.h"
#include "tune/worker/link.h"

enum { MAX_COMPILERS = 8 };

typedef struct worker_process {
    worker_link link;
    const char *device; // As --device takes it, or NULL.
    bool is_heard;      // The worker keeps our standard error, as it does under OCELLUS_LOG.
    child main;
    child helpers[MAX_COMPILERS - 1]; // They only compile, and are idle while anything is timed.
} worker_process;

worker_process worker_process_create(const char *device, double deadline);

// Ends the helpers too.
void worker_process_release(worker_process *worker);
