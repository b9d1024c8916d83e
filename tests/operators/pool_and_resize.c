// Pooling, resizing and their gradients. SEED_COUNT in the environment asks for more random
// problems.
#include "runtime/problem/problem_text.h"
#include "runtime/tensor/geometry.h"
#include "support/ways.h"

#include <math.h>
#include <stdlib.h>

// A forward call and its gradient. The tensors are written as in a problem line.
typedef struct call_pair {
    const char *op;
    text input, output, scalars;
} call_pair;

static text forward_line(const call_pair *c) {
    return format("%s x=%s y=%s %s", c->op, c->input.chars, c->output.chars, c->scalars.chars);
}

static text backward_line(const call_pair *c) {
    return format("%s_backward dx=%s dy=%s %s %s%s", c->op, c->input.chars, c->output.chars,
                  c->scalars.chars, strstr(c->scalars.chars, "=max") ? "x=" : "",
                  strstr(c->scalars.chars, "=max") ? c->input.chars : "");
}

#define COUNT_TO_20 "0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19"

// The shapes are those of one channel.
static const struct {
    const char *op, *input, *output, *scalars, *x, *y, *dy, *dx;
} examples[] = {
    // A maximum starts from -infinity and keeps a NaN, and an infinite dy reaches only the winner.
    {"pool", "8", "4", "function=max window=2 stride=2", "-inf -inf nan 1 1 nan -3 -2",
     "-inf nan nan -2", "1 2 3 inf", "1 0 2 0 0 3 0 inf"},
    // Of equal maxima the first in row-major order wins, though another is in an earlier column.
    // Of NaNs the last does.
    {"pool", "2x8", "1x4", "function=max window=2,2 stride=2,2",
     "0 5 nan nan 1 nan -0 0  5 5 nan 9 nan inf 0 0", "5 nan nan 0", "1 2 3 4",
     "0 1 0 0 0 0 4 0  0 0 2 0 3 0 0 0"},
    // A window that has only padding, and overlapping ones with a single winner.
    {"pool", "8", "5", "function=max window=3 stride=2 padding_before=3", "-1 -2 -3 -4 -5 9 1 2",
     "-inf -1 -2 9 9", "1 2 3 4 5", "2 3 0 0 0 9 0 0"},
    // A dilated window may step over the whole input.
    {"pool", "1", "3", "function=max window=2 dilation=2 padding_before=2 padding_after=2", "-inf",
     "-inf -inf -inf", "1 2 4", "5"},
    // The last, short window counts its padding, but not what lies beyond that.
    {"pool", "6", "4",
     "function=average window=3 stride=2 padding_before=1 padding_after=1 round_up=1 "
     "count_padding=1",
     "2 4 6 8 10 12", "2 6 10 6", "3 6 9 4", "1 3 2 5 3 5"},
    // Rounding up adds no window that would start in the padding.
    {"pool", "5", "3",
     "function=average window=2 stride=2 padding_before=1 padding_after=1 round_up=1", "1 2 4 6 8",
     "1 3 7", "1 2 4", "1 1 1 2 2"},
    {"pool", "4", "4", "function=average window=2 stride=2 padding_before=2 padding_after=2",
     "1 3 inf 7", "0 2 inf 0", "nan 2 4 nan", "1 1 2 2"},
    // Adaptive windows overlap where the extents do not divide.
    {"pool", "5", "3", "function=average", "1 3 5 7 9", "2 5 8", "2 3 4", "1 2 1 3 2"},
    // Outputs 1 and 4 lie halfway between two inputs, which a rounded scale would miss.
    {"resize", "20", "6", "function=nearest", COUNT_TO_20, "1 5 8 11 15 18", "1 2 3 4 5 6",
     "0 1 0 0 0 2 0 0 3 0 0 4 0 0 0 5 0 0 6 0"},
    {"resize", "20", "6", "function=nearest coordinates=asymmetric", COUNT_TO_20, "0 3 6 10 13 16"},
    {"resize", "20", "7", "function=nearest coordinates=corners", COUNT_TO_20, "0 3 6 10 13 16 19"},
    {"resize", "2", "4", "function=linear", "4 8", "4 5 7 8", "1 4 8 16", "6 23"},
    {"resize", "2", "4", "function=linear coordinates=asymmetric", "4 8", "4 6 8 8", "1 4 8 16",
     "3 26"},
    // A neighbour of weight 0 is not read, in either direction.
    {"resize", "3", "5", "function=linear coordinates=corners", "1 inf 3", "1 inf inf inf 3",
     "1 2 inf 4 8", "2 inf 10"},
    {"resize", "3", "1", "function=linear coordinates=corners", "1 nan 3", "1", "5", "5 0 0"},
};

