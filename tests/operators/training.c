// Cross-entropy and attention's gradient: hard cases, derivatives and refusals.
#include "runtime/problem/problem_text.h"
#include "support/share.h"
#include "support/ways.h"

#include <math.h>

// The sum of what a reference gives for one output, with a weight for each element or with 1.
typedef struct objective {
    const char *output;
    const host_tensor *weights;
    double value;
} objective;

static void add_to_objective(void *listener, const host_tensor *output, int64_t index,
                             const expectation *wanted, int count) {
    (void)count;
    objective *sum = listener;
    if (strcmp(output->name, sum->output) == 0)
        sum->value += wanted->value * (sum->weights ? host_get(sum->weights, index) : 1);
}

// By a central difference of the fixture's reference, which works in double precision.
static double slope_of(const fixture *f, objective sum, const host_tensor *input, int64_t index) {
    double middle = host_get(input, index);
    double run = 0;
    reference_call call = f->host;
    call.expect = add_to_objective;
    call.listener = &sum;
    for (int side = 0; side < 2; side++) {
        host_set(input, index, middle + (side ? 0x1p-12 : -0x1p-12));
        run = host_get(input, index) - run;
        sum.value = -sum.value;
        catalog_entry_of(f->call.op)->reference->compute(&call);
    }
    host_set(input, index, middle);
    return sum.value / run;
}

// Compares some 40 elements of a gradient that a kernel made.
static void expect_slopes(const fixture *f, objective sum, const char *name, host_tensor gradient) {
    double greatest = 0;
    for (int64_t i = 0, count = host_count(&gradient); i < count; i += count / 40 + 1) {
        double slope = slope_of(f, sum, before(f, name), i);
        REQUIRE(fabs(host_get(&gradient, i) - slope) <= 1e-5 * (1 + fabs(slope)),
                "%s: element %ld of d%s is %g, but the slope is %g", last_run.chars, (long)i, name,
                host_get(&gradient, i), slope);
        greatest = fmax(greatest, fabs(slope));
    }
    ck_assert_double_gt(greatest, 0.01);
}

TEST(cross_entropys_gradient_is_its_derivative) {
    fixture f = fixture_of("cross_entropy x=3x13 loss dx smoothing=0.2");
    set_values(&f, "x", "0.3 -1.7 0.9 1.1 -0.2 1.9 -0.8");
    set_values(&f, "targets", "12 -1 5");
    run_way(&f, ways_of(&f.call).each);
    expect_slopes(&f, (objective){"loss"}, "x", after(&f, "dx"));
}

static const struct {
    const char *fields, *x, *target, *loss, *dx;
} hard_rows[] = {
    {"", "1000 1000 -inf 0", "1", "0.69314718", "0.5 -0.5 0 0"},
    {"scale=-2", "3e38 -3e38 0 0", "0", "0", "0"},
    {"", "0 -200 -inf -inf", "1", "200", "1 -1 0 0"},
    {"", "0 0 -inf -inf", "3", "inf", "0.5 0.5 0 -1"},
    {"smoothing=0.5", "0 0 -inf -inf", "0", "inf", "-0.125 0.375 -0.125 -0.125"},
    {"smoothing=0.5", "-inf", "2", "inf", "-0.125 -0.125 -0.625 -0.125"},
    {"smoothing=1", "0 -3e38 -3e38 -3e38", "0", "2.25e38", "0.75 -0.25 -0.25 -0.25"},
    {"", "0 nan 0 0", "0", "nan", "nan"},
    {"", "0 inf 0 0", "0", "nan", "nan"},
    {"smoothing=0.5", "nan inf -inf 1", "-100 -1 4 2147483647 -2147483648", "0", "0"},
};

TEST_LOOP(logits_and_targets_at_the_limits, COUNT_OF(hard_rows)) {
    fixture f = fixture_of(format("cross_entropy x=5x4 loss dx=x %s", hard_rows[_i].fields).chars);
    set_values(&f, "x", hard_rows[_i].x);
    set_values(&f, "targets", hard_rows[_i].target);
    expect_every_way(&f, "loss", hard_rows[_i].loss, 1e-6);
    expect_every_way(&f, "dx", hard_rows[_i].dx, 1e-6);
}

