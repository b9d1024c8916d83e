// Compiling a candidate takes far longer than timing it, so the default search tries few. It starts
// from the guess and from each variant's own suggestion. Then, in each variant that comes close to
// the best, it steps one parameter at a time for as long as that helps.
//
// If that gains much, the suggestions do not suit this device, and it is too early to give up on
// the other variants and values. The search then widens.
#include "tune/search.h"

#include "base/error.h"
#include "base/hash.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// A variant is explored if its best time is within this factor of the best of all.
#define PROMISING 1.3

// A step must gain this much to be taken; less would be a walk through the noise.
#define WORTH_A_STEP 0.97

// The search widens once a variant has become this many times as fast as it started.
#define SURPRISING 1.25

// 0 if the choice declines the problem or is beyond the device's limits.
static uint64_t hash_plan(const search *s, const choice *c) {
    plan steps;
    if (!plan_make(&steps, s->problem, s->target, c))
        return 0;
    uint64_t hash = HASH_START;
    for (EACH_LAUNCH(step, &steps)) {
        hash = hash_string(hash, step->kernel.name);
        hash = hash_bytes(hash_word(hash, (uint64_t)step->groups), step->split, step->split_bytes);
        for (int i = 0; i < step->kernel.define_count; i++)
            hash = hash_word(hash, (uint64_t)step->kernel.defines[i].value);
    }
    return hash | 1;
}

static trial *find_plan(const search *s, uint64_t plan_hash) {
    for (int i = 0; i < s->count; i++)
        if (s->trials[i].plan_hash == plan_hash)
            return &s->trials[i];
    return NULL;
}

const trial *search_find(const search *s, const choice *c) {
    return find_plan(s, hash_plan(s, c));
}

ocellus_status search_add(search *s, const choice *c, double seconds) {
    trial added = {*c, hash_plan(s, c), seconds};
    if (added.plan_hash == 0)
        return OCELLUS_OK;
    trial *place = find_plan(s, added.plan_hash);
    if (!place) {
        trial *trials = realloc(s->trials, (size_t)(s->count + 1) * sizeof *trials);
        if (!trials)
            return NO_HOST_MEMORY();
        s->trials = trials;
        place = &trials[s->count++];
    }
    *place = added;
    return OCELLUS_OK;
}

void search_release(search *s) {
    free(s->trials);
    s->trials = NULL;
    s->count = 0;
}

int search_fastest(const search *s, choice *fastest, int most) {
    const trial *last = NULL;
    for (int found = 0; found < most; found++) {
        const trial *next = NULL;
        for (const trial *t = s->trials; t < s->trials + s->count; t++) {
            bool is_later =
                !last || t->seconds > last->seconds || (t->seconds == last->seconds && t > last);
            if (is_later && t->seconds < (next ? next->seconds : INFINITY))
                next = t;
        }
        if (!next)
            return found;
        fastest[found] = next->choice;
        last = next;
    }
    return most;
}

static bool may_try(const search *s, const variant *strategy) {
    return s->tries_foreign || variant_is_made_for(strategy, s->target);
}

static bool is_untried(const search *s, const choice *c) {
    uint64_t hash = hash_plan(s, c);
    return hash != 0 && !find_plan(s, hash);
}

// Moves along one parameter to the first value that makes a new plan, passing over those that
// decline, fail or change nothing. Returns false if that one has been tried, or there is none.
static bool step_from(const search *s, const choice *from, int index, int direction, choice *next) {
    const parameter *param = from->variant->parameters[index];
    uint64_t start = hash_plan(s, from);
    *next = *from;
    for (int i = parameter_find(param, from->values[index]) + direction; i >= 0 && i < param->count;
         i += direction) {
        next->values[index] = param->values[i];
        uint64_t hash = hash_plan(s, next);
        const trial *tried = find_plan(s, hash);
        if (hash != 0 && hash != start && !(tried && isinf(tried->seconds)))
            return !tried;
    }
    return false;
}

// The last parameters come first: they are the ones that most often need no compiling.
static bool find_neighbour(const search *s, const choice *from, choice *next) {
    for (int i = MAX_PARAMETERS - 1; i >= 0; i--)
        if (from->variant->parameters[i] &&
            (step_from(s, from, i, 1, next) || step_from(s, from, i, -1, next)))
            return true;
    return false;
}

// Where a variant's descent has got to, or NULL if nothing of it has worked.
static const trial *center_of(const search *s, const variant *strategy) {
    const trial *center = NULL;
    for (const trial *t = s->trials; t < s->trials + s->count; t++)
        if (t->choice.variant == strategy &&
            t->seconds < (center ? WORTH_A_STEP * center->seconds : INFINITY))
            center = t;
    return center;
}

// A variant's suggestion, or its neighbours in turn if that declines or fails.
static bool find_start(const search *s, const variant *strategy, choice *next) {
    choice suggested;
    choice_suggest(strategy, s->problem, s->target, &suggested);
    *next = suggested;
    const trial *tried = search_find(s, &suggested);
    if (center_of(s, strategy) || (tried && isfinite(tried->seconds)))
        return false;
    return is_untried(s, &suggested) || find_neighbour(s, &suggested, next);
}

typedef bool candidate_finder(const search *s, const choice *from, choice *next);

