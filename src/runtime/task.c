#include "runtime/task.h"

#include "base/error.h"
#include "base/sized_struct.h"
#include "platform/clock.h"
#include "platform/process.h"

#include <math.h>
#include <stdlib.h>

ASSERT_ENDS_WITH(ocellus_progress, has_ended);

struct ocellus_task {
    ocellus_context *ctx; // Only until the work returns.
    const char *name;
    task_work *work;
    void *data;
    thread runner;
    shared_count is_cancelled;

    mutex lock;
    condition ended;
    ocellus_progress progress;
    ocellus_status status;
    text error;
};

static void count_task(ocellus_context *ctx, int change) {
    mutex_lock(&ctx->lock);
    ctx->running_tasks += change;
    condition_wake_all(&ctx->task_ended);
    mutex_unlock(&ctx->lock);
}

static void run(void *argument) {
    ocellus_task *task = argument;
    ocellus_status status =
        context_report(task->ctx, task->name, task->work(task, task->ctx, task->data));
    mutex_lock(&task->lock);
    task->status = status;
    text_add(&task->error, "%s", ocellus_last_error());
    task->progress.has_ended = 1;
    if (status == OCELLUS_OK && !task_is_cancelled(task))
        task->progress.fraction = 1;
    condition_wake_all(&task->ended);
    mutex_unlock(&task->lock);
    count_task(task->ctx, -1);
}

static void release(ocellus_task *task) {
    condition_destroy(&task->ended);
    mutex_destroy(&task->lock);
    free(task);
}

ocellus_status task_start(ocellus_context *ctx, const char *name, task_work *work, void *data,
                          ocellus_task **started) {
    ocellus_task *task = calloc(1, sizeof *task);
    if (!task)
        return NO_HOST_MEMORY();
    *task = (ocellus_task){ctx, name, work, data};
    mutex_create(&task->lock);
    condition_create(&task->ended);
    count_task(ctx, 1);
    if (thread_start(&task->runner, run, task)) {
        *started = task;
        return OCELLUS_OK;
    }
    count_task(ctx, -1);
    release(task);
    return FAIL(OCELLUS_OUT_OF_MEMORY, "the system cannot start another thread");
}

bool task_is_cancelled(const ocellus_task *task) {
    return task->is_cancelled || task->ctx->is_closing;
}

void task_report(ocellus_task *task, ocellus_progress progress) {
    mutex_lock(&task->lock);
    progress.fraction = fmax(progress.fraction, task->progress.fraction);
    task->progress = progress;
    mutex_unlock(&task->lock);
}

static ocellus_status check_wait(const ocellus_task *task, double seconds,
                                 const ocellus_progress *progress) {
    if (!task)
        return INVALID("task is NULL");
    if (!(seconds >= 0))
        return INVALID("seconds is %g, but must be 0 or more", seconds);
    TRY(refuse_forked_child());
    return progress
               ? sized_struct_check("progress", progress, SIZE_THROUGH(ocellus_progress, has_ended))
               : OCELLUS_OK;
}

ocellus_status ocellus_task_wait(ocellus_task *task, double seconds, ocellus_progress *progress) {
    TRY(error_within("task_wait", check_wait(task, seconds, progress)));
    double end = seconds_now() + seconds;
    mutex_lock(&task->lock);
    while (!task->progress.has_ended && seconds_now() < end)
        condition_wait_for(&task->ended, &task->lock, fmin(fmax(end - seconds_now(), 0), 1));
    if (progress)
        sized_struct_write(progress, &task->progress, sizeof task->progress);
    ocellus_status status =
        task->status == OCELLUS_OK ? OCELLUS_OK : FAIL(task->status, "%s", task->error.chars);
    mutex_unlock(&task->lock);
    return status;
}

void ocellus_task_cancel(ocellus_task *task) {
    if (task)
        task->is_cancelled = 1;
}

// A forked child has no thread to wait for.
void ocellus_task_destroy(ocellus_task *task) {
    if (!task || process_was_forked_since_first_call())
        return;
    ocellus_task_cancel(task);
    thread_join(&task->runner);
    release(task);
}
