#include "tune/library/inner_worker.h"

static outcome exchange(worker_link *link, const json_t *asked, double limit, json_t **reply) {
    (void)limit;
    inner_worker *worker = (inner_worker *)link;
    if (worker_must_stop(link))
        return CUT_SHORT;
    link->shown->show(link->shown);
    if (!link->is_running) {
        ocellus_context *ctx = NULL;
        if (context_create_beside(worker->programs, &ctx) != OCELLUS_OK) {
            text_add(&link->failure, "%s", ocellus_last_error());
            return NO_WORKER;
        }
        worker->bench = bench_create(ctx);
        link->is_running = true;
    }
    *reply = bench_reply(&worker->bench, asked, bench_serve);
    return *reply ? DONE : worker_lacks_memory(link);
}

static void stop(worker_link *link) {
    bench *b = &((inner_worker *)link)->bench;
    bench_release(b);
    ocellus_context_destroy(b->ctx);
}

static bool is_interrupted(const worker_link *link) {
    return task_is_cancelled(((const inner_worker *)link)->task);
}

inner_worker inner_worker_create(const ocellus_context *programs, const ocellus_task *task,
                                 double deadline) {
    static const worker_kind kind = {exchange, stop, is_interrupted, .crashes_with_us = true};
    return (inner_worker){{&kind, deadline}, programs, task};
}