TEST_LOOP(examples_hold_in_both_layouts, 2 * COUNT_OF(examples)) {
    int e = _i / 2;
    const char *strides = _i % 2 ? "/channels_last" : "";
    call_pair c = {examples[e].op, format("f32:2x67x%s%s", examples[e].input, strides),
                   format("f32:2x67x%s%s", examples[e].output, strides),
                   format("%s", examples[e].scalars)};
    fixture f = fixture_of(forward_line(&c).chars);
    set_values(&f, "x", examples[e].x);
    expect_every_way(&f, "y", examples[e].y, 1e-6);
    fixture_release(&f);
    if (!examples[e].dy)
        return;
    f = fixture_of(backward_line(&c).chars);
    if (tensor_named(&f.host, "x"))
        set_values(&f, "x", examples[e].x);
    set_values(&f, "dy", examples[e].dy);
    expect_every_way(&f, "dx", examples[e].dx, 1e-6);
    fixture_release(&f);
}

static uint64_t state;

static int draw_between(int least, int most) {
    return least + (int)draw_below(&state, most - least + 1);
}

// With `varies`, a way may get 64-bit indices, and any value for one of its parameters.
static void check_ways_in_share(const char *line, bool varies) {
    problem p = problem_of(line);
    way_list ways = all_ways_of(&p);
    for (way *w = ways.each; w < ways.each + ways.count; w++) {
        int i = draw_between(0, 3);
        const parameter *param = w->choice.variant->parameters[i];
        if (varies && param)
            w->choice.values[i] = param->values[draw_between(0, param->count - 1)];
        if (varies && draw_between(0, 5) == 0)
            w->target.narrow_limit = 0;
        if (!way_is_in_share(w, &p))
            continue;
        fixture f = fixture_of(line);
        check_way(&f, w);
        fixture_release(&f);
    }
}

static const char *const awkward[][4] = {
    // Indices fit 32 bits, but positions do not.
    {"resize", "f32:1x1x50021", "1x1x70001", "function=linear"},
    {"pool", "f32:1x1x70001", "1x1x50021", "function=average"},
    {"pool", "f32:1x2x300", "f32",
     "function=max window=3 stride=65536 dilation=16777216 padding_before=16777216 "
     "padding_after=16777216"},
    // A rank needs more than a byte, or just fits one.
    {"pool", "f32:1x9x19x36", "f32", "function=max window=17,16 stride=2,4"},
    {"pool", "f32:1x9x18x36", "f32", "function=max window=16,16 stride=2,4"},
    {"pool", "f32:2x5x20x56", "f32", "function=max"},
    // Rows of several strips, with a ragged end.
    {"pool", "f32:1x3x2x4099", "f32", "function=max window=2,7 stride=1,2 padding_before=0,3"},
    {"resize", "f32:1x3x2x3001", "1x3x3x217", "function=linear"},
    // Windows that are too wide for a table of taps.
    {"pool", "f32:1x8x2100/channels_last", "1x8x11", "function=average"},
    {"pool", "f32:1x8x1300x2/channels_last", "1x8x2x2", "function=average"},
    // Windows over nothing.
    {"pool", "f32:2x8x0x8", "2x8x2x4", "function=average"},
    {"pool", "f32:2x8x3x0", "f32", "function=max window=2,1 padding_after=0,8"},
    {"pool", "f32:2x8x2x8", "f32", "function=max window=3,3"},
};

TEST_LOOP(awkward_problems_match_the_reference, COUNT_OF(awkward)) {
    const char *const *words = awkward[_i];
    call_pair c = {words[0], format("%s", words[1]), format("%s", words[2]),
                   format("%s", words[3])};
    check_ways_in_share(forward_line(&c).chars, false);
    check_ways_in_share(backward_line(&c).chars, false);
}

// Equal terms all round the same way.
static const char *const long_sums[][2] = {
    {"pool x=f32:1x8x100x100 function=average", "x"},
    {"pool x=f32:1x8x201x31 y=1x8x2x1 function=average", "x"},
    {"resize_backward dx=f32:1x8x2x8 dy=1x8x400x120 function=nearest", "dy"},
};

