#include "support/ways.h"

TEST_LOOP(every_size_up_to_nine_both_ways, 9) {
    text fields = format("x=f32:10x9x8x7 size=%d k=1 alpha=100 beta=0.5", _i + 1);
    check_every_way(format("lrn %s", fields.chars).chars);
    check_every_way(format("lrn_backward %s", fields.chars).chars);
}

static const struct {
    int channels;
    const char *fields, *x, *y, *dy, *dx;
} examples[] = {
    // A running sum would lose the small terms behind the large one.
    {7, "size=3 k=1 alpha=1 beta=0.5", "1e4 1 1 1 0 0 0", "1 1e-4 0.5 0.577350 0 0 0"},
    // Alpha is not divided by the size.
    {3, "size=3 k=1 alpha=3 beta=1", "1 2 3", "0.0625 0.04651163 0.075"},
    // A window may be wider than the channels.
    {2, "size=7 k=1 alpha=1 beta=1", "1 2", "0.16666667 0.33333333", "1 0",
     "0.11111111 -0.11111111"},
    {2, "size=9007199254740992 k=1 alpha=1 beta=1", "1 2", "0.16666667 0.33333333", "1 0",
     "0.11111111 -0.11111111"},
    // An even window leans forwards, and its gradient's backwards.
    {3, "size=2 k=1 alpha=1 beta=1", "1 2 3", "0.16666667 0.14285714 0.3", "1 0 0",
     "0.11111111 -0.11111111 0"},
    // An infinite sum has the power zero.
    {3, "size=3 k=1 alpha=1 beta=0.75", "inf 1 1", "nan 0 0.43869134"},
    // An overflow does not pass for that, whether of a square, of their sum or of alpha times it.
    {3, "size=3 k=1 alpha=1 beta=0.5", "2e19 1 1", "nan nan 0.577350", "1 1 1", "nan nan nan"},
    {2, "size=3 k=1 alpha=1 beta=0.75", "1.5e19 1.5e19", "nan nan"},
    {2, "size=41 k=1 alpha=1e20 beta=1.3", "1e10 1", "nan nan"},
    // A NaN reaches no further than its window.
    {5, "size=3 k=1 alpha=1 beta=0.5", "nan 1 1 1 1", "nan nan 0.5 0.5 0.577350"},
};

// The shape is the same, with the channels adjacent or far apart.
TEST_LOOP(examples_hold_in_both_layouts, 2 * COUNT_OF(examples)) {
    int e = _i / 2;
    const char *strides = _i % 2 ? "/1,37" : "";
    text x = format("x=f32:37x%d%s %s", examples[e].channels, strides, examples[e].fields);
    fixture f = fixture_of(format("lrn %s y=f32%s", x.chars, strides).chars);
    set_values(&f, "x", examples[e].x);
    expect_every_way(&f, "y", examples[e].y, 1e-6);
    if (!examples[e].dy)
        return;
    f = fixture_of(format("lrn_backward %s dy=f32%s dx=f32%s", x.chars, strides, strides).chars);
    set_values(&f, "x", examples[e].x);
    set_values(&f, "dy", examples[e].dy);
    expect_every_way(&f, "dx", examples[e].dx, 1e-6);
}

TEST(a_long_window_needs_no_scratch_if_none_is_allowed) {
    context()->target.scratch_limit = 1;
    check_every_way("lrn_backward x=f32:2x70x19 size=41 alpha=0.1 beta=1.3");
}
