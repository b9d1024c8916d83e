// The references of gradients against finite differences of the forward references, so that a
// mistake in a formula cannot be made alike in a kernel and in its judge.
#include "ops/common/functions.h"
#include "support/ways.h"

#include <math.h>

enum { MOST_ELEMENTS = 5040 };

// With the usual data, far from zero, rounding what the forward call saves would outweigh the
// tolerance.
#define ORDINARY_VALUES "0.3 -1.7 0.9 1.1 -0.2 1.9 -0.8"

typedef struct output_values {
    const char *name;
    double values[MOST_ELEMENTS];
} output_values;

static void keep_value(void *listener, const host_tensor *output, int64_t index,
                       const expectation *wanted, int count) {
    output_values *kept = listener;
    REQUIRE(count == 1 && index < MOST_ELEMENTS, "the problem does not suit this test");
    if (strcmp(output->name, kept->name) == 0)
        kept->values[index] = wanted->value;
}

static output_values compute(fixture *f, const char *name) {
    output_values kept = {.name = name};
    reference_call call = f->host;
    call.expect = keep_value;
    call.listener = &kept;
    catalog_entry_of(f->call.op)->reference->compute(&call);
    return kept;
}

// The loss whose gradient with respect to y is dy.
static double loss(fixture *forward, const host_tensor *dy) {
    output_values y = compute(forward, "y");
    double sum = 0;
    for (int64_t i = 0; i < host_count(dy); i++)
        sum += y.values[i] * host_get(dy, i);
    return sum;
}

static void copy_tensor(const fixture *from, const fixture *to, const char *name) {
    for (int64_t i = 0; i < host_count(before(from, name)); i++)
        host_set(before(to, name), i, host_get(before(from, name), i));
}

static void copy_output(fixture *from, const fixture *to, const char *name) {
    output_values kept = compute(from, name);
    for (int64_t i = 0; i < host_count(before(to, name)); i++)
        host_set(before(to, name), i, kept.values[i]);
}

// Tries about 50 of an input's elements.
static void compare_gradient(fixture *forward, fixture *backward, const char *name) {
    const host_tensor *input = before(forward, name);
    output_values gradient = compute(backward, format("d%s", name).chars);
    int64_t count = host_count(input);
    for (int64_t i = 0; i < count; i += count / 50 + 1) {
        double value = host_get(input, i);
        host_set(input, i, value + 0x1p-15);
        double step = host_get(input, i);
        double rise = loss(forward, before(backward, "dy"));
        host_set(input, i, value - 0x1p-15);
        step -= host_get(input, i);
        rise -= loss(forward, before(backward, "dy"));
        host_set(input, i, value);
        ck_assert_double_eq_tol(gradient.values[i], rise / step, 2e-6 * (1 + fabs(rise / step)));
    }
}

TEST_LOOP(layer_norm_gradients_are_derivatives, 3) {
    fixture forward = fixture_of(
        format("layer_norm x=f32:3x4x5 weight bias mean rstd normalized_rank=%d", _i + 1).chars);
    fixture backward = fixture_of(
        format("layer_norm_backward x=f32:3x4x5 weight dx dweight dbias normalized_rank=%d", _i + 1)
            .chars);
    set_values(&forward, "x", ORDINARY_VALUES);
    copy_tensor(&forward, &backward, "x");
    copy_tensor(&forward, &backward, "weight");
    copy_output(&forward, &backward, "mean");
    copy_output(&forward, &backward, "rstd");
    compare_gradient(&forward, &backward, "x");
    compare_gradient(&forward, &backward, "weight");
    compare_gradient(&forward, &backward, "bias");
}

TEST_LOOP(the_lrn_gradient_is_a_derivative, 9) {
    text fields = format("x=f32:10x9x8x7 size=%d k=1 alpha=100 beta=0.5", _i + 1);
    fixture forward = fixture_of(format("lrn %s", fields.chars).chars);
    fixture backward = fixture_of(format("lrn_backward %s", fields.chars).chars);
    copy_tensor(&forward, &backward, "x");
    compare_gradient(&forward, &backward, "x");
}

TEST(rms_norm_gradients_are_derivatives) {
    fixture forward = fixture_of("rms_norm x=f32:3x4x5 weight rstd");
    fixture backward = fixture_of("rms_norm_backward x=f32:3x4x5 weight dx dweight");
    set_values(&forward, "x", ORDINARY_VALUES);
    copy_tensor(&forward, &backward, "x");
    copy_tensor(&forward, &backward, "weight");
    copy_output(&forward, &backward, "rstd");
    compare_gradient(&forward, &backward, "x");
    compare_gradient(&forward, &backward, "weight");
}

TEST_LOOP(softmax_gradients_are_derivatives, 2) {
    fixture forward = fixture_of(format("softmax x=f32:3x4x5 axis=1 log=%d", _i).chars);
    fixture backward = fixture_of(format("softmax_backward y=f32:3x4x5 axis=1 log=%d", _i).chars);
    set_values(&forward, "x", ORDINARY_VALUES);
    copy_output(&forward, &backward, "y");
    compare_gradient(&forward, &backward, "x");
}

TEST_LOOP(slopes_of_activations_are_derivatives, OCELLUS_UNARY_HARD_SWISH) {
    const char *name = unary_words[OCELLUS_UNARY_RELU + _i];
    fixture forward = fixture_of(format("unary x=f32:11 function=%s", name).chars);
    fixture backward = fixture_of(format("unary_backward x=f32:11 function=%s", name).chars);
    set_values(&forward, "x", ORDINARY_VALUES " -2.9 2.9 -4 4");
    copy_tensor(&forward, &backward, "x");
    compare_gradient(&forward, &backward, "x");
}

// x, the weight and dy, and the fields.
static const char *const layers[][4] = {
    {"2x4x9", "6x2x3", "2x6x3", "groups=2 stride=3 dilation=2 padding_before=2"},
    {"2x3x5x8", "4x3x2x3", "2x4x4x4",
     "stride=1,2 dilation=2,1 padding_before=1,0 padding_after=0,1"},
    {"1x2x3x4x5", "3x2x2x1x3", "1x3x3x2x5", "stride=1,2,1 padding_before=1,0,2"},
};

TEST_LOOP(convolution_gradients_are_derivatives, COUNT_OF(layers)) {
    const char *const *l = layers[_i];
    fixture forward =
        fixture_of(format("convolution x=f32:%s weight=%s bias %s", l[0], l[1], l[3]).chars);
    fixture backward =
        fixture_of(format("convolution_backward dy=f32:%s x=%s dx=%s weight=%s dweight=%s dbias %s",
                          l[2], l[0], l[0], l[1], l[1], l[3])
                       .chars);
    copy_tensor(&forward, &backward, "x");
    copy_tensor(&forward, &backward, "weight");
    compare_gradient(&forward, &backward, "x");
    compare_gradient(&forward, &backward, "weight");
    compare_gradient(&forward, &backward, "bias");
}
