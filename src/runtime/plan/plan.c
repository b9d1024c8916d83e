#include "runtime/plan/plan.h"

#include "base/error.h"
#include "base/hash.h"
#include "runtime/device/workarounds.h"
#include "runtime/problem/call.h"
#include "runtime/tensor/geometry.h"
#include "runtime/tensor/overlap.h"

#include <inttypes.h>

// An estimate of the turns that a work-item's loops make, in four passes over its elements. A
// plan's first launch covers its largest tensor but for a table. Later ones mostly combine what is
// in scratch, and count only where a work-item has a row to itself.
static int64_t loop_turns(const launch *step, bool is_first) {
    const problem *p = step->problem;
    if (!is_first)
        return step->items <= p->layout.rows ? 4 * p->layout.columns : 0;
    int64_t elements = 0;
    for (EACH_PRESENT(t, p))
        if (!p->op->tensors[t].is_table)
            elements = larger(elements, geometry_count(&p->tensors[t]));
    return 4 * (elements / larger(step->items, 1));
}

static obstacle check_limits(const plan *made, int first_launch) {
    const target *on = made->target;
    if (made->launch_count > MAX_LAUNCHES)
        return TOO_LARGE;
    if (made->scratch_bytes > on->scratch_limit)
        return TOO_MUCH_SCRATCH;
    for (int i = first_launch; i < made->launch_count; i++) {
        const launch *step = &made->launches[i];
        if (step->group_size > on->max_group_size || step->groups > MAX_ITEMS / step->group_size ||
            step->local_bytes > on->local_bytes)
            return TOO_LARGE;
        if (launch_argument_bytes(step) > on->argument_bytes)
            return TOO_MANY_ARGUMENTS;
        bool is_first = i == first_launch || step == plan_first_work(made);
        if ((on->workarounds & BIT(SHORT_LOOPS)) && step >= plan_first_work(made) &&
            loop_turns(step, is_first) > UINT16_MAX)
            return LOOPS_TOO_LONG;
    }
    return NO_OBSTACLE;
}

// Adds a choice's launches for out->problem, and sets the obstacle.
static bool add_choice(plan *out, const choice *c) {
    const descriptor *op = out->problem->op;
    int first_launch = out->launch_count;
    out->obstacle = NO_OBSTACLE;
    if (!problem_has_work(out->problem))
        return true;
    if (barred_has(out->target->barred, op, c->variant))
        out->obstacle = BARRED;
    else if (!variant_can_run(c->variant, out->target))
        out->obstacle = UNMET_NEED;
    else if (op->plan ? op->plan(out, c) : c->variant->plan(out, c->values))
        out->obstacle = check_limits(out, first_launch);
    else if (out->obstacle == NO_OBSTACLE) // Otherwise a child has set the obstacle.
        out->obstacle = DECLINED;
    return out->obstacle == NO_OBSTACLE;
}

// Adds the first suggestion that has no obstacle, and takes back what the others added.
static bool add_suggestion(plan *out, bool must_be_good, choice *taken) {
    int64_t scratch_bytes = out->scratch_bytes;
    int64_t scratch_taken = out->scratch_taken;
    int launch_count = out->launch_count;
    int child_count = out->child_count;
    packed_copy packed = out->packed;
    for (const variant *const *v = out->problem->op->variants; *v; v++) {
        if ((*v)->is_unproven)
            continue;
        if ((choice_suggest(*v, out->problem, out->target, taken) || !must_be_good) &&
            add_choice(out, taken))
            return true;
        out->scratch_bytes = scratch_bytes;
        out->scratch_taken = scratch_taken;
        out->launch_count = launch_count;
        out->child_count = child_count;
        out->packed = packed;
    }
    return false;
}

// A poor suggestion is taken only if the last resort is barred.
static bool add_guess(plan *out, choice *taken) {
    if (add_suggestion(out, true, taken))
        return true;
    choice last = choice_of_last_resort(out->problem->op);
    if (barred_has(out->target->barred, out->problem->op, last.variant) &&
        add_suggestion(out, false, taken))
        return true;
    *taken = last;
    return add_choice(out, taken);
}

