// What the utility prints, and how it exits.
#include "support/shell.h"

#define SMALL "'add_update dst=f32:1000'"
#define VAST "'add_update dst=f32:50000000000'"

static const struct {
    int code;
    const char *arguments, *message;
} failures[] = {
    {2, "", "a command is missing"},
    {2, "tuen", "\"tuen\" is no command"},
    {2, "tune --bduget 5", "--bduget"},
    {2, "tune --budget 5min", "--budget is \"5min\", but must be a positive number"},
    {2, "tune --budget 0", "must be a positive number"},
    {2, "tune --json", "tune does not take --json"},
    {2, "check layer_norm x=f32:4", "put it in quotes"},
    {2, "check --workload missing", "cannot read missing: No such file"},
    {2, "explain", "explain needs a problem"},
    {2, "import", "import takes one file"},
    {2, "import missing", "missing does not exist"},
    {2, "clear everything", "clear takes no operand"},
    {3, "show --device abacus", "no device's name contains \"abacus\""},
    {3, "show --device 99", "there is no device 99"},
    {4, "--help >/dev/full", "cannot write to standard output"},
};

TEST_LOOP(a_failure_has_its_code_and_goes_to_standard_error, COUNT_OF(failures)) {
    ending end = RUN(failures[_i].code, "ocellus-autotune %s", failures[_i].arguments);
    CONTAINS(end.err, failures[_i].message);
    ck_assert_str_eq(end.out, "");
}

TEST(help_and_version_need_no_device) {
    CONTAINS(RUN(0, "OCL_ICD_VENDORS=. ocellus-autotune tune --help").out, "--budget SECONDS");
    CONTAINS(RUN(0, "OCL_ICD_VENDORS=. ocellus-autotune --version").out, ocellus_version());
}

TEST(a_problem_beyond_the_device_is_skipped_with_the_reason) {
    CONTAINS(RUN(0, "ocellus-autotune check " VAST " " SMALL).out, "1 passed, 0 failed, 1 skipped");
    CONTAINS(RUN(1, "ocellus-autotune tune " VAST).out, "can be tried on this device");
    CONTAINS(RUN(1, "ocellus-autotune tune 'random_permutation y=i64:50000000000'").out,
             "bytes of scratch, but scratch_limit is");
}

static double number(const json_t *rows, const char *key) {
    return json_number_value(json_object_get(json_array_get(rows, 0), key));
}

TEST(json_reports_carry_their_figures) {
    json_t *devices = rows_from("ocellus-autotune devices --json", "devices");
    ocellus_device_info first = OCELLUS_DEVICE_INFO_INIT;
    MUST(ocellus_device_describe(0, &first));
    ck_assert_str_eq(cell(devices, 0, "driver"), first.driver);
    json_t *checks = rows_from("ocellus-autotune check --json " SMALL, "checks");
    ck_assert_str_eq(cell(checks, 0, "result"), "ok");
    ck_assert_double_eq(number(checks, "compared"), 1000);

    json_t *bench = rows_from("ocellus-autotune bench --json " SMALL, "benchmarks");
    ck_assert_double_eq(number(bench, "traffic_bytes"), 12000);
    ck_assert_double_eq_tol(
        number(bench, "guess_seconds") * number(bench, "guess_bytes_per_second"), 12000, 1);
    ck_assert_double_eq_tol(number(bench, "guess_share") *
                                number(bench, "yardstick_bytes_per_second") /
                                number(bench, "guess_bytes_per_second"),
                            1, 1e-4);
    ck_assert_ptr_null(json_object_get(json_array_get(bench, 0), "tuned_seconds"));
    ck_assert_str_eq(
        cell(rows_from("ocellus-autotune bench --json 'random_uniform y=99'", "benchmarks"), 0,
             "yardstick"),
        "fill");
    json_t *latency = rows_from("ocellus-autotune bench --latency --json " SMALL, "latencies");
    ck_assert_double_gt(number(latency, "bare_launch_seconds"), 0);
}

// In each, one of the three outweighs the others many times over.
static const char *const floors[][2] = {
    {"reduce x=f32:4000000 y=1 function=sum", "reads"},
    {"fill y=4000000", "writes"},
    {"matmul a=f32:2048x2048 b=2048x2048", "arithmetic"},
};

TEST_LOOP(bench_gives_the_floor_and_what_sets_it, COUNT_OF(floors)) {
    json_t *bench =
        rows_from(format("ocellus-autotune bench --json '%s'", floors[_i][0]).chars, "benchmarks");
    ck_assert_str_eq(cell(bench, 0, "floor_limit"), floors[_i][1]);
    ck_assert_double_eq_tol(number(bench, "guess_floor_share") * number(bench, "guess_seconds") /
                                number(bench, "floor_seconds"),
                            1, 1e-4);
}

TEST(the_bar_is_for_terminals_alone) {
    ending piped = RUN(0, "flawed-autotune tune paced");
    ck_assert_ptr_null(strpbrk(piped.out, "\r\033"));
    CONTAINS(piped.out, "x the guess, with idle turns=0\n");
    ending shown = RUN(0, "TERM=xterm script -qec 'flawed-autotune tune paced --fresh' /dev/null");
    CONTAINS(shown.out, " left  0/1  paced x=f32:10000\033[K");
    CONTAINS(shown.out, "   guess     tuned    gain  of copy");
    ck_assert_str_eq(
        cell(rows_from("flawed-autotune bench --json paced", "benchmarks"), 0, "tuned_choice"),
        "idle turns=0");
}

TEST(the_worker_uses_the_chosen_device) {
    ocellus_device_info pair[2];
    use_two_devices(pair);
    // PoCL lists its single-threaded device first, and the other one is the default.
    RUN(0, "flawed-autotune tune paced --device '%s'", pair[0].name);
    ck_assert_int_eq(count_files("cache/*"), 1);
    ck_assert_int_eq(count_files(format("cache/%.5s*/binaries/*", pair[0].name).chars), 1);
}
