// Checks the variants breadth first, since there is no time to compile each for every case: in each
// lap, every variant runs the next built-in case that it accepts.
#include "base/error.h"
#include "checker.h"
#include "platform/clock.h"
#include "report/report.h"
#include "runtime/problem/problem_text.h"

#include <stdlib.h>

// The fractions of the time left that the first lap may take, and that all laps may.
#define FIRST_LAP_FRACTION 0.6
#define LAPS_FRACTION 0.35

typedef struct variant_checks {
    const descriptor *op;
    const variant *variant;
    int next;  // The place among all cases at which to go on.
    int cases; // Those that it accepts.
    int counts[CHECK_CUT_SHORT + 1];
} variant_checks;

// Returns NULL if the variant accepts no more cases. A barred one accepts none.
static const problem *next_case(variant_checks *v, const workload *cases, const target *on,
                                choice *suggested) {
    while (v->next < cases->count) {
        const problem *p = &cases->items[v->next++].problem;
        if (p->op == v->op && variant_accepts(v->variant, p, on, suggested))
            return p;
    }
    return NULL;
}

// Lists the variants that are made for the device and can run there, and returns how many. With a
// NULL list it only counts them.
static int list_variants(const workload *cases, const target *on, variant_checks *list) {
    int count = 0;
    for (const catalog_entry *entry = catalog; entry->op; entry++) {
        for (const variant *const *v = entry->op->variants; *v; v++) {
            if (!variant_is_made_for(*v, on) || !variant_can_run(*v, on))
                continue;
            variant_checks found = {entry->op, *v};
            for (choice unused; list && next_case(&found, cases, on, &unused);)
                found.cases++;
            found.next = 0;
            if (list)
                list[count] = found;
            count++;
        }
    }
    return count;
}

// Returns whether there was a case to check. One failure ends a variant's checks, since a hang
// would cost its time again in every lap.
static bool check_next_case(report *rep, checker *c, variant_checks *v, const workload *cases) {
    choice suggested;
    const problem *p = next_case(v, cases, &c->ctx->target, &suggested);
    if (!p || v->counts[CHECK_FAILED] > 0)
        return false;
    text subject = {0};
    text_add(&subject, "%s of %s", v->variant->name, problem_text(p).chars);
    stage_step(rep, subject.chars);
    check_result found = checker_try(c, p, &suggested, false);
    v->counts[found.state]++;
    if (found.state == CHECK_FAILED)
        stage_fail(rep, p, &suggested, string_at(found.row, "note"));
    json_decref(found.row);
    return true;
}

static json_t *row_of(const variant_checks *v) {
    int passed = v->counts[CHECK_PASSED];
    int failed = v->counts[CHECK_FAILED];
    int skipped = v->counts[CHECK_SKIPPED];
    return json_pack("{s:s, s:s, s:i, s:i, s:i, s:i}", "operator", v->op->name, "variant",
                     v->variant->name, "passed", passed, "failed", failed, "skipped", skipped,
                     "unchecked", v->cases - passed - failed - skipped);
}

static void run_laps(report *rep, variant_checks *list, int count, const workload *cases) {
    int total = 0;
    for (int i = 0; i < count; i++)
        total += list[i].cases;
    double laps_end = report_time_after(rep, LAPS_FRACTION);
    stage_begin(rep, "check", report_time_after(rep, FIRST_LAP_FRACTION), total);
    checker c = {rep->request->ctx, &rep->worker.link, rep->trial_limit};
    // Later laps begin no check after laps_end, but the worker may finish one, with its inquiry.
    bool goes_on = true;
    for (double end = rep->worker.link.deadline; goes_on; end = rep->bar.deadline = laps_end) {
        goes_on = false;
        for (int i = 0; i < count && seconds_now() < end && !interruption(); i++)
            goes_on |= check_next_case(rep, &c, &list[i], cases);
    }
    stage_end(rep);
}

static ocellus_status check_on(report *rep, workload *cases) {
    for (const catalog_entry *entry = catalog; entry->op; entry++)
        TRY(workload_add_built_in(cases, entry->cases->checks));
    const target *on = &rep->request->ctx->target;
    variant_checks *list = calloc((size_t)list_variants(cases, on, NULL) + 1, sizeof *list);
    if (!list)
        return NO_HOST_MEMORY();
    int count = list_variants(cases, on, list);
    run_laps(rep, list, count, cases);
    for (int i = 0; i < count; i++)
        json_array_append_new(rep->variants, row_of(&list[i]));
    free(list);
    return OCELLUS_OK;
}

ocellus_status report_check_variants(report *rep) {
    workload cases = {catalog_ops};
    ocellus_status status = check_on(rep, &cases);
    workload_release(&cases);
    return status;
}
