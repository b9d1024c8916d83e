// Which choice a call takes, and moving choices between machines.
#include "support/stored.h"

#define NORM "layer_norm x=f32:512x768 weight bias"
#define CHOICE "split_rows group_size=8 width=4 part_length=1024 streaming=0"
#define OTHER_CHOICE "plain group_size=16"

static const struct {
    const char *line, *origin, *reason;
} calls[] = {
    {NORM, "tuned", "its tuned choice"},
    {"layer_norm x=f32:4x128x768 weight bias epsilon=0.1", "tuned", "its tuned choice"},
    {"layer_norm x=f32:300x1024 weight", "near", "the nearest problem, \"" NORM "\""},
    {"layer_norm x=f32:3x768 weight bias", "guess", "is too far away"},
    {"layer_norm x=f16:512x768 weight bias", "guess", "no problem of its kind"},
    {"layer_norm x=f32:512x768/1,512 weight bias", "guess", "no problem of its kind"},
    {"lrn x=f32:8x96x27x27 alpha=1", "tuned", "its tuned choice"},
    {"lrn x=f32:8x96x27x27 size=7", "guess", "no problem of its kind"},
    {"random_permutation y=i32:5000", "guess", "y=i32:4000\" does not apply to it"},
    {"add_update dst=f32:200000", "tuned", "its tuned choice"},
    {"add_update dst=f32:250000", "guess", "dst=f32:200000\" does not apply to it"},
};

TEST_LOOP(a_call_takes_its_own_choice_or_a_near_one_or_the_guess, COUNT_OF(calls)) {
    store_choice(NORM, CHOICE);
    store_choice("layer_norm x=f32:2048x2048 weight bias", OTHER_CHOICE);
    store_choice("lrn x=f32:8x96x27x27", OTHER_CHOICE);
    store_choice("random_permutation y=i32:4000", "rank_all group_size=8");
    store_choice("add_update dst=f32:200000",
                 "item_per_run group_size=1 width=4 run_length=262144 streaming=0");
    ck_assert_str_eq(explained("ocellus", calls[_i].line, "origin"), calls[_i].origin);
    CONTAINS(explained("ocellus", calls[_i].line, "reason"), calls[_i].reason);
    CONTAINS(RUN(0, "OCELLUS_LOG=info ocellus-autotune check '%s'", calls[_i].line).err,
             calls[_i].reason);
}

TEST(the_latest_choice_holds_unless_tuning_is_off) {
    store_choice(NORM, OTHER_CHOICE);
    store_choice(NORM, CHOICE);
    ck_assert_str_eq(explained("ocellus", NORM, "choice"), CHOICE);
    CONTAINS(explained("OCELLUS_TUNING=off ocellus", NORM, "reason"), "turned off");
    CONTAINS(RUN(0, "ocellus-autotune show").out, "1 stored in ");
}

TEST(tuning_replaces_a_choice_that_is_slower_than_the_guess) {
    store_choice("add_update dst=f32:100000", "plain group_size=1");
    RUN(0, "ocellus-autotune tune 'add_update dst=f32:100000'");
    ck_assert_str_ne(explained("ocellus", "add_update dst=f32:100000", "choice"),
                     "plain group_size=1");
}

TEST(an_export_restores_what_clear_removed) {
    CONTAINS(RUN(1, "ocellus-autotune export all.json").err, "no usable choices");
    store_choice(NORM, CHOICE);
    store_choice("add_update dst=i8:9", OTHER_CHOICE);
    CONTAINS(RUN(4, "ocellus-autotune export missing/all.json").err, "cannot write missing/all");
    RUN(0, "ocellus-autotune export all.json && mkdir cache/another-device");
    RUN(0, "ocellus-autotune clear");
    ck_assert_int_eq(count_files("cache/*"), 1);
    ck_assert_str_eq(explained("ocellus", NORM, "origin"), "guess");
    // As an editor on Windows would save it.
    RUN(0, "(printf '\\357\\273\\277'; sed 's/$/\\r/' all.json) >edited.json");
    CONTAINS(RUN(0, "ocellus-autotune import edited.json").out, "Imported 2 choices");
    ck_assert_str_eq(explained("ocellus", NORM, "choice"), CHOICE);
}

