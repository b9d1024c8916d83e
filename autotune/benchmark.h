// Races the guess, the tuned choice, a plain copy of as many bytes, and the work that gives the
// floor.
#pragma once

#include "tune/race.h"

// Gives the row that `bench --json` prints for the track's problem.
ocellus_status benchmark_measure(const track *t, const plain_copy *yardstick, race_rules rules,
                                 json_t **row);
