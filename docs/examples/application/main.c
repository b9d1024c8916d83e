// An application that ships: it brings a workload and exports along, compiles while it starts, and
// tunes from inside when its user asks.
//
//     application BUNDLE_FOLDER [SECONDS_OF_TUNING]
#include "../common/fail.h"
#include "layer.h"

#include <ocellus/tune.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static atomic_int kernels_built;

static void note_line(ocellus_log_level level, const char *line, void *user_data) {
    (void)user_data;
    kernels_built += strncmp(line, "compiling", 9) == 0 || strncmp(line, "loaded", 6) == 0;
    if (level != OCELLUS_LOG_INFO || strstr(line, "bundled export") ||
        strstr(line, "bundled choices"))
        fprintf(stderr, "%s\n", line);
}

// A real application would ask between two frames, with a wait of 0, and might offer to cancel.
static void follow(const char *activity, ocellus_task *task, const char *units) {
    ocellus_progress now = OCELLUS_PROGRESS_INIT;
    while (!now.has_ended) {
        must(ocellus_task_wait(task, 2, &now));
        printf("%s: %3.0f%%, %d of %d %s\n", activity, 100 * now.fraction, (int)now.done,
               (int)now.total, units);
        fflush(stdout);
    }
    ocellus_task_destroy(task);
}

// The workload was recorded with one prompt of 20 tokens, and covers all other lengths.
static void prepare_and_run(ocellus_context *ctx, const layer *model, const char *workload) {
    ocellus_prepare_options options = OCELLUS_PREPARE_OPTIONS_INIT;
    options.workload = workload;
    options.max_length = MAX_TOKENS;
    options.max_batch = 1;
    ocellus_task *task = NULL;
    must(ocellus_prepare(ctx, &options, &task));
    follow("Preparing", task, "kernels");

    kernels_built = 0;
    for (int64_t tokens = 1; tokens <= MAX_TOKENS; tokens++)
        layer_run(ctx, model, tokens);
    must(ocellus_finish(ctx));
    printf("Prompts of 1 to %d tokens needed %d more kernels.\n", MAX_TOKENS, (int)kernels_built);
}

int main(int argc, char **argv) {
    if (argc < 2 || argc > 3)
        FAIL("expected the bundle's folder, and optionally the seconds for tuning");
    double budget = argc == 3 ? (double)read_whole("the budget", argv[2], 0, 86400) : 0;
    char workload[4096];
    char exports[4096];
    snprintf(workload, sizeof workload, "%s/workload.txt", argv[1]);
    snprintf(exports, sizeof exports, "%s/exports", argv[1]);

    ocellus_context_options options = OCELLUS_CONTEXT_OPTIONS_INIT;
    options.bundled_exports = (const char *[]){exports, NULL};
    options.log_callback = note_line;
    ocellus_context *ctx = NULL;
    must(ocellus_context_create(&options, &ctx));
    layer model = layer_create(ctx);
    prepare_and_run(ctx, &model, workload);

    if (budget > 0) {
        ocellus_tune_options tuning = OCELLUS_TUNE_OPTIONS_INIT;
        tuning.workload = workload;
        tuning.budget = budget;
        ocellus_task *task = NULL;
        must(ocellus_tune(ctx, &tuning, &task));
        follow("Tuning", task, "problems");
        prepare_and_run(ctx, &model, workload); // New choices may have other kernels.
    }
    layer_release(&model);
    ocellus_context_destroy(ctx);
    return 0;
}
