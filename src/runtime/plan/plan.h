// A plan is what a choice makes of a problem: launches, and the scratch that they need. Running,
// tuning and benchmarking all execute plans, so a launch is described only here.
#pragma once

#include "runtime/plan/arguments.h"
#include "runtime/plan/choice.h"

enum { MAX_LAUNCHES = 32, MAX_CHILDREN = 6 };

// Why a plan cannot run.
typedef enum obstacle {
    NO_OBSTACLE,
    DECLINED,
    UNMET_NEED,
    BARRED,
    TOO_MUCH_SCRATCH,
    TOO_MANY_ARGUMENTS,
    LOOPS_TOO_LONG, // For a driver with the workaround SHORT_LOOPS.
    TOO_LARGE,      // A launch, its groups or their local memory.
} obstacle;

// Another problem that does a step of a plan's work. Its launches are among the plan's.
typedef struct child_plan {
    problem problem;
    choice choice;
} child_plan;

// A copy of an input in the form that a choice wants. A plan may have one, which its first launch
// makes. The context keeps that of a constant tensor, and later calls skip the launch.
typedef struct packed_copy {
    buffer_place place; // Its buffer is NULL if the plan has none.
    int64_t bytes;
    const ocellus_tensor *original;
    uint64_t format; // A hash of all that decides its contents, beside the original.
} packed_copy;

// A plan points into itself, so it must not be copied.
struct plan {
    const problem *problem; // While a child is being planned, the child's.
    const target *target;
    choice choice;
    obstacle obstacle;
    int64_t scratch_bytes;
    int64_t scratch_taken; // By scratch tensors so far. The next launch's own scratch starts here.
    packed_copy packed;
    int launch_count, child_count;
    launch launches[MAX_LAUNCHES + 1]; // The last is a spare, for a variant that adds too many.
    child_plan children[MAX_CHILDREN];
};

// For loops over a plan's launches.
#define EACH_LAUNCH(step, of)                                                                      \
    const launch *step = (of)->launches;                                                           \
    (step) < (of)->launches + (of)->launch_count;                                                  \
    (step)++

// The first launch that does the operator's own work, and not just packing.
static inline const launch *plan_first_work(const plan *steps) {
    return steps->launches + (steps->packed.place.buffer != NULL);
}

// Returns false if the plan has an obstacle.
bool plan_make(plan *out, const problem *p, const target *on, const choice *c);

// Plans the untuned guess. If no variant can run, that is the last resort with its obstacle.
void plan_guess(plan *out, const problem *p, const target *on);

// The error that a call gets for the obstacle of its guess, if that has one.
ocellus_status plan_refusal(const plan *steps);

// Whether a plan has too few work-groups to load all compute units evenly, where the guess has
// more. The plan is the same afterwards.
bool plan_leaves_units_idle(plan *steps);

// The rest is for variants.

// Adds a launch of at least `items` work-items.
launch *plan_launch(plan *out, const char *kernel, int64_t items, int group_size);

launch *plan_library_call(plan *out, const library_call *other, const char *name);

// Asks for the scratch that kernels get as their argument. Launches run one after another, and
// those that are added after the same scratch tensors get the same memory.
void plan_need_scratch(plan *out, int64_t bytes);

// A dense tensor in scratch, for children to read and write. It lasts to the end of the plan.
ocellus_tensor plan_scratch_tensor(plan *out, ocellus_dtype dtype, int rank, const int64_t *shape);

// Adds the launch that makes the plan's packed copy, which its kernel gets as its scratch. `format`
// tells that kernel's ways of packing apart. It must be the plan's first launch, so a child that
// comes after one has no constant tensor.
launch *plan_packing(plan *out, const char *kernel, int64_t items, int group_size, int tensor,
                     uint64_t format, int64_t bytes);

// Gives a launch's kernel the packed copy in place of a tensor, as one of this type.
void plan_read_packed(const plan *out, launch *step, int tensor, ocellus_dtype dtype);

launch *plan_last_launch(plan *out);

// Marks the launches from number `first` on as keeping the inputs.
void plan_keep_inputs(plan *out, int first);

// Adds an earlier launch once more.
void plan_repeat(plan *out, const launch *earlier);

// Adds the launches of one of the operator's `children`, or of the operator itself on other
// tensors, given its args as a program would pass them. The tensors are views of the parent's, or
// scratch tensors. It takes the choice `with`, or the guess if that is NULL. Returns false if the
// child is invalid or has an obstacle.
bool plan_child(plan *out, const descriptor *op, const void *args, const choice *with);

// plan_child, for a step that the parent's choice says nothing of. It takes the guess, except that
// the parent's last resort takes the child's, and so still works where the child's guess fails.
bool plan_step(plan *out, const descriptor *op, const void *args, const choice *parents);
