// The side of an ocellus_task that does its work.
#pragma once

#include "runtime/context.h"

#include <ocellus/task.h>

// It releases `data` before it returns.
typedef ocellus_status task_work(ocellus_task *task, ocellus_context *ctx, void *data);

// Runs the work on a new thread. `name` goes before the message of its failure. If this fails, the
// data is still the caller's.
ocellus_status task_start(ocellus_context *ctx, const char *name, task_work *work, void *data,
                          ocellus_task **started);

bool task_is_cancelled(const ocellus_task *task);

// Takes the fraction and the counts.
void task_report(ocellus_task *task, ocellus_progress progress);