// Looks around the center of each variant that is within `reach` of the best, fastest first.
static bool find_around(const search *s, double reach, candidate_finder *find, choice *next) {
    choice best;
    if (search_fastest(s, &best, 1) == 0)
        return false;
    double bar = reach * search_find(s, &best)->seconds;
    bool found = false;
    for (const variant *const *v = s->problem->op->variants; *v; v++) {
        const trial *center = center_of(s, *v);
        choice near;
        if (center && center->seconds < bar && may_try(s, *v) && find(s, &center->choice, &near)) {
            bar = center->seconds;
            *next = near;
            found = true;
        }
    }
    return found;
}

// The most that any variant has gained over its first choice that worked.
static double greatest_gain(const search *s) {
    double gain = 1;
    for (const variant *const *v = s->problem->op->variants; *v; v++) {
        const trial *center = center_of(s, *v);
        const trial *first = s->trials;
        while (center && (first->choice.variant != *v || isinf(first->seconds)))
            first++;
        gain = center ? fmax(gain, first->seconds / center->seconds) : gain;
    }
    return gain;
}

// A variant's choice, with the best one's values for the parameters that the two share.
static bool find_borrowed(const search *s, const choice *from, choice *next) {
    choice best;
    search_fastest(s, &best, 1);
    *next = *from;
    for (EACH_PARAMETER(i, from->variant))
        for (EACH_PARAMETER(k, best.variant))
            if (strcmp(from->variant->parameters[i]->name, best.variant->parameters[k]->name) ==
                    0 &&
                parameter_find(from->variant->parameters[i], best.values[k]) >= 0)
                next->values[i] = best.values[k];
    return is_untried(s, next);
}

// A neighbour that has been tried and is worth a step, or NULL.
static const trial *faster_neighbour(const search *s, const trial *of) {
    for (EACH_PARAMETER(i, of->choice.variant)) {
        for (int direction = -1; direction <= 1; direction += 2) {
            choice near;
            step_from(s, &of->choice, i, direction, &near);
            const trial *tried = search_find(s, &near);
            if (tried && tried->seconds < WORTH_A_STEP * of->seconds)
                return tried;
        }
    }
    return NULL;
}

// A second descent, which owes nothing to the suggestion. It starts from the middle of each
// parameter's values.
static bool find_from_middle(const search *s, const choice *from, choice *next) {
    *next = *from;
    for (EACH_PARAMETER(i, from->variant)) {
        const parameter *param = from->variant->parameters[i];
        next->values[i] = param->values[(param->count - 1) / 2];
    }
    const trial *reached = search_find(s, next);
    if (!reached)
        return is_untried(s, next);
    for (const trial *faster = reached; faster; faster = faster_neighbour(s, reached))
        reached = faster;
    return find_neighbour(s, &reached->choice, next);
}

// Any other value of one parameter, since steps of one stall where the time is flat.
static bool find_jump(const search *s, const choice *from, choice *next) {
    for (EACH_PARAMETER(i, from->variant)) {
        const parameter *param = from->variant->parameters[i];
        *next = *from;
        for (int place = 0; place < param->count; place++) {
            next->values[i] = param->values[place];
            if (is_untried(s, next))
                return true;
        }
    }
    return false;
}

static bool find_descent(const search *s, choice *next) {
    if (find_around(s, PROMISING, find_neighbour, next))
        return true;
    // Another variant may have started from even worse values than that one.
    double gain = greatest_gain(s);
    double reach = PROMISING * gain * gain;
    return gain > SURPRISING && (find_around(s, reach, find_borrowed, next) ||
                                 find_around(s, reach, find_from_middle, next) ||
                                 find_around(s, PROMISING, find_jump, next) ||
                                 find_around(s, reach, find_neighbour, next));
}

// Counts through a variant's values like an odometer. Returns false after the last.
static bool advance(choice *c) {
    for (EACH_PARAMETER(i, c->variant)) {
        const parameter *param = c->variant->parameters[i];
        int place = (parameter_find(param, c->values[i]) + 1) % param->count;
        c->values[i] = param->values[place];
        if (place > 0)
            return true;
    }
    return false;
}

static bool find_any(const search *s, choice *next) {
    for (const variant *const *v = s->problem->op->variants; *v; v++) {
        *next = choice_least(*v);
        do {
            if (may_try(s, *v) && is_untried(s, next))
                return true;
        } while (advance(next));
    }
    return false;
}

bool search_next(const search *s, choice *next) {
    const choice *known[] = {s->stored_is_older ? &s->stored : &s->guess, &s->guess, &s->stored};
    for (int i = 0; i < COUNT_OF(known); i++) {
        *next = *known[i];
        if (next->variant && is_untried(s, next))
            return true;
    }
    for (const variant *const *v = s->problem->op->variants; *v; v++)
        if (may_try(s, *v) && find_start(s, *v, next))
            return true;
    return find_descent(s, next) || (s->exhaustive && find_any(s, next));
}

int search_foresee(const search *s, choice *upcoming, int most) {
    const double hopeless = 1e9;
    search supposed = *s;
    supposed.trials = malloc((size_t)(s->count + 1) * sizeof(trial));
    if (!supposed.trials)
        return 0;
    for (int i = 0; i < s->count; i++)
        supposed.trials[i] = s->trials[i];
    int count = 0;
    while (count < most && search_next(&supposed, &upcoming[count]) &&
           search_add(&supposed, &upcoming[count], hopeless) == OCELLUS_OK)
        count++;
    search_release(&supposed);
    return count;
}

bool search_is_unfinished(const search *s) {
    search by_default = *s;
    by_default.exhaustive = false;
    return search_next(&by_default, &(choice){0});
}
