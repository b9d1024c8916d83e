// The catalog of flawed-autotune: the real utility, with operators made to test it.
#include "runtime/plan/plan.h"
#include "runtime/tensor/dtype.h"
#include "tests/flawed/idling.h"
#include "tune/catalog.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { GROUP_SIZE = 64 };

static launch *launch_idling(plan *out, const char *kernel, int turns) {
    // One work-item more, for the candidate that overruns.
    launch *step = plan_launch(out, kernel, out->problem->layout.columns + 1, GROUP_SIZE);
    SET_SPLIT(step, .idle_turns = turns);
    return step;
}

static bool suggest_slowest(const problem *p, const target *on, int64_t *values) {
    (void)p;
    (void)on;
    values[0] = INT64_MAX;
    return true;
}

static bool is_worker(void) {
    return getpgrp() == getpid();
}

// Whether FLUKE names a folder that another worker has made. The first worker to ask makes it.
static bool fluke_is_over(void) {
    static int is_over = -1;
    const char *folder = getenv("FLUKE");
    if (is_over < 0)
        is_over = folder && is_worker() && mkdir(folder, S_IRWXU) != 0;
    return is_over;
}

// With DAWDLE, a worker is sure to be late with any candidate but the guess.
static bool plan_paced(plan *out, const int *values) {
    if (getenv("DAWDLE") && is_worker() && values[0] < 500)
        sleep(10);
    return launch_idling(out, "add_eight", fluke_is_over() ? 1500 - 2 * values[0] : values[0]);
}

static const parameter pace = PARAMETER("turns", 0, 50, 500);
static const variant paced = {"idle", {&pace}, suggest_slowest, plan_paced, FOR_ANY};

#ifdef HAS_NEW_VARIANT
static bool suggest_for_large(const problem *p, const target *on, int64_t *values) {
    return suggest_slowest(p, on, values) && p->layout.columns >= 8000;
}

static const variant novel = {"novel",    {&pace}, suggest_for_large,
                              plan_paced, FOR_ANY, .generation = 1};
#define PACED_VARIANTS &novel, &paced
#else
#define PACED_VARIANTS &paced
#endif

static bool plan_steady(plan *out, const int *values) {
    launch_define(launch_idling(out, "add_one", values[0]), "FLAW", NO_FLAW);
    return true;
}

// The number of elements can ask for a flaw, and make it the guess.
static const struct {
    int64_t count;
    int flaw;
    bool is_guess;
} suggestions[] = {
    {13, HANGS, false},         {14, CRASHES, true}, {15, 0, true},       {16, CRASHES, false},
    {17, DOES_NOT_BUILD, true}, {18, NO_FLAW, true}, {19, NO_FLAW, true},
};

static bool suggest_risky(const problem *p, const target *on, int64_t *values) {
    (void)on;
    values[0] = 0;
    for (int i = 0; i < COUNT_OF(suggestions); i++) {
        if (suggestions[i].count == p->layout.columns) {
            values[0] = suggestions[i].flaw;
            return suggestions[i].is_guess;
        }
    }
    return false;
}

// Every flawed candidate is faster than the right one, and that is faster than the guess. Even the
// right one is wrong for 18 elements, and for 19 it crashes the first worker.
static bool plan_risky(plan *out, const int *values) {
    int64_t count = out->problem->layout.columns;
    int flaw = count == 18 ? WRONG : count == 19 && !fluke_is_over() ? CRASHES : values[0];
    launch_define(launch_idling(out, "add_one", values[0] == NO_FLAW ? 10 : 0), "FLAW", flaw);
    // With too little scratch, the candidate that would crash overruns it instead.
    if (count == 16)
        plan_need_scratch(out, sizeof(float));
    return true;
}

static const parameter slow_pace = PARAMETER("turns", 100);
static const parameter flaw = PARAMETER("flaw", 0, 1, 2, 3, 4, HANGS, 6, 7, NO_FLAW);
static const variant risky = {"risky", {&flaw}, suggest_risky, plan_risky, FOR_ANY};
static const variant steady = {"steady", {&slow_pace}, suggest_slowest, plan_steady, FOR_ANY};

typedef struct args_type {
    size_t struct_size;
    const ocellus_tensor *x, *y;
} args_type;

extern const kernel_source flawed_source, PACED_SOURCE;

static const descriptor flawed_descriptor = {
    "flawed",
    &flawed_source,
    NULL,
    &(const args_type){sizeof(args_type)},
    sizeof(args_type),
    {{FIELD(args_type, x), INPUT, BIT(OCELLUS_F32)},
     {FIELD(args_type, y), OUTPUT, PRIMARY_TYPE, &primary_shape}},
    .arrange = layout_elements,
    .variants = (const variant *const[]){&risky, &steady, NULL},
};

static const descriptor paced_descriptor = {
    "paced",
    &PACED_SOURCE,
    NULL,
    &(const args_type){sizeof(args_type)},
    sizeof(args_type),
    {{FIELD(args_type, x), IN_PLACE, BIT(OCELLUS_F32)}},
    .arrange = layout_elements,
    .variants = (const variant *const[]){PACED_VARIANTS, NULL},
};

static void compute(const reference_call *call) {
    const host_tensor *x = tensor_named(call, "x");
    const host_tensor *y = tensor_named(call, "y");
    for (EACH_SAMPLED(i, call, host_count(x), 1)) {
        double sum = host_get(x, i) + (y ? 1 : 8);
        expect_real(call, y ? y : x, i, sum, ROUNDING * fabs(sum));
    }
}

static const reference sums = {.compute = compute};
static const case_table flawed_cases = {LINES("flawed x=200000"), LINES("flawed x=200000")};
static const case_table paced_cases = {LINES("paced x=10000"), LINES("paced x=10000")};

extern const descriptor mixture_descriptor;
extern const reference mixture_reference;
extern const case_table mixture_cases;

const catalog_entry catalog[] = {{&flawed_descriptor, &sums, &flawed_cases},
                                 {&paced_descriptor, &sums, &paced_cases},
                                 {&mixture_descriptor, &mixture_reference, &mixture_cases},
                                 {0}};
const descriptor *const catalog_ops[] = {&flawed_descriptor, &paced_descriptor, &mixture_descriptor,
                                         NULL};
