/* Checking and tuning from inside a program, with no other process. This is in libocellus-tune,
 * which must be of the same release as libocellus. */
#ifndef OCELLUS_TUNE_H
#define OCELLUS_TUNE_H

#include <ocellus/context.h>
#include <ocellus/task.h>

OCELLUS_BEGIN_DECLARATIONS

typedef struct ocellus_tune_options {
    size_t struct_size;
    const char *workload; /* The path of a file that OCELLUS_RECORD wrote. It must be set. */

    /* In seconds; 0 for 280. It may be INFINITY. The step that is under way when it runs out, such
     * as compiling a kernel, is not cut short. */
    double budget;
} ocellus_tune_options;

#define OCELLUS_TUNE_OPTIONS_INIT                                                                  \
    { sizeof(ocellus_tune_options), NULL, 0 }

/* Reads the workload, and starts a task that does what `ocellus-autotune tune` does: it compares
 * each problem's results with a reference, bars what is wrong, and stores the fastest choices in
 * the context's cache folder. Unless it ignores tuning, the context takes them when the task ends,
 * even by being cancelled. A later task goes on from there. Progress counts problems. On failure
 * *task is NULL.
 *
 * The task has an OpenCL context of its own. Other work on the device spoils its timing, and a
 * second task on the same context is refused.
 *
 * A candidate may crash the driver, and the program with it. The next task skips that candidate. */
OCELLUS_API ocellus_status ocellus_tune(ocellus_context *ctx, const ocellus_tune_options *options,
                                        ocellus_task **task);

OCELLUS_END_DECLARATIONS

#endif
