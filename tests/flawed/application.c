// A program that tunes the flawed operators from inside, and prints its log and its progress.
//
//     flawed-application WORKLOAD BUDGET [cancel]
//
// Before it cancels, it asks for a second task.
#include <math.h>
#include <ocellus/tune.h>
#include <stdio.h>
#include <stdlib.h>

static void print_line(ocellus_log_level level, const char *line, void *unused) {
    (void)level;
    (void)unused;
    puts(line);
}

int main(int argc, char **argv) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    ocellus_context_options options = OCELLUS_CONTEXT_OPTIONS_INIT;
    options.log_callback = print_line;
    ocellus_tune_options tuning = OCELLUS_TUNE_OPTIONS_INIT;
    tuning.workload = argv[1];
    tuning.budget = strtod(argv[2], NULL);
    ocellus_context *ctx = NULL;
    ocellus_task *task = NULL;
    ocellus_progress now = OCELLUS_PROGRESS_INIT;
    ocellus_status status = ocellus_context_create(&options, &ctx);
    if (status == OCELLUS_OK)
        status = ocellus_tune(ctx, &tuning, &task);
    if (argc > 3) {
        ocellus_tune(ctx, &tuning, &(ocellus_task *){NULL}); // Which is refused.
        ocellus_task_cancel(task);
    }
    if (status == OCELLUS_OK)
        status = ocellus_task_wait(task, INFINITY, &now);
    if (status == OCELLUS_OK)
        status = ocellus_finish(ctx);
    printf("%d of %d done, %d failed\n", (int)now.done, (int)now.total, (int)now.failed);
    ocellus_task_destroy(task);
    ocellus_context_destroy(ctx);
    return status == OCELLUS_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
