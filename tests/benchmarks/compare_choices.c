// Races what two cache folders choose for each problem of a workload, and the guess, afresh.
//
//     compare_choices FIRST_CACHE SECOND_CACHE WORKLOAD
#include "base/error.h"
#include "runtime/dispatch.h"
#include "runtime/problem/problem_text.h"
#include "runtime/problem/workload.h"
#include "runtime/store/cache_folder.h"
#include "tune/race.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { FIRST, SECOND, GUESS, CONTENDERS };

static ocellus_status plan_from(const char *cache, const fixture *f, plan *steps) {
    TRY(cache_folder_find(cache, &f->ctx->dev.info, &f->ctx->folder));
    context_reload_choices(f->ctx);
    dispatch_plan(f->ctx, &f->call, steps);
    return json_array_size(f->ctx->choices.groups[OWN_TUNING]) > 0
               ? OCELLUS_OK
               : INVALID("%s has no choices", cache);
}

static ocellus_status compare(char **caches, const track *t, double *ratio) {
    const fixture *f = t->fixture;
    plan plans[CONTENDERS];
    TRY(plan_from(caches[FIRST], f, &plans[FIRST]));
    TRY(plan_from(caches[SECOND], f, &plans[SECOND]));
    plan_guess(&plans[GUESS], &f->call, &f->ctx->target);
    contender field[] = {{&plans[FIRST]}, {&plans[SECOND]}, {&plans[GUESS]}};
    int rounds = 0;
    TRY(race(t, field, CONTENDERS, (race_rules){50, 0.002, 4}, &rounds));
    for (int other = GUESS; other > FIRST; other--) {
        comparison c = compare_rounds(field[FIRST].seconds, field[other].seconds, rounds);
        printf("%.3f +- %.3f   ", c.ratio, c.noise * c.ratio);
        *ratio = c.ratio;
    }
    puts(problem_text(&f->call).chars);
    return OCELLUS_OK;
}

static ocellus_status compare_problem(ocellus_context *ctx, char **caches, const problem *p,
                                      double *ratio) {
    fixture f;
    TRY(fixture_create(ctx, p, 1, &f));
    track t;
    ocellus_status status = track_create(&f, &t);
    if (status == OCELLUS_OK)
        status = compare(caches, &t, ratio);
    track_release(&t);
    fixture_release(&f);
    return status;
}

static ocellus_status compare_all(ocellus_context *ctx, char **caches, const workload *work) {
    if (work->count > MAX_ROUNDS)
        return INVALID("the workload has more than %d problems", MAX_ROUNDS);
    ctx->kernels.saves_binaries = false;
    puts("first / guess    first / second   problem");
    double ratios[MAX_ROUNDS];
    double logarithms = 0;
    for (int i = 0; i < work->count; i++) {
        TRY(compare_problem(ctx, caches, &work->items[i].problem, &ratios[i]));
        logarithms += log(ratios[i]);
    }
    printf("first / second: median %.3f, geometric mean %.3f\n", median(ratios, work->count),
           exp(logarithms / work->count));
    return OCELLUS_OK;
}

int main(int argc, char **argv) {
    workload work = {catalog_ops};
    ocellus_context *ctx = NULL;
    ocellus_status status = argc == 4 ? workload_add_file(&work, argv[3])
                                      : INVALID("expected two cache folders and a workload");
    if (status == OCELLUS_OK)
        status = context_create(NULL, CL_QUEUE_PROFILING_ENABLE, &ctx);
    if (status == OCELLUS_OK)
        status = compare_all(ctx, argv + 1, &work);
    if (status != OCELLUS_OK)
        fprintf(stderr, "%s\n", ocellus_last_error());
    ocellus_context_destroy(ctx);
    workload_release(&work);
    return status == OCELLUS_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
