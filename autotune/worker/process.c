#include "worker/process.h"

#include "base/environment.h"
#include "platform/clock.h"
#include "platform/threads.h"
#include "worker/message.h"

#include <errno.h>
#include <math.h>
#include <string.h>

// Starts the process unless it is running. If it has died, the lack of a reply will tell.
static outcome send_request(worker_process *worker, child *to, const json_t *asked) {
    char *arguments[] = {"ocellus-autotune", "worker", worker->device ? "--device" : NULL,
                         (char *)worker->device, NULL};
    if (!to->process &&
        !child_start(to, arguments,
                     worker->is_heard || environment_value("OCELLUS_LOG").length > 0)) {
        text_add(&worker->link.failure, "cannot start a worker: %s", strerror(errno));
        return NO_WORKER;
    }
    worker->link.is_running |= to == &worker->main;
    message_send(to->channel, asked);
    return DONE;
}

// Looks for the reply once more before it times out, since this process may have been suspended
// while the worker went on.
static outcome await_reply(worker_link *link, const child *from, double limit) {
    for (double end = seconds_now() + limit;;) {
        double now = seconds_now();
        if (worker_must_stop(link))
            return CUT_SHORT;
        if (link->shown)
            link->shown->show(link->shown);
        double wait = fmax(fmin(0.2, fmin(link->deadline, end) - now), 0);
        if (channel_wait(from->channel, wait))
            return DONE;
        if (now >= end) {
            text_add(&link->failure, "it did not end within %.3g s", limit);
            return TIMED_OUT;
        }
    }
}

static outcome explain_death(worker_link *link, child *dead) {
    child_ending end = child_stop(dead);
    if (end.was_killed)
        text_add(&link->failure, "the worker was killed, perhaps for lack of memory or by ulimit");
    else if (end.crash)
        text_add(&link->failure, "it crashed the worker (%s)", end.crash);
    else
        text_add(&link->failure, "the worker exited with code %d", end.exit_code);
    // A shutdown signals the worker along with us.
    if (interruption())
        return CUT_SHORT;
    link->has_crashed = !end.was_killed;
    return end.was_killed ? NO_WORKER : FAILED;
}

static outcome receive_reply(worker_link *link, child *from, double limit, json_t **reply) {
    outcome how = await_reply(link, from, limit);
    if (how != DONE)
        return how;
    *reply = message_receive(from->channel);
    return *reply ? DONE : explain_death(link, from);
}

static outcome exchange(worker_link *link, const json_t *asked, double limit, json_t **reply) {
    worker_process *worker = (worker_process *)link;
    outcome how = send_request(worker, &worker->main, asked);
    return how == DONE ? receive_reply(link, &worker->main, limit, reply) : how;
}

static void stop_child(child *running) {
    if (running->process)
        child_stop(running);
}

static void stop(worker_link *link) {
    stop_child(&((worker_process *)link)->main);
}

void worker_process_release(worker_process *worker) {
    worker_stop(&worker->link);
    for (int i = 0; i < COUNT_OF(worker->helpers); i++)
        stop_child(&worker->helpers[i]);
}

// The processes that compile, each of which takes the next candidate when it is done with one.
typedef struct compilers {
    worker_process *worker;
    const json_t *candidates;
    size_t sent;
    int count;
    child *all[MAX_COMPILERS];
    bool is_busy[MAX_COMPILERS];
} compilers;

static outcome keep_busy(compilers *team, int member, double wait) {
    child *process = team->all[member];
    if (team->is_busy[member] && channel_wait(process->channel, wait)) {
        json_t *reply = message_receive(process->channel);
        if (!reply)
            return FAILED;
        json_decref(reply);
        team->is_busy[member] = false;
    }
    if (team->is_busy[member] || team->sent == json_array_size(team->candidates))
        return DONE;
    json_t *asked = json_pack("{s:s, s:[O]}", "action", "compile", "candidates",
                              json_array_get(team->candidates, team->sent++));
    outcome how = send_request(team->worker, process, asked);
    json_decref(asked);
    team->is_busy[member] = true;
    return how;
}

static outcome compile_apart(worker_link *link, const json_t *candidates, double limit) {
    worker_process *worker = (worker_process *)link;
    compilers team = {worker, candidates, .count = (int)smaller(processor_count(), MAX_COMPILERS)};
    for (int i = 0; i < team.count; i++)
        team.all[i] = i == 0 ? &worker->main : &worker->helpers[i - 1];
    double end = seconds_now() + limit;
    outcome how = DONE;
    for (bool is_busy = true; is_busy && how == DONE;) {
        is_busy = false;
        for (int i = 0; i < team.count && how == DONE; i++) {
            how = keep_busy(&team, i, 0.01);
            is_busy |= team.is_busy[i];
        }
        if (link->shown)
            link->shown->show(link->shown);
        if (is_busy && (worker_must_stop(link) || seconds_now() > end))
            how = CUT_SHORT;
    }
    if (how != DONE)
        worker_process_release(worker);
    return how;
}

static bool is_interrupted(const worker_link *link) {
    (void)link;
    return interruption() != 0;
}

worker_process worker_process_create(const char *device, double deadline) {
    static const worker_kind kind = {exchange, stop, is_interrupted, compile_apart};
    return (worker_process){{&kind, deadline}, device};
}
