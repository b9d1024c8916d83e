// What users stored with a release opens whole in this one. Each release has a folder here, whose
// files never change.
//
// Its choices have each variant of each operator, so they also pin the names. Their times are made
// up, and they are for a device called NAME, which stands for the one at hand.
#include "runtime/dispatch.h"
#include "runtime/problem/problem_text.h"
#include "runtime/store/choice_groups.h"
#include "support/shell.h"
#include "support/ways.h"

#include <stdlib.h>

static const char *const releases[] = {RELEASES "/0.1", RELEASES "/0.2"};

// Writes a release's file for this device, and returns the number of its problems.
static int adopt(const char *release, const char *name, const char *to) {
    json_t *root = json_load_file(format("%s/%s", release, name).chars, 0, NULL);
    ck_assert_ptr_nonnull(root);
    json_object_set_new(root, "device", device_json(&context()->dev.info));
    RUN(0, "mkdir -p $(dirname %s)", to);
    ck_assert_int_eq(json_dump_file(root, to, 0), 0);
    const json_t *groups = json_object_get(root, "choices");
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(groups); i++)
        count += json_object_size(json_object_get(json_array_get(groups, i), "problems"));
    return (int)count;
}

// A choice is in force unless the guess is now a newer variant, and it must make sense even then.
static void expect_all_shown(int count) {
    json_t *rows = rows_from("ocellus-autotune show --json", "choices");
    ocellus_context *ctx = context();
    context_reload_choices(ctx);
    int taken = 0;
    ck_assert_int_gt(count, 0);
    ck_assert_int_eq((int)json_array_size(rows), count);
    for (int i = 0; i < count; i++) {
        const json_t *row = json_array_get(rows, (size_t)i);
        ck_assert_double_eq(json_real_value(json_object_get(row, "tuned_seconds")), 0.0025);
        ck_assert_double_eq(json_real_value(json_object_get(row, "guess_seconds")), 0.004);
        problem p = problem_of(cell(rows, i, "problem"));
        choice c;
        MUST(choice_parse(p.op, cell(rows, i, "choice"), &c));
        plan steps;
        plan_guess(&steps, &p, &ctx->target);
        if (steps.choice.variant->generation > integer_at(row, "generation"))
            continue;
        ck_assert_str_ne(cell(rows, i, "state"), "stale");
        // The file has some choices for problems that their variants have always declined.
        bool applies = plan_make(&steps, &p, &ctx->target, &c);
        taken += applies;
        REQUIRE(!applies || (dispatch_plan(ctx, &p, &steps) && choice_equal(&steps.choice, &c)),
                "%s does not take its choice", cell(rows, i, "problem"));
    }
    ck_assert_int_gt(taken, count * 9 / 10);
}

// Otherwise a choice of that release would hide the variant from its users.
TEST_LOOP(a_variant_that_a_release_lacked_has_a_generation, COUNT_OF(releases)) {
    json_t *groups = json_object_get(
        json_load_file(format("%s/choices.json", releases[_i]).chars, 0, NULL), "choices");
    for (const catalog_entry *entry = catalog; entry->op; entry++) {
        json_t *entries = choice_groups_entries(groups, format("%s ", entry->op->name).chars);
        const char *stored = json_dumps(entries, 0);
        for (const variant *const *v = entry->op->variants; *v && json_array_size(entries) > 0; v++)
            REQUIRE((*v)->generation > integer_at(json_array_get(entries, 0), "generation") ||
                        strstr(stored,
                               format("\"%s%c", (*v)->name, (*v)->parameters[0] ? ' ' : '"').chars),
                    "%s of %s is new, and needs a generation", (*v)->name, entry->op->name);
    }
}

TEST_LOOP(choices_are_read, COUNT_OF(releases)) {
    text path = format("%s/choices/1.json", context()->folder.chars);
    expect_all_shown(adopt(releases[_i], "choices.json", path.chars));
}

TEST_LOOP(an_export_is_imported, COUNT_OF(releases)) {
    int count = adopt(releases[_i], "export.json", "export.json");
    RUN(0, "ocellus-autotune import export.json");
    expect_all_shown(count);
}

TEST_LOOP(an_export_serves_as_a_bundle, COUNT_OF(releases)) {
    int count = adopt(releases[_i], "export.json", "export.json");
    ocellus_context_options options = OCELLUS_CONTEXT_OPTIONS_INIT;
    options.bundled_exports = (const char *[]){"export.json", NULL};
    ocellus_context *ctx = NULL;
    MUST(ocellus_context_create(&options, &ctx));
    for (const catalog_entry *entry = catalog; entry->op; entry++)
        count -= store_records_of(&ctx->choices, entry->op)->count;
    ck_assert_int_eq(count, 0);
}

