// Races our choice for a square f32 product against CLBlast with its own parameters, from the call
// to its completion. A stored choice of the clblast variant would override those, and is refused.
//
//     shipped_clblast SIZE
#include "lab/fixture.h"
#include "lab/statistics.h"
#include "runtime/dispatch.h"
#include "runtime/error.h"
#include "runtime/problem_text.h"

#include <clblast_c.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 15 };

static ocellus_status call_clblast(const fixture *f) {
    const ocellus_tensor *t = f->call.tensors;
    size_t size = (size_t)t[0].shape[0];
    size_t offset = (size_t)t[0].offset / sizeof(float);
    return OPENCL(CLBlastSgemm, CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, size,
                  size, size, 1, t[0].buffer, offset, size, t[1].buffer, offset, size, 0,
                  t[2].buffer, offset, size, &f->ctx->queue, NULL);
}

static ocellus_status race_both(fixture *f) {
    plan ours;
    dispatch_plan(f->ctx, &f->call, &ours);
    if (ours.launches[0].kernel.routine)
        return INVALID("the stored choice is CLBlast");
    double seconds[2][ROUNDS];
    for (int turn = -2; turn < 2 * ROUNDS; turn++) {
        double start = seconds_now();
        TRY(turn % 2 ? call_clblast(f) : fixture_call(f));
        TRY(ocellus_finish(f->ctx));
        if (turn >= 0)
            seconds[turn % 2][turn / 2] = seconds_now() - start;
    }
    printf("Ocellus %.1f GFLOP/s, with %s\nCLBlast %.1f GFLOP/s\nratio %.1f\n",
           f->call.operations / median(seconds[0], ROUNDS) / 1e9, choice_text(&ours.choice).chars,
           f->call.operations / median(seconds[1], ROUNDS) / 1e9,
           compare_rounds(seconds[1], seconds[0], ROUNDS).ratio);
    return OCELLUS_OK;
}

static ocellus_status run(ocellus_context *ctx, const char *size) {
    text line = {0};
    text_add(&line, "matmul a=%sx%s b=%sx%s", size, size, size, size);
    problem p;
    fixture f;
    TRY(problem_parse(line.chars, catalog_ops, &p));
    TRY(fixture_create(ctx, &p, 1, &f));
    ocellus_status status = race_both(&f);
    fixture_release(&f);
    return status;
}

int main(int argc, char **argv) {
    ocellus_context *ctx = NULL;
    ocellus_status status =
        argc == 2 ? ocellus_context_create(NULL, &ctx) : INVALID("expected a size");
    if (status == OCELLUS_OK)
        status = run(ctx, argv[1]);
    if (status != OCELLUS_OK)
        fprintf(stderr, "%s\n", ocellus_last_error());
    CLBlastClearCache();
    ocellus_context_destroy(ctx);
    return status == OCELLUS_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
