// Rotary, scatter, top_k and cumulative_sum: hard values, refusals, and the recipes of
// docs/sequences.md. The lines mostly have the types and layouts of the built-in cases, whose
// programs they then share.
#include "runtime/problem/problem_text.h"
#include "support/ways.h"

#include <math.h>

// Each variant, and not only those of the run's share.
static void check_all_ways(fixture *f) {
    way_list ways = all_ways_of(&f->call);
    for (int i = 0; i < ways.count; i++)
        check_way(f, &ways.each[i]);
    fixture_release(f);
}

static plan steps;

static void guess_for(const char *line, target on) {
    static problem p;
    p = problem_of(line);
    plan_guess(&steps, &p, &on);
    MUST(plan_refusal(&steps));
}

static target gpu_target(void) {
    return target_of(&built_in_devices[0].dev, 0);
}

static const struct {
    const char *fields, *position, *y;
} rotations[] = {
    {"", "4099", "-2.81848 -1.38279 -1.43394 -4.25299 5 6"},
    {"interleaved=1", "4099", "-2.116329 -0.7219073 -2.371666 -4.401727 5 6"},
    {"inverse=1 scale=2", "4099", "2.788844 -5.14543 -5.676473 -7.316048 5 6"},
    {"", "1000003", "-2.314043 -0.5499628 -2.155274 -4.438191 5 6"},
    {"", "-2147483648", "-2.676114 3.156717 1.684759 -3.167828 5 6"},
};

TEST_LOOP(pairs_come_from_the_elements_that_turn, COUNT_OF(rotations)) {
    fixture f = fixture_of(
        format("rotary x=3x2x6 positions=3x1 frequencies=2 %s", rotations[_i].fields).chars);
    set_values(&f, "x", "1 2 3 4 5 6");
    set_values(&f, "frequencies", "1 0.01");
    set_values(&f, "positions", rotations[_i].position);
    expect_every_way(&f, "y", rotations[_i].y, 4e-6);
}

TEST(a_frequency_may_have_any_magnitude) {
    fixture f = fixture_of("rotary x=37x9x64 positions=37x1 frequencies=32");
    set_values(&f, "frequencies",
               "0 1e-45 1e-30 -1e-19 1e-12 0.49999997 0.5 -3.1415927 1000 3e7 nan inf");
    check_all_ways(&f);
}

TEST(of_equal_indices_the_last_in_row_major_order_wins) {
    fixture f = fixture_of("scatter y=f16:4x1 indices=i64:2x3/1,2 x=f32/1,2,1");
    set_values(&f, "y", "-1");
    set_values(&f, "x", "10 20 30 40 50 60");
    set_values(&f, "indices", "0 2 1 1 0 4294967299");
    expect_every_way(&f, "y", "50 40 20 -1", 0);
}

// Added one at a time in bf16, the ones would stop at 256.
TEST(a_sum_is_rounded_once) {
    fixture f = fixture_of("scatter y=bf16:2x1 indices=i64:3072 add=1");
    set_values(&f, "y", "0");
    set_values(&f, "x", "1");
    // The last two have the same low 32 bits, by which the rows are sorted.
    set_values(&f, "indices", "0 1 4294967297");
    expect_every_way(&f, "y", "1024", 0);
}

TEST(many_rows_with_one_index_keep_the_bound_of_a_sum) {
    fixture f = fixture_of("scatter y=2x44 indices=5000 add=1");
    set_values(&f, "x", "0.1");
    set_values(&f, "indices", "1");
    check_way(&f, ways_of(&f.call).each);
}

TEST(each_of_several_owners_keeps_the_order_of_its_rows) {
    fixture f = fixture_of("scatter y=f16:40000x1 indices=i64:100000 x=f32");
    way w = ways_of(&f.call).each[0];
    w.target.compute_units = 5;
    check_way(&f, &w);
}

