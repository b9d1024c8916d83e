// Makes each call as a program would, and compares every element with the reference. All of that
// happens in a worker, so that a kernel which crashes or hangs costs only its own row.
#include "checker.h"
#include "platform/process.h"
#include "runtime/dispatch.h"
#include "table.h"
#include "tune/bars.h"
#include "tune/failure.h"
#include "worker/process.h"

#include <math.h>
#include <stdio.h>

#define DEFAULT_TRIAL_LIMIT 120.0

static const column columns[] = {
    {"result", "result", WORDS, -7},
    {"error/bound", "error_share", PERCENT, 11},
    {"variant", "variant", WORDS, -16},
    {"problem", "problem", WORDS, 0},
    {0},
};

typedef struct check_run {
    checker checker;
    table out;
    int passed, skipped;
    json_t *failures; // Their rows.
} check_run;

// Returns whether it has barred the variant.
static bool add_check(check_run *run, const problem *p, const choice *taken, bool by_calling) {
    check_result found = checker_try(&run->checker, p, taken, by_calling);
    if (found.state == CHECK_PASSED)
        run->passed++;
    else if (found.state == CHECK_SKIPPED)
        run->skipped++;
    else
        json_array_append(run->failures, found.row);
    table_row(&run->out, found.row);
    return found.has_barred;
}

// A call that falls back hides the fault of its planned choice, so that gets a row of its own.
static bool check_call(check_run *run, const problem *p, const choice *planned) {
    choice taken = checker_choice_of_call(&run->checker, p, planned);
    if (!choice_equal(&taken, planned))
        add_check(run, p, planned, false);
    return add_check(run, p, &taken, true);
}

// Once a variant is barred the call takes another, which is checked in turn.
static void check_problem(check_run *run, const problem *p, const request *r) {
    plan called;
    do
        dispatch_plan(r->ctx, p, &called);
    while (check_call(run, p, &called.choice));
    for (const variant *const *v = p->op->variants; r->every_variant && *v; v++) {
        choice suggested;
        if ((r->foreign_variants || variant_is_made_for(*v, &r->ctx->target)) &&
            variant_accepts(*v, p, &r->ctx->target, &suggested) &&
            !choice_equal(&suggested, &called.choice))
            add_check(run, p, &suggested, false);
    }
}

static void print_summary(const check_run *run) {
    const device *dev = &run->checker.ctx->dev;
    printf("\nOcellus %s on %s\n", ocellus_version(), process_host().chars);
    printf("Device: %s, %s\nDriver: %s %s\n", dev->info.name, dev->version, dev->info.platform,
           dev->info.driver);
    printf("Limits: %d compute units, groups of %d, vectors of %d, %.0f MB, buffers of %.0f MB\n",
           (int)dev->info.compute_units, dev->max_group_size, dev->vector_width,
           (double)dev->info.memory_bytes / 1e6, (double)dev->info.max_buffer_bytes / 1e6);
    for (size_t i = 0; i < json_array_size(run->failures); i++)
        print_failure(json_array_get(run->failures, i));
    bars_print(run->checker.ctx);
    printf("%d passed, %zu failed, %d skipped\n", run->passed, json_array_size(run->failures),
           run->skipped);
}

exit_code command_check(request *r) {
    if (r->fresh && bars_lift(r->ctx) != OCELLUS_OK)
        return give_up(EXIT_STORAGE);
    r->ctx->log.callback = NULL;    // The worker prints the same warnings.
    context_release_driver(r->ctx); // A device may allow only one context, which the worker needs.
    worker_process worker = worker_process_create(r->device, INFINITY);
    worker.is_heard = true;
    check_run run = {
        .checker = {r->ctx, &worker.link,
                    r->trial_limit > 0 ? r->trial_limit : DEFAULT_TRIAL_LIMIT},
        .out = table_begin(r, "checks", columns),
        .failures = json_array(),
    };
    for (int i = 0; i < r->work.count; i++)
        check_problem(&run, &r->work.items[i].problem, r);
    worker_process_release(&worker);
    if (r->json)
        json_object_set_new(run.out.document, "barred", bars_list(r->ctx));
    else
        print_summary(&run);
    table_end(&run.out);
    bool is_right = json_array_size(run.failures) == 0 && run.passed > 0;
    json_decref(run.failures);
    return is_right ? EXIT_OK : EXIT_WRONG;
}
