// A plan that would be short even at the slowest conceivable pace is admitted unmeasured. Any other
// is first timed on a smaller problem that is safe by that rule, and then on ever larger ones. Each
// run is predicted from the one before, in proportion to its work.
#include "tune/watchdog.h"

#include "base/error.h"
#include "runtime/tensor/geometry.h"
#include "tune/race.h"

#define MOST_SECONDS 1.0

// A prediction that rests on no measurement, or on a much smaller run, gets a wider margin.
#define CAUTIOUS_SECONDS 0.25

// That pace: a work-item waits for memory at each element, and a compute unit runs only one
// sub-group at a time.
#define SECONDS_PER_ELEMENT 1e-6
enum { SUB_GROUP = 32 };

// In elements, or multiply-adds if there are more of those.
static double work_of(const plan *steps) {
    const problem *p = steps->problem;
    double work = p->operations / 2;
    for (EACH_LAUNCH(step, steps))
        work = fmax(work, step->work);
    for (EACH_PRESENT(t, p))
        work = fmax(work, (double)geometry_count(&p->tensors[t]));
    return work;
}

static double slowest_seconds(const plan *steps) {
    int64_t at_once = INT64_MAX;
    for (const launch *step = plan_first_work(steps); step < steps->launches + steps->launch_count;
         step++) {
        int64_t room = steps->target->compute_units * smaller(step->group_size, SUB_GROUP);
        at_once =
            smaller(at_once, step->kernel.library_call ? room : clamped(step->items, 1, room));
    }
    return work_of(steps) / (double)at_once * SECONDS_PER_ELEMENT;
}

// Returns false if the rule asks for more than the tensor was cut to.
static bool apply_shape_rule(problem *small, int t) {
    const tensor_field *field = &small->op->tensors[t];
    ocellus_tensor expected = small->tensors[t];
    if (field->shape && !field->broadcasts)
        field->shape->derive(small, &expected);
    for (int axis = 0; axis < small->tensors[t].rank; axis++) {
        if (expected.shape[axis] > small->tensors[t].shape[axis])
            return false;
        small->tensors[t].shape[axis] = expected.shape[axis];
    }
    return true;
}

// Plans the choice for the call with every extent cut to `most`. Equal extents stay equal, so that
// is valid for most operators as it is.
static bool plan_shrunk(const plan *whole, int64_t most, problem *small, plan *out) {
    *small = *whole->problem;
    for (EACH_PRESENT(t, small))
        for (int axis = 0; axis < small->tensors[t].rank; axis++)
            small->tensors[t].shape[axis] = smaller(small->tensors[t].shape[axis], most);
    if (small->op->mend_shapes)
        small->op->mend_shapes(small);
    for (EACH_PRESENT(t, small)) {
        ocellus_tensor *tensor = &small->tensors[t];
        if (!apply_shape_rule(small, t))
            return false;
        for (int axis = 0; axis < tensor->rank; axis++)
            tensor->strides[axis] =
                geometry_resized_stride(&whole->problem->tensors[t], axis, tensor->shape);
    }
    return problem_prepare(small) == OCELLUS_OK &&
           plan_make(out, small, whole->target, &whole->choice);
}

// What is known so far. `work` is 0 before the first run.
typedef struct pace {
    double work, seconds;
} pace;

static double predict(pace known, const plan *steps) {
    return known.work > 0 ? known.seconds * work_of(steps) / known.work : slowest_seconds(steps);
}

// Plans the largest smaller problem that is safe to run, if that is larger than the last.
static bool plan_next_run(const plan *whole, pace known, problem *small, plan *out) {
    for (int64_t most = power_of_two_below((int64_t)fmin(work_of(whole), 0x1p40)); most > 1;
         most /= 2)
        if (plan_shrunk(whole, most, small, out) && predict(known, out) <= CAUTIOUS_SECONDS)
            return work_of(out) > known.work;
    return false;
}

ocellus_status watchdog_admits(const fixture *f, const plan *steps) {
    pace known = {0};
    while (!f->ctx->dev.is_cpu &&
           predict(known, steps) > (known.work > 0 ? MOST_SECONDS : CAUTIOUS_SECONDS)) {
        problem small;
        plan run;
        if (!plan_next_run(steps, known, &small, &run))
            return FAIL(OCELLUS_UNSUPPORTED,
                        "it is predicted to take %.1f s, and a GPU may be reset after one or two",
                        predict(known, steps));
        known.work = work_of(&run);
        // A driver may compile during the first launch.
        bool by_host = false;
        for (int turn = 0; turn < 2; turn++)
            TRY(time_once(f->ctx, &(contender){.steps = &run}, &by_host, &known.seconds));
    }
    return OCELLUS_OK;
}
