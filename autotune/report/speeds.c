// A report's measurements: the device's peaks, and each problem's speed beside them.
#include "report/report.h"
#include "runtime/problem/problem_text.h"
#include "tune/jobs.h"

#include <math.h>

// The fraction of the time left that the peaks may take.
#define PEAKS_FRACTION 0.2

static void measure_peak(report *rep, const char *of, const char *key) {
    if (worker_must_stop(&rep->worker.link))
        return;
    stage_step(rep, of);
    json_t *reply = NULL;
    outcome how = worker_ask(&rep->worker.link, json_pack("{s:s, s:s}", "action", "peak", "of", of),
                             rep->trial_limit, &reply);
    if (how == DONE) {
        json_object_set(rep->peaks, key, json_object_get(reply, "speed"));
    } else if (how != CUT_SHORT) {
        text note = {0};
        text_add(&note, "the peak of %s: %s", of, rep->worker.link.failure.chars);
        stage_fail(rep, NULL, NULL, note.chars);
    }
    json_decref(reply);
}

void report_measure_peaks(report *rep) {
    stage_begin(rep, "peaks", report_time_after(rep, PEAKS_FRACTION), 2);
    measure_peak(rep, "arithmetic", "operations_per_second");
    measure_peak(rep, "memory", "bytes_per_second");
    stage_end(rep);
}

static json_t *list_trials(const search *s) {
    json_t *trials = json_array();
    for (const trial *t = s->trials; t < s->trials + s->count; t++)
        json_array_append_new(trials,
                              json_pack("{s:s, s:o*}", "choice", choice_text(&t->choice).chars,
                                        "seconds", real_if_known(t->seconds)));
    return trials;
}

// What the tuner knows of a problem. A benchmark replaces the choices and times with its own.
static json_t *row_of(const job *j) {
    const search *s = &j->search;
    return json_pack("{s:s, s:o*, s:o*, s:s, s:s, s:s, s:o*, s:o*, s:o*}", "problem",
                     problem_text(s->problem).chars, "calls",
                     j->calls > 0 ? json_integer((json_int_t)j->calls) : NULL, "operations",
                     real_if_known(s->problem->operations), "search", job_state(j), "result",
                     "unmeasured", "guess_choice", choice_text(&s->guess).chars, "guess_seconds",
                     real_if_known(j->guess_seconds), "tuned_choice",
                     s->stored.variant ? json_string(choice_text(&s->stored).chars) : NULL,
                     "tuned_seconds", real_if_known(j->seconds));
}

static void benchmark(report *rep, const problem *p, json_t *row) {
    stage_step(rep, problem_text(p).chars);
    json_t *reply = NULL;
    outcome how = worker_load(&rep->worker.link, p, true);
    // The guess and the tuned choice may both have to be compiled.
    if (how == DONE)
        how = worker_ask(&rep->worker.link, json_pack("{s:s}", "action", "bench"),
                         2 * rep->trial_limit, &reply);
    if (how == DONE) {
        json_object_update(row, json_object_get(reply, "row"));
    } else if (how != CUT_SHORT) {
        bool is_skipped = rep->worker.link.is_unsupported;
        json_object_set_new(row, "result", json_string(is_skipped ? "skipped" : "failed"));
        json_object_set_new(row, "note", json_ascii(rep->worker.link.failure.chars));
        if (!is_skipped)
            stage_fail(rep, p, NULL, rep->worker.link.failure.chars);
    }
    json_decref(reply);
}

void report_benchmark(report *rep, const job *jobs, int count) {
    double peak = number_at(rep->peaks, "operations_per_second");
    stage_begin(rep, "bench", rep->deadline, count);
    for (const job *j = jobs; j < jobs + count; j++) {
        json_t *row = row_of(j);
        if (!worker_must_stop(&rep->worker.link))
            benchmark(rep, j->search.problem, row);
        double speed = number_at(row, "operations_per_second");
        if (speed > 0 && peak > 0)
            json_object_set_new(row, "arithmetic_share", json_real(speed / peak));
        json_object_set_new(row, "trials", list_trials(&j->search));
        json_array_append_new(rep->problems, row);
    }
    stage_end(rep);
}
