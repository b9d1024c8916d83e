#include "tuner/trials.h"

#include "lab/statistics.h"
#include "runtime/error.h"
#include "runtime/problem_text.h"
#include "tuner/journal.h"

#include <math.h>
#include <string.h>

// The guess, the stored choice and the three fastest.
enum { FASTEST = 3, MOST_FINALISTS = FASTEST + 2 };

// A winner must beat the guess by this many standard errors, and by this share of its time.
#define CERTAINTY 3.0
#define LEAST_GAIN 0.02

// Setting a problem up may take far longer than one candidate may.
#define LOADING_LIMIT 600.0

typedef struct result {
    double seconds;
    double ratio, noise; // Against the first in the race.
} result;

bool must_stop(const tuner *t) {
    return interruption() || seconds_now() >= t->worker.deadline;
}

static ocellus_status abandon(tuner *t, job *j, const char *why) {
    progress_say(&t->bar, "cannot tune %s: %s", problem_text(j->search.problem).chars, why);
    j->abandoned = strdup(why);
    return j->abandoned ? OCELLUS_OK : NO_HOST_MEMORY();
}

// Sets *ready unless time ran out or the job had to be abandoned.
static ocellus_status load(tuner *t, job *j, bool *ready) {
    *ready = t->loaded == j && t->worker.process;
    if (*ready)
        return OCELLUS_OK;
    t->bar.current = problem_text(j->search.problem);
    double start = seconds_now();
    json_t *asked = json_pack("{s:s, s:s}", "action", "load", "problem", t->bar.current.chars);
    outcome loaded = worker_ask(&t->worker, asked, LOADING_LIMIT, NULL);
    j->loading = seconds_now() - start;
    t->loaded = j;
    *ready = loaded == DONE;
    if (loaded == DONE || loaded == CUT_SHORT)
        return OCELLUS_OK;
    j->is_unsupported = t->worker.is_unsupported;
    return abandon(t, j, t->worker.failure.chars);
}

static outcome verify(tuner *t, const choice *c, bool thorough) {
    json_t *asked = json_pack("{s:s, s:s, s:b}", "action", "verify", "choice", choice_text(c).chars,
                              "thorough", thorough);
    return worker_ask(&t->worker, asked, t->trial_limit, NULL);
}

// If `limit` is not NULL, a plain copy races too, and it gets that one's time.
static outcome race(tuner *t, const choice *field, int count, bool final, result *results,
                    double *limit) {
    json_t *choices = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(choices, json_string(choice_text(&field[i]).chars));
    json_t *asked = json_pack("{s:s, s:o, s:b, s:b}", "action", "race", "choices", choices, "final",
                              final, "yardstick", limit != NULL);
    json_t *reply = NULL;
    // A new worker may have to compile all of them again.
    outcome raced = worker_ask(&t->worker, asked, t->trial_limit * (final ? count + 2 : 2), &reply);
    for (int i = 0; raced == DONE && i < count; i++)
        json_unpack(json_array_get(json_object_get(reply, "results"), (size_t)i), "[F, F, F]",
                    &results[i].seconds, &results[i].ratio, &results[i].noise);
    if (raced == DONE && limit)
        *limit = json_number_value(json_object_get(reply, "yardstick"));
    json_decref(reply);
    return raced;
}

static ocellus_status note_failure(tuner *t, job *j, const choice *c, outcome how) {
    if (how == CUT_SHORT)
        return OCELLUS_OK;
    const char *why = t->worker.failure.chars;
    // The rest of a compiler's log is in the journal.
    progress_say(&t->bar, "skipping %s for %s: %.*s", choice_text(c).chars,
                 problem_text(j->search.problem).chars, (int)strcspn(why, "\n"), why);
    j->settled = false;
    TRY(search_add(&j->search, c, INFINITY));
    return journal_add_trial(t->ctx, j, c, 0, why, how == TIMED_OUT ? t->trial_limit : 0);
}

