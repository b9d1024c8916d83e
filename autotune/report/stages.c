// What a report's stages share: their time, their worker, their progress and their failures.
#include "failure.h"
#include "platform/clock.h"
#include "report/report.h"

#include <math.h>

double report_time_after(const report *rep, double fraction) {
    double now = seconds_now();
    return now + fraction * fmax(rep->deadline - now, 0);
}

void stage_begin(report *rep, const char *name, double deadline, int steps) {
    rep->stage = name;
    rep->bar = progress_begin(seconds_now(), deadline, steps);
    rep->worker = (worker_link){rep->request->device, deadline, progress_tick, &rep->bar};
    if (!worker_must_stop(&rep->worker))
        progress_say(&rep->bar, "%s: at most %.0f s, of the %.0f s that are left", name,
                     deadline - rep->bar.start, rep->deadline - rep->bar.start);
}

void stage_step(report *rep, const char *subject) {
    progress *bar = &rep->bar;
    bar->done += bar->current.length > 0;
    bar->current = (text){0};
    text_add(&bar->current, "%s", subject);
    if (!bar->on_terminal)
        progress_say(bar, "  %d/%d  %s", bar->done + 1, bar->total, subject);
}

void stage_end(report *rep) {
    worker_stop(&rep->worker);
    progress_clear(&rep->bar);
}

void stage_fail(report *rep, const problem *p, const choice *c, const char *note) {
    json_array_append_new(rep->failures, failure_row(rep->stage, p, c, note));
}
