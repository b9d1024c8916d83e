// The input is a workload, whose problems are varied in size as ocellus_prepare does it.
#include "base/error.h"
#include "runtime/prepare/other_sizes.h"
#include "runtime/problem/workload.h"
#include "support.h"

// Sweeping and planning everything would leave little time for other inputs.
enum { MOST_PROBLEMS = 24 };

static bool exercise(const problem *p, void *count) {
    exercise_problem(p);
    return ++*(int *)count < MOST_PROBLEMS;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    overwrite("workload", data, size);
    workload work = {catalog_ops};
    error_set("%s", "");
    if (workload_add_file(&work, "workload") == OCELLUS_OK) {
        int count = 0;
        size_sweep sweep = {5, 3, INT64_C(1) << 32, exercise, &count, json_object()};
        for (int i = 0; i < work.count && count < MOST_PROBLEMS; i++) {
            INSIST(work.items[i].calls >= 1);
            sweep_sizes(&sweep, &work.items[i].problem);
        }
        json_decref(sweep.swept);
    } else {
        INSIST(*ocellus_last_error());
    }
    workload_release(&work);
    return 0;
}
