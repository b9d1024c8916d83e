// Batch norm, group norm and their gradients.
#include "runtime/plan/execute.h"
#include "support/share.h"
#include "support/ways.h"

#include <math.h>

#define RUNNING " running_mean running_variance"

// A hard case repeats four values along the last axis: in short planes, in planes that are cut into
// parts, and channels-last.
static const char *const shapes[] = {"2x3x20", "2x3x90004", "2x32x3000/channels_last"};

// Batch norm in training and group norm, in each shape. Their results lie like x.
enum { FORM_COUNT = 2 * COUNT_OF(shapes) };

static fixture of_form(int form, bool is_backward, const char *fields) {
    const char *shape = shapes[form / 2];
    const char *strides = strchr(shape, '/') ? "=/channels_last" : "";
    text line = format("%s%s x=f32:%s %s %s", form % 2 ? "group_norm" : "batch_norm",
                       is_backward ? "_backward" : "", shape, form % 2 ? "" : "training=1", fields);
    if (is_backward)
        text_add(&line, " dy%s dx%s", strides, strides);
    else
        text_add(&line, " y%s", strides);
    return fixture_of(line.chars);
}

static void check_ways(fixture *f) {
    way_list ways = ways_of(&f->call);
    for (const way *w = ways.each; w < ways.each + ways.count; w++)
        check_way(f, w);
}

static fixture training_from_0_and_1(const char *shape, const char *values) {
    fixture f = fixture_of(format("batch_norm x=f32:%s training=1 rstd" RUNNING, shape).chars);
    set_values(&f, "x", values);
    set_values(&f, "running_mean", "0");
    set_values(&f, "running_variance", "1");
    return f;
}

TEST(the_running_variance_is_unbiased) {
    fixture f = training_from_0_and_1("3x1", "1 3 8");
    expect_every_way(&f, "y", "-1.019049 -0.339683 1.358732", 1e-6);
    expect_every_way(&f, "running_mean", "0.4", 3e-7);
    expect_every_way(&f, "running_variance", "2.2", 3e-7);
}

TEST(too_few_values_leave_the_running_statistics_finite) {
    fixture f = training_from_0_and_1("1x1", "5");
    expect_every_way(&f, "y", "0", 0);
    expect_every_way(&f, "running_mean", "0.5", 3e-7);
    expect_every_way(&f, "running_variance", "1", 0);
    f = training_from_0_and_1("0x1", "5");
    expect_every_way(&f, "running_mean", "0", 0);
    expect_every_way(&f, "running_variance", "1", 0);
    expect_every_way(&f, "rstd", "nan", 0);
}

TEST(inference_takes_each_element_alone) {
    fixture f = fixture_of("batch_norm x=f32:2x3x20 weight bias mean rstd epsilon=0" RUNNING);
    set_values(&f, "x", "65533 65539 inf nan");
    set_values(&f, "weight", "3");
    set_values(&f, "bias", "1");
    set_values(&f, "running_mean", "65537");
    set_values(&f, "running_variance", "4");
    expect_every_way(&f, "y", "-5 4 inf nan", 3e-7);
    expect_every_way(&f, "mean", "65537", 0);

    f = fixture_of("batch_norm_backward x=f32:2x3x20 dx training=0");
    set_values(&f, "x", "nan");
    set_values(&f, "dy", "1 2");
    set_values(&f, "rstd", "0.5");
    expect_every_way(&f, "dx", "0.5 1", 0);
}

TEST_LOOP(the_variance_survives_a_large_mean, FORM_COUNT) {
    fixture f = of_form(_i, false, "");
    set_values(&f, "x", "65533 65535 65537 65539");
    expect_every_way(&f, "y", "-1.341639 -0.447213 0.447213 1.341639", 2e-6);
    set_values(&f, "x", "10000 10000.001 10000.003 10000.005");
    expect_every_way(&f, "y", "-0.597651 -0.332028 0.199217 0.730462", 5e-6);
}

TEST_LOOP(a_huge_constant_gives_the_bias, FORM_COUNT) {
    fixture f = of_form(_i, false, "weight bias");
    set_values(&f, "bias", "2");
    set_values(&f, "x", "1e30");
    expect_every_way(&f, "y", "2", 0);
    set_values(&f, "x", "-3e38");
    expect_every_way(&f, "y", "2", 0);
}

TEST_LOOP(an_overflow_does_not_pass_for_a_result, FORM_COUNT) {
    fixture f = of_form(_i, false, "mean");
    set_values(&f, "x", "3e30 -3e30 0 0");
    expect_every_way(&f, "y", "nan", 0);
    set_values(&f, "x", "inf 1 2 3");
    expect_every_way(&f, "mean", "inf", 0);
}

