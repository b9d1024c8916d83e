#include "support/harness.h"

#include "reference/reference.h"
#include "runtime/device/workarounds.h"

#include <errno.h>
#include <ftw.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// Only a hang takes this long.
enum { TIMEOUT_SECONDS = 2400 };

static Suite *suite;
static char root[] = "/tmp/ocellus-tests-XXXXXX";
text log_lines;

text format(const char *pattern, ...) {
    text out = {0};
    va_list arguments;
    va_start(arguments, pattern);
    out.length = vsnprintf(out.chars, sizeof out.chars, pattern, arguments);
    va_end(arguments);
    // Not an assertion, which would count as one of the test's.
    if (out.length >= TEXT_CAPACITY)
        ck_abort_msg("too long: %s", out.chars);
    return out;
}

static ocellus_context *own_context;
static target real_target;

ocellus_context *context(void) {
    if (!own_context) {
        MUST(ocellus_context_create(NULL, &own_context));
        own_context->kernels.saves_binaries = false;
        real_target = own_context->target;
    }
    return own_context;
}

static void keep_line(ocellus_log_level level, const char *line, void *lines) {
    static const char *const names[] = {"", "error", "warning", "info"};
    text_add(lines, "%s: %s\n", names[level], line);
}

void use_two_devices(ocellus_device_info devices[2]) {
    setenv("POCL_DEVICES", "pthread basic", 1);
    unsetenv("OCELLUS_DEVICE");
    for (int index = 0, found = 0; found < 2; index++) {
        devices[found] = (ocellus_device_info)OCELLUS_DEVICE_INFO_INIT;
        MUST(ocellus_device_describe(index, &devices[found]));
        found += strcmp(devices[found].platform, POCL_PLATFORM) == 0;
    }
}

ocellus_context_options logging_options(void) {
    ocellus_context_options options = OCELLUS_CONTEXT_OPTIONS_INIT;
    options.log_callback = keep_line;
    options.log_user_data = &log_lines;
    return options;
}

int64_t draw_below(uint64_t *state, int64_t bound) {
    *state = scramble(*state);
    return (int64_t)(*state % (uint64_t)bound);
}

static atomic_bool has_asserted;

void note_assertion(void) {
    atomic_store_explicit(&has_asserted, true, memory_order_relaxed);
}

static void begin_test(void) {
    if (own_context)
        own_context->target = real_target;
    text folder = format("%s/XXXXXX", root);
    ck_assert_ptr_nonnull(mkdtemp(folder.chars));
    ck_assert_int_eq(chdir(folder.chars), 0);
    setenv("OCELLUS_CACHE_DIR", format("%s/cache", folder.chars).chars, 1);
    has_asserted = false;
}

static void end_test(void) {
    ck_assert_msg(has_asserted, "the test has asserted nothing");
}

void register_test(const TTest *test, int count) {
    if (!suite)
        suite = suite_create(program_invocation_short_name);
    TCase *alone = tcase_create(test->name);
    tcase_set_timeout(alone, TIMEOUT_SECONDS);
    tcase_add_checked_fixture(alone, begin_test, end_test);
    tcase_add_loop_test(alone, test, 0, count);
    suite_add_tcase(suite, alone);
}

static int remove_one(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts;
    (void)kind;
    (void)place;
    return remove(path);
}

// Drivers do not survive a fork, so this process must never call OpenCL itself.
int main(void) {
    static const char *const users[] = {"OCELLUS_LOG", "OCELLUS_TUNING", "OCELLUS_RECORD",
                                        "OCELLUS_PROFILE"};
    for (int i = 0; i < COUNT_OF(users); i++)
        unsetenv(users[i]);
    // PoCL would hide a division by zero, in kernels and in the host's code alike.
    setenv("POCL_SIGFPE_HANDLER", "0", 1);
    if (!mkdtemp(root)) {
        perror(root);
        return EXIT_FAILURE;
    }
    check_set_max_msg_size(1 << 16);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    nftw(root, remove_one, 8, FTW_DEPTH | FTW_PHYS);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