// The row is split, so the target's logit may be overwritten while other parts are still at work.
// Its first parts have nothing but -infinity.
TEST_LOOP(one_long_row_is_split_and_may_be_in_place, 3) {
    enum { CLASSES = 70001 };
    static const char *const outputs[] = {"loss dx=x", "loss", "dx=x"};
    fixture f = fixture_of(format("cross_entropy x=%d %s", CLASSES, outputs[_i]).chars);
    for (int i = 0; i < CLASSES / 2; i++)
        host_set(before(&f, "x"), i, -INFINITY);
    set_values(&f, "targets", "40000");
    plan guess;
    plan_guess(&guess, &f.call, &context()->target);
    ck_assert_int_gt(guess.launches[0].groups, 1);
    way_list ways = ways_of(&f.call);
    for (int w = 0; w < ways.count; w++)
        check_way(&f, &ways.each[w]);
}

static void copy_values(const host_tensor *from, const host_tensor *to) {
    for (int64_t i = 0; i < host_count(to); i++)
        host_set(to, i, host_get(from, i));
}

static const char *const attentions[] = {
    "q=2x4x5x32 k=2x2x7x32 v=2x2x7x32 causal=1",
    "q=3x2x6x32 k=1x2x5x32 v=1x2x5x32 key_lengths mask=6x5 scale=-0.125",
    "q=1x2x4x32 k=1x1x6x32 v=1x1x6x32 mask=4x6 softcap=1.5",
};

// The gradient's kernels get the y and the logsumexp of the forward kernels, as in training.
TEST_LOOP(attentions_gradients_are_its_derivatives, COUNT_OF(attentions)) {
    fixture forward = fixture_of(format("attention %s logsumexp", attentions[_i]).chars);
    fixture backward = fixture_of(format("attention_backward %s", attentions[_i]).chars);
    run_way(&forward, ways_of(&forward.call).each);
    for (const host_tensor *t = forward.host.tensors; t->name; t++) {
        bool is_output = problem_writes(&forward.call, fixture_field(&forward, t));
        host_tensor from = is_output ? after(&forward, t->name) : *t;
        copy_values(&from, before(&backward, t->name));
    }
    check_way(&backward, ways_of(&backward.call).each);
    objective sum = {"y", before(&backward, "dy")};
    expect_slopes(&forward, sum, "q", after(&backward, "dq"));
    expect_slopes(&forward, sum, "k", after(&backward, "dk"));
    expect_slopes(&forward, sum, "v", after(&backward, "dv"));
}

static fixture gradient_of(int queries, int keys, const char *more) {
    return fixture_of(format("attention_backward q=1x2x%dx32 k=1x2x%dx32 v=1x2x%dx32 %s", queries,
                             keys, keys, more)
                          .chars);
}

// Lines from `first` up to `end` of each head must be zeros, and the others finite.
static void expect_zero_lines(const fixture *f, const char *name, int first, int end) {
    host_tensor gradient = after(f, name);
    for (int64_t i = 0; i < host_count(&gradient); i++) {
        int64_t line = i / 32 % gradient.shape[2];
        double value = host_get(&gradient, i);
        REQUIRE(line >= first && line < end ? value == 0 : isfinite(value),
                "%s: line %ld of %s has %g", last_run.chars, (long)line, name, value);
    }
}

// The keys from 45 on are hidden, by the length or by a mask. Causality then leaves the first
// queries no key, or the mask does.
TEST_LOOP(hidden_keys_may_hold_anything_and_a_query_may_see_none, 2) {
    enum { QUERIES = 50, KEYS = 150, SHOWN = 45, BLIND = QUERIES - SHOWN };
    fixture f = gradient_of(QUERIES, KEYS, _i ? "mask=50x150" : "key_lengths causal=1");
    if (_i == 0)
        set_values(&f, "key_lengths", "45");
    for (int i = 0; _i == 1 && i < QUERIES * KEYS; i++)
        host_set(before(&f, "mask"), i, log(i / KEYS >= BLIND && i % KEYS < SHOWN));
    for (int i = 0; i < 2 * QUERIES; i++)
        host_set(before(&f, "logsumexp"), i, i % QUERIES < BLIND ? -INFINITY : 4);
    for (int i = 0; i < 2 * KEYS * 32; i++) {
        if (i / 32 % KEYS < SHOWN)
            continue;
        host_set(before(&f, "k"), i, i % 3 ? NAN : INFINITY);
        host_set(before(&f, "v"), i, i % 2 ? NAN : INFINITY);
    }
    way_list ways = all_ways_of(&f.call);
    for (int w = 0; w < ways.count; w++) {
        check_way(&f, &ways.each[w]);
        expect_zero_lines(&f, "dq", 0, BLIND);
        expect_zero_lines(&f, "dk", SHOWN, KEYS);
        expect_zero_lines(&f, "dv", SHOWN, KEYS);
    }
}