TEST_LOOP(a_long_sum_keeps_its_bound, COUNT_OF(long_sums)) {
    fixture f = fixture_of(long_sums[_i][0]);
    set_values(&f, long_sums[_i][1], "0.1");
    way_list ways = ways_of(&f.call);
    for (int i = 0; i < ways.count; i++)
        check_way(&f, &ways.each[i]);
    fixture_release(&f);
}

// Dense in either layout, or with its axes in any order and direction, and gaps.
static text draw_tensor(const char *type, int rank, const int64_t *shape) {
    ocellus_tensor tensor;
    MUST(geometry_dense("drawn", OCELLUS_F32, rank, shape, &tensor));
    int kind = draw_between(0, 4);
    if (kind >= 3)
        tensor = geometry_channels_last(&tensor);
    int64_t stride = draw_between(1, 2);
    for (int i = 0, first = draw_between(0, rank - 1); kind == 0 && i < rank; i++) {
        int axis = (first + i) % rank;
        tensor.strides[axis] = draw_between(0, 2) ? stride : -stride;
        stride = stride * larger(shape[axis], 1) + draw_between(0, 1);
    }
    return format("%s:%s/%s+%d", type, geometry_shape_text(&tensor).chars,
                  geometry_strides_text(&tensor).chars, draw_between(0, 4) == 0);
}

// Draws the window fields of one axis, and returns the output's extent, or 0 if they do not fit.
static int64_t draw_window(text *fields, int64_t input, int round_up) {
    bool is_adaptive = draw_between(0, 4) == 0;
    int window = draw_between(1, 5);
    int stride = draw_between(1, 4);
    int dilation = draw_between(0, 1) ? 1 : draw_between(2, 6);
    int before = draw_between(0, 1) * draw_between(0, 5);
    int after = draw_between(0, 1) * draw_between(0, 5);
    const int fixed[] = {window, stride, dilation, before, after};
    const int adaptive[] = {0, 1, 1, 0, 0};
    for (int i = 0; i < COUNT_OF(fixed); i++)
        text_add(&fields[i], "%s%d", fields[i].length ? "," : "",
                 (is_adaptive ? adaptive : fixed)[i]);
    if (is_adaptive)
        return draw_between(1, (int)input + 2);
    int64_t room = input + before + after - (int64_t)dilation * (window - 1) - 1;
    int64_t output = room / stride + 1;
    return room < 0 ? 0 : output + (round_up && room % stride && output * stride < input + before);
}

// `size` limits the extents. Returns false if a window does not fit.
static bool draw_pair(int size, const char *type, call_pair *c) {
    static const char *const coordinates[] = {"half_pixel", "corners", "asymmetric"};
    bool is_pool = draw_between(0, 2);
    int rank = draw_between(3, 5);
    int round_up = draw_between(0, 1);
    int64_t input[5] = {draw_between(1, 2), draw_between(1, size == 1 ? 2 : 67)};
    // Whole, aligned vectors would otherwise be rare.
    bool is_round = size > 1 && draw_between(0, 2) == 0;
    input[1] = is_round ? input[1] / 8 * 8 + 8 : input[1];
    int64_t output[5] = {input[0], input[1]};
    text fields[5] = {0};
    for (int axis = 2; axis < rank; axis++) {
        int longest = axis < rank - 1 ? 6 : 8 * size;
        int unit = is_round && axis == rank - 1 ? 8 : 1;
        input[axis] = divide_up(draw_between(1, longest), unit) * unit;
        output[axis] = is_pool ? draw_window(fields, input[axis], round_up)
                               : divide_up(draw_between(1, longest), unit) * unit;
        if (output[axis] == 0)
            return false;
    }
    *c = (call_pair){is_pool ? "pool" : "resize"};
    c->input = draw_tensor(type, rank, input);
    c->output = draw_tensor(type, rank, output);
    int function = draw_between(0, 1);
    int option = draw_between(0, 2);
    c->scalars =
        is_pool ? format("function=%s window=%s stride=%s dilation=%s padding_before=%s "
                         "padding_after=%s round_up=%d count_padding=%d",
                         function ? "max" : "average", fields[0].chars, fields[1].chars,
                         fields[2].chars, fields[3].chars, fields[4].chars, round_up, option % 2)
                : format("function=%s coordinates=%s", function ? "nearest" : "linear",
                         coordinates[option]);
    return true;
}

static call_pair pair_for_seed(int seed, int size, const char *type) {
    state = (uint64_t)seed;
    call_pair c;
    while (!draw_pair(size, type, &c))
        continue;
    return c;
}

