#include "tune/trials.h"

#include "base/error.h"
#include "platform/clock.h"
#include "runtime/problem/problem_text.h"
#include "tune/bars.h"
#include "tune/failure.h"
#include "tune/finalists.h"
#include "tune/journal.h"
#include "tune/worker/inquiry.h"

#include <math.h>
#include <string.h>

// How many elements are compared with the reference: of any candidate, and of a finalist.
enum { QUICK_SAMPLE = 1 << 16, THOROUGH_SAMPLE = 1 << 21 };

// The guess gets at least this many seconds. If a slow compiler could time it out, a slower choice
// would be stored.
#define GUESS_LIMIT 120.0

typedef struct result {
    double seconds;
    comparison with_first; // The first in the race.
} result;

bool must_stop(const tuner *t) {
    return worker_must_stop(t->worker);
}

static ocellus_status abandon(tuner *t, job *j, const char *why) {
    progress_say(&t->bar, FAILURE_NEWS, "cannot tune %s: %s", problem_text(j->search.problem).chars,
                 why);
    j->abandoned = strdup(why);
    return j->abandoned ? OCELLUS_OK : NO_HOST_MEMORY();
}

// Sets *ready unless time ran out or the job had to be abandoned.
static ocellus_status load(tuner *t, job *j, bool *ready) {
    *ready = t->loaded == j && t->worker->is_running;
    if (*ready)
        return OCELLUS_OK;
    t->bar.current = problem_text(j->search.problem);
    double start = seconds_now();
    outcome loaded = worker_load(t->worker, j->search.problem, true);
    j->loading = seconds_now() - start;
    t->loaded = j;
    *ready = loaded == DONE;
    if (loaded == DONE || loaded == CUT_SHORT)
        return OCELLUS_OK;
    j->is_unsupported = t->worker->is_unsupported;
    return abandon(t, j, t->worker->failure.chars);
}

// The seconds that one of the loaded job's candidates may take.
static double time_limit(const tuner *t, const choice *c) {
    return choice_equal(c, &t->loaded->search.guess) ? fmax(t->trial_limit, GUESS_LIMIT)
                                                     : t->trial_limit;
}

// Stores a failure for the candidate, which journal_end_risk removes, so that a crash leaves it
// behind. The user may simply have closed the program, so the guess, which every final needs, is
// tried once more.
static text begin_risk(const tuner *t, const job *j, const choice *c) {
    text note = {0};
    json_t *entries = t->worker->kind->crashes_with_us
                          ? json_pack("[o]", choice_entry_create(j->search.problem, c))
                          : NULL;
    // If the note cannot be stored, nor can the trial, which then ends the run.
    if (entries)
        journal_note_risk(t->ctx, entries,
                          choice_equal(c, &j->search.guess) && !j->guess_is_in_doubt, &note);
    json_decref(entries);
    return note;
}

// Sends a request that runs one of the loaded job's candidates.
static outcome ask_at_risk(tuner *t, const choice *c, json_t *asked, double limit, json_t **reply) {
    text note = begin_risk(t, t->loaded, c);
    outcome how = worker_ask(t->worker, asked, limit, reply);
    journal_end_risk(&note);
    return how;
}

static outcome verify(tuner *t, const choice *c, int sample_size) {
    json_t *asked = json_pack("{s:s, s:s}", "action", "run", "choice", choice_text(c).chars);
    outcome ran = ask_at_risk(t, c, asked, time_limit(t, c), NULL);
    return ran == DONE ? worker_judge(t->worker, sample_size, NULL) : ran;
}

// If `copy_seconds` is not NULL, a plain copy races too, and that gets its time.
static outcome race(tuner *t, const choice *field, int count, bool final, result *results,
                    double *copy_seconds) {
    json_t *choices = json_array();
    // A new worker may have to compile all of them again.
    double allowed = final ? 2 * t->trial_limit : 0;
    for (int i = 0; i < count; i++) {
        if (json_array_append_new(choices, json_string(choice_text(&field[i]).chars)) != 0) {
            json_decref(choices);
            choices = NULL;
        }
        allowed += time_limit(t, &field[i]);
    }
    json_t *asked = json_pack("{s:s, s:o, s:b, s:b}", "action", "race", "choices", choices, "final",
                              final, "yardstick", copy_seconds != NULL);
    json_t *reply = NULL;
    outcome raced = ask_at_risk(t, &field[count - 1], asked, allowed, &reply);
    for (int i = 0; raced == DONE && i < count; i++)
        if (json_unpack(json_array_get(json_object_get(reply, "results"), (size_t)i), "[F, F, F]",
                        &results[i].seconds, &results[i].with_first.ratio,
                        &results[i].with_first.noise) != 0)
            raced = worker_lacks_memory(t->worker);
    if (raced == DONE && copy_seconds)
        *copy_seconds = number_at(reply, "yardstick");
    json_decref(reply);
    return raced;
}

