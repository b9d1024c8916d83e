#include "peaks/peaks.h"

#include "base/error.h"
#include "platform/clock.h"
#include "tune/race.h"

#include <math.h>

enum { ROUNDS = 9 };

#define LEAST_COPY_BYTES 512e6

// Of multiply_add.cl. A work-item's turns stay far below the 65,535 that llvmpipe allows.
enum { SUMS = 12, TURNS = 1024, MOST_WIDTH = 16, GPU_GROUP_SIZE = 64 };

// Long enough for the host's clock, and a hundredth of what a GPU's watchdog allows.
#define LAUNCH_SECONDS 0.02

extern const kernel_source multiply_add_source;

static ocellus_status time_copy(ocellus_context *ctx, const plain_copy *copy, double *speed) {
    contender two[2];
    yardstick_enter(copy, two);
    bool by_host = false;
    for (int round = 0; round < ROUNDS; round++)
        for (int i = 0; i < COUNT_OF(two); i++)
            TRY(time_once(ctx, &two[i], &by_host, &two[i].seconds[round]));
    *speed = yardstick_speed(copy, two, ROUNDS);
    return OCELLUS_OK;
}

ocellus_status peak_of_memory(ocellus_context *ctx, double *bytes_per_second) {
    plain_copy copy;
    double traffic = fmax(8 * (double)ctx->dev.cache_bytes, LEAST_COPY_BYTES);
    ocellus_status status = plain_copy_create(ctx, traffic, false, &copy);
    if (status == OCELLUS_OK)
        status = time_copy(ctx, &copy, bytes_per_second);
    plain_copy_release(&copy);
    return status;
}

static ocellus_status time_launch(ocellus_context *ctx, cl_kernel kernel, size_t items,
                                  size_t group_size, double *seconds) {
    double start = seconds_now();
    cl_event launched = NULL;
    TRY(OPENCL(clEnqueueNDRangeKernel, ctx->queue, kernel, 1, NULL, &items, &group_size, 0, NULL,
               &launched));
    ocellus_status status = OPENCL(clWaitForEvents, 1, &launched);
    *seconds = seconds_now() - start;
    clReleaseEvent(launched);
    return status == OCELLUS_OK ? context_wait(ctx) : status;
}

// Starts with one group for each compute unit, and doubles them only after a launch that was short.
// So no launch takes much over twice LAUNCH_SECONDS.
static ocellus_status time_launches(ocellus_context *ctx, cl_kernel kernel, int group_size,
                                    double *items_per_second) {
    int64_t items = ctx->target.compute_units * group_size;
    *items_per_second = 0;
    for (int round = 0; round < ROUNDS;) {
        double seconds = 0;
        TRY(time_launch(ctx, kernel, (size_t)items, (size_t)group_size, &seconds));
        *items_per_second = fmax(*items_per_second, (double)items / seconds);
        if (seconds < LAUNCH_SECONDS && 2 * items <= MAX_ITEMS)
            items *= 2;
        else
            round++;
    }
    return OCELLUS_OK;
}

ocellus_status peak_of_arithmetic(ocellus_context *ctx, double *operations_per_second) {
    const target *on = &ctx->target;
    int64_t width = on->is_cpu ? clamped(on->vector_width, 2, MOST_WIDTH) : 2;
    launch step = {
        .kernel = {.source = &multiply_add_source, .name = "multiply_add"},
        .group_size = on->is_cpu ? 1 : (int)smaller(GPU_GROUP_SIZE, on->max_group_size),
    };
    launch_define(&step, "WIDTH", width);
    launch_define(&step, "SUMS", SUMS);
    launch_define(&step, "TURNS", TURNS);
    jit_kernel *built = NULL;
    TRY(jit_get(&ctx->kernels, &step, &built));

    float values[(SUMS + 1) * MOST_WIDTH];
    for (int i = 0; i < COUNT_OF(values); i++)
        values[i] = 0.5F;
    cl_int code = CL_SUCCESS;
    cl_mem buffer =
        clCreateBuffer(ctx->context, CL_MEM_COPY_HOST_PTR, sizeof values, values, &code);
    TRY(opencl_status("clCreateBuffer", code));
    double items_per_second = 0;
    ocellus_status status = OPENCL(clSetKernelArg, built->kernel, 0, sizeof(cl_mem), &buffer);
    if (status == OCELLUS_OK)
        status = time_launches(ctx, built->kernel, step.group_size, &items_per_second);
    clReleaseMemObject(buffer);
    *operations_per_second = items_per_second * 2 * SUMS * TURNS * (double)width;
    return status;
}
