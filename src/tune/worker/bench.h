// What a worker does. Requests and replies are JSON objects:
//
//   action     request             reply
//   compile    candidates, each a problem and a choice
//   load       problem, timed
//   choose                         choice, the one that a call takes after any falling back
//   call
//   run        choice
//   judge      sample_size         compared and error_share
//   race       choices, final,     seconds, ratio and noise of each choice against the first,
//              yardstick           and the seconds that a plain copy would take
//   keep       choice
//   probe      bytes, suspect
//
// A reply has "failure" instead if the action failed, and "unsupported" says whether that was
// for the device's limits, and "wrong" whether for the result.
#pragma once

#include "tune/race.h"

// The problem at hand.
typedef struct bench {
    ocellus_context *ctx;
    fixture fixture;
    track track;
    plain_copy yardstick;
    json_t *admitted; // Its keys are the choices that are known to stay clear of a watchdog.
} bench;

// The context is the bench's alone from now on, and saves only the binaries that it is asked to
// keep.
bench bench_create(ocellus_context *ctx);
void bench_release(bench *b);

typedef ocellus_status bench_action(bench *b, const json_t *asked, json_t *reply);

// Does any of the requests above.
bench_action bench_serve;

// Returns a new reply, or NULL if memory ran out.
json_t *bench_reply(bench *b, const json_t *asked, bench_action *action);

// As watchdog_admits, for the problem at hand.
ocellus_status bench_admit(const bench *b, const plan *steps);
