// Which candidate to try next for a problem. It follows from the trials so far and nothing else, so
// a search that is given an earlier run's trials goes on where that one stopped.
#pragma once

#include "runtime/plan/plan.h"

typedef struct trial {
    choice choice;
    uint64_t plan_hash; // Choices that make the same plan are one candidate.
    double seconds;     // Infinite if it failed. Comparable only within the search.
} trial;

typedef struct search {
    const problem *problem;
    const target *target;
    bool exhaustive;
    choice guess;
    choice stored;        // What is stored for the problem now; it has no variant if nothing is.
    bool stored_is_older; // Calls take it, but it is from other kernels or a bundle. So it goes
                          // first.
    bool tries_foreign;   // Variants that are made for another kind of device, too.
    trial *trials;
    int count;
} search;

// The trial of this choice or of one that makes the same plan, or NULL.
const trial *search_find(const search *s, const choice *c);

// Notes a trial, in place of an earlier one of the same candidate.
ocellus_status search_add(search *s, const choice *c, double seconds);

// Returns false when the search is over.
bool search_next(const search *s, choice *next);

// Gives up to `most` of the next candidates, as they would come if none of them were any good, and
// returns how many.
int search_foresee(const search *s, choice *upcoming, int most);

// Whether the default search has candidates left.
bool search_is_unfinished(const search *s);

// Gives up to `most` of the fastest choices that worked, fastest first, and returns how many.
int search_fastest(const search *s, choice *fastest, int most);

void search_release(search *s);
