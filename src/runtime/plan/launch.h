// One launch of a plan: its kernel, the build options, its size and its arguments.
#pragma once

#include "runtime/device/watch.h"
#include "runtime/plan/target.h"
#include "runtime/problem/problem.h"

// The most work-items in a launch. Drivers differ in what they do beyond 2^31.
#define MAX_ITEMS (INT64_C(1) << 30)

// The work-items of so many teams. It saturates, so that too large a launch is refused and does not
// overflow.
static inline int64_t items_of_teams(int64_t count, int64_t size) {
    return smaller(count, MAX_ITEMS + 1) * size;
}

// A plan leaves two defines free, for the runtime and the tuner. The fuzzers check that.
enum { MAX_DEFINES = 48, MAX_SPLIT_BYTES = 96 };

typedef struct library_call library_call;

// Everything that decides a kernel's machine code. Names are string literals.
typedef struct kernel_spec {
    const kernel_source *source;
    const library_call *library_call; // If not NULL, this runs instead, with the defines.
    const char *name;
    int define_count;
    struct {
        const char *name;
        int64_t value;
    } defines[MAX_DEFINES];
} kernel_spec;

// Where in a buffer something starts, in bytes.
typedef struct buffer_place {
    cl_mem buffer;
    int64_t offset;
} buffer_place;

typedef struct launch {
    kernel_spec kernel;
    const problem *problem; // The plan's own, or a child's.
    int64_t items;          // That have work. The last group may have more.
    double work;            // The elements that it visits, or 0 if about its tensors' sizes.
    int64_t groups;
    int group_size;
    int64_t local_bytes;  // The kernel's local memory. A variant may leave a little as 0.
    buffer_place scratch; // What the kernel gets as its `scratch`.
    buffer_place packed;  // What it gets in place of the tensors in `reads_packed`.
    unsigned reads_packed;
    bool is_narrow;    // Its indices have 32 bits.
    bool keeps_inputs; // Even in a call in place, so that another plan can start over after it.
    size_t split_bytes;
    char split[MAX_SPLIT_BYTES];
} launch;

// Another library's work, as one launch. A process is in only one of these functions at a time.
struct library_call {
    // Builds what a spec needs, so that a failure comes before a call has changed anything.
    ocellus_status (*prepare)(cl_context context, cl_device_id id, const kernel_spec *spec);
    void (*release_all)(void); // Once no context has anything prepared.

    ocellus_status (*enqueue)(cl_command_queue queue, watch *launches, cl_device_id id,
                              const problem *call, const kernel_spec *spec, cl_mem scratch);
};

// Gives a launch the `work_split` that its family's header defines. Every kernel takes one.
#define COPY_SPLIT(step, given)                                                                    \
    do {                                                                                           \
        _Static_assert(sizeof(work_split) <= MAX_SPLIT_BYTES, "the split is too large");           \
        (step)->split_bytes = sizeof(work_split);                                                  \
        memcpy((step)->split, (const work_split[]){given}, sizeof(work_split));                    \
    } while (0)

// The same, from its named fields.
#define SET_SPLIT(step, ...) COPY_SPLIT(step, ((work_split){__VA_ARGS__}))

void spec_define(kernel_spec *spec, const char *name, int64_t value);

uint64_t spec_hash(const kernel_spec *spec);
bool spec_equal(const kernel_spec *a, const kernel_spec *b);

static inline void launch_define(launch *step, const char *name, int64_t value) {
    spec_define(&step->kernel, name, value);
}

// Defines what cl/core/kernel.cl needs to know of the launch's problem and of the target.
void launch_describe_problem(launch *step, const target *on);

// Makes the kernel take a float tensor as another float type.
void launch_set_type(launch *step, int tensor, ocellus_dtype dtype);

// Defines how a launch reads and writes. Its vectors have `width` lanes, which run along the axis
// in `slot`. `p` is the launch's problem, or that as the kernel is to see it.
void launch_vectors(launch *step, const problem *p, int width, int slot);

// The same for vectors that lie at multiples of their size, and each within one run of that axis.
void launch_aligned_vectors(launch *step, const problem *p, int width, int slot);

// The same for a kernel that finds its elements by itself. `dense` has BIT(index) of each tensor
// whose lanes are adjacent.
void launch_own_vectors(launch *step, int width, unsigned dense);

// Whether the kernel returns at once if its scratch is at IDLE_OFFSET. See LATE_MACHINE_CODE.
bool launch_can_idle(const launch *step, unsigned workarounds);
