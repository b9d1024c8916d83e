// What a report's stages share: their time, their worker, their progress and their failures.
#include "platform/clock.h"
#include "progress_bar.h"
#include "report/report.h"
#include "tune/failure.h"

#include <math.h>

double report_time_after(const report *rep, double fraction) {
    double now = seconds_now();
    return now + fraction * fmax(rep->deadline - now, 0);
}

void stage_begin(report *rep, const char *name, double deadline, int steps) {
    rep->stage = name;
    rep->bar = progress_bar(deadline, steps);
    rep->worker = worker_process_create(rep->request->device, deadline);
    rep->worker.link.shown = &rep->bar;
    if (!worker_must_stop(&rep->worker.link))
        progress_bar_print("%s: at most %.0f s, of the %.0f s that are left", name,
                           deadline - rep->bar.start, rep->deadline - rep->bar.start);
}

void stage_step(report *rep, const char *subject) {
    progress *bar = &rep->bar;
    bar->done += bar->current.length > 0;
    bar->current = (text){0};
    text_add(&bar->current, "%s", subject);
    progress_say(bar, RESULT_NEWS, "  %d/%d  %s", bar->done + 1, bar->total, subject);
}

void stage_end(report *rep) {
    worker_process_release(&rep->worker);
    progress_bar_clear();
}

void stage_fail(report *rep, const problem *p, const choice *c, const char *note) {
    json_array_append_new(rep->failures, failure_row(rep->stage, p, c, note));
}
