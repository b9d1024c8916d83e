#include "runtime/prepare/build_list.h"

#include "base/error.h"
#include "runtime/device/workarounds.h"

#include <stdlib.h>

// A compiler takes some 200 MB for each thread.
enum { USUAL_MOST_THREADS = 8 };

typedef struct build_item {
    uint64_t hash;
    launch step;
    problem problem; // The one that the launch points to.
} build_item;

static bool is_listed(const build_list *list, const kernel_spec *spec, uint64_t hash) {
    for (int i = 0; i < list->count; i++)
        if (list->items[i]->hash == hash && spec_equal(&list->items[i]->step.kernel, spec))
            return true;
    return false;
}

static ocellus_status add_launch(build_list *list, const launch *step) {
    uint64_t hash = spec_hash(&step->kernel);
    if (is_listed(list, &step->kernel, hash) || jit_has(&list->ctx->kernels, &step->kernel))
        return OCELLUS_OK;
    if (list->count == list->capacity) {
        int capacity = 2 * list->capacity + 16;
        build_item **items = realloc(list->items, (size_t)capacity * sizeof(build_item *));
        if (!items)
            return NO_HOST_MEMORY();
        list->items = items;
        list->capacity = capacity;
    }
    build_item *item = malloc(sizeof *item);
    if (!item)
        return NO_HOST_MEMORY();
    *item = (build_item){hash, *step, *step->problem};
    item->step.problem = &item->problem;
    list->items[list->count++] = item;
    return OCELLUS_OK;
}

ocellus_status build_list_add(build_list *list, const plan *steps) {
    for (EACH_LAUNCH(step, steps))
        if (steps->obstacle == NO_OBSTACLE)
            TRY(add_launch(list, step));
    return OCELLUS_OK;
}

void build_list_release(build_list *list) {
    for (int i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (build_list){list->ctx};
}

// What the threads of one run share.
typedef struct builders {
    const build_list *list;
    ocellus_task *task;
    mutex lock;
    int next;
    ocellus_progress progress;
    ocellus_status status; // Of a failure that is not the kernel's own, which ends the run.
    text error;
} builders;

static void note_built(builders *all, ocellus_status status) {
    bool is_kernels_own = status == OCELLUS_BUILD_FAILED || status == OCELLUS_UNSUPPORTED;
    if (is_kernels_own && all->task)
        log_line(&all->list->ctx->log, OCELLUS_LOG_WARNING, "a kernel cannot be prepared: %s",
                 ocellus_last_error());
    if (!is_kernels_own && status != OCELLUS_OK && all->status == OCELLUS_OK) {
        all->status = status;
        text_add(&all->error, "%s", ocellus_last_error());
    }
    all->progress.failed += status != OCELLUS_OK;
    all->progress.fraction = (double)++all->progress.done / (double)all->progress.total;
    if (all->task)
        task_report(all->task, all->progress);
}

static void build_until_done(void *shared) {
    builders *all = shared;
    watch_ignore_own_callbacks(true);
    mutex_lock(&all->lock);
    while (all->next < all->list->count && all->status == OCELLUS_OK &&
           !(all->task && task_is_cancelled(all->task))) {
        const build_item *item = all->list->items[all->next++];
        mutex_unlock(&all->lock);
        ocellus_status status = jit_build_ahead(&all->list->ctx->kernels, &item->step);
        mutex_lock(&all->lock);
        note_built(all, status);
    }
    mutex_unlock(&all->lock);
    watch_ignore_own_callbacks(false);
}

int build_threads_for(const target *on) {
    return on->workarounds & BIT(SERIAL_COMPILER)
               ? 1
               : (int)smaller(processor_count(), USUAL_MOST_THREADS);
}

ocellus_status build_list_run(const build_list *list, int threads, ocellus_task *task) {
    threads = threads > 0 ? threads : build_threads_for(&list->ctx->target);
    builders all = {list, task, .progress = {.total = list->count}};
    if (task)
        task_report(task, all.progress);
    mutex_create(&all.lock);
    thread others[MAX_BUILD_THREADS];
    int started = 0;
    while (started + 1 < smaller(threads, list->count) &&
           thread_start(&others[started], build_until_done, &all))
        started++;
    build_until_done(&all);
    for (int i = 0; i < started; i++)
        thread_join(&others[i]);
    mutex_destroy(&all.lock);
    return all.status == OCELLUS_OK ? OCELLUS_OK : FAIL(all.status, "%s", all.error.chars);
}
