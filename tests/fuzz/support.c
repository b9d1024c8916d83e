#include "support.h"

#include "base/error.h"
#include "runtime/plan/plan.h"
#include "runtime/problem/problem_text.h"
#include "runtime/problem/signature.h"
#include "tune/descriptions.h"

#include <string.h>

#define CPU_LIMITS                                                                                 \
    .narrow_limit = NARROW_INDEX_LIMIT, .local_bytes = 1 << 15, .argument_bytes = 1024,            \
    .architecture = "", .extensions = ""

static const target cpus[] = {
    {true, 4096, 16, 2, 32 << 20, INT64_C(1) << 32, CPU_LIMITS},
    {true, 1, 4, 256, 0, 1, CPU_LIMITS},
};

static void check_launches(const plan *steps) {
    INSIST(steps->launch_count <= MAX_LAUNCHES && steps->scratch_bytes >= 0);
    INSIST((steps->launch_count > 0) == problem_has_work(steps->problem));
    for (EACH_LAUNCH(step, steps)) {
        INSIST(step->group_size >= 1 && step->group_size <= steps->target->max_group_size);
        INSIST(step->groups >= 1 && step->groups <= MAX_ITEMS / step->group_size);
        INSIST(step->kernel.library_call || step->split_bytes > 0);
        INSIST(step->kernel.define_count <= MAX_DEFINES - 2);
    }
}

void check_variants(const problem *p, const target *on) {
    plan steps;
    for (const variant *const *v = p->op->variants; *v; v++) {
        choice c;
        choice_suggest(*v, p, on, &c);
        if (plan_make(&steps, p, on, &c))
            check_launches(&steps);
    }
}

static void check_plans(const problem *p, const target *on) {
    check_variants(p, on);
    plan steps;
    plan_guess(&steps, p, on);
    INSIST(steps.obstacle == NO_OBSTACLE || steps.obstacle == TOO_MUCH_SCRATCH ||
           steps.obstacle == TOO_MANY_ARGUMENTS);
    if (steps.obstacle == NO_OBSTACLE)
        check_launches(&steps);
}

void exercise_problem(const problem *p) {
    text line = problem_text(p);
    error_set("the problem is %s", line.chars);
    problem again;
    INSIST(error_within(line.chars, problem_parse(line.chars, catalog_ops, &again)) == OCELLUS_OK);
    INSIST(strcmp(problem_text(&again).chars, line.chars) == 0);
    if (!problem_has_work(p))
        return;
    signature key = signature_of(p);
    INSIST(signature_distance(&key, &key) == 0);
    for (int i = 0; i < COUNT_OF(cpus); i++)
        check_plans(p, &cpus[i]);
    target gpu = target_of(&built_in_devices[signature_hash(&key) % BUILT_IN_DEVICE_COUNT].dev, 0);
    check_plans(p, &gpu);
}

void overwrite(const char *path, const void *data, size_t size) {
    FILE *file = fopen(path, "wb");
    INSIST(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
}