static const struct {
    const char *edit, *message;
    bool spoils_all;
} tamperings[] = {
    {"s/split_rows/fast_rows/", "left out choice 2, for \"layer_norm"},
    {"s/width=4/width=5/", "width is \"5\", which is not one of its legal values"},
    {"s/streaming=0/& -DWIDTH=1/", "\" -DWIDTH=1\" follows the last parameter"},
    {"s/ width=4//", "expected width=VALUE"},
    {"s/layer_norm x/softmin x/", "\"softmin\" is no operator"},
    {"s/\"choice\": \"split/\"options\": \"-O0\", &/", "options"},
    {"s/\"problems\"/\"problem_list\"/", "nothing was imported", true},
    {"s/^ *1[0-9]*$/\"today\"/", "Expected integer", true},
    {"s/\"kernel\": \"/&#include /", "expected hexadecimal digits", true},
    {"s/\"compute_units\": /&1/", "it is for another device: its compute_units is", true},
    {"s/\"version\": 1/\"version\": 2/", "needs a newer Ocellus", true},
    {"$d", "line ", true},
};

TEST_LOOP(an_import_takes_what_is_usable_and_names_the_rest, COUNT_OF(tamperings)) {
    store_choice("add_update dst=i8:9", OTHER_CHOICE);
    store_choice(NORM, CHOICE);
    RUN(0, "ocellus-autotune export all.json && rm -r cache && sed -i '%s' all.json",
        tamperings[_i].edit);
    ending end = RUN(tamperings[_i].spoils_all ? 2 : 0, "ocellus-autotune import all.json");
    CONTAINS(end.err, tamperings[_i].message);
    if (tamperings[_i].spoils_all) {
        ck_assert_int_eq(count_files("cache/*/*/*"), 0);
        return;
    }
    CONTAINS(end.out, "Imported 1 choices, and left out 1.");
    ck_assert_str_eq(explained("ocellus", "add_update dst=i8:9", "choice"), OTHER_CHOICE);
    RUN(1, "grep -r 'layer_norm\\|softmin' cache");
}

TEST(a_dash_is_a_standard_stream) {
    store_choice(NORM, CHOICE);
    RUN(0, "ocellus-autotune export - | (printf '\\357\\273\\277'; sed 's/$/\\r/') | "
           "OCELLUS_CACHE_DIR=other ocellus-autotune import -");
    ck_assert_int_eq(count_files("-"), 0);
    ck_assert_str_eq(explained("OCELLUS_CACHE_DIR=other ocellus", NORM, "choice"), CHOICE);
    CONTAINS(RUN(2, "ocellus-autotune import - </dev/null").err, "standard input: line 1");
    CONTAINS(RUN(2, "ocellus-autotune import - </dev/zero").err, "more than the limit");
    RUN(4, "ocellus-autotune export - >/dev/full");
}

TEST(a_later_releases_entries_are_kept_and_spoil_no_other) {
    text later = store_choice("lrn x=f32:8x9", OTHER_CHOICE);
    RUN(0, "sed -i 's/lrn x/softmin x/' '%s'", later.chars);
    later = store_choice("add_update dst=i8:9", OTHER_CHOICE);
    RUN(0, "sed -i 's/plain/novel/' '%s'", later.chars);
    store_choice(NORM, CHOICE);
    RUN(0, "ocellus-autotune export all.json && ocellus-autotune import all.json");
    ck_assert_int_eq(count_files("cache/*/choices/*"), 1);
    RUN(0, "grep softmin cache/*/choices/* && grep novel cache/*/choices/*");
    CONTAINS(explained("ocellus", "add_update dst=i8:9", "reason"), "that this version lacks");
    ck_assert_str_eq(explained("ocellus", NORM, "choice"), CHOICE);
}
