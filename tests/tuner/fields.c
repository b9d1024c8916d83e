// Twelve tensors, arrays, text, child plans and needs, through the operator of flawed/mixture.c.
#include "support/stored.h"

#define MIXTURE "mixture y=f32:4 signs=\"+\""

TEST(each_variant_that_the_device_can_run_is_right) {
    json_t *rows = rows_from("flawed-autotune check --json --every-variant mixture", "checks");
    ck_assert_uint_eq(json_array_size(rows), 4);
    ck_assert_str_eq(cell(rows, 0, "variant"), "buffered");
    ck_assert_str_eq(cell(rows, 1, "variant"), "plain");
}

TEST(a_variant_is_the_guess_only_where_it_has_what_it_needs) {
    CONTAINS(RUN(0, "flawed-autotune explain --as intel-a770 '" MIXTURE "'").out,
             "choice:  special");
    CONTAINS(RUN(0, "flawed-autotune explain --as intel-iris-xe '" MIXTURE "'").out,
             "choice:  plain");
}

TEST(children_are_shown_and_their_scratch_does_not_overlap) {
    char *out = RUN(0, "flawed-autotune explain 'mixture y=f16:100 signs=\"+\"'").out;
    CONTAINS(out, "child:   copy y=f16:100 x=f32, with ");
    CONTAINS(out, "scratch: 1024 bytes");
}

TEST(a_bar_on_all_variants_of_a_child_makes_the_parent_take_another) {
    text folder = barred_folder(context()->folder.chars);
    RUN(0,
        "mkdir -p %s && cd %s && for v in item_per_run coalesced plain; do touch copy.$v.txt; done",
        folder.chars, folder.chars);
    CONTAINS(explained("flawed", MIXTURE, "choice"), "plain");
}

// With 64-bit indices, the strides of twelve tensors fit 1 KiB for up to six axes.
TEST(arguments_that_exceed_the_devices_limit_are_refused) {
    static const char command[] =
        "flawed-autotune explain --as qualcomm-adreno-740 'mixture signs=\"+\" y=";
    LACKS(RUN(0, "%s99x99x99x99x99x99 x0=99x1x99x1x99x1'", command).out, "refused");
    LACKS(RUN(0, "%s9x9x9x9x9x9x9x9 x0=9x1x9x1x9x1x9x1'", command).out, "refused");
    CONTAINS(RUN(0, "%s99x99x99x99x99x99x99 x0=99x1x99x1x99x1x99'", command).out,
             "exceed the device's 1024 bytes of kernel arguments");
}

static const char *const spellings[][2] = {
    {"mixture y=f32:4 signs=\"+\" weights=1,2.5",
     "mixture y=4 Weights = 1 , 2.5,1,1 SIGNS = \"+\""},
    {"mixture y=f32:4 signs=\"+\" shift=0,0,-3", "mixture y=4 shift=0,0,-3 weights=1 signs=\"+\""},
    {"mixture y=f32:4 signs=\" a = B,  c \"", "mixture signs=\" a = B, \tc \" y=4"},
};

TEST_LOOP(spellings_of_a_problem_read_alike, COUNT_OF(spellings)) {
    for (int i = 0; i < 2; i++)
        ck_assert_str_eq(explained("flawed", spellings[_i][i], "problem"), spellings[_i][0]);
}

static const char *const mistakes[][2] = {
    {MIXTURE " shift=1,2,3,4", "shift is \"1,2,3,4\"; expected up to 3 numbers"},
    {MIXTURE " shift=1,2.5", "shift[1] is \"2.5\"; expected a whole number"},
    {MIXTURE " shift=1,,2", "shift[1] is \"\"; expected a whole number"},
    {MIXTURE " weights=1,1,inf", "weights[2] is inf, but must be finite"},
    {"mixture y=4", "signs is required, but missing"},
    {"mixture y=4 signs=+", "signs is +; expected text between double quotes"},
    {"mixture y=4 signs=\"+ -", "expected text between double quotes"},
    {"mixture y=4 signs=\"+#\"", "signs has the byte 0x23 in column 2"},
    {"mixture y=4 signs=\"'$(printf %01001d 0)'\"", "signs is longer than the limit of 1000 bytes"},
};

TEST_LOOP(a_mistake_is_named, COUNT_OF(mistakes)) {
    CONTAINS(RUN(2, "flawed-autotune explain '%s'", mistakes[_i][0]).err, mistakes[_i][1]);
}

TEST(a_choice_is_stored_for_its_text_and_its_keyed_array) {
    write_file("workload", "3 " MIXTURE " shift=1,2 # A comment.\r\n");
    RUN(0, "flawed-autotune tune --workload workload --trial-limit 1e-6");
    ck_assert_str_eq(explained("flawed", MIXTURE " shift=1,2 weights=5", "origin"), "tuned");
    ck_assert_str_eq(explained("flawed", MIXTURE " shift=1,3", "origin"), "guess");
    ck_assert_str_eq(explained("flawed", "mixture y=4 signs=\"-\" shift=1,2", "origin"), "guess");
}
