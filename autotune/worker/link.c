#include "worker/link.h"

#include "base/environment.h"
#include "platform/clock.h"
#include "runtime/problem/problem_text.h"
#include "worker/message.h"

#include <errno.h>
#include <math.h>
#include <string.h>

// Setting a problem up and computing its reference may take far longer than one candidate may.
#define HOST_LIMIT 600.0

static bool start(worker_link *link) {
    char *arguments[] = {"ocellus-autotune", "worker", link->device ? "--device" : NULL,
                         (char *)link->device, NULL};
    return child_start(&link->child, arguments,
                       link->is_heard || environment_value("OCELLUS_LOG").length > 0);
}

void worker_stop(worker_link *link) {
    if (worker_is_running(link))
        child_stop(&link->child);
}

bool worker_must_stop(const worker_link *link) {
    return interruption() || seconds_now() >= link->deadline;
}

// Looks for the reply once more before it times out, since this process may have been suspended
// while the worker went on.
static outcome await_reply(worker_link *link, double limit) {
    for (double end = seconds_now() + limit;;) {
        double now = seconds_now();
        if (worker_must_stop(link))
            return CUT_SHORT;
        if (link->tick)
            link->tick(link->listener);
        double wait = fmax(fmin(0.2, fmin(link->deadline, end) - now), 0);
        if (channel_wait(link->child.channel, wait))
            return DONE;
        if (now >= end) {
            text_add(&link->failure, "it did not end within %.3g s", limit);
            return TIMED_OUT;
        }
    }
}

static outcome explain_death(worker_link *link) {
    child_ending end = child_stop(&link->child);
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

static outcome read_reply(worker_link *link, json_t **reply) {
    json_t *message = message_receive(link->child.channel);
    if (!message)
        return explain_death(link);
    const char *failure = json_string_value(json_object_get(message, "failure"));
    if (failure)
        text_add(&link->failure, "%s", failure);
    else if (reply)
        *reply = json_incref(message);
    link->is_unsupported = json_is_true(json_object_get(message, "unsupported"));
    link->was_wrong = json_is_true(json_object_get(message, "wrong"));
    outcome result = failure ? FAILED : DONE;
    json_decref(message);
    return result;
}

outcome worker_ask(worker_link *link, json_t *asked, double limit, json_t **reply) {
    link->failure = (text){0};
    link->is_unsupported = link->was_wrong = link->has_crashed = false;
    outcome result = NO_WORKER;
    if (worker_is_running(link) || start(link)) {
        // If the worker has died, the lack of a reply will tell.
        message_send(link->child.channel, asked);
        result = await_reply(link, limit);
    } else {
        text_add(&link->failure, "cannot start a worker: %s", strerror(errno));
    }
    json_decref(asked);
    if (result == DONE)
        result = read_reply(link, reply);
    if (result != DONE)
        worker_stop(link);
    return result;
}

outcome worker_load(worker_link *link, const problem *p, bool timed) {
    json_t *asked = json_pack("{s:s, s:s, s:b}", "action", "load", "problem", problem_text(p).chars,
                              "timed", timed);
    outcome how = worker_ask(link, asked, HOST_LIMIT, NULL);
    if (link->has_crashed)
        text_add(&link->failure, " before any kernel ran, probably for lack of memory");
    link->has_crashed = false;
    return how;
}

outcome worker_ask_about(worker_link *link, const char *action, const choice *c, double limit) {
    json_t *asked = json_pack("{s:s, s:s}", "action", action, "choice", choice_text(c).chars);
    return worker_ask(link, asked, limit, NULL);
}

outcome worker_judge(worker_link *link, int sample_size, json_t **reply) {
    json_t *asked = json_pack("{s:s, s:i}", "action", "judge", "sample_size", sample_size);
    return worker_ask(link, asked, HOST_LIMIT, reply);
}