// The kernels take their center from the start of a part, and these make that a poor one.
TEST_LOOP(an_unusual_start_keeps_the_bound, FORM_COUNT) {
    fixture f = of_form(_i, false, "mean rstd");
    const host_tensor *x = before(&f, "x");
    const int64_t lengths[] = {1, x->shape[2] / 16, x->shape[2] / 2};
    for (int l = 0; l < COUNT_OF(lengths); l++) {
        for (int64_t i = 0, count = host_count(x); i < count; i++)
            host_set(x, i, i < count / 2 && i % x->shape[2] < lengths[l] ? 1234.567 : 0.1);
        check_ways(&f);
    }
}

TEST(a_nan_spoils_its_own_group_alone) {
    fixture f = fixture_of("group_norm x=f32:2x4x20 rstd groups=2 epsilon=0");
    set_values(&f, "x", "0 4");
    host_set(before(&f, "x"), 79, NAN);
    expect_every_way(&f, "rstd", "0.5 nan 0.5 0.5", 3e-7);
}

// The mean, 10000.0021973, is saved as 10000.0019531. Each dy * h is -0.597651 or 0.
TEST_LOOP(the_gradients_survive_a_rounded_mean, FORM_COUNT) {
    fixture f = of_form(_i, true, "dweight");
    set_values(&f, "x", "10000 10000.001 10000.003 10000.005");
    set_values(&f, "dy", "1 0 0 0");
    set_values(&f, "mean", "10000.0019531");
    set_values(&f, "rstd", "271.9976");
    double terms = (double)before(&f, "x")->shape[2] / 2;
    expect_every_way(&f, "dweight", format("%.9g", -0.597651 * terms).chars, 2e-6);
    check_ways(&f);
}

TEST_LOOP(a_mean_that_is_not_the_groups_own_is_taken_as_given, 2) {
    fixture f = of_form(_i, true, "dweight");
    set_values(&f, "x", "100 101 102 103");
    set_values(&f, "dy", "1");
    set_values(&f, "mean", "100");
    set_values(&f, "rstd", "1");
    expect_every_way(&f, "dweight", "60", 0);
}

TEST_LOOP(equal_terms_keep_the_bound, FORM_COUNT) {
    fixture f = of_form(_i, true, "dweight dbias");
    set_values(&f, "dy", "0.1");
    check_ways(&f);
    f = of_form(_i, false, "rstd");
    set_values(&f, "x", "0.3 -0.3");
    check_ways(&f);
}

static const char *const empty_lines[] = {
    "batch_norm x=f32:0x1x4 mean rstd" RUNNING,
    "batch_norm x=f32:2x0x4 mean training=1" RUNNING,
    "batch_norm_backward x=f32:2x1x0 dx dweight dbias",
    "group_norm x=f32:2x1x0 mean rstd",
    "group_norm x=f32:2x0x3 mean rstd groups=5",
    "group_norm x=f32:0x4x3 mean rstd groups=2",
    "group_norm_backward x=f32:0x4x3 dx dweight dbias groups=2",
    "group_norm_backward x=f32:2x1x0 dx dweight dbias",
};

TEST_LOOP(empty_images_still_have_their_other_outputs, COUNT_OF(empty_lines)) {
    check_every_way(empty_lines[_i]);
}

#define MAYBE(bit, name) (mix & BIT(bit) ? " " name : "")

TEST(each_mix_of_optional_tensors) {
    for (unsigned mix = 0; mix < 16; mix++) {
        text forward = format("x=f32:2x6x20%s%s%s%s", MAYBE(0, "weight"), MAYBE(1, "bias"),
                              MAYBE(2, "mean"), MAYBE(3, "rstd"));
        text backward = format("x=f32:2x6x20%s%s%s%s", MAYBE(0, "weight"), MAYBE(1, "dx"),
                               MAYBE(2, "dweight"), MAYBE(3, "dbias"));
        check_every_way(format("batch_norm %s training=1%s%s", forward.chars,
                               MAYBE(1, "running_mean"), MAYBE(2, "running_variance"))
                            .chars);
        check_every_way(format("batch_norm %s" RUNNING, forward.chars).chars);
        check_every_way(format("group_norm %s groups=2", forward.chars).chars);
        check_every_way(format("batch_norm_backward %s", backward.chars).chars);
        check_every_way(format("batch_norm_backward %s training=0", backward.chars).chars);
        check_every_way(format("group_norm_backward %s groups=2", backward.chars).chars);
    }
}

