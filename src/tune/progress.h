// How far a run has got, and who is told of it.
#pragma once

#include "base/text.h"

typedef enum news { RESULT_NEWS, FAILURE_NEWS } news;

typedef struct progress {
    double start, deadline; // The deadline may be infinite.
    int done, total;        // Problems.
    text current;

    // `show` is called often, whether or not anything has changed.
    void (*show)(const struct progress *run);
    void (*tell)(const struct progress *run, news kind, const char *line);
    void *listener;

    int done_at_start; // They took no time, and so say nothing of the pace.
} progress;

// The budget, unless problems are being finished at a pace that will end the run sooner.
double progress_seconds_left(const progress *run);

// From 0 to 1.
double progress_fraction(const progress *run);

PRINTF_LIKE(3) void progress_say(const progress *run, news kind, const char *format, ...);
