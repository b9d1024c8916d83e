// libocellus-tune, whose candidates run within the program.
#include "support/stored.h"

#include <signal.h>

#define TUNE "exec flawed-application work inf"

TEST(it_stores_what_the_utility_would) {
    write_file("work", "100 paced x=10000\n");
    CONTAINS(RUN(0, TUNE).out, "1 of 1 done, 0 failed");
    ck_assert_str_eq(explained("flawed", "paced x=10000", "choice"), "idle turns=0");
    LACKS(RUN(0, TUNE).out, "compiling");
    CONTAINS(RUN(0, "flawed-autotune tune --workload work").out, " 3  done");
}

TEST(cancelling_and_a_budget_end_it_without_an_error) {
    write_file("work", "flawed x=13\n"); // Its second candidate would hang.
    ending end = RUN(0, TUNE " cancel");
    CONTAINS(end.out, "another task is still tuning this context");
    CONTAINS(end.out, " done, 0 failed");
    CONTAINS(RUN(0, "flawed-application work 1e-9").out, "0 of 1 done, 0 failed");
    ck_assert_str_eq(explained("flawed", "flawed x=13", "origin"), "guess");
}

// The candidates crash when they first run, hang, and crash only in a race.
TEST(a_trial_that_killed_the_program_is_skipped_the_next_time) {
    write_file("work", "flawed x=200000\n");
    CONTAINS(RUN(128 + SIGSEGV, TUNE).out, "skipping risky flaw=3");
    pid_t program = start(TUNE);
    RUN(0, "until grep -qs flaw=5 cache/*/trials/*.json; do sleep 0.1; done");
    kill(program, SIGKILL);
    LACKS(wait_for(program).out, "skipping");
    RUN(128 + SIGSEGV, TUNE);
    CONTAINS(RUN(0, TUNE).out, "1 of 1 done, 0 failed");
    ck_assert_str_eq(explained("flawed", "flawed x=200000", "choice"), "risky flaw=8");
    ck_assert_int_eq(
        count_occurrences(RUN(0, "cat cache/*/trials/*").out, "program ended during its trial"), 3);
}

// The user may just have closed the program.
TEST(a_guess_that_was_running_gets_one_more_chance) {
    write_file("work", "flawed x=14\n");
    RUN(128 + SIGSEGV, TUNE);
    RUN(128 + SIGSEGV, TUNE);
    // Another tuner might still take such fresh notes back, so they are merged only later.
    RUN(0, "flawed-application work 1e-9");
    ck_assert_int_eq(count_files("cache/*/trials/*.provisional.json"), 2);
    RUN(0, "touch --date '2 hours ago' cache/*/trials/* && flawed-application work 1e-9");
    json_t *trials = rows_from("cat cache/*/trials/*", "trials");
    ck_assert_uint_eq(json_array_size(trials), 1);
    ck_assert_str_eq(cell(trials, 0, "choice"), "risky flaw=4");
    ck_assert_ptr_null(json_object_get(json_array_get(trials, 0), "in_doubt"));
}

TEST(a_wrong_guess_is_barred_even_if_its_problem_is_too_small_to_tune) {
    write_file("work", "100000 paced x=10000\nflawed x=15\n");
    CONTAINS(RUN(0, TUNE).out, "2 of 2 done, 1 failed");
    ck_assert_int_eq(count_files("cache/*/barred/flawed.risky.txt"), 1);
}

TEST(a_wrong_stored_choice_is_found_too) {
    RUN(137, "KILL_AT=6 flawed-autotune tune flawed");
    RUN(0, "cd cache/* && sed 's/trials/choices/; s/steady turns=100/risky flaw=0/; "
           "s/\"problem\": \\(.*\\),/\"problems\": {\\1: [1]},/' trials/*.json >choices/1.json");
    ck_assert_str_eq(explained("flawed", "flawed x=100000", "choice"), "risky flaw=0");
    write_file("work", "100000 paced x=10000\nflawed x=100000\n");
    CONTAINS(RUN(0, TUNE).out, "2 of 2 done, 1 failed");
    ck_assert_str_eq(explained("flawed", "flawed x=100000", "choice"), "steady turns=100");
}

TEST(bad_options_are_refused) {
    CONTAINS(RUN(1, TUNE).out, "tune: ");
    write_file("work", "paced x=10000\n");
    CONTAINS(RUN(1, "flawed-application work -1").out, "budget is -1, but must be 0 or more");
    write_file("cache", "a file in its place");
    CONTAINS(RUN(1, TUNE).out, "tune: cannot create");
}

// This one has the real shared libraries.
TEST(the_example_prepares_and_then_tunes) {
    RUN(0, "cp -r '" EXAMPLE_BUNDLE "' bundle && "
           "echo damaged >bundle/exports/damaged.json");
    ending end = RUN(0, "application bundle 10");
    ck_assert_int_eq(count_occurrences(end.out, "needed 0 more kernels"), 2);
    CONTAINS(end.out, "Preparing: 100%");
    CONTAINS(end.out, "Tuning: 100%");
    CONTAINS(end.err, "ignoring a bundled export: bundle/exports/damaged.json: line 1");
    CONTAINS(RUN(0, "cat cache/*/trials/*").out, "\"seconds\"");
}
