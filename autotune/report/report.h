// A report while it is being made, and its stages. docs/files.md has the format of its file.
#pragma once

#include "command.h"
#include "tune/job.h"
#include "worker/process.h"

typedef struct report {
    request *request;
    double deadline; // Of the last stage, on the clock of seconds_now.
    double trial_limit;
    json_t *peaks, *failures, *variants, *problems; // As the file has them.

    // Of the stage that is running.
    const char *stage;
    worker_process worker;
    progress bar;
} report;

// When this fraction of the time that is left will have gone by.
double report_time_after(const report *rep, double fraction);

// A stage has a new worker, so that it takes the bars and choices that earlier stages stored.
void stage_begin(report *rep, const char *name, double deadline, int steps);
void stage_step(report *rep, const char *subject);
void stage_end(report *rep);

// Notes a failure of the present stage. The problem and the choice may be NULL.
void stage_fail(report *rep, const problem *p, const choice *c, const char *note);

// The stages, in their order. Each leaves out what its time does not allow.
void report_measure_peaks(report *rep);
ocellus_status report_check_variants(report *rep);
ocellus_status report_tune(report *rep, job *jobs, int count); // Sorts the jobs, the chief first.
void report_benchmark(report *rep, const job *jobs, int count);

void report_print_summary(const report *rep);
