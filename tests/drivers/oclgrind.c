// Every variant on Oclgrind, a simulator that sees races, stray accesses and misuse of the API. It
// only logs them, so a log that is not empty fails the test.
#include "runtime/tensor/geometry.h"
#include "support/catalog_size.h"
#include "support/share.h"
#include "support/shell.h"
#include "support/ways.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// Oclgrind 21.10 cannot load the marks that LLVM 14 leaves where it inlines a function that returns
// a struct, and only an option of LLVM's own turns them off.
static void start_simulator(void) {
    void (*set_options)(int, const char *const *, const char *) = NULL;
    *(void **)&set_options = dlsym(RTLD_DEFAULT, "LLVMParseCommandLineOptions");
    ck_assert_msg(set_options, "this suite must be started by oclgrind");
    set_options(2, (const char *[]){"oclgrind", "-enable-noalias-to-md-conversion=false"}, NULL);
    setenv("OCLGRIND_LOG", "reports", 1);
    ck_assert_str_eq(context()->dev.info.platform, "Oclgrind");
}

// One kernel of one variant, with groups of one or of several, and the case that it will run on.
typedef struct candidate {
    const char *kernel, *line;
    bool has_teams;
    way way;
    double misfit;
} candidate;

// The simulator is slow. The best case is the one whose work is nearest to this, which still has
// several groups and vectors.
static double misfit_of(const plan *steps) {
    const double wanted = 8000;
    double work = steps->problem->operations / 8;
    for (EACH_PRESENT(t, steps->problem))
        work += (double)geometry_count(&steps->problem->tensors[t]);
    if (strcmp(steps->launches[0].kernel.name, "rank_all") == 0)
        work *= (double)steps->problem->layout.rows / 8;
    for (EACH_LAUNCH(step, steps))
        work += step->kernel.library_call ? 0 : (double)step->groups * step->group_size;
    return work > wanted ? 2 * log(work / wanted) : log(wanted / work);
}

static int count;
static candidate candidates[64];

static void consider(const candidate *offered) {
    candidate *c = candidates;
    while (c < candidates + count &&
           (c->way.choice.variant != offered->way.choice.variant ||
            c->has_teams != offered->has_teams || strcmp(c->kernel, offered->kernel) != 0))
        c++;
    ck_assert(c < candidates + COUNT_OF(candidates));
    if (c == candidates + count || offered->misfit < c->misfit)
        *c = *offered;
    count += c == candidates + count;
}

static void consider_way(const char *line, const problem *p, const way *w) {
    plan steps;
    if (!problem_has_work(p) || !plan_make(&steps, p, &w->target, &w->choice))
        return;
    for (EACH_LAUNCH(step, &steps))
        consider(
            &(candidate){step->kernel.name, line, step->group_size > 1, *w, misfit_of(&steps)});
}

// The third parameter is mostly the work of one work-item. At its least, a small case is split up
// too.
static void consider_case(const char *line) {
    problem p = problem_of(line);
    way_list ways = all_ways_of(&p);
    for (way *w = ways.each; w < ways.each + ways.count; w++) {
        consider_way(line, &p, w);
        w->choice.values[2] = choice_least(w->choice.variant).values[2];
        consider_way(line, &p, w);
    }
}

static bool repeats_a_run(const candidate *c) {
    for (const candidate *earlier = candidates; earlier < c; earlier++)
        if (earlier->line == c->line && choice_equal(&earlier->way.choice, &c->way.choice))
            return true;
    return false;
}

TEST_LOOP(no_kernel_of_any_variant_is_reported, CATALOG_SIZE) {
    start_simulator();
    if (!has_turn(_i, 8)) // All operators would take a quarter of an hour.
        return;
    // It miscomputes what the optimizer makes of these samplers' lane masks.
    if (strcmp(catalog[_i].op->name, "dropout") == 0 ||
        (catalog[_i].op->source && strstr(catalog[_i].op->source->code, "draw_gamma")))
        setenv("OCLGRIND_BUILD_OPTIONS", "-cl-opt-disable", 1);
    context()->target.max_group_size = 64;
    for (const char *const *line = catalog[_i].cases->checks; *line; line++)
        consider_case(*line);
    int runs = 0;
    for (const variant *const *v = catalog[_i].op->variants; *v; v++) {
        int earlier_runs = runs;
        for (const candidate *c = candidates; c < candidates + count; c++) {
            if (c->way.choice.variant != *v || repeats_a_run(c))
                continue;
            fixture f = fixture_of(c->line);
            check_way(&f, &c->way);
            fixture_release(&f);
            const char *reports = read_file("reports");
            REQUIRE(!*reports, "%s:\n%.2000s", last_run.chars, reports);
            runs++;
        }
        REQUIRE(runs > earlier_runs, "no case runs %s", (*v)->name);
    }
    printf("%s: %d runs\n", catalog[_i].op->name, runs);
}

TEST(a_race_would_be_reported) {
    start_simulator();
    const char *code = "kernel void race(global int *sum) { *sum += get_global_id(0); }";
    cl_program program = clCreateProgramWithSource(context()->context, 1, &code, NULL, NULL);
    ck_assert_int_eq(clBuildProgram(program, 0, NULL, "", NULL, NULL), CL_SUCCESS);
    cl_kernel kernel = clCreateKernel(program, "race", NULL);
    ocellus_tensor sum;
    MUST(ocellus_tensor_create(context(), OCELLUS_I32, 0, NULL, &sum));
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &sum.buffer);
    clEnqueueNDRangeKernel(context()->queue, kernel, 1, NULL, &(size_t){2}, NULL, 0, NULL, NULL);
    MUST(ocellus_finish(context()));
    CONTAINS(read_file("reports"), "data race");
}