// The score is 5.7e20, where a rounding is 3e13. The logsumexp is a little below it.
TEST(a_rounded_logsumexp_does_not_make_a_weight_overflow) {
    fixture f = gradient_of(1, 1, "");
    set_values(&f, "q", "1e10");
    set_values(&f, "k", "1e10");
    set_values(&f, "logsumexp", "5.65685e20");
    set_values(&f, "dy", "3");
    expect_every_way(&f, "dv", "3", 0);
}

TEST(lengths_around_tiles_and_blocks) {
    static const int lengths[][2] = {{1, 1},   {1, 129}, {129, 1},  {16, 17},  {17, 16},
                                     {63, 65}, {64, 64}, {96, 128}, {97, 257}, {257, 127}};
    for (int i = 0; i < COUNT_OF(lengths); i++)
        check_every_way(format("attention_backward q=1x4x%dx32 k=1x2x%dx32 v=1x2x%dx32 causal=1",
                               lengths[i][0], lengths[i][1], lengths[i][1])
                            .chars);
}

// Equal terms all round one way. With scores of 0 and one term in each dweight, the bound leaves
// little beyond that of the sum. Long queries test dk and dv, and long keys dq.
TEST_LOOP(equal_terms_keep_the_bound, 6) {
    int length = (int[]){250, 1000, 40000}[_i / 2];
    int keys = _i % 2 ? length : 1;
    fixture f = gradient_of(length / keys, keys, "scale=1");
    set_values(&f, _i % 2 ? "q" : "k", "0");
    set_values(&f, _i % 2 ? "k" : "q", "1.1 1.3 1.7 1.9 1.23 1.37 1.51 1.77");
    set_values(&f, "dy", "1.1 1.3 1.7 1.9 1.23 1.37 1.51 1.77");
    set_values(&f, "y", "0");
    set_values(&f, "logsumexp", "0");
    for (int i = 0; i < 2 * keys * 32; i++)
        host_set(before(&f, "v"), i, i % 32 == 0);
    way_list ways = all_ways_of(&f.call);
    for (int w = 0; w < ways.count; w++)
        check_way(&f, &ways.each[w]);
}

static int64_t scratch_of(int length, target on) {
    problem p = problem_of(
        format("attention_backward q=1x8x%dx64 k=1x1x%dx64 v=1x1x%dx64", length, length, length)
            .chars);
    plan guess;
    on.scratch_limit = INT64_MAX;
    plan_guess(&guess, &p, &on);
    ck_assert_ptr_ne(guess.choice.variant, choice_of_last_resort(p.op).variant);
    return guess.scratch_bytes;
}

TEST_LOOP(scratch_is_at_most_linear_in_the_length, 2) {
    target on = _i ? cpu_target() : target_like(&built_in_devices[0].dev);
    ck_assert_int_le(scratch_of(1 << 20, on), 32 * scratch_of(1 << 15, on));
}

// Room for the dq of two of the six key heads, beside the statistics.
TEST(with_little_scratch_a_work_item_takes_several_heads) {
    fixture f = fixture_of("attention_backward q=2x3x40x32 k=2x3x50x32 v=2x3x50x32");
    way w = {.target = cpu_target()};
    w.target.scratch_limit = 13000;
    plan guess;
    plan_guess(&guess, &f.call, &w.target);
    ck_assert_int_eq(guess.launches[1].groups, 2);
    w.choice = guess.choice;
    check_way(&f, &w);
}

