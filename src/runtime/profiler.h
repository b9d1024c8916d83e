// Writes each call's problem, choice and device time to the file that OCELLUS_PROFILE names, as a
// trace in Chrome's JSON format. The caller holds the context's lock.
#pragma once

#include "base/log.h"
#include "runtime/device/event_span.h"
#include "runtime/plan/plan.h"

typedef struct profiler profiler;

bool profiler_is_wanted(void);

// The queue must have profiling on.
ocellus_status profiler_create(const logger *log, cl_command_queue queue, const char *device_name,
                               profiler **out);

// Takes over the events of a plan that has been enqueued.
void profiler_note(profiler *prof, const plan *steps, event_span *span);

// Writes the calls that have ended. It never waits. Both ignore NULL.
void profiler_write_ended(profiler *prof);
void profiler_destroy(profiler *prof);
