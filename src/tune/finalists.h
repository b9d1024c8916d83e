// Who meets in a search's final, and what it takes to win there.
#pragma once

#include "tune/search.h"
#include "tune/statistics.h"

// The fastest candidates meet three more: the guess, the stored choice, and the fastest that keeps
// the compute units busy.
enum { FASTEST_FINALISTS = 3, MOST_FINALISTS = FASTEST_FINALISTS + 3 };

// Returns how many. The guess comes first, unless it failed.
int finalists_pick(const search *s, choice *field);

// Whether a finalist has gained enough on the first to take its place.
bool finalist_beats_first(const search *s, const choice *c, comparison with_first);
