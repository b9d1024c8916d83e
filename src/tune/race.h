// Timing with device events. A machine's speed drifts by more than candidates differ, so they are
// only ever compared within alternating rounds.
#pragma once

#include "tune/fixture.h"
#include "tune/plain_copy.h"
#include "tune/statistics.h"

enum { MAX_CONTENDERS = 8 };

// What it takes to start each timed run of a fixture from the same state.
typedef struct track {
    fixture *fixture;
    cl_mem pristine[MAX_TENSORS]; // Copies of the inputs that the call overwrites.
    bool from_memory;             // The problem is too large to stay in the cache between calls.
    plain_copy sweeper;           // Empties the cache, if the problem does not do that itself.
} track;

// Release it after a failure too.
ocellus_status track_create(fixture *f, track *out);
void track_release(track *t);

typedef struct contender {
    const plan *steps; // Of the fixture's call or of a plain copy. If NULL, it is one command:
    ocellus_status (*enqueue)(ocellus_context *ctx, const void *work, cl_event *event);
    const void *work;
    double seconds[MAX_ROUNDS];
} contender;

// Times one run with the device's events, or by the host's clock if *by_host. A zero from the
// driver is no measurement, and sets *by_host.
ocellus_status time_once(ocellus_context *ctx, const contender *c, bool *by_host, double *seconds);

typedef struct race_rules {
    int least_rounds;
    double noise;      // Stop when every comparison with the first contender is this certain,
    double seconds;    // or when this much time has gone by,
    bool drops_losers; // or, if this is set, when the last contender is hopelessly behind.
} race_rules;

// Runs every contender once to warm up, and then in turn, round after round.
ocellus_status race(const track *t, contender *field, int count, race_rules rules, int *rounds);

// The plain copy with as much traffic as a problem, or the fill if it reads next to nothing.
ocellus_status yardstick_create(const fixture *f, plain_copy *out);

// Adds a yardstick's two contenders: our kernel and the driver's command.
void yardstick_enter(const plain_copy *yardstick, contender *two);

// The bytes per second of the faster of those two.
double yardstick_speed(const plain_copy *yardstick, const contender *two, int rounds);