TEST_LOOP(any_usual_depth_is_tiled_on_any_gpu, BUILT_IN_DEVICE_COUNT) {
    target on = target_of(&built_in_devices[_i].dev, 0);
    for (int kind = 0; kind < 30; kind++) {
        int depth = 32 + kind / 2 * 16;
        text line = format("attention_backward q=%s:1x8x512x%d k=1x8x512x%d v=1x8x512x%d",
                           kind % 2 ? "f16" : "f32", depth, depth, depth);
        problem p = problem_of(line.chars);
        plan guess;
        plan_guess(&guess, &p, &on);
        REQUIRE(strcmp(guess.choice.variant->name, "local_tiles") == 0, "%s is not tiled on %s",
                line.chars, built_in_devices[_i].name);
    }
}

// Each vendor's unit gives a work-item other rows and columns of the scores.
TEST_LOOP(each_matrix_unit_makes_the_gradients, BUILT_IN_DEVICE_COUNT) {
    fixture f = fixture_of("attention_backward q=bf16:1x2x70x32 k=1x1x90x32 v=1x1x90x32 dk=f32 "
                           "dv=f32 mask=70x90 causal=1 precision=relaxed");
    const variant *const *v = f.call.op->variants;
    while (!(*v)->is_unproven)
        v++;
    way w = {.target = target_like(&built_in_devices[_i].dev)};
    choice_suggest(*v, &f.call, &w.target, &w.choice);
    ck_assert(way_accepts(&w, &f.call) == variant_can_run(*v, &w.target));
    if (variant_can_run(*v, &w.target) && has_turn(_i, 4))
        check_way(&f, &w);
}

#define GRADIENT "attention_backward q=2x4x3x8 k=2x2x5x8 v=2x2x5x6 "

static const char *const refusals[][2] = {
    {"cross_entropy x=f32:scalar loss", "x has rank 0, but must have an axis"},
    {"cross_entropy x=3x4 targets=4 loss",
     "targets has shape 4, but must have 3, the leading axes"},
    {"cross_entropy x=3x4 targets=f32 loss", "targets is f32, but must be i32 or i64"},
    {"cross_entropy x=f16:3x4 loss=f16", "loss is f16, but must be f32"},
    {"cross_entropy x=f16:3x4 dx=f32", "dx is f32, but must be f16 when x is f16"},
    {"cross_entropy x=3x4 loss smoothing=1.5", "smoothing is 1.5, but must be from 0 to 1"},
    {"cross_entropy x=3x4 loss smoothing=nan", "smoothing is nan, but must be from 0 to 1"},
    {"cross_entropy x=3x4 dx scale=inf", "scale is inf, but must be finite"},
    {"attention_backward q=2x3x3x8 k=2x2x5x8 v=2x2x5x8", "the heads of k must divide those of q"},
    {GRADIENT "dy=2x4x3x8", "dy has shape 2x4x3x8, but must have 2x4x3x6"},
    {GRADIENT "dk=2x4x5x8", "dk has shape 2x4x5x8, but must have 2x2x5x8, the shape of the keys"},
    {GRADIENT "dv=2x2x5x8", "dv has shape 2x2x5x8, but must have 2x2x5x6, the shape of the values"},
    {GRADIENT "dk=/0,40,8,1", "an output must not overlap itself"},
    {GRADIENT "dq=f16", "dq is f16, but must be f32 when q is f32"},
    {GRADIENT "logsumexp=f16", "logsumexp is f16, but must be f32"},
    {GRADIENT "softcap=-1", "softcap is -1, but must be 0, or from 1e-18 to 1e18"},
};

TEST_LOOP(a_bad_problem_is_refused, COUNT_OF(refusals)) {
    problem p;
    REFUSED(problem_parse(refusals[_i][0], catalog_ops, &p), refusals[_i][1]);
}

TEST(a_gradient_may_not_replace_its_tensor) {
    fixture f = gradient_of(3, 3, "");
    int k = fixture_field(&f, before(&f, "k"));
    f.call.tensors[fixture_field(&f, before(&f, "dk"))] = f.call.tensors[k];
    REFUSED(fixture_call(&f), "dk overlaps k");
}
