// What the products promise on GPUs: matrix units, relaxed precision, and reading once.
#include "support/share.h"
#include "support/ways.h"
#include "tune/bars.h"

#include <math.h>

static const struct {
    const char *device, *architecture;
} units[] = {
    {"nvidia-h100", "sm_90"},
    {"amd-rx7900", "gfx1100"},
    {"intel-a770", "12.55"},
    {"intel-a770", "20.1"}, // With sub-groups of 16.
};

static target target_named(const char *name) {
    static device described;
    MUST(description_find(name, NULL, &described));
    return target_like(&described);
}

static way matrix_way(int unit, const problem *p) {
    way w = {.target = target_named(units[unit].device)};
    w.target.architecture = units[unit].architecture;
    const variant *const *v = p->op->variants;
    while (strcmp((*v)->name, "matrix_tiles") != 0)
        v++;
    choice_suggest(*v, p, &w.target, &w.choice);
    return w;
}

// Between them, each operand runs both ways.
static const char *const layouts[] = {
    "matmul a=f16:40x72 b=72x48",
    "matmul a=bf16:40x72/1,40 b=72x48/1,72",
};

TEST_LOOP(each_units_fragments_lie_as_its_manual_says, 2 * COUNT_OF(units)) {
    fixture f = fixture_of(layouts[_i % 2]);
    way w = matrix_way(_i / 2, &f.call);
    check_way(&f, &w);
}

// Between them, the source and the filter are each the left operand, and each run both ways.
static const char *const layers[] = {
    "convolution x=f16:1x16x9x7/channels_last weight=24x16x3x2/channels_last y=/channels_last bias "
    "padding_before=1,1",
    "convolution x=bf16:2x5x9x11 weight=19x5x3x2 stride=2,1",
    "convolution_backward dy=f16:2x16x8x6/channels_last x=2x8x10x7/channels_last "
    "dweight=16x8x3x2/channels_last",
    "convolution_transpose x=f32:1x9x5x7 weight=9x10x3x3 y=1x10x11x15/channels_last stride=2,2 "
    "precision=relaxed constant=weight",
};

TEST_LOOP(each_unit_convolves, COUNT_OF(units)) {
    for (int layer = 0; layer < COUNT_OF(layers); layer++) {
        if (!has_turn(_i + layer, COUNT_OF(layers)))
            continue;
        fixture f = fixture_of(layers[layer]);
        way w = matrix_way(_i, &f.call);
        check_way(&f, &w);
    }
}

TEST_LOOP(each_unit_attends_and_hides_a_later_keys_nan, COUNT_OF(units)) {
    fixture f = fixture_of("attention q=f16:1x1x70x32 k=1x1x90x32 v=1x1x90x32 causal=1 "
                           "precision=relaxed");
    way w = matrix_way(_i, &f.call);
    check_way(&f, &w);
    host_set(before(&f, "v"), 60 * 32 + 3, NAN);
    check_way(&f, &w);
    host_tensor y = after(&f, "y");
    ck_assert(isfinite(host_get(&y, 39 * 32 + 3)) && isnan(host_get(&y, 40 * 32 + 3)));
}

static const char *const needing_rounding[] = {
    "matmul a=f32:64x64 b=64x64",
    "matmul a=f32:64x64 b=f16:64x64",
    "attention q=f16:1x1x64x64 k=1x1x64x64 v=1x1x64x64",
};

TEST_LOOP(factors_are_rounded_only_if_asked, COUNT_OF(needing_rounding)) {
    problem strict = problem_of(needing_rounding[_i]);
    problem relaxed = problem_of(format("%s precision=relaxed", needing_rounding[_i]).chars);
    way w = matrix_way(0, &relaxed);
    ck_assert(way_accepts(&w, &relaxed));
    ck_assert(!way_accepts(&w, &strict));
}

TEST(relaxed_precision_keeps_the_range_of_f32) {
    fixture f = fixture_of("matmul a=f32:2x1 b=1x1 precision=relaxed");
    set_values(&f, "a", "3.4028e38 1e-37");
    set_values(&f, "b", "1");
    way w = matrix_way(0, &f.call);
    run_way(&f, &w);
    expect_values(&f, "c", "3.4028e38 1e-37", 0x1p-8);
}

// Each of the other keys has a weight of 3e-7, which f16 would round to two digits. Their values
// are all of the result.
TEST(small_weights_survive_in_f16) {
    fixture f = fixture_of("attention q=f16:1x1x70x32 k=1x1x90x32 v=1x1x90x32 mask=f32:90 "
                           "key_lengths logsumexp precision=relaxed");
    set_values(&f, "q", "0");
    for (int key = 0; key < 90; key++)
        host_set(before(&f, "mask"), key, key == 0 ? 0 : -15);
    for (int i = 0; i < 90 * 32; i++)
        host_set(before(&f, "v"), i, i < 32 ? 0 : 10000);
    way w = matrix_way(0, &f.call);
    check_way(&f, &w);
}

