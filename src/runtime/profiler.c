#include "runtime/profiler.h"

#include "base/environment.h"
#include "base/error.h"
#include "platform/clock.h"
#include "platform/files.h"
#include "platform/process.h"
#include "platform/threads.h"
#include "runtime/json.h"
#include "runtime/problem/problem_text.h"

#include <stdio.h>
#include <stdlib.h>

#define VARIABLE "OCELLUS_PROFILE"

// A program that never waits has its calls written after this many.
enum { BATCH = 1024 };

typedef struct pending_call {
    struct pending_call *next;
    event_span span;
    double called_at; // On the clock of seconds_now.
    json_t *event;    // Without its times.
} pending_call;

struct profiler {
    const logger *log;
    int track;
    pending_call *oldest, **end;
    int64_t noted;

    // One moment on both clocks, so that several devices share a time line. Set by the first call.
    cl_ulong device_origin;
    double host_origin;
};

// All of a process's contexts share the trace, each with a track of its own. The file always ends
// with the closing bracket, which the next events overwrite.
static mutex lock = MUTEX_INIT;
static FILE *trace;
static text trace_path;
static int tracks;
#define CLOSING "\n]\n"

bool profiler_is_wanted(void) {
    return environment_value(VARIABLE).length > 0;
}

// Takes over the event. The caller holds the lock.
static void append(json_t *event) {
    if (!event)
        return;
    fputs(ftell(trace) == 0 ? "[\n" : ",\n", trace);
    json_dumpf(event, trace, JSON_COMPACT | JSON_REAL_PRECISION(15));
    json_decref(event);
}

static ocellus_status close_array(void) {
    bool is_written = fputs(CLOSING, trace) >= 0 && fflush(trace) == 0 &&
                      fseek(trace, -(long)strlen(CLOSING), SEEK_CUR) == 0;
    return is_written ? OCELLUS_OK : system_failure("write", trace_path.chars);
}

static ocellus_status add_track(profiler *prof, const char *device_name) {
    if (!trace) {
        trace_path = environment_value(VARIABLE);
        trace = file_open(trace_path.chars, "w");
    }
    if (!trace)
        return system_failure("write", trace_path.chars);
    prof->track = ++tracks;
    append(json_pack("{s:s, s:s, s:I, s:i, s:{s:o}}", "name", "thread_name", "ph", "M", "pid",
                     (json_int_t)process_id(), "tid", prof->track, "args", "name",
                     json_ascii(device_name)));
    return close_array();
}

static ocellus_status start(profiler *prof, cl_command_queue queue, const char *device_name) {
    cl_command_queue_properties properties = 0;
    TRY(OPENCL(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties,
               NULL));
    if (!(properties & CL_QUEUE_PROFILING_ENABLE))
        return INVALID("the adopted queue must be made with CL_QUEUE_PROFILING_ENABLE");
    mutex_lock(&lock);
    ocellus_status status = add_track(prof, device_name);
    mutex_unlock(&lock);
    return status;
}

ocellus_status profiler_create(const logger *log, cl_command_queue queue, const char *device_name,
                               profiler **out) {
    profiler *prof = *out = calloc(1, sizeof *prof);
    if (!prof)
        return NO_HOST_MEMORY();
    *prof = (profiler){.log = log, .end = &prof->oldest};
    return error_within(VARIABLE, start(prof, queue, device_name));
}

void profiler_note(profiler *prof, const plan *steps, event_span *span) {
    pending_call *call = span->first ? malloc(sizeof *call) : NULL;
    if (!call)
        return;
    *call = (pending_call){
        .span = *span,
        .called_at = seconds_now(),
        .event = json_pack("{s:s, s:s, s:I, s:i, s:{s:s, s:s}}", "name", steps->problem->op->name,
                           "ph", "X", "pid", (json_int_t)process_id(), "tid", prof->track, "args",
                           "problem", problem_text(steps->problem).chars, "choice",
                           choice_text(&steps->choice).chars),
    };
    *span = (event_span){0};
    *prof->end = call;
    prof->end = &call->next;
    if (++prof->noted % BATCH == 0)
        profiler_write_ended(prof);
}

// A call that the device killed has no times, and is left out.
static void append_call(profiler *prof, const pending_call *call) {
    cl_ulong start = 0;
    cl_ulong end = 0;
    if (prof->host_origin == 0 &&
        clGetEventProfilingInfo(event_span_end(&call->span), CL_PROFILING_COMMAND_QUEUED,
                                sizeof(cl_ulong), &prof->device_origin, NULL) == CL_SUCCESS)
        prof->host_origin = call->called_at;
    if (event_span_times(&call->span, &start, &end) != OCELLUS_OK)
        return;
    double microseconds =
        1e6 * prof->host_origin + 1e-3 * (double)(int64_t)(start - prof->device_origin);
    json_object_set_new(call->event, "ts", json_real(microseconds));
    json_object_set_new(call->event, "dur", json_real(1e-3 * (double)(end - start)));
    append(json_incref(call->event));
}

static void drop_oldest(profiler *prof) {
    pending_call *call = prof->oldest;
    prof->oldest = call->next;
    if (!prof->oldest)
        prof->end = &prof->oldest;
    event_span_release(&call->span);
    json_decref(call->event);
    free(call);
}

void profiler_write_ended(profiler *prof) {
    if (!prof || !prof->oldest)
        return;
    mutex_lock(&lock);
    while (prof->oldest && event_state(event_span_end(&prof->oldest->span)) <= CL_COMPLETE) {
        append_call(prof, prof->oldest);
        drop_oldest(prof);
    }
    ocellus_status status = close_array();
    mutex_unlock(&lock);
    if (status != OCELLUS_OK)
        log_line(prof->log, OCELLUS_LOG_WARNING, VARIABLE ": %s", ocellus_last_error());
}

void profiler_destroy(profiler *prof) {
    profiler_write_ended(prof);
    while (prof && prof->oldest)
        drop_oldest(prof);
    free(prof);
}
