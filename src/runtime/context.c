#include "runtime/context.h"

#include "base/environment.h"
#include "base/error.h"
#include "base/sized_struct.h"
#include "platform/process.h"
#include "runtime/store/cache_folder.h"

#include <stdlib.h>
#include <string.h>

ASSERT_ENDS_WITH(ocellus_context_options, constant_limit);

static ocellus_status read_options(const ocellus_context_options *theirs,
                                   ocellus_context_options *options) {
    *options = (ocellus_context_options)OCELLUS_CONTEXT_OPTIONS_INIT;
    if (theirs)
        TRY(sized_struct_read("options", theirs,
                              SIZE_THROUGH(ocellus_context_options, log_user_data), options,
                              sizeof *options));
    if ((options->queue != NULL) + (options->device_name != NULL) + (options->device_index != -1) >
        1)
        return INVALID("options set more than one of queue, device_name and device_index");
    static const char *const words[] = {"on", "off"};
    int off = 0;
    TRY(environment_word("OCELLUS_TUNING", words, COUNT_OF(words), &off));
    options->ignore_tuning |= off;
    return OCELLUS_OK;
}

#define QUERY(what, type, value)                                                                   \
    TRY(OPENCL(clGetCommandQueueInfo, queue, what, sizeof(type), value, NULL))

static ocellus_status adopt_queue(ocellus_context *ctx, cl_command_queue queue) {
    cl_command_queue_properties properties = 0;
    cl_context context = NULL;
    cl_device_id id = NULL;
    QUERY(CL_QUEUE_PROPERTIES, cl_command_queue_properties, &properties);
    QUERY(CL_QUEUE_CONTEXT, cl_context, &context);
    QUERY(CL_QUEUE_DEVICE, cl_device_id, &id);
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return INVALID("queue runs out of order, but must be an in-order queue");
    TRY(device_query(id, &ctx->dev));
    TRY(OPENCL(clRetainContext, context));
    ctx->context = context;
    TRY(OPENCL(clRetainCommandQueue, queue));
    ctx->queue = queue;
    return OCELLUS_OK;
}

static ocellus_status create_queue(ocellus_context *ctx, const ocellus_context_options *options,
                                   cl_command_queue_properties properties) {
    TRY(device_select(options, &ctx->dev));
    TRY(watch_create_context(&ctx->watch, ctx->dev.platform, ctx->dev.info.id, &ctx->context));
    cl_int code = CL_SUCCESS;
    ctx->queue = clCreateCommandQueue(ctx->context, ctx->dev.info.id, properties, &code);
    return opencl_status("clCreateCommandQueue", code);
}

collection context_collection(const ocellus_context *ctx, const char *name) {
    return (collection){name, ctx->folder.chars, &ctx->dev.info, &ctx->log};
}

void context_reload_choices(ocellus_context *ctx) {
    store_release(&ctx->choices);
    memset(ctx->recent, 0, sizeof ctx->recent);
    collection stored = context_collection(ctx, "choices");
    if (ctx->folder.length > 0)
        ctx->choices.groups = collection_read(&stored, NULL);
}

// Going on without the list of barred variants could give wrong results, so the only failure that
// is tolerated is an unusable cache folder.
static ocellus_status read_barred(ocellus_context *ctx) {
    ctx->target.barred = &ctx->barred;
    ocellus_status status =
        ctx->folder.length > 0 ? barred_read(ctx->folder.chars, &ctx->barred) : OCELLUS_OK;
    if (status != OCELLUS_INVALID)
        return status;
    log_line(&ctx->log, OCELLUS_LOG_WARNING, "no variant is barred: %s", ocellus_last_error());
    return OCELLUS_OK;
}

static ocellus_status initialize(ocellus_context *ctx, const ocellus_context_options *theirs,
                                 cl_command_queue_properties properties) {
    ocellus_context_options options;
    TRY(read_options(theirs, &options));
    TRY(logger_create(&options, &ctx->log));
    TRY(options.queue ? adopt_queue(ctx, options.queue) : create_queue(ctx, &options, properties));
    const ocellus_device_info *info = &ctx->dev.info;
    if (ctx->dev.defect)
        return FAIL(OCELLUS_UNSUPPORTED, "the device %s %s", info->name, ctx->dev.defect);
    log_line(&ctx->log, OCELLUS_LOG_INFO, "using %s (%s %s)", info->name, info->platform,
             info->driver);
    if (cache_folder_find(options.cache_dir, info, &ctx->folder) != OCELLUS_OK)
        log_line(&ctx->log, OCELLUS_LOG_WARNING, "nothing is cached: %s", ocellus_last_error());
    ctx->target = target_of(&ctx->dev, options.scratch_limit);
    ctx->constants = (keeper){
        ctx->context, ctx->queue,
        options.constant_limit == 0
            ? info->memory_bytes / 4
            : (int64_t)(options.constant_limit < INT64_MAX ? options.constant_limit : INT64_MAX)};
    TRY(read_barred(ctx));
    ctx->kernels.compiler = (compiler){ctx->context, &ctx->dev, ctx->folder.chars, &ctx->log};
    ctx->kernels.saves_binaries = true;
    ctx->choices.log = &ctx->log;
    ctx->choices.target = &ctx->target;
    ctx->ignores_tuning = options.ignore_tuning;
    if (!ctx->ignores_tuning)
        context_reload_choices(ctx);
    return recorder_create(&ctx->log, &ctx->recorder);
}

