// `report`: its file, whatever the kernels and the user do.
#include "support/shell.h"

#include <signal.h>

#define REPORT "flawed-autotune report out.json "

static json_t *read_report(void) {
    json_t *root = json_load_file("out.json", 0, NULL);
    ck_assert_ptr_nonnull(root);
    return root;
}

static double number(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

// The built-in problem of `flawed` shows its variant `risky` wrong.
static void bar_the_flaw(void) {
    text folder = barred_folder(context()->folder.chars);
    RUN(0, "mkdir -p %s && touch %s/flawed.risky.txt", folder.chars, folder.chars);
}

TEST(a_report_has_the_device_the_peaks_the_checks_and_both_choices) {
    bar_the_flaw();
    write_file("work", "paced x=10000\n5 paced x=50000000000\n");
    char *out = RUN(0, "OCELLUS_TUNING=off " REPORT "--workload work").out;
    CONTAINS(out, "Problems: 1 of 2 measured, 1 tuned to the end\n");
    CONTAINS(out, "Variants: 4 of 5 checked, with 6 cases passed and 0 left unchecked\n");
    CONTAINS(out, "Failures: 0\n");

    json_t *root = read_report();
    ck_assert_str_eq(json_string_value(json_object_get(root, "format")), "ocellus-report");
    ck_assert_double_gt(number(json_object_get(root, "peaks"), "bytes_per_second"), 0);
    ck_assert_double_gt(number(json_object_get(root, "peaks"), "operations_per_second"), 0);
    const json_t *problems = json_object_get(root, "problems");
    ck_assert_str_eq(cell(problems, 0, "result"), "skipped");
    ck_assert_str_eq(cell(problems, 1, "guess_choice"), "idle turns=500");
    ck_assert_str_eq(cell(problems, 1, "tuned_choice"), "idle turns=0");
    ck_assert_double_gt(number(json_array_get(problems, 1), "guess_share"), 0);
    ck_assert_double_gt(number(json_array_get(problems, 1), "tuned_share"), 0);
}

TEST(a_wrong_variant_is_a_failure_and_the_rest_goes_on) {
    write_file("work", "paced x=100\n");
    CONTAINS(RUN(1, REPORT "--workload work").out, "with risky flaw=0: wrong result");
    json_t *root = read_report();
    ck_assert_str_eq(cell(json_object_get(root, "failures"), 0, "stage"), "check");
    ck_assert_str_eq(cell(json_object_get(root, "problems"), 0, "result"), "ok");
    ck_assert_str_eq(json_string_value(json_array_get(json_object_get(root, "barred"), 0)),
                     "flawed risky");
}

// Without a cache folder nothing is barred or tuned, so the benchmarks meet the flawed guesses.
TEST(a_benchmark_that_crashes_costs_its_row_and_no_path_is_written) {
    write_file("work", "3 flawed x=14\n2 flawed x=17\npaced x=100\n");
    write_file("blocked", "");
    // The driver keeps its own cache.
    ending end =
        RUN(4, "XDG_CACHE_HOME=${XDG_CACHE_HOME:-$HOME/.cache} HOME=$PWD/'blocked/Jane Q Doe' "
               "OCELLUS_CACHE_DIR='blocked/Jane Q Doe' " REPORT "--workload work");
    CONTAINS(end.err, "/blocked/Jane Q Doe");
    const json_t *problems = json_object_get(read_report(), "problems");
    CONTAINS(cell(problems, 0, "note"), "it crashed the worker");
    CONTAINS(cell(problems, 1, "note"), "flawed.cl:8:2: this candidate does not build");
    ck_assert_str_eq(cell(problems, 2, "result"), "ok");
    const char *written = read_file("out.json");
    CONTAINS(written, "<path>");
    LACKS(written, "blocked");
    LACKS(written, "Doe");
}

TEST(an_interrupted_report_is_written_with_what_was_found) {
    bar_the_flaw();
    write_file("work", "paced x=100\n");
    write_file("out.json", "earlier");
    signal(SIGINT, SIG_DFL);
    pid_t reporter = start("DAWDLE=1 exec " REPORT "--workload work");
    RUN(0, "until ls cache/*/trials/*.json; do kill -0 %d || exit; sleep 0.1; done", reporter);
    RUN(0, "grep -x earlier out.json");
    kill(reporter, SIGINT);
    ck_assert_int_eq(wait_for(reporter).code, 128 + SIGINT);
    json_t *root = read_report();
    ck_assert(json_is_true(json_object_get(root, "interrupted")));
    ck_assert_double_eq(number(json_array_get(json_object_get(root, "variants"), 1), "passed"), 1);
    ck_assert_str_eq(cell(json_object_get(root, "problems"), 0, "search"), "unfinished");
    ck_assert_str_eq(cell(json_object_get(root, "problems"), 0, "result"), "unmeasured");
}

TEST(a_report_without_time_says_what_is_left_and_describes_the_device) {
    RUN(0, "ocellus-autotune report out.json --budget 1e-6");
    json_t *root = read_report();
    ck_assert_double_gt(number(json_array_get(json_object_get(root, "variants"), 0), "unchecked"),
                        0);
    const json_t *problems = json_object_get(root, "problems");
    ck_assert_str_eq(cell(problems, 0, "search"), "unstarted");
    CONTAINS(cell(problems, 0, "problem"), "matmul");

    json_t *described =
        rows_from(format("OCL_ICD_VENDORS=. ocellus-autotune explain --json --as out.json '%s'",
                         cell(problems, 0, "problem"))
                      .chars,
                  "explanations");
    ck_assert_str_eq(cell(described, 0, "choice"), cell(problems, 0, "guess_choice"));
}

TEST(a_file_that_cannot_be_written_is_refused_before_any_work) {
    ending end = RUN(4, "flawed-autotune report missing/out.json");
    CONTAINS(end.err, "cannot write missing/out.json");
    ck_assert_str_eq(end.out, "");
    CONTAINS(RUN(4, "flawed-autotune report .").err, "Is a directory");
    CONTAINS(RUN(2, "flawed-autotune report -").err, "needs a file");
}
