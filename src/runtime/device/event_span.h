// The commands that a plan starts and ends with, and their time on the device.
#pragma once

#include <ocellus/base.h>

typedef struct event_span {
    cl_event first, last; // If they are one command, `last` is NULL.
} event_span;

static inline cl_event event_span_end(const event_span *span) {
    return span->last ? span->last : span->first;
}

// CL_COMPLETE, above that while the command is pending, and below after any failure.
cl_int event_state(cl_event event);

// In nanoseconds on the device's clock. The commands have ended, on a queue with profiling.
ocellus_status event_span_times(const event_span *span, cl_ulong *start, cl_ulong *end);

void event_span_release(event_span *span);