TEST_LOOP(the_cost_of_a_scatter_follows_x, 2) {
    target on = _i ? gpu_target() : cpu_target();
    guess_for("scatter y=f16:1000000x1024 indices=i64:512 x=f32", on);
    ck_assert(steps.launch_count == 1 && steps.scratch_bytes == 0);
    ck_assert_int_le(steps.launches[0].items, INT64_C(512) * 1024);
    for (int add = 0; add < 2; add++) {
        guess_for(format("scatter y=f16:100000000x1 indices=i64:100000 x=f32 add=%d", add).chars,
                  on);
        ck_assert_str_ne(steps.choice.variant->name, "group_per_row");
        ck_assert_int_le(steps.scratch_bytes, INT64_C(32) * 100000);
    }
}

static const struct {
    const char *line, *x, *indices;
} orders[] = {
    {"x=5 values=5 indices=5 smallest=1", "inf 2 nan -inf 2", "3 1 4 0 2"},
    {"x=5 values=5 indices=5", "inf 2 nan -inf 2", "2 0 1 4 3"},
    {"x=4 values=4 indices=4", "-0 -nan 0 nan", "1 3 0 2"},
    {"x=4 values=4 indices=4", "-1e-45 0 1e-45 -2", "2 1 0 3"},
    // These have the greatest key, as the padding has.
    {"x=9004 indices=3 smallest=1", "nan", "0 1 2"},
    {"x=i32:9004 indices=i64:3", "-2147483648", "0 1 2"},
};

TEST_LOOP(special_values_have_their_place, COUNT_OF(orders)) {
    fixture f = fixture_of(format("top_k %s", orders[_i].line).chars);
    set_values(&f, "x", orders[_i].x);
    expect_every_way(&f, "indices", orders[_i].indices, 0);
}

// In the last pattern a few of a GPU's work-items hold all the best elements, so that the most pass
// their group's threshold.
TEST_LOOP(the_order_of_the_input_does_not_matter, 4) {
    fixture f = fixture_of("top_k x=12292 values=128 indices=128");
    for (int i = 0; i < 12292; i++) {
        const double patterns[] = {i, -i, 1, -(i % 1024)};
        host_set(before(&f, "x"), i, patterns[_i]);
    }
    check_all_ways(&f);
}

TEST(a_sort_of_many_runs_is_stable) {
    fixture f = fixture_of("top_k x=70004 values=70004 indices=70004");
    set_values(&f, "x", "3 1 -4 1 5 nan 2");
    check_all_ways(&f);
}

TEST(sampling_takes_two_launches_at_most) {
    guess_for("top_k x=4x151936 values=4x100 indices=4x100", gpu_target());
    ck_assert_int_le(steps.launch_count, 2);
    guess_for("top_k x=4x151936 values=4x100 indices=4x100", cpu_target());
    ck_assert_int_eq(steps.launch_count, 1);
}

// These rows are long enough for a CPU to split too. Equal terms all round the same way.
TEST_LOOP(a_long_row_is_split_and_stays_right, 2) {
    fixture f = fixture_of(_i ? "cumulative_sum x=1048580" : "top_k x=400004 values=50 indices=50");
    if (_i)
        set_values(&f, "x", "0.1");
    way_list ways = all_ways_of(&f.call);
    for (way *w = ways.each; w < ways.each + ways.count; w++) {
        w->target.compute_units = larger(w->target.compute_units, 3);
        check_way(&f, w);
    }
}

TEST_LOOP(an_infinity_reaches_no_earlier_sum, 2) {
    fixture f = fixture_of(_i ? "cumulative_sum x=600x40 y=x axis=0" : "cumulative_sum x=3x9004");
    host_set(before(&f, "x"), 4101, INFINITY);
    host_set(before(&f, "x"), 8901, -INFINITY);
    host_set(before(&f, "x"), 9010, NAN);
    check_all_ways(&f);
}

#define ROTARY "rotary x=3x4x8 "