// The sum of y * dy, with y from the forward reference in double precision.
typedef struct loss {
    const host_tensor *dy;
    double sum;
} loss;

static void add_to_loss(void *listener, const host_tensor *output, int64_t index,
                        const expectation *wanted, int count) {
    (void)count;
    loss *so_far = listener;
    if (strcmp(output->name, "y") == 0)
        so_far->sum += wanted->value * host_get(so_far->dy, index);
}

static double loss_with(const fixture *forward, const host_tensor *dy, const char *input,
                        int64_t index, double step) {
    double value = host_get(before(forward, input), index);
    loss total = {dy, 0};
    reference_call call = forward->host;
    call.expect = add_to_loss;
    call.listener = &total;
    host_set(before(forward, input), index, value + step);
    catalog_entry_of(forward->call.op)->reference->compute(&call);
    host_set(before(forward, input), index, value);
    return total.sum;
}

// The backward kernels get the mean and rstd of the forward kernels, as in a training step.
TEST_LOOP(the_gradients_are_derivatives, 3) {
    static const char *const lines[][2] = {
        {"batch_norm", "training=1"}, {"batch_norm", "training=0"}, {"group_norm", "groups=2"}};
    const char *name = lines[_i][0];
    fixture forward = fixture_of(format("%s x=f32:3x4x3x6 weight bias mean rstd %s%s", name,
                                        lines[_i][1], _i == 1 ? RUNNING : "")
                                     .chars);
    fixture backward = fixture_of(
        format("%s_backward x=f32:3x4x3x6 weight dx dweight dbias %s", name, lines[_i][1]).chars);
    set_values(&forward, "x", "0.3 -1.7 0.9 1.1 -0.2 1.9 -0.8");
    check_way(&forward, ways_of(&forward.call).each);
    for (const char *const *passed = LINES("x", "weight", "mean", "rstd"); *passed; passed++) {
        bool is_output =
            fixture_poisons(&forward, fixture_field(&forward, before(&forward, *passed)));
        host_tensor from = is_output ? after(&forward, *passed) : *before(&forward, *passed);
        for (int64_t i = 0; i < host_count(&from); i++)
            host_set(before(&backward, *passed), i, host_get(&from, i));
    }
    check_way(&backward, ways_of(&backward.call).each);
    const host_tensor *dy = before(&backward, "dy");
    for (const char *const *input = LINES("x", "weight", "bias"); *input; input++) {
        host_tensor gradient = after(&backward, format("d%s", *input).chars);
        for (int64_t i = 0; i < host_count(&gradient); i++) {
            double slope = 0x1p7 * (loss_with(&forward, dy, *input, i, 0x1p-8) -
                                    loss_with(&forward, dy, *input, i, -0x1p-8));
            ck_assert_double_eq_tol(host_get(&gradient, i), slope, 4e-5 * (1 + fabs(slope)));
        }
    }
}

static bool is_untouched(fixture *f) {
    MUST(fixture_download(f, true));
    for (EACH_TENSOR(t, f->call.op))
        if (f->memory[t].size > 0 &&
            memcmp(f->memory[t].before, f->memory[t].after, f->memory[t].size) != 0)
            return false;
    return true;
}

// So a call whose launch is refused can start over, without a second update.
TEST(only_the_last_launch_changes_x_and_the_running_statistics) {
    fixture f = fixture_of("batch_norm x=f32:3x10x60x52 y=x training=1" RUNNING);
    way_list ways = all_ways_of(&f.call);
    int cut_short = 0;
    for (const way *w = ways.each; w < ways.each + ways.count; w++) {
        plan steps;
        ready_plan ready;
        ck_assert(plan_make(&steps, &f.call, &w->target, &w->choice));
        if (--steps.launch_count == 0)
            continue;
        for (EACH_LAUNCH(step, &steps))
            ck_assert(step->keeps_inputs);
        MUST(execute_prepare(context(), &steps, &ready));
        MUST(execute_enqueue(context(), &ready, NULL));
        cut_short++;
    }
    ck_assert_int_gt(cut_short, 0);
    ck_assert(is_untouched(&f));
}

TEST(inference_only_reads_the_running_statistics) {
    check_every_way("batch_norm x=f32:2x3x20 running_mean=/0 running_variance");
    fixture f = fixture_of("batch_norm x=f32:2x3x20" RUNNING);
    int t = fixture_field(&f, before(&f, "running_variance"));
    cl_mem read_only = clCreateBuffer(context()->context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                                      f.memory[t].size, f.memory[t].before, NULL);
    f.call.tensors[t].buffer = read_only;
    MUST(fixture_call(&f));
    f.call.scalars[0] = 1;
    REFUSED(fixture_call(&f), "running_variance is written, but its buffer is CL_MEM_READ_ONLY");
    clReleaseMemObject(read_only);
}

