// The tuner's memory on disk: each trial as it ends, and each problem's choice.
#pragma once

#include "runtime/context.h"
#include "tune/job.h"

// Fails if nothing can be stored, so that no time is spent first.
ocellus_status journal_check_writable(const ocellus_context *ctx);

// Gives each job its stored choice, and its earlier trials unless `fresh`. A candidate that ran out
// of time is tried again if it would now get twice as long.
ocellus_status journal_recall(ocellus_context *ctx, job *jobs, int count, bool fresh,
                              double trial_limit);

// `failure` is NULL for a trial that worked. `time_limit` is 0 unless that is what it failed by.
ocellus_status journal_add_trial(const ocellus_context *ctx, const job *j, const choice *c,
                                 double seconds, const char *failure, double time_limit);

// Stores the job's `stored` choice, with the times of its final.
ocellus_status journal_add_choice(const ocellus_context *ctx, const job *j);

// For a worker that would take this program along if it crashed: stores the candidates as having
// done so, before they run. That note is removed if the program lives. Where `in_doubt`, they will
// be tried once more, and alone. Each entry is as choice_entry_create makes it, and is changed.
ocellus_status journal_note_risk(const ocellus_context *ctx, json_t *entries, bool in_doubt,
                                 text *note);

// An empty note is ignored.
void journal_end_risk(const text *note);
