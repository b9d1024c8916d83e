// A problem that is ready to run: buffers with test data in them, and the same data on the host for
// the reference. Each tensor has guard bytes on both sides and in its gaps, and outputs start
// poisoned.
#pragma once

#include "runtime/context.h"
#include "runtime/problem/call.h"
#include "tune/catalog.h"

// One buffer. A tensor that is the same view as another has none of its own.
typedef struct fixture_memory {
    cl_mem buffer;
    size_t size;
    char *before; // The whole buffer as a call finds it,
    char *after;  // and as fixture_download last found it.
    bool written;
} fixture_memory;

typedef struct fixture {
    ocellus_context *ctx;
    problem call;
    reference_call host;
    ocellus_rng rng; // The one that fixture_args points to, which a call advances.
    fixture_memory memory[MAX_TENSORS];
    int owner[MAX_TENSORS]; // The tensor whose memory each one lies in.
} fixture;

// Every byte of a float output before a call: a NaN that arithmetic does not make.
enum { FLOAT_POISON = 0xFF };

#define LEAST_NORMAL_HALF 0x1p-14

// On failure there is nothing to release.
ocellus_status fixture_create(ocellus_context *ctx, const problem *p, uint64_t seed, fixture *f);
void fixture_release(fixture *f);

// Whether a tensor starts poisoned.
bool fixture_poisons(const fixture *f, int t);

// Copies `before` to the device, and `after` from it: of all buffers, or only of those written.
ocellus_status fixture_upload(const fixture *f, bool all);
ocellus_status fixture_download(fixture *f, bool all);

// One of the host's tensors as it lies in `after`.
host_tensor fixture_result(const fixture *f, const host_tensor *tensor);

// The index in the operator's descriptor of one of the host's tensors.
int fixture_field(const fixture *f, const host_tensor *tensor);

// The args that a program would pass for this call. They point into the fixture.
any_args fixture_args(fixture *f);

// Enqueues the call as a program would make it, or with a given choice. The second also poisons
// and guards the scratch memory, and gives OCELLUS_INVALID if a kernel writes past that.
ocellus_status fixture_call(fixture *f);
ocellus_status fixture_run(fixture *f, const choice *c);