// The tuner cuts a large problem's extents to a limit, and then mends it.
TEST(groups_survive_shrinking) {
    const char *const *lines = LINES("group_norm x=f32:2x320x64x64 groups=32",
                                     "group_norm_backward x=f32:2x210x64 dx groups=2");
    for (; *lines; lines++) {
        for (int64_t most = 2; most <= 512; most *= 2) {
            problem p = problem_of(*lines);
            int64_t *channels = &p.tensors[p.op->primary].shape[1];
            *channels = smaller(*channels, most);
            p.op->mend_shapes(&p);
            MUST(problem_check_basis(&p));
            ck_assert(*channels <= most && 2 * *channels > smaller(most, 210));
        }
    }
}

#define TRAINING "batch_norm x=f32:2x6x4 weight bias mean rstd training=1" RUNNING
#define GROUPED "group_norm x=f32:2x6x4 weight bias mean rstd groups=3"
#define BATCH_GRADIENT "batch_norm_backward x=f32:2x6x4 weight dx dweight dbias"
#define GROUP_GRADIENT "group_norm_backward x=f32:2x6x4 weight dx dweight dbias groups=3"

// Each has a valid problem, and the one thing that is changed in the call.
// clang-format off
static const struct {
    const char *line;
    enum { SCALAR, TYPE, RANK, FIRST_EXTENT, FIRST_STRIDE, MISSING, INTO_X } change;
    const char *field;
    double value;
    const char *message;
} refusals[] = {
    {TRAINING, RANK, "x", 1, "x has rank 1, but must have a batch, channels and up to three spatial axes"},
    {TRAINING, TYPE, "x", OCELLUS_I32, "x is i32, but must be f32, f16 or bf16"},
    {TRAINING, TYPE, "running_mean", OCELLUS_I16, "running_mean is i16, but must be f32, f16 or bf16"},
    {TRAINING, TYPE, "rstd", OCELLUS_F16, "rstd is f16, but must be f32"},
    {TRAINING, FIRST_EXTENT, "weight", 5, "weight has shape 5, but must have 6, the channels of x"},
    {TRAINING, FIRST_EXTENT, "running_variance", 1, "running_variance has shape 1, but must have 6"},
    {TRAINING, FIRST_EXTENT, "y", 1, "y has shape 1x6x4, but must have 2x6x4"},
    {TRAINING, FIRST_STRIDE, "running_mean", 0, "an output must not overlap itself"},
    {TRAINING, INTO_X, "running_mean", 0, "running_mean overlaps x"},
    {TRAINING, INTO_X, "y", 4, "y overlaps x, but must be the very same view"},
    {TRAINING, MISSING, "y", 0, "y is required, but missing"},
    {TRAINING, SCALAR, "training", 2, "training is 2, but must be one of 0, 1"},
    {TRAINING, SCALAR, "momentum", 1.5, "momentum is 1.5, but must be from 0 to 1"},
    {TRAINING, SCALAR, "momentum", -0.5, "momentum is -0.5"},
    {TRAINING, SCALAR, "momentum", NAN, "but must be from 0 to 1"},
    {TRAINING, SCALAR, "epsilon", -1, "epsilon is -1, but must be 0 or more"},
    {"batch_norm x=f32:2x6" RUNNING, MISSING, "running_mean", 0, "running_mean is missing, but is required when training is 0"},
    {"batch_norm x=f32:2x6" RUNNING, MISSING, "running_variance", 0, "running_variance is missing"},
    {BATCH_GRADIENT, RANK, "x", 6, "x has rank 6"},
    {BATCH_GRADIENT, MISSING, "mean", 0, "mean is required, but missing"},
    {BATCH_GRADIENT, MISSING, "dy", 0, "dy is required, but missing"},
    {BATCH_GRADIENT, FIRST_EXTENT, "dbias", 5, "dbias has shape 5, but must have 6"},
    {BATCH_GRADIENT, INTO_X, "dx", 0, "dx overlaps x, but must share no memory"},
    {BATCH_GRADIENT, SCALAR, "training", -1, "training is -1"},
    {GROUPED, RANK, "x", 0, "x has rank 0"},
    {GROUPED, SCALAR, "groups", 0, "groups is 0, but must be 1 or more"},
    {GROUPED, SCALAR, "groups", 4, "groups is 4, but must divide the channels of x, which has shape 2x6x4"},
    {GROUPED, SCALAR, "groups", 2, "mean has shape 2x3, but must have 2x2, the batch and the groups of x"},
    {GROUPED, SCALAR, "epsilon", INFINITY, "but must be finite"},
    {GROUPED, FIRST_EXTENT, "bias", 3, "bias has shape 3, but must have 6"},
    {GROUP_GRADIENT, SCALAR, "groups", 12, "groups is 12, but must divide"},
    {GROUP_GRADIENT, MISSING, "rstd", 0, "rstd is required, but missing"},
    {GROUP_GRADIENT, FIRST_EXTENT, "mean", 1, "mean has shape 1x3, but must have 2x3"},
    {GROUP_GRADIENT, TYPE, "dy", OCELLUS_BF16, "dy is bf16, but must be f32"},
};
// clang-format on

