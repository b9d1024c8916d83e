// Compiles the candidates that are about to be tried, several at once. It returns only when all are
// built, so that nothing compiles while one is timed.
#pragma once

#include "tune/trials.h"

typedef struct batch {
    tuner *tuner;
    int room;
    json_t *candidates; // As the journal's entries.
} batch;

batch batch_begin(tuner *t);

// Adds a candidate if it has a program that no other has needed in this run. Returns whether more
// are wanted. They are not if the first has none, since it can then be tried at once.
bool batch_add(batch *ahead, const job *j, choice c);

// Compiles and releases the batch. It fails only if the journal cannot be written: a candidate that
// does not build is left to its own trial.
ocellus_status batch_compile(batch *ahead);

// All three, for the job's next candidate and those that will probably follow.
ocellus_status compile_next_candidates(tuner *t, const job *j);
