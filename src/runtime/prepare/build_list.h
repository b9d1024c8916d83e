// Kernels that are to be built ahead of their launches, each once, on several threads.
#pragma once

#include "runtime/task.h"

enum { MAX_BUILD_THREADS = 64 };

typedef struct build_list {
    ocellus_context *ctx;
    struct build_item **items;
    int count, capacity;
} build_list;

// Adds those of a plan's kernels that are neither in the list nor in the context. Its problem must
// have no buffers.
ocellus_status build_list_add(build_list *list, const plan *steps);

// As many threads as gain something.
int build_threads_for(const target *on);

// Builds them in their order. `threads` may be 0, for that many. The task, unless it
// is NULL, gets the progress and may cancel. A kernel that does not build is no failure here, but
// is logged if there is a task.
ocellus_status build_list_run(const build_list *list, int threads, ocellus_task *task);

void build_list_release(build_list *list);