static const char *const refusals[][2] = {
    {"rotary x=scalar frequencies=0", "x has rank 0"},
    {ROTARY "frequencies=5", "frequencies has shape 5, but must have one axis, of at most half"},
    {ROTARY "frequencies=1x4", "frequencies has shape 1x4"},
    {ROTARY "frequencies=f16:4", "frequencies is f16, but must be f32"},
    {ROTARY "frequencies=4 positions=3", "positions has shape 3, but must broadcast to 3x4"},
    {ROTARY "frequencies=4 positions=f32", "positions is f32, but must be i32 or i64"},
    {ROTARY "frequencies=4 y=f16", "y is f16, but must be f32 when x is f32"},
    {ROTARY "frequencies=4 scale=nan", "scale is nan, but must be finite"},
    {"scatter y=scalar indices=3", "y has rank 0"},
    {"scatter y=9x4 indices=3 x=3x5", "x has shape 3x5, but must have 3x4"},
    {"scatter y=9x4 indices=3 x=i32", "x is i32, but must be f32, f16 or bf16 when y is f32"},
    {"scatter y=i32:9x4 indices=3 x=i64", "x is i64, but must be i32 when y is i32"},
    {"scatter y=i32:9x4 indices=3 add=1", "y is i32, but must be f32, f16 or bf16 when add is 1"},
    {"scatter y=9x4/0,1 indices=3", "must not overlap itself"},
    {"scatter y=9x1x1x1x1 indices=1x1x1x1x1", "have 9 axes together, but x can have 8"},
    {"top_k x=3x4", "values and indices are both missing"},
    {"top_k x=3x4 values=3x5", "values has shape 3x5, but must have that of x, 3x4, or less along"},
    {"top_k x=3x4 indices=2x4", "indices has shape 2x4, but must have that of x"},
    {"top_k x=3x4 values=3x2 indices=3x1", "indices has shape 3x1, but must have 3x2"},
    {"top_k x=3x4 values=3x2 axis=2", "axis is 2, but x has rank 2"},
    {"top_k x=i64:4 values=2", "x is i64"},
    {"top_k x=3000000000 indices=2", "indices is i32, which holds every index only up to"},
    {"top_k x=4294967296 values=2", "must have fewer than 2^32"},
    {"cumulative_sum x=scalar", "axis is -1, but x has rank 0"},
    {"cumulative_sum x=i16:4", "x is i16"},
    {"cumulative_sum x=4 y=3", "y has shape 3, but must have 4"},
};

TEST_LOOP(a_bad_problem_is_refused_with_its_cause, COUNT_OF(refusals)) {
    problem p;
    ck_assert_int_ne(problem_parse(refusals[_i][0], catalog_ops, &p), OCELLUS_OK);
    CONTAINS(ocellus_last_error(), refusals[_i][1]);
}

static ocellus_tensor made(ocellus_dtype dtype, int rank, const int64_t *shape, const void *data) {
    ocellus_tensor tensor;
    MUST(ocellus_tensor_create(context(), dtype, rank, shape, &tensor));
    size_t bytes = (size_t)ocellus_tensor_count(&tensor) * ocellus_dtype_size(dtype);
    if (data)
        MUST(ocellus_tensor_write(context(), &tensor, data, bytes));
    return tensor;
}

