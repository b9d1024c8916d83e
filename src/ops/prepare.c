// ocellus_prepare. It stands among the operators because a workload names them.
#include "base/error.h"
#include "base/sized_struct.h"
#include "ops/descriptors.h"
#include "runtime/dispatch.h"
#include "runtime/prepare/build_list.h"
#include "runtime/prepare/other_sizes.h"
#include "runtime/problem/workload.h"

#include <inttypes.h>
#include <ocellus/prepare.h>
#include <stdlib.h>

ASSERT_ENDS_WITH(ocellus_prepare_options, threads);

enum { DEFAULT_LENGTH = 2048, DEFAULT_BATCH = 32, MOST_SIZE = 1 << 24 };

typedef struct preparation {
    ocellus_prepare_options options;
    workload work;
    build_list kernels;
    ocellus_task *task;
    ocellus_status status;
} preparation;

static void release(preparation *prep) {
    build_list_release(&prep->kernels);
    workload_release(&prep->work);
    free(prep);
}

static bool list_kernels(const problem *p, void *listener) {
    preparation *prep = listener;
    plan steps;
    dispatch_foresee(prep->kernels.ctx, p, &steps);
    prep->status = build_list_add(&prep->kernels, &steps);
    return prep->status == OCELLUS_OK && !task_is_cancelled(prep->task);
}

static ocellus_status list_and_build(ocellus_task *task, ocellus_context *ctx, void *data) {
    preparation *prep = data;
    const ocellus_prepare_options *asked = &prep->options;
    prep->task = task;
    size_sweep sweep = {asked->max_length > 0 ? asked->max_length : DEFAULT_LENGTH,
                        asked->max_batch > 0 ? asked->max_batch : DEFAULT_BATCH,
                        ctx->dev.info.max_buffer_bytes,
                        list_kernels,
                        prep,
                        json_object()};
    bool goes_on = true;
    for (int i = 0; i < prep->work.count && goes_on; i++)
        goes_on = list_kernels(&prep->work.items[i].problem, prep);
    for (int i = 0; i < prep->work.count && goes_on; i++)
        goes_on = sweep_sizes(&sweep, &prep->work.items[i].problem);
    json_decref(sweep.swept);
    ocellus_status status =
        goes_on ? build_list_run(&prep->kernels, (int)asked->threads, task) : prep->status;
    release(prep);
    return status;
}

static ocellus_status check_count(const char *name, int64_t value, int64_t most) {
    if (value < 0 || value > most)
        return INVALID("%s is %" PRId64 ", but must be from 0 to %" PRId64, name, value, most);
    return OCELLUS_OK;
}

static ocellus_status read_and_start(const ocellus_prepare_options *theirs, preparation *prep,
                                     ocellus_task **task) {
    ocellus_prepare_options *asked = &prep->options;
    TRY(sized_struct_read("options", theirs, SIZE_THROUGH(ocellus_prepare_options, threads), asked,
                          sizeof *asked));
    if (!asked->workload)
        return INVALID("workload is NULL, but must be the path of a file");
    TRY(check_count("max_length", asked->max_length, MOST_SIZE));
    TRY(check_count("max_batch", asked->max_batch, MOST_SIZE));
    TRY(check_count("threads", asked->threads, MAX_BUILD_THREADS));
    TRY(workload_add_file(&prep->work, asked->workload));
    return task_start(prep->kernels.ctx, "prepare", list_and_build, prep, task);
}

static ocellus_status prepare(ocellus_context *ctx, const ocellus_prepare_options *options,
                              ocellus_task **task) {
    if (!task)
        return INVALID("task is NULL");
    *task = NULL;
    TRY(context_admit(ctx));
    preparation *prep = malloc(sizeof *prep);
    if (!prep)
        return NO_HOST_MEMORY();
    *prep = (preparation){.work = {all_descriptors}, .kernels = {ctx}};
    ocellus_status status = read_and_start(options, prep, task);
    if (status != OCELLUS_OK)
        release(prep);
    return status;
}

ocellus_status ocellus_prepare(ocellus_context *ctx, const ocellus_prepare_options *options,
                               ocellus_task **task) {
    return context_report(ctx, "prepare", prepare(ctx, options, task));
}