ocellus_status context_create(const ocellus_context_options *options,
                              cl_command_queue_properties properties, ocellus_context **created) {
    if (!created)
        return INVALID("context_create: ctx is NULL");
    *created = NULL;
    TRY(error_within("context_create", refuse_forked_child()));
    ocellus_context *ctx = calloc(1, sizeof *ctx);
    if (!ctx)
        return error_within("context_create", NO_HOST_MEMORY());
    mutex_create(&ctx->lock);
    ocellus_status status =
        context_report(ctx, "context_create", initialize(ctx, options, properties));
    if (status == OCELLUS_OK)
        *created = ctx;
    else
        ocellus_context_destroy(ctx);
    return status;
}

ocellus_status ocellus_context_create(const ocellus_context_options *options,
                                      ocellus_context **ctx) {
    return context_create(options, 0, ctx);
}

void context_release_driver(ocellus_context *ctx) {
    if (ctx->queue) {
        clFinish(ctx->queue);
        jit_save_ready(&ctx->kernels);
        clReleaseCommandQueue(ctx->queue);
    }
    watch_release(&ctx->watch);
    jit_release(&ctx->kernels);
    constants_forget_keeper(&ctx->constants);
    if (ctx->scratch)
        clReleaseMemObject(ctx->scratch);
    if (ctx->context)
        clReleaseContext(ctx->context);
    ctx->queue = NULL;
    ctx->scratch = NULL;
    ctx->context = NULL;
}

// A forked child leaves its parent's contexts alone, since any of their locks may be held.
void ocellus_context_destroy(ocellus_context *ctx) {
    if (!ctx || process_was_forked_since_first_call())
        return;
    context_release_driver(ctx);
    recorder_destroy(ctx->recorder);
    store_release(&ctx->choices);
    listing_release(&ctx->barred);
    mutex_destroy(&ctx->lock);
    free(ctx);
}

cl_command_queue ocellus_context_queue(const ocellus_context *ctx) {
    return ctx ? ctx->queue : NULL;
}

ocellus_status ocellus_context_device(const ocellus_context *ctx, ocellus_device_info *info) {
    return context_report(ctx, "context_device",
                          ctx ? device_export(&ctx->dev, info) : INVALID("ctx is NULL"));
}

ocellus_status context_admit(const ocellus_context *ctx) {
    return ctx ? refuse_forked_child() : INVALID("ctx is NULL");
}

// New kernels have had their first launch by now, so their binaries can be saved.
static ocellus_status review_launches(ocellus_context *ctx, cl_int finish_code) {
    mutex_lock(&ctx->lock);
    ocellus_status status = watch_finished(&ctx->watch, finish_code);
    if (status == OCELLUS_OK)
        jit_save_ready(&ctx->kernels);
    mutex_unlock(&ctx->lock);
    return status;
}

ocellus_status context_wait(ocellus_context *ctx) {
    return review_launches(ctx, clFinish(ctx->queue));
}

// A failure may be the call's own, or come from a lost device. clFinish tells which.
ocellus_status context_after_waiting(ocellus_context *ctx, ocellus_status status) {
    if (status != OCELLUS_OK)
        watch_forget_notice(&ctx->watch);
    TRY(review_launches(ctx, status == OCELLUS_DRIVER_ERROR ? clFinish(ctx->queue) : CL_SUCCESS));
    return status;
}

ocellus_status ocellus_finish(ocellus_context *ctx) {
    ocellus_status status = context_admit(ctx);
    return context_report(ctx, "finish", status == OCELLUS_OK ? context_wait(ctx) : status);
}

ocellus_status context_report(const ocellus_context *ctx, const char *function,
                              ocellus_status status) {
    if (error_within(function, status) != OCELLUS_OK && ctx)
        log_line(&ctx->log, OCELLUS_LOG_ERROR, "%s", ocellus_last_error());
    return status;
}
