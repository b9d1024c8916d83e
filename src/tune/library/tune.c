// ocellus_tune: the utility's tuner, with a worker within the program.
#include "base/error.h"
#include "base/sized_struct.h"
#include "platform/clock.h"
#include "runtime/companion/companion.h"
#include "tune/jobs.h"
#include "tune/journal.h"
#include "tune/library/inner_worker.h"
#include "tune/schedule.h"

#include <math.h>
#include <ocellus/tune.h>
#include <stdlib.h>

ASSERT_ENDS_WITH(ocellus_tune_options, budget);

typedef struct tuning {
    workload work;
    double budget;
    ocellus_context *planner; // Beside the program's. It only plans, and reads and writes files.
    job *jobs;
    int count;
    ocellus_task *task;
} tuning;

static void release(tuning *run) {
    jobs_release(run->jobs, run->count);
    ocellus_context_destroy(run->planner);
    workload_release(&run->work);
    free(run);
}

static bool has_failed(const job *j) {
    const trial *taken = j->is_negligible ? search_find(&j->search, &j->taken) : NULL;
    return j->abandoned ? !j->is_unsupported : taken && isinf(taken->seconds);
}

static void show(const progress *bar) {
    const tuning *run = bar->listener;
    ocellus_progress now = {
        .fraction = progress_fraction(bar), .done = bar->done, .total = bar->total};
    for (int i = 0; i < run->count; i++)
        now.failed += has_failed(&run->jobs[i]);
    task_report(run->task, now);
}

static void tell(const progress *bar, news kind, const char *line) {
    const tuning *run = bar->listener;
    log_line(&run->planner->log, kind == FAILURE_NEWS ? OCELLUS_LOG_WARNING : OCELLUS_LOG_INFO,
             "%s", line);
}

// Negligible jobs are never searched, so the choices that calls take for them are checked here.
static ocellus_status check_negligible(tuner *t, job *jobs, int count) {
    for (job *j = jobs; j < jobs + count && !must_stop(t); j++)
        if (j->is_negligible && !search_find(&j->search, &j->taken))
            TRY(check_taken(t, j));
    return OCELLUS_OK;
}

static ocellus_status tune_jobs(tuning *run, const ocellus_context *ctx) {
    double start = seconds_now();
    inner_worker worker = inner_worker_create(ctx, run->task, start + run->budget);
    tuner t = {
        .ctx = run->planner,
        .worker = &worker.link,
        .bar = {start, worker.link.deadline, 0, run->count, .show = show, .tell = tell,
                .listener = run},
        .trial_limit = default_trial_limit(run->budget),
    };
    TRY(journal_recall(t.ctx, run->jobs, run->count, false, t.trial_limit));
    ocellus_status status = jobs_tune(&t, run->jobs, run->count);
    if (status == OCELLUS_OK)
        status = check_negligible(&t, run->jobs, run->count);
    worker_stop(t.worker);
    show(&t.bar);
    return status;
}

// Two tasks would spoil each other's times. Returns whether this changed anything.
static bool set_being_tuned(ocellus_context *ctx, bool is_on) {
    mutex_lock(&ctx->lock);
    bool was_on = ctx->is_being_tuned;
    ctx->is_being_tuned = is_on;
    mutex_unlock(&ctx->lock);
    return was_on != is_on;
}

static ocellus_status work(ocellus_task *task, ocellus_context *ctx, void *data) {
    tuning *run = data;
    run->task = task;
    ocellus_status status = tune_jobs(run, ctx);
    text failure = {0};
    text_add(&failure, "%s", ocellus_last_error());
    release(run);
    ocellus_status refreshed = context_refresh(ctx);
    set_being_tuned(ctx, false);
    return status == OCELLUS_OK ? refreshed : FAIL(status, "%s", failure.chars);
}

static ocellus_status read_and_start(ocellus_context *ctx, const ocellus_tune_options *theirs,
                                     tuning *run, ocellus_task **task) {
    ocellus_tune_options asked;
    TRY(sized_struct_read("options", theirs, SIZE_THROUGH(ocellus_tune_options, budget), &asked,
                          sizeof asked));
    if (!asked.workload)
        return INVALID("workload is NULL, but must be the path of a file");
    if (!(asked.budget >= 0))
        return INVALID("budget is %g, but must be 0 or more seconds", asked.budget);
    run->budget = asked.budget > 0 ? asked.budget : DEFAULT_TUNING_BUDGET;
    TRY(workload_add_file(&run->work, asked.workload));
    TRY(journal_check_writable(ctx));
    TRY(context_create_beside(ctx, &run->planner));
    context_release_driver(run->planner);
    TRY(jobs_create(&run->work, (search){.target = &run->planner->target}, &run->jobs,
                    &run->count));
    jobs_mark_negligible(run->jobs, run->count);
    if (!set_being_tuned(ctx, true))
        return INVALID("another task is still tuning this context");
    ocellus_status status = task_start(ctx, "tune", work, run, task);
    if (status != OCELLUS_OK)
        set_being_tuned(ctx, false);
    return status;
}

static ocellus_status start(ocellus_context *ctx, const ocellus_tune_options *options,
                            ocellus_task **task) {
    tuning *run = calloc(1, sizeof *run);
    if (!run)
        return NO_HOST_MEMORY();
    run->work.ops = catalog_ops;
    ocellus_status status = read_and_start(ctx, options, run, task);
    if (status != OCELLUS_OK)
        release(run);
    return status;
}

static ocellus_status admit(const companion *library, const ocellus_context *ctx,
                            ocellus_task **task) {
    if (!task)
        return INVALID("task is NULL");
    *task = NULL;
    if (strcmp(library->version(), ocellus_version()) != 0 || library->context_bytes != sizeof *ctx)
        return FAIL(OCELLUS_UNSUPPORTED,
                    "libocellus-tune %s and libocellus %s are not from the same release",
                    ocellus_version(), library->version());
    if (!ctx)
        return INVALID("ctx is NULL");
    return library->admit(ctx) == OCELLUS_OK
               ? OCELLUS_OK
               : FAIL(OCELLUS_UNSUPPORTED, "this process was forked, which no driver survives");
}

ocellus_status ocellus_tune(ocellus_context *ctx, const ocellus_tune_options *options,
                            ocellus_task **task) {
    const companion *library = ocellus_private_companion();
    ocellus_status status = error_within("tune", admit(library, ctx, task));
    if (status == OCELLUS_OK)
        status = context_report(ctx, "tune", start(ctx, options, task));
    return status == OCELLUS_OK ? status : library->fail(status, ocellus_last_error());
}