static void start_plan(plan *out, const problem *p, const target *on) {
    out->problem = p;
    out->target = on;
    out->scratch_bytes = out->scratch_taken = 0;
    out->launch_count = out->child_count = 0;
    out->packed = (packed_copy){0};
}

bool plan_make(plan *out, const problem *p, const target *on, const choice *c) {
    start_plan(out, p, on);
    out->choice = *c;
    return add_choice(out, &out->choice);
}

void plan_guess(plan *out, const problem *p, const target *on) {
    start_plan(out, p, on);
    add_guess(out, &out->choice);
}

ocellus_status plan_refusal(const plan *steps) {
    switch (steps->obstacle) {
    case NO_OBSTACLE:
        return OCELLUS_OK;
    case BARRED:
        return FAIL(OCELLUS_UNSUPPORTED, "each variant that can make this call was found wrong on "
                                         "this device; `ocellus-autotune show` lists them");
    case TOO_MUCH_SCRATCH:
        return FAIL(OCELLUS_OUT_OF_MEMORY,
                    "the call needs %" PRId64 " bytes of scratch, but scratch_limit is %" PRId64,
                    steps->scratch_bytes, steps->target->scratch_limit);
    case TOO_MANY_ARGUMENTS:
        return FAIL(OCELLUS_UNSUPPORTED,
                    "its tensors have so many axes that do not merge that their strides exceed the "
                    "device's %" PRId64 " bytes of kernel arguments",
                    steps->target->argument_bytes);
    case LOOPS_TOO_LONG:
        return FAIL(OCELLUS_UNSUPPORTED,
                    "this version of llvmpipe ends a work-item's loops after 65,535 turns");
    default:
        return FAIL(OCELLUS_UNSUPPORTED,
                    "no variant can make this call within the device's limits");
    }
}

// Plans are too large to have two on a caller's stack.
bool plan_leaves_units_idle(plan *steps) {
    int64_t groups = steps->launch_count > 0 ? plan_first_work(steps)->groups : INT64_MAX;
    if (groups >= 2 * steps->target->compute_units)
        return false;
    choice own = steps->choice;
    plan_guess(steps, steps->problem, steps->target);
    bool guess_has_more = steps->launch_count > 0 && plan_first_work(steps)->groups > groups;
    if (!choice_equal(&steps->choice, &own))
        plan_make(steps, steps->problem, steps->target, &own);
    return guess_has_more;
}

static launch *add_launch(plan *out, const char *name, int64_t groups, int group_size) {
    launch *step = &out->launches[smaller(out->launch_count++, MAX_LAUNCHES)];
    *step = (launch){
        .kernel = {.source = out->problem->op->source, .name = name},
        .problem = out->problem,
        .groups = groups,
        .group_size = group_size,
        .scratch = {SCRATCH_BUFFER, out->scratch_taken},
    };
    return step;
}

launch *plan_launch(plan *out, const char *kernel, int64_t items, int group_size) {
    launch *step = add_launch(out, kernel, divide_up(items, group_size), group_size);
    step->items = items;
    launch_describe_problem(step, out->target);
    return step;
}

// How the library splits its work is unknown, and it is taken to use the whole device.
launch *plan_library_call(plan *out, const library_call *other, const char *name) {
    launch *step = add_launch(out, name, MAX_ITEMS, 1);
    step->kernel.library_call = other;
    return step;
}

void plan_need_scratch(plan *out, int64_t bytes) {
    out->scratch_bytes = larger(out->scratch_bytes, out->scratch_taken + bytes);
}

// Takes scratch to the end of the plan. It lies after all that is in use so far, since a launch may
// leave results for a later one.
static int64_t take_scratch(plan *out, int64_t bytes) {
    int64_t offset = divide_up(out->scratch_bytes, BUFFER_ALIGNMENT) * BUFFER_ALIGNMENT;
    out->scratch_bytes = out->scratch_taken =
        divide_up(offset + bytes, BUFFER_ALIGNMENT) * BUFFER_ALIGNMENT;
    return offset;
}

