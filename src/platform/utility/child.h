// A second process of this same program, and a channel that carries whole packets to and from it.
#pragma once

#include "base/text.h"

typedef struct child {
    int process; // 0 if there is none.
    int channel;
    int group; // The child and all that it starts: a process group, or a job on Windows.
} child;

// The child's own end of the channel.
enum { CHANNEL_TO_PARENT = 3 };

// The child dies with its parent, leaves no core dump and does not get the parent's Ctrl-C. Its
// standard streams go nowhere, except for standard error if it `is_heard`. A failure sets errno.
// On Linux the child also dies with the thread that started it.
bool child_start(child *out, char *const *arguments, bool is_heard);

typedef struct child_ending {
    bool was_killed;   // From outside, for exceeding a limit, or by child_stop.
    const char *crash; // What it died of otherwise, or NULL if it exited.
    int exit_code;
} child_ending;

// Kills the child and all that it has started, unless it has ended already.
child_ending child_stop(child *running);

bool channel_send(int channel, const void *packet, size_t size);

// Waits for a packet, and returns its size, or 0 if the other end has gone or there is no room.
size_t channel_receive(int channel, void *packet, size_t room);

// Waits up to this long until channel_receive would return at once, and tells whether it would.
bool channel_wait(int channel, double seconds);