// The first candidate is timed beside a plain copy. Later ones are timed as a multiple of the best
// so far, which takes the machine's drift out of their times.
static outcome time_candidate(tuner *t, job *j, const choice *c, double *seconds) {
    choice field[2];
    result results[2] = {0};
    if (search_fastest(&j->search, field, 1) == 0) {
        outcome raced = race(t, c, 1, false, results, &j->limit);
        *seconds = results[0].seconds;
        return raced;
    }
    field[1] = *c;
    outcome raced = race(t, field, 2, false, results, NULL);
    *seconds = search_find(&j->search, &field[0])->seconds * results[1].ratio;
    return raced;
}

ocellus_status try_candidate(tuner *t, job *j, const choice *c) {
    bool ready = false;
    TRY(load(t, j, &ready));
    if (!ready)
        return OCELLUS_OK;
    double seconds = 0;
    outcome how = verify(t, c, false);
    if (how == DONE)
        how = time_candidate(t, j, c, &seconds);
    if (how != DONE)
        return note_failure(t, j, c, how);
    j->settled = false;
    TRY(search_add(&j->search, c, seconds));
    return journal_add_trial(t->ctx, j, c, seconds, NULL, 0);
}

static void enter(const search *s, const choice *c, choice *field, int *count) {
    const trial *tried = c->variant ? search_find(s, c) : NULL;
    if (!tried || isinf(tried->seconds))
        return;
    for (int i = 0; i < *count; i++)
        if (search_find(s, &field[i]) == tried)
            return;
    field[(*count)++] = *c;
}

// The guess comes first, unless it failed. Those far behind the fastest would only take time.
static int pick_finalists(const search *s, choice *field) {
    int count = 0;
    enter(s, &s->guess, field, &count);
    choice fastest[FASTEST];
    int found = search_fastest(s, fastest, FASTEST);
    for (int i = 0; i < found; i++)
        if (search_find(s, &fastest[i])->seconds < 1.25 * search_find(s, &fastest[0])->seconds)
            enter(s, &fastest[i], field, &count);
    enter(s, &s->stored, field, &count);
    return count;
}

static int pick_winner(const result *results, int count) {
    int winner = 0;
    for (int i = 1; i < count; i++) {
        double gain = -log(results[i].ratio);
        if (gain > fmax(CERTAINTY * results[i].noise, LEAST_GAIN) &&
            results[i].ratio < results[winner].ratio)
            winner = i;
    }
    return winner;
}

static ocellus_status store_winner(tuner *t, job *j, const choice *winner, const result *first,
                                   double ratio, bool first_is_guess) {
    j->search.stored = *winner;
    j->seconds = first->seconds * ratio;
    j->guess_seconds = first_is_guess ? first->seconds : 0;
    TRY(journal_add_choice(t->ctx, j));
    j->settled = true;
    // Should this fail, the user's program merely compiles the winner again.
    worker_ask(&t->worker,
               json_pack("{s:s, s:s}", "action", "keep", "choice", choice_text(winner).chars),
               t->trial_limit, NULL);
    return OCELLUS_OK;
}

ocellus_status hold_final(tuner *t, job *j) {
    choice field[MOST_FINALISTS];
    int count = pick_finalists(&j->search, field);
    if (count == 0)
        return abandon(t, j, "no candidate gives the right result");
    bool ready = false;
    TRY(load(t, j, &ready));
    if (!ready)
        return OCELLUS_OK;
    result results[MOST_FINALISTS] = {0};
    outcome how = race(t, field, count, true, results, &j->limit_seconds);
    if (how != DONE)
        return how == CUT_SHORT ? OCELLUS_OK : abandon(t, j, t->worker.failure.chars);
    int winner = pick_winner(results, count);
    // If it fails here, the next final is held without it.
    how = verify(t, &field[winner], true);
    if (how != DONE)
        return note_failure(t, j, &field[winner], how);
    return store_winner(t, j, &field[winner], &results[0], results[winner].ratio,
                        choice_equal(&field[0], &j->search.guess));
}
