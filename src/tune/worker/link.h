// The link to a worker, which compiles, checks and times candidates. It starts on demand, and is
// stopped after any request that fails. bench.h lists the requests.
#pragma once

#include "runtime/json.h"
#include "runtime/plan/choice.h"
#include "runtime/problem/problem.h"
#include "tune/progress.h"

typedef enum outcome {
    DONE,
    FAILED,    // The worker said so, or died.
    TIMED_OUT, // It took longer than one request may.
    NO_WORKER, // It could not start, or was killed from outside. That says nothing of the request.
    CUT_SHORT, // The budget ran out, or the user interrupted. Not the request's fault either.
} outcome;

typedef struct worker_link worker_link;

// Where a worker runs: in a process of the utility's, or within a program. Each kind keeps the link
// at the start of a struct of its own.
typedef struct worker_kind {
    // Starts the worker unless it is running, and gets its reply. Sets the link's failure
    // otherwise.
    outcome (*exchange)(worker_link *link, const json_t *asked, double limit, json_t **reply);
    void (*stop)(worker_link *link);
    bool (*is_interrupted)(const worker_link *link);

    // Optional. Has the candidates of a request to compile built in other processes, as the
    // workaround SERIAL_COMPILER needs.
    outcome (*compile_apart)(worker_link *link, const json_t *candidates, double limit);

    bool crashes_with_us; // So a trial must be noted before it starts.
} worker_kind;

struct worker_link {
    const worker_kind *kind;
    double deadline;       // Of the whole run, on the clock of seconds_now.
    const progress *shown; // While waiting, unless it is NULL.

    bool is_running;
    text failure;        // Why the last request was not DONE.
    bool is_unsupported; // The worker said that it is beyond the device.
    bool was_wrong;      // The result.
    bool has_crashed;    // The worker.
};

// Sends a request, which it takes over, and waits for the reply. Any outcome but DONE ends the
// worker, since a wrong kernel may have written anywhere in it. `reply` may be NULL.
outcome worker_ask(worker_link *link, json_t *asked, double limit, json_t **reply);

// The outcome of a request or a reply that could not be made whole.
outcome worker_lacks_memory(worker_link *link);

// A problem that is `timed` is set up for races too.
outcome worker_load(worker_link *link, const problem *p, bool timed);
outcome worker_ask_about(worker_link *link, const char *action, const choice *c, double limit);
outcome worker_judge(worker_link *link, int sample_size, json_t **reply);

void worker_stop(worker_link *link);

// Whether the deadline has passed or the user has interrupted.
bool worker_must_stop(const worker_link *link);
