#include "peaks/floor.h"

#include "base/error.h"
#include "peaks/peaks.h"
#include "runtime/tensor/geometry.h"

#include <math.h>

extern const kernel_source read_memory_source;

static ocellus_status prepare_read(ocellus_context *ctx, floor_work *work) {
    const target *on = &ctx->target;
    int64_t width = on->is_cpu ? 16 : 4;
    int64_t turns = on->is_cpu ? 2048 : 4;
    int64_t group_size = on->is_cpu ? 1 : smaller(on->max_group_size, 256);
    launch step = {.kernel = {.source = &read_memory_source, .name = "read_memory"},
                   .group_size = (int)group_size};
    launch_define(&step, "WIDTH", width);
    launch_define(&step, "TURNS", turns);
    launch_define(&step, "GROUP_SIZE", group_size);
    if (on->is_cpu && on->is_pocl)
        launch_define(&step, "PREFETCH", 32);
    jit_kernel *built = NULL;
    TRY(jit_get(&ctx->kernels, &step, &built));

    const plain_copy *copy = work->yardstick;
    int64_t vector_bytes = width * (int64_t)sizeof(cl_uint);
    int64_t count =
        smaller((int64_t)(problem_bytes_read(work->call) / 2), geometry_bytes(&copy->source)) /
        vector_bytes;
    work->read = built->kernel;
    work->read_bytes = (double)(2 * count * vector_bytes);
    work->read_group_size = (size_t)group_size;
    work->read_items = (size_t)(larger(divide_up(count, turns * group_size), 1) * group_size);
    TRY(OPENCL(clSetKernelArg, work->read, 0, sizeof(cl_mem), &copy->source.buffer));
    TRY(OPENCL(clSetKernelArg, work->read, 1, sizeof(cl_mem), &copy->destination.buffer));
    return OPENCL(clSetKernelArg, work->read, 2, sizeof count, &count);
}

ocellus_status floor_create(const fixture *f, const plain_copy *yardstick, floor_work *out) {
    *out = (floor_work){.call = &f->call, .yardstick = yardstick};
    TRY(prepare_read(f->ctx, out));
    return plain_copy_create(f->ctx, problem_bytes_written(&f->call), true, &out->fill);
}

void floor_release(floor_work *work) {
    plain_copy_release(&work->fill);
}

static ocellus_status enqueue_read(ocellus_context *ctx, const void *of, cl_event *event) {
    const floor_work *work = of;
    return OPENCL(clEnqueueNDRangeKernel, ctx->queue, work->read, 1, NULL, &work->read_items,
                  &work->read_group_size, 0, NULL, event);
}

void floor_enter(const floor_work *work, contender *field) {
    field[0] = (contender){.enqueue = enqueue_read, .work = work};
    yardstick_enter(&work->fill, &field[1]);
}

ocellus_status floor_measure(ocellus_context *ctx, const floor_work *work, const contender *field,
                             int rounds, double copy_speed, floor_time *out) {
    // A copy reads and writes too, and now and then it does one of those the fastest.
    double reading = fmax(work->read_bytes / median(field[0].seconds, rounds), copy_speed / 2);
    double writing = fmax(yardstick_speed(&work->fill, &field[1], rounds), copy_speed / 2);
    double computing = INFINITY;
    if (work->call->operations > 0)
        TRY(peak_of_arithmetic(ctx, &computing));
    const floor_time parts[] = {{problem_bytes_read(work->call) / reading, "reads"},
                                {problem_bytes_written(work->call) / writing, "writes"},
                                {work->call->operations / computing, "arithmetic"}};
    *out = parts[0];
    for (int i = 1; i < COUNT_OF(parts); i++)
        if (parts[i].seconds > out->seconds)
            *out = parts[i];
    return OCELLUS_OK;
}
