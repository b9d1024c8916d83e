#include "runtime/context.h"

#include "base/environment.h"
#include "base/error.h"
#include "base/sized_struct.h"
#include "platform/process.h"
#include "runtime/store/bundles.h"
#include "runtime/store/cache_folder.h"

#include <stdlib.h>
#include <string.h>

ASSERT_ENDS_WITH(ocellus_context_options, bundled_exports);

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

static ocellus_status create_queue(ocellus_context *ctx, cl_command_queue_properties properties) {
    TRY(watch_create_context(&ctx->watch, ctx->dev.platform, ctx->dev.info.id, &ctx->context));
    cl_int code = CL_SUCCESS;
    ctx->queue = clCreateCommandQueue(ctx->context, ctx->dev.info.id, properties, &code);
    return opencl_status("clCreateCommandQueue", code);
}

collection context_collection(const ocellus_context *ctx, const char *name) {
    return (collection){name, ctx->folder.chars, &ctx->dev.info, &ctx->log};
}

void context_reload_choices(ocellus_context *ctx) {
    store_forget_own(&ctx->choices);
    memset(ctx->recent, 0, sizeof ctx->recent);
    collection stored = context_collection(ctx, "choices");
    if (ctx->folder.length > 0)
        ctx->choices.groups[OWN_TUNING] = collection_read(&stored, NULL);
}

// Going on without the list of barred variants could give wrong results, so the only failure that
// is tolerated is an unusable cache folder.
static ocellus_status read_barred(ocellus_context *ctx) {
    barred_list found = {0};
    ocellus_status status =
        ctx->folder.length > 0 ? barred_read(ctx->folder.chars, &found) : OCELLUS_OK;
    if (status == OCELLUS_OK) {
        listing_release(&ctx->barred);
        ctx->barred = found;
    }
    if (status != OCELLUS_INVALID)
        return status;
    log_line(&ctx->log, OCELLUS_LOG_WARNING, "no variant is barred: %s", ocellus_last_error());
    return OCELLUS_OK;
}

ocellus_status context_refresh(ocellus_context *ctx) {
    mutex_lock(&ctx->lock);
    ocellus_status status = read_barred(ctx);
    if (!ctx->ignores_tuning)
        context_reload_choices(ctx);
    mutex_unlock(&ctx->lock);
    return status;
}

// Sets up the parts of a context that has its queue, log and folder.
static ocellus_status furnish(ocellus_context *ctx, size_t scratch_limit, int64_t constant_limit) {
    ctx->target = target_of(&ctx->dev, scratch_limit);
    ctx->target.barred = &ctx->barred;
    ctx->constants = (keeper){ctx->context, ctx->queue, constant_limit};
    ctx->kernels.compiler = (compiler){ctx->context, &ctx->dev, ctx->folder.chars, &ctx->log};
    ctx->kernels.workarounds = ctx->target.workarounds;
    ctx->kernels.saves_binaries = true;
    ctx->choices.log = &ctx->log;
    ctx->choices.target = &ctx->target;
    return context_refresh(ctx);
}

static ocellus_status initialize(ocellus_context *ctx, const ocellus_context_options *theirs,
                                 cl_command_queue_properties properties) {
    ocellus_context_options options;
    TRY(read_options(theirs, &options));
    TRY(logger_create(&options, &ctx->log));
    bool is_profiled = profiler_is_wanted();
    properties |= is_profiled ? CL_QUEUE_PROFILING_ENABLE : 0;
    TRY(options.queue ? adopt_queue(ctx, options.queue) : device_select(&options, &ctx->dev));
    if (!options.queue)
        TRY(create_queue(ctx, properties));
    const ocellus_device_info *info = &ctx->dev.info;
    if (ctx->dev.defect)
        return FAIL(OCELLUS_UNSUPPORTED, "the device %s %s", info->name, ctx->dev.defect);
    log_line(&ctx->log, OCELLUS_LOG_INFO, "using %s (%s %s)", info->name, info->platform,
             info->driver);
    if (cache_folder_find(options.cache_dir, info, &ctx->folder) != OCELLUS_OK)
        log_line(&ctx->log, OCELLUS_LOG_WARNING, "nothing is cached: %s", ocellus_last_error());
    ctx->ignores_tuning = options.ignore_tuning;
    size_t limit = options.constant_limit;
    TRY(furnish(ctx, options.scratch_limit,
                limit == 0 ? info->memory_bytes / 4
                           : (int64_t)(limit < INT64_MAX ? limit : INT64_MAX)));
    if (!ctx->ignores_tuning)
        bundles_read(options.bundled_exports, info, &ctx->choices);
    if (is_profiled)
        TRY(profiler_create(&ctx->log, ctx->queue, info->name, &ctx->profiler));
    return recorder_create(&ctx->log, &ctx->recorder);
}

