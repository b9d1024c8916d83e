// Convolution, its gradients and its transpose: hard cases, random layers, and scratch.
#include "ops/convolution/product.h"
#include "support/share.h"
#include "support/ways.h"

#include <inttypes.h>
#include <math.h>

#define LAST "/channels_last"
#define SAME " padding_before=1,1 padding_after=1,1"

static void count_from_one(const fixture *f, const char *name) {
    for (int64_t i = 0; i < host_count(before(f, name)); i++)
        host_set(before(f, name), i, (double)i + 1);
}

TEST(each_axis_has_its_own_dilation) {
    fixture f = fixture_of("convolution x=f32:1x1x3x4 weight=1x1x2x2 dilation=1,3 "
                           "padding_before=0,1 padding_after=1,2");
    count_from_one(&f, "x");
    count_from_one(&f, "weight");
    expect_every_way(&f, "y", "34 56 20 24  58 96 36 40  22 33 10 11", 0);
}

TEST_LOOP(gradients_follow_groups_and_strides, 2) {
    const char *strides = _i ? LAST : "";
    const char *fields = "groups=2 stride=2,2 padding_before=0,1 padding_after=0,1";
    fixture forward = fixture_of(format("convolution x=f32:1x4x1x4%s weight=2x2x1x3%s y=f32%s %s",
                                        strides, strides, strides, fields)
                                     .chars);
    fixture backward = fixture_of(format("convolution_backward dy=f32:1x2x1x2%s x=1x4x1x4%s "
                                         "dx=1x4x1x4%s weight=2x2x1x3%s dweight=2x2x1x3%s dbias %s",
                                         strides, strides, strides, strides, strides, fields)
                                      .chars);
    for (const fixture *f = &forward; f; f = f == &forward ? &backward : NULL) {
        count_from_one(f, "x");
        count_from_one(f, "weight");
    }
    count_from_one(&backward, "dy");
    expect_every_way(&forward, "y", "69 127 473 763", 0);
    expect_every_way(&backward, "dweight", "4 7 10 12 19 22 40 71 78 56 99 106", 0);
    expect_every_way(&backward, "dx", "2 5 4 6 5 14 10 12 24 55 32 36 33 76 44 48", 0);
    expect_every_way(&backward, "dbias", "3 7", 0);
}

TEST(a_transposes_padding_trims_its_result) {
    fixture f = fixture_of("convolution_transpose x=f32:1x1x3 weight=1x1x3 y=1x1x6 bias stride=2 "
                           "padding_before=1 padding_after=1");
    count_from_one(&f, "x");
    set_values(&f, "weight", "1 10 100");
    set_values(&f, "bias", "0.5");
    expect_every_way(&f, "y", "10.5 102.5 20.5 203.5 30.5 300.5", 0);
}

// Equal terms round the same way each time.
// clang-format off
static const char *const long_sums[] = {
    "convolution x=f32:1x1200x3x3/channels_last weight=2x1200x3x3/channels_last",
    "convolution x=f32:1x8x31x40/channels_last weight=8x1x31x7 y=/channels_last groups=8",
    "convolution_backward dy=f32:3x2x200x200/channels_last x=3x2x200x200/channels_last dweight=2x2x1x1",
    "convolution_backward dy=f32:3x2x200x200 x=3x2x200x200 dweight=2x2x1x1/7,2,1,1",
    "convolution_backward dy=f32:3x2x200x200 x=3x2x200x200 dweight=2x1x3x3 groups=2 padding_before=1,1 padding_after=1,1",
};
// clang-format on

TEST_LOOP(a_long_sum_keeps_the_bound, COUNT_OF(long_sums)) {
    fixture f = fixture_of(long_sums[_i]);
    set_values(&f, "x", "0.1");
    set_values(&f, tensor_named(&f.host, "dy") ? "dy" : "weight", "0.1");
    way_list ways = ways_of(&f.call);
    for (int i = 0; i < ways.count; i++)
        check_way(&f, &ways.each[i]);
}

// Vectors and tiles read more than their windows, and must not multiply that by zero.
static const char *const with_unused_inputs[] = {
    "convolution x=f32:2x5x21x18 weight=10x1x3x5 bias groups=5" SAME,
    "convolution x=f32:2x3x30x25" LAST " weight=16x3x7x5 y=" LAST " stride=2,2 padding_before=3,2",
    "convolution_backward dy=f32:2x5x10x9 x=2x5x21x20 dweight=5x1x3x3 groups=5 stride=2,2",
};

TEST_LOOP(an_infinity_reaches_only_its_own_windows, COUNT_OF(with_unused_inputs)) {
    fixture f = fixture_of(with_unused_inputs[_i]);
    const host_tensor *x = before(&f, "x");
    host_set(x, 5 * x->shape[3] - 1, INFINITY);
    way_list ways = ways_of(&f.call);
    for (int i = 0; i < ways.count; i++)
        check_way(&f, &ways.each[i]);
}

// Their rows are whole vectors, which the taps share.
static const char *const shifted[] = {
    "convolution x=f16:2x3x9x32 weight=3x1x3x5 residual groups=3 stride=2,2 padding_before=1,2 "
    "padding_after=1,2",
    "convolution_backward dy=f32:2x3x9x16 weight=3x1x2x3 dx=2x3x10x16 x=2x3x10x16 dweight=3x1x2x3 "
    "groups=3 padding_before=0,2",
    "convolution_backward dy=bf16:2x3x5x16 x=2x3x9x32 dweight=3x1x3x3 groups=3 stride=2,2" SAME,
};