// Each member has one square, and adding 128 such terms in one chain would err by 32 roundings.
TEST(the_largest_team_keeps_the_bound) {
    fixture f = fixture_of("matmul a=f32:1x512 b=512x4");
    set_values(&f, "a", "1");
    set_values(&f, "b", "0x1.00004p0");
    way w = {.target = target_named("nvidia-h100")};
    MUST(choice_parse(f.call.op, "team_per_column group_size=128 team_size=128 groups_per_unit=1",
                      &w.choice));
    check_way(&f, &w);
}

TEST_LOOP(each_unit_takes_ragged_sizes_and_offsets, COUNT_OF(units)) {
    fixture f = fixture_of("matmul a=f16:37x45/47,1+2 b=45x29/31,1+6 c=+2 bias=29");
    way w = matrix_way(_i, &f.call);
    check_way(&f, &w);
}

// A device with room would split these sums, and no work-item would have many chains.
static const char *const unsplit[] = {
    "team_per_column group_size=32 team_size=2 groups_per_unit=1",
    "local_tiles group_size=64 item_rows=4 item_columns=4 tile_depth=16",
};

TEST_LOOP(a_long_sum_keeps_the_bound_without_scratch, COUNT_OF(unsplit)) {
    fixture f = fixture_of("matmul a=f32:2x200000 b=200000x4");
    set_values(&f, "a", "0.1");
    set_values(&f, "b", "0.1");
    way w = {.target = target_named("nvidia-h100")};
    w.target.scratch_limit = 1;
    MUST(choice_parse(f.call.op, unsplit[_i], &w.choice));
    check_way(&f, &w);
}

// Not even if all other variants are barred.
TEST_LOOP(only_the_tuner_chooses_a_matrix_unit, COUNT_OF(units)) {
    problem p = problem_of("matmul a=f16:4096x4096 b=4096x4096");
    way w = matrix_way(_i, &p);
    ck_assert(way_accepts(&w, &p));
    for (const variant *const *v = p.op->variants; *v; v++) {
        plan steps;
        plan_guess(&steps, &p, &w.target);
        ck_assert_ptr_ne(steps.choice.variant, w.choice.variant);
        choice other;
        choice_suggest(*v, &p, &w.target, &other);
        if (*v != w.choice.variant)
            MUST(bars_add(context(), &p, &other, "for a test"));
        MUST(barred_read(context()->folder.chars, &context()->barred));
    }
}

static int64_t defined_in_guess(const char *line, const target *on, const char *name) {
    problem p = problem_of(line);
    plan steps;
    plan_guess(&steps, &p, on);
    const kernel_spec *kernel = &steps.launches[0].kernel;
    for (int i = 0; i < kernel->define_count; i++)
        if (strcmp(kernel->defines[i].name, name) == 0)
            return kernel->defines[i].value;
    return 0;
}

TEST_LOOP(up_to_32_rows_read_the_weights_once_and_in_pieces, BUILT_IN_DEVICE_COUNT) {
    target on = target_of(&built_in_devices[_i].dev, 0);
    for (int rows = 1; rows <= 32; rows++) {
        for (int kind = 0; kind < 4; kind++) {
            text line = format("matmul a=f32:%dx4096 b=%s:4096x4096%s", rows,
                               kind % 2 ? "f16" : "f32", kind / 2 ? "/1,4096" : "");
            REQUIRE(defined_in_guess(line.chars, &on, "ROWS") >= rows ||
                        defined_in_guess(line.chars, &on, "TILE_HEIGHT") >= rows,
                    "%s reads b again", line.chars);
            ck_assert_int_eq(defined_in_guess(line.chars, &on, "IN_PIECES"), 3);
        }
    }
}

TEST(heads_that_share_a_cache_read_it_once) {
    target on = target_named("nvidia-h100");
    for (int heads = 1; heads <= 8; heads++) {
        text line = format("attention q=f16:1x%dx1x128 k=1x1x8192x128 v=1x1x8192x128", heads);
        ck_assert_int_eq(defined_in_guess(line.chars, &on, "QUERIES"), heads);
    }
}

TEST_LOOP(a_prompt_of_any_usual_depth_is_tiled, BUILT_IN_DEVICE_COUNT) {
    target on = target_of(&built_in_devices[_i].dev, 0);
    for (int depth = 32; depth <= 256; depth += 16) {
        for (int is_half = 0; is_half < 2; is_half++) {
            text line = format("attention q=%s:1x8x512x%d k=1x8x512x%d v=1x8x512x%d",
                               is_half ? "f16" : "f32", depth, depth, depth);
            REQUIRE(defined_in_guess(line.chars, &on, "TILE_HEIGHT") >= 16, "%s is not tiled on %s",
                    line.chars, built_in_devices[_i].name);
        }
    }
}

TEST(a_vast_depth_is_left_to_the_plain_variant) {
    target on = target_named("nvidia-h100");
    problem p = problem_of("attention q=1x1x1x8 k=1x1x2x8 v=1x1x2x17179869184/0,0,1,0");
    plan steps;
    plan_guess(&steps, &p, &on);
    ck_assert_str_eq(steps.choice.variant->name, "plain");
}
