// Tuning goes in laps. A lap first times what a call would take now, for each job that has no trial
// yet, which tells its share of the program's time. It then deals out the time that is left in
// proportion, the largest job first. What a job does not need passes on to the rest, and in
// the end to the next lap.
#include "tune/schedule.h"

#include "base/error.h"
#include "platform/clock.h"
#include "runtime/problem/problem_text.h"
#include "tune/lookahead.h"

#include <math.h>
#include <stdlib.h>

// The fraction of the time left that a lap may spend on guesses.
#define SURVEY_FRACTION 0.4

// The fraction of its time that tuning is assumed to save on a compute-bound problem, for which a
// copy's time sets no limit.
#define USUAL_GAIN 0.15

// A rematch waits this long if there is other work, so that it finds the machine in another state.
#define REMATCH_DELAY 60.0

// Setting a problem up and holding its final are not worth it for fewer trials than this.
enum { LEAST_TRIALS = 6 };

typedef struct ranked_job {
    job *job;
    double weight;
} ranked_job;

typedef struct schedule {
    tuner *tuner;
    ranked_job *open; // The jobs that are neither finished nor abandoned.
    int count;
    double trial_seconds; // What a trial has lately taken.
} schedule;

bool job_is_finished(const job *j) {
    choice next;
    return j->settled && !search_next(&j->search, &next);
}

static double size_if_tunable(const job *j) {
    return j->abandoned ? 0 : j->size;
}

// Of equal jobs, the later counts as the smaller.
void jobs_mark_negligible(job *jobs, int count) {
    double total = 0;
    for (job *j = jobs; j < jobs + count; j++)
        total += size_if_tunable(j);
    for (job *j = jobs; j < jobs + count; j++) {
        double with_smaller = 0;
        for (const job *other = jobs; other < jobs + count; other++)
            if (other->size < j->size || (other->size == j->size && other >= j))
                with_smaller += size_if_tunable(other);
        j->is_negligible = j->calls > 0 && !j->abandoned && with_smaller < 0.01 * total;
    }
}

static double best_seconds(const job *j) {
    choice best;
    return search_fastest(&j->search, &best, 1) ? search_find(&j->search, &best)->seconds : 0;
}

// A workload's job counts by the seconds that the program spends in it. Built-in problems stand for
// programs that we do not know, so each counts by the fraction of its time that it would save if it
// ran as fast as a copy.
static double importance(const job *j) {
    double seconds = best_seconds(j);
    if (seconds == 0 || j->calls > 0)
        return j->calls * seconds;
    const problem *p = j->search.problem;
    bool is_compute_bound =
        p->op->is_compute_bound || p->operations > OPERATIONS_PER_BYTE * problem_traffic(p);
    double headroom = is_compute_bound ? USUAL_GAIN : 1 - j->copy_seconds / seconds;
    return fmax(headroom, USUAL_GAIN / 2);
}

static double estimated_size(const job *j) {
    return j->size;
}

static int heaviest_first(const void *left, const void *right) {
    const ranked_job *a = left;
    const ranked_job *b = right;
    if (a->weight != b->weight)
        return a->weight < b->weight ? 1 : -1;
    return (a->job > b->job) - (a->job < b->job);
}

// Drops the jobs that are closed, sorts the rest, and returns their total weight.
static double rank(schedule *s, double (*weigh)(const job *j)) {
    int kept = 0;
    double total = 0;
    for (int i = 0; i < s->count; i++) {
        job *j = s->open[i].job;
        if (!j->abandoned && !j->is_negligible && !job_is_finished(j)) {
            s->open[kept] = (ranked_job){j, weigh(j)};
            total += s->open[kept++].weight;
        }
    }
    s->count = kept;
    s->tuner->bar.done = s->tuner->bar.total - kept;
    qsort(s->open, (size_t)kept, sizeof s->open[0], heaviest_first);
    return total;
}

// `start` is when the work for this trial began, which may have included compiling for others.
static ocellus_status try_timed(schedule *s, job *j, const choice *c, double start) {
    bool was_loaded = s->tuner->loaded == j && s->tuner->worker->is_running;
    TRY(try_candidate(s->tuner, j, c));
    double spent = seconds_now() - start - (was_loaded ? 0 : j->loading);
    s->trial_seconds = 0.75 * s->trial_seconds + 0.25 * fmin(spent, 4 * s->trial_seconds);
    return OCELLUS_OK;
}

static choice first_candidate(const job *j) {
    choice first;
    return j->search.stored_is_older && search_next(&j->search, &first) ? first : j->search.guess;
}

static ocellus_status survey(schedule *s) {
    double now = seconds_now();
    double end = now + SURVEY_FRACTION * (s->tuner->worker->deadline - now);
    for (int i = 0; i < s->count && seconds_now() < end && !must_stop(s->tuner); i++) {
        job *j = s->open[i].job;
        if (j->search.count > 0)
            continue;
        double start = seconds_now();
        batch ahead = batch_begin(s->tuner);
        for (int later = i; later < s->count; later++) {
            const job *other = s->open[later].job;
            if (other->search.count == 0 && !batch_add(&ahead, other, first_candidate(other)))
                break;
        }
        TRY(batch_compile(&ahead));
        choice first = first_candidate(j);
        TRY(try_timed(s, j, &first, start));
    }
    return OCELLUS_OK;
}

