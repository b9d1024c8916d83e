// A worker within the program, on the thread of a task. Nothing can cut one of its requests short.
#pragma once

#include "runtime/task.h"
#include "tune/worker/bench.h"
#include "tune/worker/link.h"

typedef struct inner_worker {
    worker_link link;
    const ocellus_context *programs; // The program's context. The worker makes its own beside it.
    const ocellus_task *task;
    bench bench;
} inner_worker;

inner_worker inner_worker_create(const ocellus_context *programs, const ocellus_task *task,
                                 double deadline);
