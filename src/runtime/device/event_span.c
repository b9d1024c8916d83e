#include "runtime/device/event_span.h"

#include "base/error.h"

cl_int event_state(cl_event event) {
    cl_int state = CL_INVALID_EVENT;
    clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    return state;
}

ocellus_status event_span_times(const event_span *span, cl_ulong *start, cl_ulong *end) {
    TRY(OPENCL(clGetEventProfilingInfo, span->first, CL_PROFILING_COMMAND_START, sizeof *start,
               start, NULL));
    return OPENCL(clGetEventProfilingInfo, event_span_end(span), CL_PROFILING_COMMAND_END,
                  sizeof *end, end, NULL);
}

void event_span_release(event_span *span) {
    if (span->first)
        clReleaseEvent(span->first);
    if (span->last)
        clReleaseEvent(span->last);
    *span = (event_span){0};
}
