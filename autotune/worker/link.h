// A command's link to its worker process, which it starts on demand and kills after any request
// that fails.
#pragma once

#include "platform/utility/child.h"
#include "platform/utility/interruption.h"
#include "runtime/plan/choice.h"
#include "runtime/problem/problem.h"

#include <jansson.h>

typedef enum outcome {
    DONE,
    FAILED,    // The worker said so, or died.
    TIMED_OUT, // It took longer than one request may.
    NO_WORKER, // It could not start, or was killed from outside. That says nothing of the request.
    CUT_SHORT, // The budget ran out, or the user interrupted. Not the request's fault either.
} outcome;

typedef struct worker_link {
    const char *device;           // As --device takes it, or NULL.
    double deadline;              // Of the whole run, on the clock of seconds_now.
    void (*tick)(void *listener); // Called a few times a second while waiting, unless NULL.
    void *listener;
    bool is_heard; // The worker keeps our standard error, as it does under OCELLUS_LOG.

    child child;
    text failure;        // Why the last request was not DONE.
    bool is_unsupported; // The worker said that it is beyond the device.
    bool was_wrong;      // The result.
    bool has_crashed;    // The worker.
} worker_link;

// Sends a request, which it takes over, and waits for the reply. Any outcome but DONE ends the
// worker, since a wrong kernel may have written anywhere in it. `reply` may be NULL.
outcome worker_ask(worker_link *link, json_t *asked, double limit, json_t **reply);

// The requests of worker/message.h. A problem that is `timed` is set up for races too.
outcome worker_load(worker_link *link, const problem *p, bool timed);
outcome worker_ask_about(worker_link *link, const char *action, const choice *c, double limit);
outcome worker_judge(worker_link *link, int sample_size, json_t **reply);

void worker_stop(worker_link *link);

// Whether the deadline has passed or the user has interrupted.
bool worker_must_stop(const worker_link *link);

static inline bool worker_is_running(const worker_link *link) {
    return link->child.process != 0;
}