TEST_LOOP(a_depthwise_layer_in_nchw_is_right_on_both_kinds_of_device, COUNT_OF(shifted)) {
    fixture f = fixture_of(shifted[_i]);
    way_list ways = suggestions_of(&direct_variant, &f.call);
    for (int i = 0; i < ways.count; i++)
        if (has_turn(_i + i, 2))
            check_way(&f, &ways.each[i]);
}

TEST_LOOP(the_output_may_be_the_residual, 2) {
    check_every_way(format("convolution x=f32:2x24x21x18" LAST
                           " weight=40x24x%s y=residual bias residual=" LAST " constant=weight",
                           _i ? "3x3" : "1x1")
                        .chars);
}

TEST(fields_beyond_the_spatial_axes_are_ignored) {
    check_every_way(
        "convolution x=f32:2x0x5x7 weight=9x0x3x3 bias stride=1,1,0 padding_before=0,0,-1");
}

// Each factor of the coordinates fits 32 bits, and their product does not.
TEST(a_vast_padding_does_not_wrap_around) {
    check_every_way("convolution x=f32:1x2x3x256 weight=2x2x3x1 dilation=16777216,1 "
                    "padding_before=16777216,0 padding_after=16777216,0");
}

static way winograd_way(const problem *p, target on) {
    way w = {.target = on};
    MUST(choice_parse(p->op, "winograd group_size=16", &w.choice));
    return w;
}

#define WINOGRAD_LAYER                                                                             \
    "convolution x=f32:3x19x22x17" LAST " weight=f16:13x19x3x3 y=" LAST " bias "                   \
    "constant=weight" SAME

TEST(winograd_needs_relaxed_precision) {
    problem strict = problem_of(WINOGRAD_LAYER);
    problem relaxed = problem_of(WINOGRAD_LAYER " precision=relaxed");
    way w = winograd_way(&relaxed, cpu_target());
    ck_assert(way_accepts(&w, &relaxed));
    ck_assert(!way_accepts(&w, &strict));
}

TEST(winograd_usually_errs_far_less_than_its_bound) {
    fixture f = fixture_of(WINOGRAD_LAYER " precision=relaxed");
    way w = winograd_way(&f.call, cpu_target());
    ck_assert_double_lt(check_way(&f, &w).worst, 2e-4);
}

// The source's transform multiplies a chessboard by 36.
TEST(winograd_keeps_the_range_of_f32) {
    fixture f = fixture_of(WINOGRAD_LAYER " precision=relaxed");
    set_values(&f, "x", "1e38 -1e38");
    set_values(&f, "weight", "0.001");
    way w = winograd_way(&f.call, cpu_target());
    check_way(&f, &w);
}

static const char *const layers[] = {
    "convolution x=f32:16x64x56x56" LAST " weight=64x64x3x3 y=" LAST " precision=relaxed" SAME,
    "convolution x=f16:1x512x7x7 weight=512x512x3x3 precision=relaxed" SAME,
    "convolution x=f32:1x2048x7x7" LAST " weight=16x2048x1x1 y=" LAST,
    "convolution x=f32:1x3x224x224 weight=64x3x7x7 stride=2,2",
    "convolution_transpose x=f32:1x512x7x7 weight=512x512x3x3 y=1x512x15x15 stride=2,2",
    "convolution_backward dy=f16:16x64x56x56 x=16x64x56x56 weight=64x64x3x3 dx=16x64x56x56 "
    "dweight=64x64x3x3 dbias" SAME,
    "convolution_backward dy=f32:1x960x7x7" LAST " x=1x960x7x7" LAST
    " dweight=960x1x3x3 groups=960" SAME,
    "convolution_backward dy=f32:1x24x56x56" LAST " x=1x24x56x56" LAST " dweight=24x24x1x1",
};

TEST_LOOP(scratch_never_exceeds_the_input_the_output_and_the_weights, 2 * COUNT_OF(layers)) {
    problem p = problem_of(layers[_i / 2]);
    target on = _i % 2 ? cpu_target() : target_of(&built_in_devices[0].dev, 0);
    int64_t most = 0;
    for (int t = 0; t < 3; t++)
        most += geometry_bytes(&p.tensors[t]);
    int planned = 0;
    for (const variant *const *v = p.op->variants; *v; v++) {
        choice c;
        choice_suggest(*v, &p, &on, &c);
        for (uint64_t turn = 0, state = 1; turn < 100; turn++) {
            plan steps;
            bool is_planned = plan_make(&steps, &p, &on, &c);
            REQUIRE(!is_planned || steps.scratch_bytes <= most, "%s takes %" PRId64 " bytes",
                    choice_text(&c).chars, steps.scratch_bytes);
            planned += is_planned;
            for (EACH_PARAMETER(i, c.variant))
                c.values[i] =
                    (*v)->parameters[i]->values[draw_below(&state, (*v)->parameters[i]->count)];
        }
    }
    ck_assert_int_gt(planned, 100);
}