TEST(random_problems_match_the_reference) {
    static const char *const types[] = {"f32", "f32", "f32", "f16", "f32", "f32", "f32", "bf16"};
    const char *wanted = getenv("SEED_COUNT");
    for (int seed = 0; seed < (wanted ? strtol(wanted, NULL, 10) : 24); seed++) {
        call_pair c = pair_for_seed(seed, 5, types[seed % COUNT_OF(types)]);
        check_ways_in_share(forward_line(&c).chars, true);
        check_ways_in_share(backward_line(&c).chars, true);
    }
}

typedef struct dot_product {
    const host_tensor *with;
    double sum;
} dot_product;

static void add_product(void *listener, const host_tensor *output, int64_t index,
                        const expectation *wanted, int count) {
    (void)output, (void)count;
    dot_product *dot = listener;
    // A window of only padding has the maximum -infinity, whatever x is.
    dot->sum += isinf(wanted->value) ? 0 : wanted->value * host_get(dot->with, index);
}

static double reference_times(const fixture *f, const host_tensor *with) {
    dot_product dot = {with};
    reference_call call = f->host;
    call.expect = add_product;
    call.listener = &dot;
    catalog_entry_of(f->call.op)->reference->compute(&call);
    return dot.sum;
}

// Along a random direction, the loss y . dy changes by dx . direction. All values of x are whole
// and differ, so that a small step changes no winner.
TEST_LOOP(a_gradient_is_the_derivative_of_the_forward_reference, 200) {
    call_pair c = pair_for_seed(_i, 1, "f32");
    fixture forward = fixture_of(forward_line(&c).chars);
    fixture backward = fixture_of(backward_line(&c).chars);
    const host_tensor *x = before(&forward, "x");
    const host_tensor *direction = before(&backward, "dx");
    for (int64_t i = 0; i < host_count(x); i++) {
        host_set(x, i, (double)(i * 1237 % 2003));
        host_set(direction, i, draw_between(-8, 8) / 64.0);
        if (tensor_named(&backward.host, "x"))
            host_set(before(&backward, "x"), i, host_get(x, i));
    }
    double loss = reference_times(&forward, before(&backward, "dy"));
    for (int64_t i = 0; i < host_count(x); i++)
        host_set(x, i, host_get(x, i) + host_get(direction, i));
    ck_assert_double_eq_tol(reference_times(&forward, before(&backward, "dy")) - loss,
                            reference_times(&backward, direction), 1e-7);
    fixture_release(&forward);
    fixture_release(&backward);
}

#define POOL "pool function=max x=f32:2x3x8x9 "

// clang-format off
static const char *const refusals[][2] = {
    {"pool x=f32:2x3x8", "function is 0, but must be one of max, average"},
    {"pool function=max x=i32:2x3x8", "x is i32, but must be f32, f16 or bf16"},
    {"pool function=max x=f32:2x3", "x has rank 2, but must have a batch, channels and one to three"},
    {"pool function=max x=f32:1x1x2x2x2x2", "x has rank 6"},
    {POOL "y=f16", "y is f16, but must be f32 when x is f32"},
    {POOL "window=2,-1", "window[1] is -1, but must be 0 or more"},
    {POOL "window=2,2 stride=0", "stride[0] is 0, but must be from 1 to 2^24"},
    {POOL "window=2,2 dilation=1,16777217", "dilation[1] is 16777217, but must be from 1 to 2^24"},
    {POOL "window=2,2 padding_after=-1", "padding_after[0] is -1, but must be from 0 to 2^24"},
    {POOL "window=2,11", "axis 3 with its padding of 0 and 0 must hold a window of 11"},
    {POOL "window=2,9007199254740992 dilation=1,16777216", "must hold a window of 9007199254740992"},
    {POOL "window=2,0 stride=2,2", "stride[1] is 2, but must be 1 where the window is 0"},
    {POOL "dilation=2", "dilation[0] is 2, but must be 1 where the window is 0"},
    {POOL "padding_before=1", "padding_before[0] is 1, but must be 0 where the window is 0"},
    {POOL "padding_after=0,1", "padding_after[1] is 1, but must be 0 where the window is 0"},
    {POOL "window=2,2 stride=2,2 y=2x3x4x5", "y has shape 2x3x4x5, but must have 2x3x4x4, which these windows make of x"},
    {POOL "window=2,2 stride=2,2 round_up=1 y=2x3x4x4", "but must have 2x3x4x5"},
    {POOL "y=2x4x5x5", "y has shape 2x4x5x5, but must have 2x3x5x5"},
    {POOL "y=2x3x5", "y has shape 2x3x5, but must have 2x3x5x1"},
    {"pool_backward dx=f32:2x3x8 function=max", "x is required for max, but missing"},
    {"pool_backward dx=f32:2x3x8 x=2x3x7 function=max", "x has shape 2x3x7, but must have 2x3x8"},
    {"pool_backward dx=f32:2x3x8 x=bf16 function=max", "x is bf16, but must be f32 when dx is f32"},
    {"pool_backward dx=f32:2x3x8 dy=2x3x8 window=2 function=average", "dy has shape 2x3x8, but must have 2x3x7"},
    {"resize x=f32:2x3x8 y=2x3x4", "function is 0, but must be one of nearest, linear"},
    {"resize function=linear x=f32:2x3 y=2x3", "x has rank 2"},
    {"resize function=linear x=f32:2x3x8 y=f16:2x3x4", "y is f16, but must be f32 when x is f32"},
    {"resize function=linear x=f32:2x3x8 y=2x3x4x4", "y has shape 2x3x4x4, but must have the rank, batch and channels of x, 2x3x8"},
    {"resize function=linear x=f32:2x3x8 y=1x3x4", "must have the rank, batch and channels"},
    {"resize function=linear x=f32:2x3x0 y=2x3x4", "y has shape 2x3x4, but must be empty like x, 2x3x0"},
    {"resize_backward function=linear dx=f32:2x3x8 dy=2x4x8", "dy has shape 2x4x8, but must have the rank, batch and channels of dx"},
};

