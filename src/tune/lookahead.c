#include "tune/lookahead.h"

#include "base/error.h"
#include "base/hash.h"
#include "platform/threads.h"
#include "runtime/device/workarounds.h"
#include "runtime/prepare/build_list.h"
#include "tune/journal.h"

#include <inttypes.h>

// Two for each compiler even out their times. More would often be compiled in vain.
enum { PER_COMPILER = 2, MOST_CANDIDATES = 16 };

static bool compiles_apart(const tuner *t) {
    return (t->ctx->target.workarounds & BIT(SERIAL_COMPILER)) && t->worker->kind->compile_apart;
}

batch batch_begin(tuner *t) {
    int64_t compilers = compiles_apart(t) ? processor_count() : build_threads_for(&t->ctx->target);
    bool is_wanted = compilers > 1 && !t->batch_has_failed;
    return (batch){t, is_wanted ? (int)smaller(PER_COMPILER * compilers, MOST_CANDIDATES) : 0,
                   json_array()};
}

// Notes a plan's programs as needed, and returns whether any is new.
static bool note_programs(tuner *t, const plan *steps) {
    bool has_new = false;
    for (EACH_LAUNCH(step, steps)) {
        text key = {0};
        text_add(&key, "%" PRIx64, hash_string(spec_hash(&step->kernel), step->kernel.name));
        has_new |= !json_object_get(t->compiled, key.chars);
        json_object_set_new(t->compiled, key.chars, json_true());
    }
    return has_new;
}

bool batch_add(batch *ahead, const job *j, choice c) {
    plan steps;
    if (ahead->room > 0 && !j->batch_is_in_doubt &&
        plan_make(&steps, j->search.problem, j->search.target, &c) &&
        note_programs(ahead->tuner, &steps))
        json_array_append_new(ahead->candidates, choice_entry_create(j->search.problem, &c));
    size_t count = json_array_size(ahead->candidates);
    return count > 0 && count < (size_t)ahead->room;
}

static ocellus_status compile(tuner *t, json_t *candidates) {
    text note = {0};
    if (t->worker->kind->crashes_with_us)
        TRY(journal_note_risk(t->ctx, candidates, true, &note));
    double limit = t->trial_limit * PER_COMPILER;
    outcome how =
        compiles_apart(t)
            ? t->worker->kind->compile_apart(t->worker, candidates, limit)
            : worker_ask(t->worker,
                         json_pack("{s:s, s:O}", "action", "compile", "candidates", candidates),
                         limit, NULL);
    journal_end_risk(&note);
    t->batch_has_failed = how != DONE;
    return OCELLUS_OK;
}

ocellus_status batch_compile(batch *ahead) {
    tuner *t = ahead->tuner;
    // A worker that this starts has no problem loaded.
    t->loaded = t->worker->is_running ? t->loaded : NULL;
    ocellus_status status =
        json_array_size(ahead->candidates) > 1 ? compile(t, ahead->candidates) : OCELLUS_OK;
    json_decref(ahead->candidates);
    return status;
}

ocellus_status compile_next_candidates(tuner *t, const job *j) {
    choice upcoming[2 * MOST_CANDIDATES];
    batch ahead = batch_begin(t);
    int count = search_foresee(&j->search, upcoming, 2 * ahead.room);
    for (int i = 0; i < count && batch_add(&ahead, j, upcoming[i]); i++)
        continue;
    return batch_compile(&ahead);
}
