#include "tune/worker/inquiry.h"

#include "platform/process.h"
#include "runtime/problem/problem_text.h"
#include "tune/catalog.h"

// The probe takes this much beyond a plan's scratch, so that it fails where a larger program than
// its own would have no room to compile.
#define PROBE_BYTES 128e6

// Compiling is all that the probe waits for.
#define PROBE_LIMIT 120.0

// What the machine is probably short of, after a failure on this problem, or NULL. Near a limit on
// addresses it is chance which program crashes, so a probe would prove nothing there.
static const char *find_shortage(const suspect *s, const problem *p) {
    if (s->worker->has_crashed && process_has_memory_limit())
        return "ulimit limits this process, so it is probably short of memory";
    plan steps;
    plan_make(&steps, p, s->target, s->choice);
    outcome how = worker_load(s->worker, p, false);
    if (how == DONE)
        how = worker_ask(s->worker,
                         json_pack("{s:s, s:s, s:f}", "action", "probe", "suspect",
                                   s->choice->variant->name, "bytes",
                                   PROBE_BYTES + (double)steps.scratch_bytes),
                         PROBE_LIMIT, NULL);
    worker_stop(s->worker);
    return how == DONE ? NULL
                       : "a plain copy fails beside this problem too, so the machine is probably "
                         "short of memory, or of disk for the driver's cache";
}

static outcome try_choice(const suspect *s, const problem *p, const choice *c, int sample_size) {
    plan steps;
    s->worker->was_wrong = s->worker->has_crashed = false;
    if (!problem_has_work(p) || !plan_make(&steps, p, s->target, c))
        return FAILED;
    outcome how = worker_load(s->worker, p, false);
    if (how == DONE)
        how = worker_ask_about(s->worker, "run", c, s->trial_limit);
    return how == DONE ? worker_judge(s->worker, sample_size, NULL) : how;
}

static bool fails(const suspect *s, const problem *p, int sample_size) {
    try_choice(s, p, s->choice, sample_size);
    return s->worker->was_wrong || (s->worker->has_crashed && !find_shortage(s, p));
}

static bool another_variant_passes(const suspect *s, const problem *p) {
    for (const variant *const *v = p->op->variants; *v; v++) {
        choice other;
        choice_suggest(*v, p, s->target, &other);
        if (*v != s->choice->variant && variant_is_made_for(*v, s->target) &&
            try_choice(s, p, &other, s->sample_size) == DONE)
            return true;
    }
    return false;
}

// The problem with the defaults for its real scalars, which are what can make the test data
// overflow. Its shapes and types stay, since a miscompiled program may be theirs alone.
static bool make_ordinary(const problem *given, problem *p) {
    problem defaults;
    problem_start(&defaults, given->op, given->op->defaults);
    *p = *given;
    for (EACH_SCALAR(first, p->op))
        for (int i = first; p->op->scalars[first].kind == REAL &&
                            i < first + scalar_length(&p->op->scalars[first]);
             i++)
            p->scalars[i] = defaults.scalars[i];
    return problem_prepare(p) == OCELLUS_OK;
}

// Every variant must pass the built-in problems. Nobody has vouched for the user's, so there
// another variant has to show that it can be passed.
static bool fails_an_ordinary_problem(const suspect *s) {
    problem p;
    if (make_ordinary(s->problem, &p) && fails(s, &p, s->sample_size) &&
        another_variant_passes(s, &p))
        return true;
    for (const char *const *line = catalog_entry_of(s->problem->op)->cases->checks; *line; line++)
        if (problem_parse(*line, catalog_ops, &p) == OCELLUS_OK && fails(s, &p, 0))
            return true;
    return false;
}

static void restore(const suspect *s, const worker_link *before, const char *cause) {
    worker_stop(s->worker);
    *s->worker = *before;
    s->worker->is_running = false;
    if (!cause)
        return;
    // Summaries show only the first line, and a compiler's log has many.
    const char *failure = before->failure.chars;
    int first_line = (int)strcspn(failure, "\n");
    s->worker->failure = (text){0};
    text_add(&s->worker->failure, "%.*s; %s%s", first_line, failure, cause, failure + first_line);
}

bool machine_is_short(const suspect *s) {
    if (s->worker->was_wrong || s->worker->is_unsupported)
        return false;
    worker_link before = *s->worker;
    const char *shortage = find_shortage(s, s->problem);
    restore(s, &before, shortage);
    return shortage != NULL;
}

bool is_at_fault(const suspect *s) {
    if (machine_is_short(s) || !(s->worker->was_wrong || s->worker->has_crashed))
        return false;
    worker_link before = *s->worker;
    bool is_shown = fails_an_ordinary_problem(s);
    const char *cause =
        before.has_crashed ? "no ordinary problem shows the variant at fault, so the cause is "
                             "probably a passing shortage"
                           : "no ordinary problem shows the variant at fault, so this one's values "
                             "probably overflow f32, unless the device errs only now and then";
    restore(s, &before, is_shown ? NULL : cause);
    return is_shown;
}