TEST_LOOP(a_refused_call_changes_nothing, COUNT_OF(refusals)) {
    fixture f = fixture_of(refusals[_i].line);
    double value = refusals[_i].value;
    for (EACH_SCALAR(s, f.call.op))
        if (strcmp(f.call.op->scalars[s].name, refusals[_i].field) == 0)
            f.call.scalars[s] = value;
    int t = refusals[_i].change == SCALAR ? 0 : fixture_field(&f, before(&f, refusals[_i].field));
    ocellus_tensor *changed = &f.call.tensors[t];
    switch (refusals[_i].change) {
    case SCALAR:
        break;
    case TYPE:
        changed->dtype = (ocellus_dtype)value;
        break;
    case RANK:
        changed->rank = (int)value;
        break;
    case FIRST_EXTENT:
        changed->shape[0] = (int64_t)value;
        break;
    case FIRST_STRIDE:
        changed->strides[0] = (int64_t)value;
        break;
    case MISSING:
        f.call.present &= ~BIT(t);
        break;
    case INTO_X:
        changed->buffer = problem_primary(&f.call)->buffer;
        changed->offset += (int64_t)value;
    }
    REFUSED(fixture_call(&f), refusals[_i].message);
    ck_assert(is_untouched(&f));
}

static const char *draw_layout(uint64_t *state, const char *usual) {
    return draw_below(state, 5) > 0 ? usual : draw_below(state, 2) ? "/channels_last" : "";
}

static text draw_line(uint64_t *state, int kind, int64_t channels) {
    static const char *const types[] = {"f32", "f32", "f16", "bf16"};
    bool is_backward = kind >= 2;
    const char *type = types[draw_below(state, COUNT_OF(types))];
    text line =
        format("%s%s x=%s:%dx%d", kind % 2 ? "group_norm" : "batch_norm",
               is_backward ? "_backward" : "", type, 1 + (int)draw_below(state, 5), (int)channels);
    int64_t axes = draw_below(state, 4);
    for (int64_t axis = 0; axis < axes; axis++)
        text_add(&line, "x%d", 1 + (int)draw_below(state, axes == 1 ? 3000 : axes == 2 ? 50 : 14));
    const char *usual = axes > 0 && draw_below(state, 2) ? "/channels_last" : "";
    text_add(&line, "%s weight=f32 mean rstd", usual);
    for (const char *const *name = is_backward ? LINES("dy", "dx") : LINES("y"); *name; name++)
        text_add(&line, " %s=%s%s", *name, type, axes > 0 ? draw_layout(state, usual) : "");
    text_add(&line, "%s", is_backward ? " dweight dbias" : kind % 2 ? " bias" : " bias" RUNNING);
    int64_t groups = 1 + draw_below(state, channels);
    while (channels % groups != 0)
        groups--;
    if (kind % 2)
        text_add(&line, " groups=%d", (int)groups);
    else
        text_add(&line, " training=%d", draw_below(state, 3) > 0);
    return line;
}

// Each of these compiles its own programs, so the channel counts are dealt into the shares. A
// failure prints the line that reproduces it.
TEST(random_problems_with_1_to_67_channels) {
    for (int channels = 1; channels <= 67; channels++) {
        if (present_share() != ALL_SHARES && channels % SHARE_COUNT != present_share())
            continue;
        uint64_t state = (uint64_t)channels;
        fixture f =
            fixture_of(draw_line(&state, (channels + channels / SHARE_COUNT) % 4, channels).chars);
        way_list ways = all_ways_of(&f.call);
        way w = ways.each[draw_below(&state, ways.count)];
        if (draw_below(&state, 4) == 0)
            w.target.narrow_limit = 0;
        check_way(&f, &w);
        fixture_release(&f);
    }
}
