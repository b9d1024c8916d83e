// The utility on a driver with a GPU's habits. interposer/gpu_driver.c lists them.
#include "support/stored.h"

#include <signal.h>
#include <stdlib.h>

#define ON_GPU(habits) "LD_PRELOAD='" GPU_DRIVER "' GPU_DRIVER='" habits "' ocellus-autotune "
#define LONG_ROWS "'layer_norm x=f32:3x8388608'"

// Tunes until a trial has this in it. The test fails if the search ends first.
static void tune_until(const char *habits, const char *arguments, const char *sought) {
    pid_t tuner = start("exec env " ON_GPU("%s") "tune %s", habits, arguments);
    RUN(0,
        "until grep -qs '%s' cache/*/trials/*; do grep -q '^State:.[^Z]' /proc/%d/status || exit; "
        "sleep 0.2; done",
        sought, tuner);
    kill(tuner, SIGTERM);
    wait_for(tuner);
}

TEST(variants_for_cpus_are_tried_only_when_asked_for) {
    LACKS(RUN(0, ON_GPU("") "check --every-variant 'fill y=1000'").out, "item_per_run");
    CONTAINS(RUN(0, ON_GPU("") "check --every-variant --foreign-variants 'fill y=1000'").out,
             "item_per_run");
    // The plain variant's turn comes after those of all others.
    tune_until("", "'fill y=1000'", "plain");
    LACKS(RUN(0, "cat cache/*/trials/*").out, "item_per_run");
    tune_until("", "--foreign-variants 'fill y=1000'", "item_per_run");
}

TEST(no_launch_comes_near_the_watchdog) {
    char *out = RUN(0, ON_GPU("watchdog") "check --every-variant " LONG_ROWS).out;
    CONTAINS(out, "it is predicted to take");
    CONTAINS(out, "1 passed, 0 failed, 1 skipped");
    tune_until("watchdog", "--foreign-variants " LONG_ROWS, "it is predicted to take");
    ck_assert_int_eq(count_files("reset"), 0);
}

// Each draw of the plain variant reads the whole row.
TEST(work_beyond_the_size_of_the_tensors_is_predicted_too) {
    setenv("POCL_MAX_PTHREAD_COUNT", "2", 1);
    CONTAINS(RUN(0, ON_GPU("watchdog") "check --every-variant 'random_categorical "
                                       "weights=1x4194304 y=i32:1x4096'")
                 .out,
             "it is predicted to take");
    ck_assert_int_eq(count_files("reset"), 0);
}

TEST(a_killed_kernel_bars_nothing) {
    CONTAINS(RUN(1, ON_GPU("kills_in_event") "check 'fill y=1000'").out, "it killed a kernel");
    CONTAINS(RUN(1, ON_GPU("kills_in_callback") "tune 'fill y=1000'").out, "the device is lost");
    ck_assert_int_eq(count_files("cache/*/barred/*"), 0);
}

TEST(one_context_is_enough) {
    RUN(0, ON_GPU("exclusive") "check 'fill y=1000'");
    tune_until("exclusive", "'fill y=1000'", "seconds");
}

TEST(an_integrated_gpu_counts_the_hosts_copies) {
    CONTAINS(RUN(1, ON_GPU("integrated") "check 'fill y=f32:260000000'").out,
             "only 1000 MB can be tried");
}

TEST(an_inexact_device_passes) {
    RUN(0,
        ON_GPU(
            "embedded") "check random_beta 'random_gamma y=5000' 'unary x=f16:5000 function=exp' "
                        "'unary x=5000 function=rsqrt' 'unary x=5000 function=silu' 'rms_norm "
                        "x=f16:40x100' "
                        "'layer_norm x=40x3' 'softmax x=f16:4x30000' 'reduce x=40x3 y=40x1 "
                        "function=mean' 'copy y=40x256 x=q6_k:40x1'");
}

TEST_LOOP(without_times_from_the_driver_the_host_takes_them, 2) {
    text command =
        format(ON_GPU("untimed%s") "bench --json 'fill y=1000000'", _i ? "_as_mesa" : "");
    json_t *rows = rows_from(command.chars, "benchmarks");
    // That is 4 TB/s, which PoCL does not reach.
    ck_assert_double_gt(
        json_number_value(json_object_get(json_array_get(rows, 0), "guess_seconds")), 1e-6);
}

TEST(what_the_driver_reports_of_an_inner_tuner_does_not_reach_the_program) {
    write_file("work", "paced x=10000\n");
    CONTAINS(RUN(0, "LD_PRELOAD='" GPU_DRIVER "' GPU_DRIVER=full flawed-application work 60").out,
             "1 of 1 done, 1 failed");
}
