// What a command and its worker say to each other: one JSON object in each packet of a channel.
//
//   action     request             reply
//   load       problem, timed
//   choose                         choice, the one that a call takes after any falling back
//   call
//   run        choice
//   judge      sample_size         compared and error_share
//   race       choices, final,     seconds, ratio and noise of each choice against the first,
//              yardstick           and the seconds that a plain copy would take
//   bench                          row, as `bench --json` prints it
//   peak       of                  speed, of "memory" or of "arithmetic"
//   keep       choice
//   probe      bytes, suspect
//
// A reply has "failure" instead if the action failed, and "unsupported" says whether that was
// for the device's limits, and "wrong" whether for the result.
#pragma once

#include "platform/utility/child.h"

#include <jansson.h>

bool message_send(int channel, const json_t *message);

// Waits for a message. Returns NULL if the other end has gone, or sent something else.
json_t *message_receive(int channel);
