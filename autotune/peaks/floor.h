// A problem's floor: the longest of its reads, its writes and its arithmetic, each at the best rate
// that is measured beside it.
#pragma once

#include "tune/race.h"

// Plain work with the problem's own sizes, so that the caches help it as much as they help the
// problem.
typedef struct floor_work {
    const problem *call;
    const plain_copy *yardstick; // The read goes over its two buffers.
    cl_kernel read;
    size_t read_items, read_group_size;
    double read_bytes;
    plain_copy fill;
} floor_work;

enum { FLOOR_CONTENDERS = 3 };

// The work must not move afterwards. Release it after a failure too.
ocellus_status floor_create(const fixture *f, const plain_copy *yardstick, floor_work *out);
void floor_release(floor_work *work);

void floor_enter(const floor_work *work, contender *field);

typedef struct floor_time {
    double seconds;
    const char *limit; // "reads", "writes" or "arithmetic".
} floor_time;

// From the times of the contenders that floor_enter added, and the yardstick's bytes per second.
ocellus_status floor_measure(ocellus_context *ctx, const floor_work *work, const contender *field,
                             int rounds, double copy_speed, floor_time *out);
