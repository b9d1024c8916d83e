// A context's compiled kernels. The caller holds the context's lock.
#pragma once

#include "runtime/device/compiler.h"

typedef struct jit_kernel {
    struct jit_kernel *next; // In its bucket.
    kernel_spec spec;
    cl_program program;
    cl_kernel kernel;
    bool is_prepared; // For a library call, which has neither of those.

    // Under the workaround OWN_PROGRAMS, each live kernel of one spec has another number.
    int copy;
    struct jit_kernel *next_in_process;

    // A kernel that cannot work on this device is remembered, so that it is compiled only once.
    ocellus_status status;
    char *failure;

    // PoCL makes machine code at the first launch, and a binary that is taken before that has to
    // make it again in every process. And PoCL 3.1 may abort if one is taken while its kernel runs.
    // So a binary is saved once all its launches so far have ended.
    bool unsaved;
    cl_event latest_launch;
} jit_kernel;

enum { JIT_BUCKETS = 256 };

typedef struct jit {
    compiler compiler;
    bool saves_binaries;
    int awaiting_save; // How many kernels hold a latest_launch.
    jit_kernel *buckets[JIT_BUCKETS];
} jit;

// Finds, loads or compiles a launch's kernel. Finding allocates nothing.
ocellus_status jit_get(jit *table, const launch *step, jit_kernel **found);

// To be called after each launch of a kernel.
void jit_note_launch(jit *table, jit_kernel *entry, cl_event launched);

// Saves the binary of a kernel that has run, unless it is saved already.
void jit_save(jit *table, jit_kernel *entry);

// Saves the binaries of kernels whose latest launch has ended. It never waits.
void jit_save_ready(jit *table);

void jit_release(jit *table);