// The worker declines a variant that was barred during this run, which says nothing new of it.
static bool is_newly_barred(const tuner *t, const job *j, const choice *c) {
    return bars_has_file(t->ctx, j->search.problem->op, c->variant);
}

static ocellus_status rule_out(job *j, const choice *c) {
    j->settled = false;
    return search_add(&j->search, c, INFINITY);
}

// A failure is stored only if it is the candidate's own, and otherwise ends the job. A faulty
// guess, or a faulty choice that calls take, also bars its variant, since other problems would take
// it unchecked.
static ocellus_status note_failure(tuner *t, job *j, const choice *c, outcome how) {
    if (is_newly_barred(t, j, c))
        return rule_out(j, c);
    const worker_link *worker = t->worker;
    const char *why = worker->failure.chars;
    suspect s = {t->worker, j->search.target, j->search.problem,
                 c,         time_limit(t, c), THOROUGH_SAMPLE};
    bool is_in_use = choice_equal(c, &j->search.guess) || choice_equal(c, &j->taken);
    bool may_bar = how == FAILED && is_in_use && (worker->was_wrong || worker->has_crashed);
    text note = begin_risk(t, j, c);
    bool is_own = may_bar ? is_at_fault(&s) : how != FAILED || !machine_is_short(&s);
    journal_end_risk(&note);
    if (how == CUT_SHORT || (!is_own && must_stop(t)))
        return OCELLUS_OK;
    j->is_unsupported = worker->is_unsupported && (j->search.count == 0 || j->is_unsupported);
    if (how == NO_WORKER || !is_own)
        return abandon(t, j, why);
    // The rest of a compiler's log is in the journal.
    progress_say(&t->bar, FAILURE_NEWS, "skipping %s for %s: %.*s", choice_text(c).chars,
                 problem_text(j->search.problem).chars, (int)strcspn(why, "\n"), why);
    if (t->failures && !worker->is_unsupported)
        json_array_append_new(t->failures, failure_row("tune", j->search.problem, c, why));
    if (may_bar)
        TRY(bars_add(t->ctx, j->search.problem, c, why));
    TRY(rule_out(j, c));
    return journal_add_trial(t->ctx, j, c, 0, why, how == TIMED_OUT ? t->trial_limit : 0);
}

// A failed race does not say whose fault it was, so each contender runs again alone. If none fails
// then, the last takes the blame, or the same race would be held for ever. That is never the guess,
// without which nothing could be shown to be a gain.
static ocellus_status blame_race(tuner *t, job *j, const choice *field, int count, outcome how) {
    if (how == CUT_SHORT || how == NO_WORKER)
        return note_failure(t, j, field, how);
    text why = t->worker->failure;
    for (int i = count - 1; i >= 0; i--) {
        bool ready = false;
        TRY(load(t, j, &ready));
        if (!ready)
            return OCELLUS_OK;
        result unused;
        outcome alone = race(t, &field[i], 1, true, &unused, NULL);
        if (alone != DONE)
            return note_failure(t, j, &field[i], alone);
    }
    if (choice_equal(&field[count - 1], &j->search.guess))
        return abandon(t, j, why.chars);
    t->worker->failure = why;
    return note_failure(t, j, &field[count - 1], how);
}

// The first candidate is timed beside a plain copy. Later ones are timed as a multiple of the best
// so far, which takes the machine's drift out of their times.
static ocellus_status hold_heat(tuner *t, job *j, const choice *c) {
    choice field[2];
    result results[2] = {0};
    int others = search_fastest(&j->search, field, 1);
    field[others] = *c;
    outcome how = race(t, field, others + 1, false, results, others ? NULL : &j->copy_seconds);
    if (how != DONE)
        return blame_race(t, j, field, others + 1, how);
    double seconds = others ? search_find(&j->search, field)->seconds * results[1].with_first.ratio
                            : results[0].seconds;
    j->settled = false;
    TRY(search_add(&j->search, c, seconds));
    return journal_add_trial(t->ctx, j, c, seconds, NULL, 0);
}

