// What a command and its worker process say to each other: one JSON object in each packet of a
// channel. The requests are those of tune/worker/bench.h, and these:
//
//   action     request             reply
//   bench                          row, as `bench --json` prints it
//   peak       of                  speed, of "memory" or of "arithmetic"
#pragma once

#include "platform/utility/child.h"

#include <jansson.h>

bool message_send(int channel, const json_t *message);

// Waits for a message. Returns NULL if the other end has gone, or sent something else.
json_t *message_receive(int channel);
