// Where the tuner's time goes, and what it says of searches that it did not finish.
#include "support/stored.h"

#define PACED "paced x=10000"

TEST(a_problem_that_cannot_matter_gets_no_trial) {
    write_file("work", "paced x=300\n100000 " PACED "\n");
    CONTAINS(RUN(0, "flawed-autotune tune --workload work").out, " 0  negligible");
    LACKS(RUN(0, "cat cache/*/*/*.json").out, "x=f32:300");
    CONTAINS(RUN(0, "flawed-autotune tune --workload work --exhaustive").out, "3  done");
    CONTAINS(RUN(0, "cat cache/*/choices/*.json").out, "x=f32:300");
}

TEST(the_problem_with_most_of_the_time_is_tuned_first) {
    write_file("work", "paced x=20000\n10 " PACED "\n");
    const char *out = RUN(0, "flawed-autotune tune --workload work").out;
    CONTAINS(out, "x=f32:10000: ");
    CONTAINS(strstr(out, "x=f32:10000: "), "x=f32:20000: ");
}

TEST(an_untested_guess_is_not_called_tuned) {
    ending end = RUN(0, "DAWDLE=1 flawed-autotune tune paced --budget 8 --trial-limit 100");
    CONTAINS(end.out, "The budget ran out");
    ck_assert_str_eq(explained("flawed", PACED, "origin"), "guess");
}

TEST(an_unfinished_search_is_marked_until_it_is_finished) {
    RUN(0, "flawed-autotune tune paced && rm -r cache/*/trials");
    ck_assert_str_eq(explained("flawed", PACED, "search"), "done");
    RUN(0, "sed -i 's/\"kernel\"/\"unfinished\": true, &/' cache/*/choices/* && "
           "flawed-autotune export all.json && rm -r cache && flawed-autotune import all.json");
    ck_assert_str_eq(explained("flawed", PACED, "search"), "unfinished");
    CONTAINS(explained("flawed", PACED, "reason"), "the search is unfinished");
    CONTAINS(RUN(0, "flawed-autotune show").out, "unfinished");
    RUN(0, "flawed-autotune tune paced");
    ck_assert_str_eq(cell(rows_from("flawed-autotune show --json", "choices"), 0, "search"),
                     "done");
}

TEST(bench_lists_a_workload_by_each_problems_share) {
    write_file("work", "paced x=2000\n1000 " PACED "\n");
    json_t *rows = rows_from("flawed-autotune bench --json --workload work", "benchmarks");
    json_int_t calls[2] = {0};
    double shares[2] = {0};
    json_unpack(rows, "[{s:I, s:f}, {s:I, s:f}]", "calls", &calls[0], "time_share", &shares[0],
                "calls", &calls[1], "time_share", &shares[1]);
    ck_assert_str_eq(cell(rows, 0, "problem"), "paced x=f32:10000");
    ck_assert(calls[0] == 1000 && calls[1] == 1);
    ck_assert_double_gt(shares[0], 0.9);
    ck_assert_double_eq_tol(shares[0] + shares[1], 1, 1e-3);
}
