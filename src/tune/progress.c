#include "tune/progress.h"

#include "platform/c_locale.h"
#include "platform/clock.h"

#include <math.h>

double progress_seconds_left(const progress *run) {
    double now = seconds_now();
    int finished = run->done - run->done_at_start;
    double at_this_pace =
        finished > 0 ? (now - run->start) / finished * (run->total - run->done) : INFINITY;
    return fmax(fmin(run->deadline - now, at_this_pace), 0);
}

double progress_fraction(const progress *run) {
    double spent = seconds_now() - run->start;
    return spent > 0 ? spent / (spent + progress_seconds_left(run)) : 0;
}

void progress_say(const progress *run, news kind, const char *format, ...) {
    char line[2 * TEXT_CAPACITY];
    va_list arguments;
    va_start(arguments, format);
    c_locale_vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    run->tell(run, kind, line);
}
