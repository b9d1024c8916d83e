/* Compiling ahead, so that a program's first calls do not have to. */
#ifndef OCELLUS_PREPARE_H
#define OCELLUS_PREPARE_H

#include <ocellus/context.h>
#include <ocellus/task.h>

OCELLUS_BEGIN_DECLARATIONS

typedef struct ocellus_prepare_options {
    size_t struct_size;
    const char *workload; /* The path of a file that OCELLUS_RECORD wrote. It must be set. */

    /* The longest sequence and the largest batch to cover, each at most 2^24. The sizes that were
     * recorded are always covered, and with 1 for both nothing else is. */
    int64_t max_length; /* 0 for 2,048. */
    int64_t max_batch;  /* 0 for 32. */

    int64_t
        threads; /* At most 64. 0 for one on each processor, up to 8, if the driver gains by it. */
} ocellus_prepare_options;

#define OCELLUS_PREPARE_OPTIONS_INIT                                                               \
    { sizeof(ocellus_prepare_options), NULL, 0, 0, 0 }

/* Reads the workload, and starts a task that compiles or loads the kernels that its calls would
 * take: first for the recorded sizes, and then for the others. A call that needs one of them sooner
 * builds it itself, or waits for that one alone. Progress counts kernels. On failure *task is NULL.
 */
OCELLUS_API ocellus_status ocellus_prepare(ocellus_context *ctx,
                                           const ocellus_prepare_options *options,
                                           ocellus_task **task);

OCELLUS_END_DECLARATIONS

#endif
