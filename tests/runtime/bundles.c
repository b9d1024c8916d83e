// Exports that an application brings along.
#include "runtime/dispatch.h"
#include "support/stored.h"
#include "support/ways.h"

#include <stdlib.h>

#define FILL "fill y=f32:1000"
#define BUNDLED_CHOICE "plain group_size=16"
#define OTHER_CHOICE "plain group_size=32"
#define OTHER_DRIVER "sed 's/\"driver\": \"/&old /'"

static void export_choice(const char *words, const char *path) {
    store_choice(FILL, words);
    RUN(0, "mkdir -p bundle && ocellus-autotune export %s && rm -r cache", path);
}

// The call must be right too.
static text choice_with(const char *const *paths) {
    ocellus_context_options options = logging_options();
    options.bundled_exports = paths;
    ocellus_context *ctx = NULL;
    MUST(ocellus_context_create(&options, &ctx));
    ctx->kernels.saves_binaries = false;
    problem p = problem_of(FILL);
    fixture f;
    verdict v;
    MUST(fixture_create(ctx, &p, 1, &f));
    MUST(fixture_call(&f));
    MUST(judge(&f, 0, &v));
    ck_assert(v.right);
    plan steps;
    dispatch_plan(ctx, &f.call, &steps);
    fixture_release(&f);
    ocellus_context_destroy(ctx);
    return choice_text(&steps.choice);
}

#define PATHS(...) ((const char *[]){__VA_ARGS__, NULL})

TEST(the_users_tuning_comes_before_a_bundle_and_this_driver_before_another) {
    export_choice(BUNDLED_CHOICE, "bundle/same.json");
    export_choice(OTHER_CHOICE, "later.json");
    RUN(0, OTHER_DRIVER " later.json >bundle/other.json");
    ck_assert_str_eq(choice_with(PATHS("bundle/other.json")).chars, OTHER_CHOICE);
    CONTAINS(log_lines.chars, "takes its bundled choice");
    ck_assert_str_eq(choice_with(PATHS("bundle")).chars, BUNDLED_CHOICE);
    LACKS(log_lines.chars, "warning");
    ck_assert_int_eq(count_files("cache/*/choices/*"), 0);

    store_choice(FILL, "plain group_size=8");
    RUN(0, "sed -i 's/^ *1\\([0-9]*\\)$/9\\1/' bundle/same.json"); // Newer than the user's.
    ck_assert_str_eq(choice_with(PATHS("bundle")).chars, "plain group_size=8");

    setenv("OCELLUS_TUNING", "off", 1);
    LACKS(choice_with(PATHS("bundle")).chars, "plain");
}

static const struct {
    const char *command, *line;
} strangers[] = {
    {"head -c 200 good.json >bad", "warning: ignoring a bundled export: bad: line "},
    {"true", "warning: ignoring a bundled export: bad does not exist"},
    {"mkfifo bad", "warning: ignoring a bundled export: bad is not a regular file"},
    {"echo '[1]' >bad", "warning: ignoring a bundled export: bad: it is no file of Ocellus's"},
    {"sed 's/\"version\": 1/\"version\": 2/' good.json >bad", "needs a newer Ocellus"},
    {"sed 's/\"name\": \"/&X/' good.json >bad", "info: ignoring a bundled export: bad: it is for"},
    {"sed 's/\"compute_units\": /&1/' good.json >bad", "it is for another device"},
    {"sed 's/group_size=16/& -DWIDTH=3/' good.json >bad", "stale choices"},
};

TEST_LOOP(a_damaged_or_foreign_export_is_logged_and_spoils_nothing, COUNT_OF(strangers)) {
    export_choice(BUNDLED_CHOICE, "good.json");
    RUN(0, "%s", strangers[_i].command);
    LACKS(choice_with(PATHS("bad")).chars, "plain");
    CONTAINS(log_lines.chars, strangers[_i].line);
    ck_assert_str_eq(choice_with(PATHS("bad", "good.json")).chars, BUNDLED_CHOICE);
}

TEST(import_takes_another_drivers_file_only_when_told_to) {
    export_choice(BUNDLED_CHOICE, "good.json");
    RUN(0, OTHER_DRIVER " good.json >old.json; sed 's/\"name\": \"/&X/' old.json >foreign.json");
    CONTAINS(RUN(2, "ocellus-autotune import old.json").err, "its driver is \"old ");
    CONTAINS(RUN(2, "ocellus-autotune import --any-driver foreign.json").err, "its name is \"X");
    RUN(0, "ocellus-autotune import --any-driver old.json");
    ck_assert_str_eq(explained("ocellus", FILL, "choice"), BUNDLED_CHOICE);
}