static const char *const beyond_limits[][2] = {
    {"resize function=linear x=f32:1x1x2000000000 y=1x1x2000000000", "x and y on axis 2 must have a product below 2^60"},
    {"pool function=max x=f32:1x1x2000000000 y=1x1x2000000000", "must have a product below 2^60"},
    {"pool_backward function=max dx=f32:1x1x65536x32768 x", "a window covers 2147483648 elements"},
};
// clang-format on

TEST_LOOP(a_bad_problem_is_refused, COUNT_OF(refusals)) {
    problem p;
    REFUSED(problem_parse(refusals[_i][0], catalog_ops, &p), refusals[_i][1]);
}

TEST_LOOP(a_problem_beyond_the_limits_is_unsupported, COUNT_OF(beyond_limits)) {
    problem p;
    FAILS(problem_parse(beyond_limits[_i][0], catalog_ops, &p), OCELLUS_UNSUPPORTED,
          beyond_limits[_i][1]);
}

TEST(a_line_gives_the_output_only_where_it_is_adaptive_and_not_global) {
    static const char *const lines[] = {
        "pool x=f32:2x3x8x9 function=max",
        "pool x=f32:2x3x8x9 window=3,2 function=max",
        "pool x=f32:2x3x8x9 y=f32:2x3x6x4 window=3,0 function=max",
        "pool_backward dx=f32:2x3x8x9 dy=f32:2x3x1x2 function=average",
    };
    for (int i = 0; i < COUNT_OF(lines); i++) {
        problem p = problem_of(lines[i]);
        ck_assert_str_eq(problem_text(&p).chars, lines[i]);
    }
}

// The tuner cuts all extents to a limit, to predict a long run's time from a short one.
TEST_LOOP(a_problem_that_was_cut_is_mended_within_its_tensors, 200) {
    call_pair c = pair_for_seed(_i, 5, "f32");
    problem p = problem_of((_i % 2 ? backward_line : forward_line)(&c).chars);
    int64_t most = draw_between(2, 8);
    for (EACH_PRESENT(t, &p))
        for (int axis = 0; axis < p.tensors[t].rank; axis++)
            p.tensors[t].shape[axis] = smaller(p.tensors[t].shape[axis], most);
    problem cut = p;
    if (p.op->mend_shapes)
        p.op->mend_shapes(&p);
    for (EACH_PRESENT(t, &p)) {
        ocellus_tensor expected = p.tensors[t];
        if (p.op->tensors[t].shape)
            p.op->tensors[t].shape->derive(&p, &expected);
        for (int axis = 0; axis < expected.rank; axis++) {
            ck_assert_int_le(expected.shape[axis], cut.tensors[t].shape[axis]);
            p.tensors[t].shape[axis] = expected.shape[axis];
        }
    }
    MUST(problem_prepare(&p));
    ck_assert(problem_has_work(&p));
}
