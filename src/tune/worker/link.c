#include "tune/worker/link.h"

#include "platform/clock.h"
#include "runtime/problem/problem_text.h"

// Setting a problem up and computing its reference may take far longer than one candidate may.
#define HOST_LIMIT 600.0

void worker_stop(worker_link *link) {
    if (link->is_running)
        link->kind->stop(link);
    link->is_running = false;
}

bool worker_must_stop(const worker_link *link) {
    return link->kind->is_interrupted(link) || seconds_now() >= link->deadline;
}

static outcome read_reply(worker_link *link, json_t *message, json_t **reply) {
    const char *failure = json_string_value(json_object_get(message, "failure"));
    if (failure)
        text_add(&link->failure, "%s", failure);
    else if (reply)
        *reply = json_incref(message);
    link->is_unsupported = flag_at(message, "unsupported");
    link->was_wrong = flag_at(message, "wrong");
    return failure ? FAILED : DONE;
}

outcome worker_lacks_memory(worker_link *link) {
    text_add(&link->failure, "the host is out of memory");
    return NO_WORKER;
}

outcome worker_ask(worker_link *link, json_t *asked, double limit, json_t **reply) {
    link->failure = (text){0};
    link->is_unsupported = link->was_wrong = link->has_crashed = false;
    json_t *message = NULL;
    outcome result =
        asked ? link->kind->exchange(link, asked, limit, &message) : worker_lacks_memory(link);
    if (result == DONE)
        result = read_reply(link, message, reply);
    json_decref(message);
    json_decref(asked);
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