// An estimate of a rematch's time: a new worker, the race, a thorough check and saving the binary.
static double rematch_seconds(const schedule *s, const job *j) {
    return 2 + j->loading + 2 * s->trial_seconds + 40 * best_seconds(j);
}

// The final's own race, and the rematch.
static double final_seconds(const schedule *s, const job *j) {
    return 2 + 40 * best_seconds(j) + rematch_seconds(s, j);
}

static void announce(tuner *t, const job *j) {
    text gain = {0};
    if (j->guess_seconds > 0)
        text_add(&gain, ", %.2fx the guess", j->guess_seconds / j->seconds);
    progress_say(&t->bar, RESULT_NEWS, "%s: %s%s, with %s", problem_text(j->search.problem).chars,
                 seconds_text(j->seconds).chars, gain.chars, choice_text(&j->search.stored).chars);
}

// Holds finals and rematches until the job's choice is stored, or until it has a nominee that
// `may_wait`.
static ocellus_status settle(tuner *t, job *j, bool may_wait) {
    while (!must_stop(t) && !j->abandoned && !j->settled && !(may_wait && j->nominee.variant))
        TRY(j->nominee.variant ? hold_rematch(t, j) : hold_final(t, j));
    if (j->settled)
        announce(t, j);
    t->bar.done += j->abandoned || job_is_finished(j);
    return OCELLUS_OK;
}

// Holds the rematches of jobs that were nominated by this time.
static ocellus_status settle_nominees(schedule *s, double nominated_by) {
    for (int i = 0; i < s->count; i++)
        if (s->open[i].job->nominee.variant && s->open[i].job->nominated_at <= nominated_by)
            TRY(settle(s->tuner, s->open[i].job, false));
    return OCELLUS_OK;
}

// When other work must end, for the waiting rematches to fit.
static double free_until(const schedule *s) {
    double end = s->tuner->worker->deadline;
    for (int i = 0; i < s->count; i++)
        if (s->open[i].job->nominee.variant)
            end -= rematch_seconds(s, s->open[i].job);
    return end;
}

static ocellus_status work_on(schedule *s, job *j, double fraction) {
    tuner *t = s->tuner;
    double least = j->loading + LEAST_TRIALS * s->trial_seconds + final_seconds(s, j);
    bool is_late = seconds_now() + 2 * least > free_until(s);
    TRY(settle_nominees(s, is_late ? INFINITY : seconds_now() - REMATCH_DELAY));
    double now = seconds_now();
    double end = fmin(now + fmax(fraction * (free_until(s) - now), least), free_until(s));
    choice next;
    while (!must_stop(t) && !j->abandoned && search_next(&j->search, &next) &&
           (seconds_now() + s->trial_seconds + final_seconds(s, j) < end || best_seconds(j) == 0 ||
            choice_equal(&next, &j->search.guess))) {
        double start = seconds_now();
        TRY(compile_next_candidates(t, j));
        TRY(try_timed(s, j, &next, start));
    }
    // A guess that has met no rival is not stored, since that would call it tuned.
    bool is_untested = j->search.count < 2 && search_next(&j->search, &next);
    return j->settled || is_untested ? OCELLUS_OK : settle(t, j, true);
}

// A measure of progress, which grows with each trial and with each job that is settled or
// abandoned.
static int64_t achievement(const job *jobs, int count) {
    int64_t sum = 0;
    for (const job *j = jobs; j < jobs + count; j++)
        sum += 2 * j->search.count + j->settled + (j->abandoned != NULL);
    return sum;
}

static ocellus_status run_lap(schedule *s) {
    TRY(survey(s));
    double total = rank(s, importance);
    for (int i = 0; i < s->count && !must_stop(s->tuner); i++) {
        const ranked_job *next = &s->open[i];
        if (next->job->search.count > 0)
            TRY(work_on(s, next->job, total > next->weight ? next->weight / total : 1));
        total -= next->weight;
    }
    return settle_nominees(s, INFINITY);
}

// A job that has been abandoned no longer makes the others negligible.
static void list_open_jobs(schedule *s, job *jobs, int count) {
    bool has_negligible = false;
    for (int i = 0; i < count; i++) {
        s->open[i].job = &jobs[i];
        has_negligible |= jobs[i].is_negligible;
    }
    if (has_negligible)
        jobs_mark_negligible(jobs, count);
    s->count = count;
    rank(s, estimated_size);
}

ocellus_status run_schedule(tuner *t, job *jobs, int count) {
    schedule s = {t, calloc((size_t)count + 1, sizeof(ranked_job)), count, 1};
    if (!s.open)
        return NO_HOST_MEMORY();
    list_open_jobs(&s, jobs, count);
    t->bar.done_at_start = t->bar.done;
    ocellus_status status = OCELLUS_OK;
    // A lap achieves nothing when all is done, or when too little time is left for anything.
    for (int64_t before = -1;
         status == OCELLUS_OK && !must_stop(t) && achievement(jobs, count) != before;) {
        before = achievement(jobs, count);
        status = run_lap(&s);
        list_open_jobs(&s, jobs, count);
    }
    free(s.open);
    return status;
}
