// A context's compiled kernels.
#pragma once

#include "platform/threads.h"
#include "runtime/device/compiler.h"

typedef struct jit_kernel {
    struct jit_kernel *next; // In its bucket.
    kernel_spec spec;
    bool is_building; // Until this is cleared, the rest belongs to the thread that builds it.
    cl_program program;
    cl_kernel kernel;
    bool is_prepared; // For a library call, which has neither of those.

    // Under the workaround OWN_PROGRAMS, each live kernel of one spec has another number.
    int copy;
    struct jit_kernel *next_in_process;

    // A kernel that cannot work on this device is remembered, so that it is compiled only once.
    ocellus_status status;
    char *failure;

    // A driver may make machine code at the first launch, and a binary that is taken before that
    // has to make it again in every process. And PoCL 3.1 may abort if one is taken while its
    // kernel runs. So a call's binary is saved once all its launches so far have ended.
    bool unsaved;
    cl_event latest_launch;
} jit_kernel;

// What all of a process's contexts share, those of libocellus-tune included.
typedef struct jit_registry {
    mutex lock;
    jit_kernel *first; // Of the kernels that have the workaround OWN_PROGRAMS.

    // Another library's settings and cache belong to the whole process.
    mutex library_lock;
    int prepared_calls;
} jit_registry;

enum { JIT_BUCKETS = 256 };

typedef struct jit {
    compiler compiler;
    unsigned workarounds;
    jit_registry *registry;
    bool saves_binaries;
    int awaiting_save; // How many kernels hold a latest_launch.

    mutex lock; // For the buckets. It is not held while a kernel is built.
    condition built;
    jit_kernel *buckets[JIT_BUCKETS];
} jit;

void jit_create(jit *table);
void jit_destroy(jit *table);

// Any thread may call the next three at any time.

// Whether jit_get would return at once.
bool jit_has(jit *table, const kernel_spec *spec);

// Finds, loads or compiles a launch's kernel, or waits for the thread that is doing so. Finding
// allocates nothing.
ocellus_status jit_get(jit *table, const launch *step, jit_kernel **found);

// The same for a launch that is not about to be made. It also does what would otherwise wait for
// the first launch: the driver's last stage of compiling, or saving the binary.
ocellus_status jit_build_ahead(jit *table, const launch *step);

// For the rest, the caller holds the context's lock, is its only user, or is building that kernel.

// To be called after each launch of a kernel.
void jit_note_launch(jit *table, jit_kernel *entry, cl_event launched);

// Saves the binary of a kernel that has run, unless it is saved already.
void jit_save(jit *table, jit_kernel *entry);

// Saves the binaries of kernels whose latest launch has ended. It never waits for the device.
void jit_save_ready(jit *table);

// The same, unless saving would compile: that is left until the context is destroyed.
void jit_save_if_quick(jit *table);

// Releases all kernels.
void jit_release(jit *table);
