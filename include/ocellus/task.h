/* Work that goes on in the background, such as that of ocellus_prepare. Its context stays usable
 * meanwhile. Destroy each task, or its context, before the program exits. */
#ifndef OCELLUS_TASK_H
#define OCELLUS_TASK_H

#include <ocellus/base.h>

OCELLUS_BEGIN_DECLARATIONS

typedef struct ocellus_task ocellus_task;

typedef struct ocellus_progress {
    size_t struct_size;
    double fraction;     /* The estimated part that is done, from 0 to 1. It never falls. */
    int64_t done, total; /* In the task's own units. The total is 0 until it is known. */
    int64_t failed;      /* How many of those that are done failed. The log says why. */
    int64_t has_ended;
} ocellus_progress;

#define OCELLUS_PROGRESS_INIT                                                                      \
    { sizeof(ocellus_progress), 0, 0, 0, 0, 0 }

/* Waits until the task has ended, but for at most this many seconds, which may be 0 or INFINITY.
 * Then it fills progress, unless that is NULL. Start it from OCELLUS_PROGRESS_INIT.
 *
 * It fails if the task has ended with an error. Cancelling is not an error. */
OCELLUS_API ocellus_status ocellus_task_wait(ocellus_task *task, double seconds,
                                             ocellus_progress *progress);

/* Asks the task to end after the step that it is in, and returns at once. What it has done stays.
 */
OCELLUS_API void ocellus_task_cancel(ocellus_task *task);

/* Cancels the task, waits for it and frees it. Its context may be gone. NULL is ignored. */
OCELLUS_API void ocellus_task_destroy(ocellus_task *task);

OCELLUS_END_DECLARATIONS

#endif