ocellus_tensor plan_scratch_tensor(plan *out, ocellus_dtype dtype, int rank, const int64_t *shape) {
    ocellus_tensor tensor = {0};
    if (geometry_dense("scratch", dtype, rank, shape, &tensor) != OCELLUS_OK)
        return tensor; // plan_child refuses this invalid tensor.
    tensor.buffer = SCRATCH_BUFFER;
    tensor.offset = take_scratch(out, geometry_bytes(&tensor));
    return tensor;
}

launch *plan_packing(plan *out, const char *kernel, int64_t items, int group_size, int tensor,
                     uint64_t format, int64_t bytes) {
    const problem *p = out->problem;
    launch *step = plan_launch(out, kernel, items, group_size);
    step->scratch = p->constant & BIT(tensor)
                        ? (buffer_place){KEPT_BUFFER, 0}
                        : (buffer_place){SCRATCH_BUFFER, take_scratch(out, bytes)};
    step->keeps_inputs = true;
    out->packed = (packed_copy){step->scratch, bytes, &p->tensors[tensor],
                                hash_string(hash_string(format, p->op->name), kernel)};
    return step;
}

void plan_read_packed(const plan *out, launch *step, int tensor, ocellus_dtype dtype) {
    launch_set_type(step, tensor, dtype);
    step->packed = out->packed.place;
    step->reads_packed = BIT(tensor);
}

launch *plan_last_launch(plan *out) {
    return &out->launches[smaller(out->launch_count - 1, MAX_LAUNCHES)];
}

void plan_keep_inputs(plan *out, int first) {
    for (int i = first; i < smaller(out->launch_count, MAX_LAUNCHES); i++)
        out->launches[i].keeps_inputs = true;
}

void plan_repeat(plan *out, const launch *earlier) {
    *add_launch(out, NULL, 0, 0) = *earlier;
}

static bool spans_same_bytes(const ocellus_tensor *a, const ocellus_tensor *b) {
    return a->buffer == b->buffer && geometry_range(a).begin == geometry_range(b).begin &&
           geometry_range(a).end == geometry_range(b).end;
}

// A child knows of its buffers what call_check_buffers found out for the parent.
static void inherit_buffer_facts(problem *child, const problem *parent) {
    for (EACH_PRESENT(t, child)) {
        const ocellus_tensor *tensor = &child->tensors[t];
        for (EACH_PRESENT(origin, parent)) {
            if ((parent->constant & BIT(origin)) && child->op->tensors[t].may_be_packed &&
                spans_same_bytes(tensor, &parent->tensors[origin]))
                child->constant |= BIT(t);
            if (!tensor->buffer || tensor->buffer != parent->tensors[origin].buffer)
                continue;
            child->misalignment[t] = parent->misalignment[origin];
            child->write_only |= parent->write_only & BIT(origin) ? BIT(t) : 0;
        }
        for (EACH_PRESENT(input, child))
            if ((child->op->tensors[t].may_be & BIT(input)) && tensor->buffer &&
                tensor->buffer == child->tensors[input].buffer &&
                is_same_view(tensor, &child->tensors[input]))
                child->same_as[t] |= BIT(input);
    }
}

bool plan_child(plan *out, const descriptor *op, const void *args, const choice *with) {
    const problem *parent = out->problem;
    if (out->child_count == MAX_CHILDREN)
        return false;
    child_plan *child = &out->children[out->child_count++];
    if (problem_from_args(op, args, &child->problem) != OCELLUS_OK)
        return false;
    inherit_buffer_facts(&child->problem, parent);
    if (out->launch_count > 0) // Only a plan's first launch may pack.
        child->problem.constant = 0;
    out->problem = &child->problem;
    if (with)
        child->choice = *with;
    bool is_planned = with ? add_choice(out, with) : add_guess(out, &child->choice);
    out->problem = parent;
    return is_planned;
}

bool plan_step(plan *out, const descriptor *op, const void *args, const choice *parents) {
    choice parents_last = choice_of_last_resort(out->problem->op);
    choice last = choice_of_last_resort(op);
    bool is_last =
        choice_equal(parents, &parents_last) && !barred_has(out->target->barred, op, last.variant);
    return plan_child(out, op, args, is_last ? &last : NULL);
}
