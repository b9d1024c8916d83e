// What every suite shares. Each test runs in a process and an empty working folder of its own, with
// OCELLUS_CACHE_DIR set to "cache" in that folder. With CK_FORK=no they share a process and its
// context. CK_RUN_CASE=NAME runs a single test.
#pragma once

#include "runtime/context.h"

#include <check.h>
#include <ocellus/ocellus.h>
#include <string.h>

// A test that runs `count` times, with _i from 0 on.
#define TEST_LOOP(name, count)                                                                     \
    static const TTest *name;                                                                      \
    __attribute__((constructor)) static void register_##name(void) {                               \
        register_test(name, count);                                                                \
    }                                                                                              \
    START_TEST(name)

#define TEST(name) TEST_LOOP(name, 1)

void register_test(const TTest *test, int count);

// A test fails if it ends without reaching an assertion. Each of Check's marks a point.
void note_assertion(void);
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
#define _mark_point(file, line) (note_assertion(), _mark_point(file, line))

// Unlike Check's assertions, this costs little when it holds, so it may stand in a long loop.
#define REQUIRE(condition, ...)                                                                    \
    do {                                                                                           \
        note_assertion();                                                                          \
        if (!(condition))                                                                          \
            ck_abort_msg(__VA_ARGS__);                                                             \
    } while (0)

#define MUST(call) REQUIRE((call) == OCELLUS_OK, "%s: %s", #call, ocellus_last_error())

#define CONTAINS(string, part)                                                                     \
    REQUIRE(strstr(string, part), "expected \"%s\" in:\n%s", part, string)
#define LACKS(string, part)                                                                        \
    REQUIRE(!strstr(string, part), "did not expect \"%s\" in:\n%s", part, string)

// The call must fail with this status, and with this in its message.
#define FAILS(call, status, part)                                                                  \
    do {                                                                                           \
        ck_assert_int_eq(call, status);                                                            \
        CONTAINS(ocellus_last_error(), part);                                                      \
    } while (0)
#define REFUSED(call, part) FAILS(call, OCELLUS_INVALID, part)

// The rank and the shape that tensor functions take.
#define SHAPE(...) COUNT_OF(((int64_t[]){__VA_ARGS__})), ((int64_t[]){__VA_ARGS__})

PRINTF_LIKE(1) text format(const char *pattern, ...);

// The test's context, made on first use. It saves no binaries, which would double the compiling.
ocellus_context *context(void);

// Has PoCL offer two devices, and describes them. It must come before any other use of OpenCL.
// Their names differ between PoCL's versions, but neither is a part of the other.
void use_two_devices(ocellus_device_info devices[2]);

// Options with a callback that appends each line to `log_lines`.
ocellus_context_options logging_options(void);
extern text log_lines;

// A number below `bound`, from a sequence that the seed in *state decides.
int64_t draw_below(uint64_t *state, int64_t bound);
