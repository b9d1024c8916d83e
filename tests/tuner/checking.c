// `check` on a device where variants are wrong, crash or hang.
#include "support/stored.h"

#define CRASHING "'flawed x=14'"
#define WRONG "'flawed x=15'"

static const struct {
    const char *arguments, *summary;
} faults[] = {
    {WRONG, "\"flawed x=f32:15\" with risky flaw=0: wrong result: y[0] is "},
    {CRASHING, "\"flawed x=f32:14\" with risky flaw=4: it crashed the worker"},
    {"--every-variant flawed", "\"flawed x=f32:200000\" with risky flaw=0: wrong result"},
    {"--every-variant 'flawed x=16'", "with risky flaw=4: a stray write changed byte "},
};

TEST_LOOP(a_faulty_variant_is_reported_and_never_taken_again, COUNT_OF(faults)) {
    ck_assert_str_eq(explained("flawed", "flawed x=15", "choice"), "risky flaw=0");
    char *out = RUN(1, "flawed-autotune check %s paced", faults[_i].arguments).out;
    const char *summary = strstr(out, format("\nOcellus %s on Linux", ocellus_version()).chars);
    ck_assert_ptr_nonnull(summary);
    CONTAINS(summary, context()->dev.info.driver);
    CONTAINS(summary, faults[_i].summary);
    CONTAINS(summary, "`check --fresh`: flawed risky\n2 passed, 1 failed, 0 skipped\n");

    CONTAINS(RUN(0, "OCELLUS_TUNING=off flawed-autotune check " WRONG).out, "steady");
    CONTAINS(RUN(0, "flawed-autotune show").out, "flawed risky");
    LACKS(RUN(0, "flawed-autotune tune " WRONG).out, "risky");
    RUN(0, "flawed-autotune check --every-variant " CRASHING);
}

TEST(a_guess_that_does_not_build_fails_although_the_call_falls_back) {
    char *out = RUN(1, "flawed-autotune check 'flawed x=17'").out;
    CONTAINS(out, "with risky flaw=3: flawed.cl did not build");
    CONTAINS(out, "\n1 passed, 1 failed");
    CONTAINS(strstr(out, "\nok "), "steady");
}

TEST(a_bar_holds_over_a_stored_choice_and_through_damage) {
    RUN(0, "flawed-autotune tune flawed --trial-limit 1e-6");
    RUN(0, "sed -i 's/steady turns=100/risky flaw=8/' cache/*/choices/*.json");
    RUN(1, "flawed-autotune check " WRONG);
    RUN(0, "truncate --size 0 cache/*/barred/flawed.risky.txt");
    CONTAINS(explained("flawed", "flawed x=200000", "reason"), "risky, was found wrong");
    RUN(0, "flawed-autotune check --fresh paced");
    ck_assert_str_eq(explained("flawed", "flawed x=200000", "choice"), "risky flaw=8");
}

TEST(the_tuner_bars_a_guess_that_is_wrong_and_tries_its_variant_no_more) {
    char *out = RUN(0, "flawed-autotune tune " WRONG).out;
    CONTAINS(out, "skipping risky flaw=0");
    ck_assert_int_eq(count_occurrences(out, "skipping"), 1);
    ck_assert_str_eq(explained("flawed", "flawed x=14", "choice"), "steady turns=100");
}

// The flaw is in none of the built-in problems, but another variant passes this one.
TEST(a_variant_that_is_wrong_for_one_shape_alone_is_barred) {
    CONTAINS(RUN(1, "flawed-autotune check 'flawed x=18'").out, "`check --fresh`: flawed risky");
}

TEST(a_crash_that_does_not_recur_bars_nothing) {
    CONTAINS(RUN(1, "FLUKE=fluke flawed-autotune check 'flawed x=19'").out,
             "probably a passing shortage");
    ck_assert_int_eq(count_files("cache/*/barred/*"), 0);
}

TEST(a_hang_fails_but_bars_nothing_since_the_device_may_be_slow) {
    RUN(0, "flawed-autotune check 'flawed x=13'");
    char *out =
        RUN(1, "flawed-autotune check --every-variant --trial-limit 5 'flawed x=13' paced").out;
    CONTAINS(out, "risky flaw=5: it did not end within 5 s\n2 passed, 1 failed");
}

static const char *const equal_terms[] = {
    "matmul a=40x2000/1,0 b=2000x40/0,1",
    "attention q=1x1x20x16 k=1x1x2000x16/0,0,0,1 v=1x1x2000x16/0,0,0,1",
    "attention q=1x1x20x500/0,0,1,0 k=1x1x20x500/0,0,1,0 v=1x1x20x16",
    "attention q=1x8x1x16 k=1x1x32768x16 v=1x1x32768x16/0,0,0,1 scale=1e-9",
};

TEST_LOOP(equal_terms_are_checked_like_any_others, COUNT_OF(equal_terms)) {
    CONTAINS(RUN(0, "ocellus-autotune check '%s'", equal_terms[_i]).out,
             "1 passed, 0 failed, 0 skipped");
}

static void bar(const char *name) {
    text folder = barred_folder(context()->folder.chars);
    RUN(0, "mkdir -p %s && touch %s/%s.txt", folder.chars, folder.chars, name);
}

static ocellus_status fill_in_new_context(float *result) {
    ocellus_context *ctx = NULL;
    ocellus_tensor y;
    MUST(ocellus_context_create(NULL, &ctx));
    MUST(ocellus_tensor_create(ctx, OCELLUS_F32, 0, NULL, &y));
    ocellus_fill_args fill = OCELLUS_FILL_INIT;
    fill.y = &y;
    fill.value = 7;
    ocellus_status status = ocellus_fill(ctx, &fill);
    if (status == OCELLUS_OK)
        MUST(ocellus_tensor_read(ctx, &y, result, sizeof *result));
    ocellus_tensor_release(&y);
    ocellus_context_destroy(ctx);
    return status;
}

TEST(a_call_takes_any_variant_that_is_left_and_is_refused_if_none_is) {
    bar("fill.plain");
    bar("fill.item_per_run");
    float result = 0;
    MUST(fill_in_new_context(&result));
    ck_assert_float_eq(result, 7);
    bar("fill.coalesced");
    FAILS(fill_in_new_context(&result), OCELLUS_UNSUPPORTED, "was found wrong on this device");
    CONTAINS(RUN(1, "ocellus-autotune check 'fill y=3'").out, "was found wrong on this device");
}