static ocellus_status initialize_beside(ocellus_context *ctx, const ocellus_context *first) {
    ctx->dev = first->dev;
    ctx->log = first->log;
    ctx->folder = first->folder;
    ctx->kernels.registry = first->kernels.registry;
    for (int source = BUNDLED; source < CHOICE_SOURCES; source++)
        ctx->choices.groups[source] = json_incref(first->choices.groups[source]);
    TRY(create_queue(ctx, CL_QUEUE_PROFILING_ENABLE));
    return furnish(ctx, (size_t)first->target.scratch_limit, first->constants.limit);
}

static ocellus_status allocate(ocellus_context **created) {
    ocellus_context *ctx = *created = calloc(1, sizeof *ctx);
    if (!ctx)
        return NO_HOST_MEMORY();
    mutex_create(&ctx->lock);
    condition_create(&ctx->task_ended);
    jit_create(&ctx->kernels);
    return OCELLUS_OK;
}

static ocellus_status keep_if_made(ocellus_context **ctx, ocellus_status status) {
    if (status != OCELLUS_OK) {
        ocellus_context_destroy(*ctx);
        *ctx = NULL;
    }
    return status;
}

ocellus_status context_create(const ocellus_context_options *options,
                              cl_command_queue_properties properties, ocellus_context **created) {
    if (!created)
        return INVALID("context_create: ctx is NULL");
    *created = NULL;
    TRY(error_within("context_create", refuse_forked_child()));
    TRY(error_within("context_create", allocate(created)));
    return keep_if_made(created, context_report(*created, "context_create",
                                                initialize(*created, options, properties)));
}

ocellus_status context_create_beside(const ocellus_context *first, ocellus_context **created) {
    TRY(allocate(created));
    return keep_if_made(created, initialize_beside(*created, first));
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
    profiler_destroy(ctx->profiler);
    ctx->profiler = NULL;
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

static void end_tasks(ocellus_context *ctx) {
    ctx->is_closing = 1;
    mutex_lock(&ctx->lock);
    while (ctx->running_tasks > 0)
        condition_wait(&ctx->task_ended, &ctx->lock);
    mutex_unlock(&ctx->lock);
}

// A forked child leaves its parent's contexts alone, since any of their locks may be held.
void ocellus_context_destroy(ocellus_context *ctx) {
    if (!ctx || process_was_forked_since_first_call())
        return;
    end_tasks(ctx);
    context_release_driver(ctx);
    recorder_destroy(ctx->recorder);
    store_release(&ctx->choices);
    listing_release(&ctx->barred);
    jit_destroy(&ctx->kernels);
    condition_destroy(&ctx->task_ended);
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
    profiler_write_ended(ctx->profiler); // First, since it may set the message.
    ocellus_status status = watch_finished(&ctx->watch, finish_code);
    if (status == OCELLUS_OK)
        jit_save_if_quick(&ctx->kernels);
    mutex_unlock(&ctx->lock);
    return status;
}

ocellus_status context_wait(ocellus_context *ctx) {
    return review_launches(ctx, clFinish(ctx->queue));
}

// A failure may be the call's own, or come from a lost device. clFinish tells which.
ocellus_status context_after_waiting(ocellus_context *ctx, ocellus_status status) {
    if (status == OCELLUS_OK)
        return review_launches(ctx, CL_SUCCESS);
    watch_forget_notice(&ctx->watch);
    cl_int code = status == OCELLUS_DRIVER_ERROR ? clFinish(ctx->queue) : CL_SUCCESS;
    mutex_lock(&ctx->lock);
    ocellus_status loss = watch_finished(&ctx->watch, code);
    mutex_unlock(&ctx->lock);
    return loss == OCELLUS_OK ? status : loss;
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
