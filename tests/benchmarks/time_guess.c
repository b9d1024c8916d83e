// Prints the seconds that the guess takes for each problem on the command line. Unlike `bench` it
// measures briefly, so that a sweep can come back to each size before the machine's speed drifts.
#include "base/error.h"
#include "runtime/problem/problem_text.h"
#include "tune/race.h"

#include <stdio.h>

static ocellus_status time_guess(const track *t) {
    plan guess;
    plan_guess(&guess, &t->fixture->call, &t->fixture->ctx->target);
    contender alone = {&guess};
    int rounds = 0;
    TRY(race(t, &alone, 1, (race_rules){9, 0.01, 0.03}, &rounds));
    printf("%g\n", median(alone.seconds, rounds));
    return OCELLUS_OK;
}

static ocellus_status time_problem(ocellus_context *ctx, const char *line) {
    problem p;
    fixture f;
    track t;
    TRY(problem_parse(line, catalog_ops, &p));
    TRY(fixture_create(ctx, &p, 1, &f));
    ocellus_status status = track_create(&f, &t);
    if (status == OCELLUS_OK)
        status = time_guess(&t);
    track_release(&t);
    fixture_release(&f);
    return status;
}

int main(int argc, char **argv) {
    ocellus_context *ctx = NULL;
    ocellus_status status = context_create(NULL, CL_QUEUE_PROFILING_ENABLE, &ctx);
    if (ctx)
        ctx->kernels.saves_binaries = false;
    for (int i = 1; i < argc && status == OCELLUS_OK; i++)
        status = time_problem(ctx, argv[i]);
    if (status != OCELLUS_OK)
        fprintf(stderr, "%s\n", ocellus_last_error());
    ocellus_context_destroy(ctx);
    return status != OCELLUS_OK;
}