// Sets *is_right, or else notes why not.
static ocellus_status check_candidate(tuner *t, job *j, const choice *c, bool *is_right) {
    plan steps;
    if (!plan_make(&steps, j->search.problem, j->search.target, c)) {
        j->is_unsupported = true;
        plan_refusal(&steps);
        return abandon(t, j, ocellus_last_error());
    }
    if (is_newly_barred(t, j, c))
        return rule_out(j, c);
    bool ready = false;
    TRY(load(t, j, &ready));
    if (!ready)
        return OCELLUS_OK;
    outcome how = verify(t, c, QUICK_SAMPLE);
    *is_right = how == DONE;
    return *is_right ? OCELLUS_OK : note_failure(t, j, c, how);
}

ocellus_status try_candidate(tuner *t, job *j, const choice *c) {
    bool is_right = false;
    TRY(check_candidate(t, j, c, &is_right));
    return is_right ? hold_heat(t, j, c) : OCELLUS_OK;
}

ocellus_status check_taken(tuner *t, job *j) {
    if (is_newly_barred(t, j, &j->taken))
        progress_say(&t->bar, FAILURE_NEWS, "%s took %s, which is now barred",
                     problem_text(j->search.problem).chars, j->taken.variant->name);
    return check_candidate(t, j, &j->taken, &(bool){false});
}

static int pick_winner(const search *s, const choice *field, const result *results, int count) {
    int winner = 0;
    for (int i = 1; i < count; i++)
        if (finalist_beats_first(s, &field[i], results[i].with_first) &&
            results[i].with_first.ratio < results[winner].with_first.ratio)
            winner = i;
    return winner;
}

static ocellus_status store_winner(tuner *t, job *j, const choice *winner, const result *first,
                                   double ratio, bool first_is_guess) {
    // Should this fail, the user's program merely compiles the winner again.
    worker_ask_about(t->worker, "keep", winner, time_limit(t, winner));
    j->search.stored = *winner;
    j->seconds = first->seconds * ratio;
    j->guess_seconds = first_is_guess ? first->seconds : 0;
    TRY(journal_add_choice(t->ctx, j));
    j->settled = true;
    return OCELLUS_OK;
}

// Races the field, and stores its first choice unless another beats it. Such a winner is nominated
// for a rematch with the guess, and stored at once only if this is that rematch or the guess is not
// in the field.
static ocellus_status decide(tuner *t, job *j, const choice *field, int count, bool is_rematch) {
    bool ready = false;
    TRY(load(t, j, &ready));
    if (!ready)
        return OCELLUS_OK;
    result results[MOST_FINALISTS] = {0};
    outcome how = race(t, field, count, true, results, &j->final_copy_seconds);
    if (how != DONE)
        return blame_race(t, j, field, count, how);
    int winner = pick_winner(&j->search, field, results, count);
    bool has_guess = choice_equal(&field[0], &j->search.guess);
    if (winner > 0 && has_guess && !is_rematch) {
        j->nominee = field[winner];
        j->nominated_at = seconds_now();
        return OCELLUS_OK;
    }
    // If it fails here, the next final is held without it.
    how = verify(t, &field[winner], THOROUGH_SAMPLE);
    if (how != DONE)
        return note_failure(t, j, &field[winner], how);
    return store_winner(t, j, &field[winner], &results[0], results[winner].with_first.ratio,
                        has_guess);
}

ocellus_status hold_final(tuner *t, job *j) {
    choice field[MOST_FINALISTS];
    int count = finalists_pick(&j->search, field);
    return count > 0 ? decide(t, j, field, count, false)
                     : abandon(t, j, "every candidate failed or was skipped");
}

ocellus_status hold_rematch(tuner *t, job *j) {
    choice field[] = {j->search.guess, j->nominee};
    j->nominee = (choice){0};
    worker_stop(t->worker);
    return decide(t, j, field, COUNT_OF(field), true);
}
