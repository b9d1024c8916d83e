#include "tune/finalists.h"

#include <math.h>

// A candidate that takes this many times as long as the fastest would only lengthen the final.
#define FAR_BEHIND 1.25

// A winner must beat the guess by this many standard errors, and by this fraction of its time.
#define CERTAINTY 3.0
#define LEAST_GAIN 0.03

// The least gain for a plan with too few work-groups to fill the device. Such a plan wins narrowly
// while other programs hold some of the cores, and loses by far once those are free.
#define LEAST_GAIN_WITH_IDLE_UNITS 0.25

static bool leaves_units_idle(const search *s, const choice *c) {
    plan steps;
    plan_make(&steps, s->problem, s->target, c);
    return plan_leaves_units_idle(&steps);
}

static const trial *fastest_with_busy_units(const search *s) {
    const trial *best = NULL;
    for (const trial *t = s->trials; t < s->trials + s->count; t++)
        if (t->seconds < (best ? best->seconds : INFINITY) && !leaves_units_idle(s, &t->choice))
            best = t;
    return best;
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

int finalists_pick(const search *s, choice *field) {
    int count = 0;
    enter(s, &s->guess, field, &count);
    choice fastest[FASTEST_FINALISTS];
    int found = search_fastest(s, fastest, FASTEST_FINALISTS);
    for (int i = 0; i < found; i++)
        if (search_find(s, &fastest[i])->seconds < FAR_BEHIND * search_find(s, fastest)->seconds)
            enter(s, &fastest[i], field, &count);
    // The fastest may all fall short of the gain that idle units need, where this one would win.
    const trial *busy = fastest_with_busy_units(s);
    if (busy)
        enter(s, &busy->choice, field, &count);
    enter(s, &s->stored, field, &count);
    return count;
}

bool finalist_beats_first(const search *s, const choice *c, comparison with_first) {
    double least = leaves_units_idle(s, c) ? LEAST_GAIN_WITH_IDLE_UNITS : LEAST_GAIN;
    return -log(with_first.ratio) > fmax(CERTAINTY * with_first.noise, least);
}
