// Makes each call as a program would, and compares every element with the reference.
#include "lab/judge.h"
#include "report.h"
#include "runtime/dispatch.h"
#include "runtime/error.h"
#include "runtime/problem_text.h"

#include <stdio.h>

static const column columns[] = {
    {"result", "result", WORDS, -7},
    {"error/bound", "error_share", PERCENT, 11},
    {"variant", "variant", WORDS, -16},
    {"problem", "problem", WORDS, 0},
    {0},
};

static ocellus_status call_and_judge(ocellus_context *ctx, const problem *p, verdict *v) {
    fixture f;
    TRY(fixture_create(ctx, p, 1, &f));
    ocellus_status status = fixture_call(&f);
    if (status == OCELLUS_OK)
        status = judge(&f, 0, v);
    fixture_release(&f);
    return status;
}

static json_t *row_of_verdict(ocellus_context *ctx, const problem *p, const verdict *v) {
    plan steps;
    dispatch_plan(ctx, p, &steps);
    return json_pack("{s:s, s:s, s:s, s:s, s:I, s:f, s:s*}", "problem", problem_text(p).chars,
                     "result", v->right ? "ok" : "wrong", "variant", steps.choice.variant->name,
                     "choice", choice_text(&steps.choice).chars, "compared",
                     (json_int_t)v->compared, "error_share", v->worst < 1e9 ? v->worst : 1e9,
                     "note", v->right ? NULL : v->fault.chars);
}

exit_code command_check(request *r) {
    report out = report_begin(r, "checks", columns);
    int passed = 0;
    int skipped = 0;
    for (int i = 0; i < r->work.count; i++) {
        const problem *p = &r->work.items[i].problem;
        verdict v;
        ocellus_status status = call_and_judge(r->ctx, p, &v);
        report_row(&out, status == OCELLUS_OK ? row_of_verdict(r->ctx, p, &v)
                                              : row_of_failure(p, status));
        passed += status == OCELLUS_OK && v.right;
        skipped += status == OCELLUS_UNSUPPORTED;
    }
    report_end(&out);
    int failed = r->work.count - passed - skipped;
    if (!r->json)
        printf("%d passed, %d failed, %d skipped\n", passed, failed, skipped);
    return failed == 0 && passed > 0 ? EXIT_OK : EXIT_WRONG;
}
