// Checks one choice on one problem in a worker, and bars a variant that proves to be at fault.
#pragma once

#include "runtime/context.h"
#include "tune/worker/link.h"

typedef struct checker {
    ocellus_context *ctx;
    worker_link *worker;
    double trial_limit;
    const problem *loaded; // In the worker, if that lives.
} checker;

typedef enum check_state {
    CHECK_PASSED,
    CHECK_FAILED,
    CHECK_SKIPPED,   // It is beyond the device.
    CHECK_CUT_SHORT, // By the worker's deadline, or by the user.
} check_state;

typedef struct check_result {
    check_state state;
    json_t *row; // As `check --json` prints it. The caller releases it.
    bool has_barred;
} check_result;

// Compares every element with the reference. `by_calling` runs the choice through the operator's
// public function, which must be known to take it.
check_result checker_try(checker *c, const problem *p, const choice *taken, bool by_calling);

// What a call takes, after any falling back from the planned choice.
choice checker_choice_of_call(checker *c, const problem *p, const choice *planned);

// Gives the variant's suggestion for a problem, and returns whether there is anything to check.
bool variant_accepts(const variant *strategy, const problem *p, const target *on,
                     choice *suggested);