// Calls an operator with these fields, and zeros in the others.
#define CALL(name, ...)                                                                            \
    MUST(ocellus_##name(context(),                                                                 \
                        &(ocellus_##name##_args){sizeof(ocellus_##name##_args), __VA_ARGS__}))

enum { TOKENS = 4, DRAWS = 20000 };

static void sample(const ocellus_tensor *logits, double temperature, int64_t k, double p,
                   const ocellus_tensor *tokens) {
    ocellus_tensor best = made(OCELLUS_F32, SHAPE(k), NULL);
    ocellus_tensor ids = made(OCELLUS_I32, SHAPE(k), NULL);
    ocellus_tensor gate = made(OCELLUS_F32, SHAPE(k), NULL);
    ocellus_tensor places = made(OCELLUS_I32, SHAPE(DRAWS), NULL);
    ocellus_tensor all_but_last;
    ocellus_tensor all_but_first;
    MUST(ocellus_tensor_slice(&best, 0, 0, k - 1, 1, &all_but_last));
    MUST(ocellus_tensor_slice(&gate, 0, 1, k - 1, 1, &all_but_first));
    ocellus_rng rng = OCELLUS_RNG_INIT(1);
    CALL(top_k, .x = logits, .values = &best, .indices = &ids);
    CALL(add_update, .dst = &best, .delta = &best, .alpha = 1 / temperature);
    CALL(softmax, .x = &best, .y = &best);
    CALL(fill, .y = &gate);
    CALL(cumulative_sum, .x = &all_but_last, .y = &all_but_first);
    CALL(add_update, .dst = &gate, .delta = &gate, .alpha = -0x1p100, .bias = p * 0x1p100);
    CALL(binary, .a = &best, .b = &gate, .y = &best, .function = OCELLUS_BINARY_MIN);
    CALL(random_categorical, .rng = &rng, .weights = &best, .y = &places);
    CALL(gather, .x = &ids, .indices = &places, .y = tokens);
}

static const struct {
    double temperature;
    int64_t k;
    double p, odds[TOKENS];
} samplers[] = {
    {1, 4, 1e-8, {0, 1, 0, 0}}, {1, 4, 0.5, {0, 9, 0, 5}},    {1, 4, 1, {2, 9, 4, 5}},
    {1, 1, 0.5, {0, 1, 0, 0}},  {0.5, 3, 1, {0, 81, 16, 25}}, {0.5, 4, 0.6, {0, 1, 0, 0}},
};

// The seed is fixed. With another, a right sampler would fail about once in 200,000 times.
TEST_LOOP(the_recipe_for_sampling_draws_the_right_tokens, COUNT_OF(samplers)) {
    const float scores[] = {logf(0.1F), logf(0.45F), logf(0.2F), logf(0.25F)};
    ocellus_tensor logits = made(OCELLUS_F32, SHAPE(TOKENS), scores);
    ocellus_tensor tokens = made(OCELLUS_I32, SHAPE(DRAWS), NULL);
    sample(&logits, samplers[_i].temperature, samplers[_i].k, samplers[_i].p, &tokens);
    static int32_t drawn[DRAWS];
    MUST(ocellus_tensor_read(context(), &tokens, drawn, sizeof drawn));
    const double *odds = samplers[_i].odds;
    for (int token = 0; token < TOKENS; token++) {
        double share = odds[token] / (odds[0] + odds[1] + odds[2] + odds[3]);
        double count = 0;
        for (int i = 0; i < DRAWS; i++)
            count += drawn[i] == token;
        ck_assert_double_le(fabs(count - DRAWS * share), 5 * sqrt(DRAWS * share * (1 - share)));
    }
}

enum { SEQUENCES = 3, CAPACITY = 6, HEADS = 2, DEPTH = 16, TOKEN = HEADS * DEPTH };

// A stand-in for a layer's projection, which here gives q, k and v alike.
static float feature(int sequence, int position, int i) {
    return (float)(scramble(((uint64_t)sequence * CAPACITY + (uint64_t)position) * TOKEN +
                            (uint64_t)i) %
                   64) /
               32 -
           1;
}

static float frequency(int pair) {
    return powf(100, -2.0F * (float)pair / DEPTH);
}

static double turned(int sequence, int position, int i) {
    int pair = i % (DEPTH / 2);
    double angle = position * (double)frequency(pair);
    double partner = feature(sequence, position, i ^ (DEPTH / 2));
    return feature(sequence, position, i) * cos(angle) +
           (i % DEPTH == pair ? -partner : partner) * sin(angle);
}

// What the sequence gives when it is alone.
static double attended(int sequence, int position, int i) {
    double sum = 0;
    double total = 0;
    for (int key = 0; key <= position; key++) {
        double score = 0;
        for (int d = i - i % DEPTH; d < i - i % DEPTH + DEPTH; d++)
            score += turned(sequence, position, d) * turned(sequence, key, d);
        sum += exp(score / sqrt(DEPTH)) * feature(sequence, key, i);
        total += exp(score / sqrt(DEPTH));
    }
    return sum / total;
}

static ocellus_tensor by_head(const ocellus_tensor *by_token) {
    ocellus_tensor view;
    MUST(ocellus_tensor_transpose(by_token, 1, 2, &view));
    return view;
}

static ocellus_tensor by_slot(const ocellus_tensor *cache) {
    ocellus_tensor view;
    MUST(ocellus_tensor_reshape(cache, SHAPE(-1, HEADS, DEPTH), &view));
    return view;
}

// Gives each sequence `added` more tokens, which are the last of `width` places.
static void extend(const ocellus_tensor *caches, int32_t *lengths, const int *added, int width) {
    int32_t position_of[SEQUENCES * CAPACITY];
    int32_t slot_of[SEQUENCES * CAPACITY];
    float numbers[SEQUENCES * CAPACITY * TOKEN];
    float radians[DEPTH / 2];
    for (int pair = 0; pair < DEPTH / 2; pair++)
        radians[pair] = frequency(pair);
    for (int b = 0; b < SEQUENCES; b++)
        lengths[b] += added[b];
    for (int place = 0; place < SEQUENCES * width; place++) {
        int b = place / width;
        int from_end = width - place % width;
        position_of[place] = lengths[b] - from_end;
        slot_of[place] = from_end <= added[b] ? b * CAPACITY + position_of[place] : -1;
        for (int i = 0; i < TOKEN; i++)
            numbers[place * TOKEN + i] =
                slot_of[place] < 0 ? NAN : feature(b, position_of[place], i);
    }
    ocellus_tensor q = made(OCELLUS_F32, SHAPE(SEQUENCES, width, HEADS, DEPTH), numbers);
    ocellus_tensor v = made(OCELLUS_F32, SHAPE(SEQUENCES, width, HEADS, DEPTH), numbers);
    ocellus_tensor y = made(OCELLUS_F32, SHAPE(SEQUENCES, width, HEADS, DEPTH), NULL);
    ocellus_tensor positions = made(OCELLUS_I32, SHAPE(SEQUENCES, width, 1), position_of);
    ocellus_tensor slots = made(OCELLUS_I32, SHAPE(SEQUENCES, width), slot_of);
    ocellus_tensor frequencies = made(OCELLUS_F32, SHAPE(DEPTH / 2), radians);
    ocellus_tensor key_lengths = made(OCELLUS_I32, SHAPE(SEQUENCES), lengths);
    const ocellus_tensor rows[] = {by_slot(&caches[0]), by_slot(&caches[1])};
    const ocellus_tensor heads[] = {by_head(&q), by_head(&caches[0]), by_head(&caches[1]),
                                    by_head(&y)};
    CALL(rotary, .x = &q, .positions = &positions, .frequencies = &frequencies, .y = &q,
         .scale = 1);
    CALL(scatter, .x = &q, .indices = &slots, .y = &rows[0]);
    CALL(scatter, .x = &v, .indices = &slots, .y = &rows[1]);
    CALL(attention, .q = &heads[0], .k = &heads[1], .v = &heads[2], .y = &heads[3], .causal = 1,
         .key_lengths = &key_lengths);
    int count = SEQUENCES * width * TOKEN;
    MUST(ocellus_tensor_read(context(), &y, numbers, (size_t)count * sizeof(float)));
    for (int i = 0; i < count; i++)
        if (slot_of[i / TOKEN] >= 0)
            ck_assert_double_eq_tol(
                numbers[i], attended(i / TOKEN / width, position_of[i / TOKEN], i % TOKEN), 2e-6);
}

TEST(the_recipe_for_a_batch_treats_each_sequence_as_if_alone) {
    ocellus_tensor caches[2];
    for (int i = 0; i < COUNT_OF(caches); i++) {
        caches[i] = made(OCELLUS_F32, SHAPE(SEQUENCES, CAPACITY, HEADS, DEPTH), NULL);
        CALL(fill, .y = &caches[i], .value = NAN);
    }
    int32_t lengths[SEQUENCES] = {0};
    extend(caches, lengths, (const int[]){4, 1, 3}, 4);
    extend(caches, lengths, (const int[]){1, 2, 0}, 2);
    extend(caches, lengths, (const int[]){1, 1, 1}, 1);
}
