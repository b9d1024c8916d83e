// What is not a variant's fault bars nothing, and leaves no failed trial.
#include "support/stored.h"

#define OVERFLOWING "'add_update dst=f32:256x1024 alpha=3e38 beta=3e38'"

static void expect_no_trace(void) {
    ck_assert_int_eq(count_files("cache/*/barred/*"), 0);
    RUN(1, "grep -rs failure cache/*/trials | grep .");
}

TEST(a_problem_that_overflows_fails_with_that_cause) {
    char *out = RUN(1, "ocellus-autotune check --every-variant " OVERFLOWING).out;
    CONTAINS(out, "values probably overflow");
    LACKS(out, "\nwrong ");
    CONTAINS(RUN(1, "ocellus-autotune tune " OVERFLOWING).out, "values probably overflow");
    expect_no_trace();
    RUN(0, "ocellus-autotune check 'add_update dst=f32:256x1024'");
}

// ASan needs terabytes of addresses, so only the build without it has this test.
#ifndef __SANITIZE_ADDRESS__
// Whether the driver starts, and whether the problem then fits, depends on the machine. Between
// those two the worker dies.
TEST(a_shortage_of_memory_bars_nothing) {
    char *out =
        RUN(0, "export POCL_MAX_PTHREAD_COUNT=2; for limit in $(seq 1400000 100000 2400000); do "
               "(ulimit -v $limit; ocellus-autotune check 'fill y=f32:115000000') && break; done; "
               "true")
            .out;
    CONTAINS(out, "probably short of memory");
    expect_no_trace();
}
#endif

// No file may grow past 20 kB, as on a disk that is nearly full.
TEST(a_full_disk_under_the_drivers_cache_bars_nothing) {
    static const char *const commands[] = {"check", "tune"};
    for (int i = 0; i < COUNT_OF(commands); i++)
        CONTAINS(RUN(1,
                     "trap '' XFSZ; ulimit -f 40; POCL_CACHE_DIR=$PWD/pocl ocellus-autotune %s "
                     "'fill y=1000'",
                     commands[i])
                     .out,
                 "disk for the driver's cache");
    expect_no_trace();
}

// The problem takes far longer than that.
TEST(a_limit_on_processor_time_bars_nothing) {
    CONTAINS(RUN(1, "ulimit -S -t 1; ocellus-autotune check 'random_beta y=50000000'").out,
             "by ulimit");
    expect_no_trace();
}