// Release 0.1 has none of the files of the next three tests.
#define SINCE_0_2 (COUNT_OF(releases) - 1)

// A line has an operator, and a choice in which each parameter has one of its values. Between them,
// a variant's lines have all. A variant that operators share stands with the first of them.
TEST_LOOP(every_value_of_a_parameter_is_still_legal, SINCE_0_2) {
    char *rest = read_file(format("%s/values.txt", releases[_i + 1]).chars);
    for (char *line; *(line = strsep(&rest, "\n"));) {
        const char *name = strsep(&line, " ");
        const catalog_entry *entry = catalog;
        while (entry->op && strcmp(entry->op->name, name) != 0)
            entry++;
        REQUIRE(entry->op, "%s is gone", name);
        MUST(choice_parse(entry->op, line, &(choice){0}));
    }
}

TEST_LOOP(trials_are_kept_when_a_tuner_merges_them, SINCE_0_2) {
    text path = format("%s/trials/1.json", context()->folder.chars);
    adopt(releases[_i + 1], "trials.json", path.chars);
    json_t *before = rows_from("cat cache/*/trials/*", "trials");
    ck_assert_uint_gt(json_array_size(before), 0);
    RUN(0, "cp %s %s.json", path.chars, path.chars);
    ck_assert_str_eq(RUN(0, "ocellus-autotune tune --budget 0.01 'fill y=f32:9'").err, "");
    ck_assert(json_equal(before, rows_from("cat cache/*/trials/*", "trials")));
}

TEST_LOOP(a_report_and_a_list_of_devices_describe_a_device, SINCE_0_2) {
    for (int i = 0; i < 2; i++)
        CONTAINS(RUN(0, "ocellus-autotune explain --as '%s/%s.json' 'fill y=f32:9'",
                     releases[_i + 1], i ? "report" : "devices")
                     .out,
                 "item_per_run");
}

TEST_LOOP(a_bar_still_holds, COUNT_OF(releases)) {
    RUN(0, "mkdir -p %s && cp -r '%s/barred' %s", context()->folder.chars, releases[_i],
        context()->folder.chars);
    CONTAINS(RUN(0, "ocellus-autotune show").out, ": layer_norm item_per_row\n");
}

TEST_LOOP(a_workload_has_the_same_problems, COUNT_OF(releases)) {
    text path = format("%s/workload.txt", releases[_i]);
    char *lines = read_file(path.chars);
    json_t *rows =
        rows_from(format("ocellus-autotune explain --json --workload '%s'", path.chars).chars,
                  "explanations");
    ck_assert_int_eq((int)json_array_size(rows), count_occurrences(lines, "\n"));
    for (int i = 0; i < (int)json_array_size(rows); i++)
        CONTAINS(lines, format(" %s\n", cell(rows, i, "problem")).chars);
}

// Stored problems leave out the scalars that have their defaults, so those must stay.
TEST_LOOP(the_defaults_are_the_same, COUNT_OF(releases)) {
    char *rest = read_file(format("%s/defaults.txt", releases[_i]).chars);
    ck_assert_int_gt(count_occurrences(rest, "|"), 0);
    for (char *line; *(line = strsep(&rest, "\n"));) {
        const char *brief = strsep(&line, "|");
        problem implied = problem_of(brief);
        problem stated = problem_of(format("%s %s", brief, line).chars);
        ck_assert_str_eq(problem_text(&stated).chars, problem_text(&implied).chars);
    }
}

// The file has the bytes of an ocellus_rng, and then of the next uniforms that it gave.
TEST_LOOP(a_random_state_goes_on_as_it_would_have, COUNT_OF(releases)) {
    float drawn[16];
    ocellus_rng rng;
    const char *saved = read_file(format("%s/random_state.bin", releases[_i]).chars);
    memcpy(&rng, saved, sizeof rng);
    ocellus_tensor y;
    MUST(ocellus_tensor_create(context(), OCELLUS_F32, SHAPE(COUNT_OF(drawn)), &y));
    ocellus_random_uniform_args uniform = OCELLUS_RANDOM_UNIFORM_INIT;
    uniform.rng = &rng;
    uniform.y = &y;
    MUST(ocellus_random_uniform(context(), &uniform));
    MUST(ocellus_tensor_read(context(), &y, drawn, sizeof drawn));
    ck_assert_mem_eq(drawn, saved + sizeof rng, sizeof drawn);
}
