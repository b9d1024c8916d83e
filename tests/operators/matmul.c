#include "support/ways.h"

// The strides of a batch of matrices, dense or with gaps, and as they are or transposed.
static text strides_of(int rows, int columns, bool transposed, int gap) {
    int pitch = (transposed ? rows : columns) + gap;
    int matrix = pitch * (transposed ? columns : rows) + 3 * gap;
    return transposed ? format("/%d,1,%d+%d", matrix, pitch, gap)
                      : format("/%d,%d,1+%d", matrix, pitch, gap);
}

// Sizes just off those of tiles, for a few rows and for many. The second are large enough that
// CLBlast is given its other kernel.
static const int sizes[][3] = {{3, 67, 33}, {67, 65, 130}};

TEST_LOOP(every_transpose_broadcast_and_offset, 4 * COUNT_OF(sizes)) {
    int m = sizes[_i / 4][0];
    int k = sizes[_i / 4][1];
    int n = sizes[_i / 4][2];
    static const int batches[][2] = {{2, 2}, {1, 2}, {2, 1}};
    for (int i = 0; i < 2 * COUNT_OF(batches); i++)
        check_every_way(format("matmul a=%dx%dx%d%s b=%dx%dx%d%s c=%s", batches[i / 2][0], m, k,
                               strides_of(m, k, _i & 1, i % 2).chars, batches[i / 2][1], k, n,
                               strides_of(k, n, _i & 2, i % 2).chars,
                               strides_of(m, n, false, i % 2).chars)
                            .chars);
}

TEST(every_size_around_a_tile) {
    static const int lengths[] = {1, 2, 5, 6, 7, 15, 16, 17, 63, 64, 65, 129};
    for (int i = 0; i < COUNT_OF(lengths); i++) {
        check_every_way(format("matmul a=%dx20 b=20x70", lengths[i]).chars);
        check_every_way(format("matmul a=9x%d b=%dx70", lengths[i], lengths[i]).chars);
        check_every_way(format("matmul a=9x20 b=20x%d/1,20", lengths[i]).chars);
    }
}

TEST(a_last_tile_of_every_height_with_constant_weights) {
    for (int rows = 1; rows <= 12; rows++)
        check_every_way(format("matmul a=%dx600 b=600x280 constant=b", rows).chars);
}

TEST(sums_of_halves_are_made_in_f32) {
    fixture f = fixture_of("matmul a=f16:9x4100 b=4100x20");
    set_values(&f, "a", "1");
    set_values(&f, "b", "1");
    expect_every_way(&f, "c", "4100", 0);
}

// Where the processor lacks vdpbf16ps, plain arithmetic stands in for it.
static way as_planned_for_pairs(const problem *p) {
    way w = {.target = cpu_target()};
    w.target.is_modelled = !target_has_extension(&w.target, "avx512bf16");
    w.target.is_pocl = true;
    w.target.vendor = AMD;
    w.target.extensions = "avx512bf16";
    w.target.vector_width = 16;
    plan guess;
    plan_guess(&guess, p, &w.target);
    w.choice = guess.choice;
    return w;
}

static const struct {
    const char *tensors;
    bool has_pairs;
} bf16_products[] = {
    {"a=bf16:37x1100 b=1100x203", true},
    {"a=bf16:2x19x8400/168000,8402,1+2 b=8400x70/1,8401+1 constant=b", true},
    {"a=bf16:20x2 b=2x70 constant=b", true},
    {"a=bf16:20x41/42,1 b=41x70", false},
    {"a=bf16:20x40/41,1 b=40x70", false},
    {"a=bf16:20x40+1 b=40x70", false},
    {"a=bf16:20x40/2,40 b=40x70", false},
};

TEST_LOOP(bf16_is_multiplied_in_pairs_where_a_has_whole_ones, COUNT_OF(bf16_products)) {
    fixture f = fixture_of(format("matmul %s c=f32", bf16_products[_i].tensors).chars);
    way w = as_planned_for_pairs(&f.call);
    plan steps;
    ck_assert(plan_make(&steps, &f.call, &w.target, &w.choice));
    const kernel_spec *kernel = &plan_first_work(&steps)->kernel;
    bool has_pairs = false;
    for (int i = 0; i < kernel->define_count; i++)
        has_pairs |= strcmp(kernel->defines[i].name, "BF16_PAIRS") == 0;
    ck_assert_int_eq(has_pairs, bf16_products[_i].has_pairs);
    check_way(&f, &w);
}

TEST(an_infinity_stays_in_its_own_row_and_column) {
    fixture f = fixture_of("matmul a=2x3 b=3x2 bias=2");
    set_values(&f, "a", "1 2 3  1 1 inf");
    set_values(&f, "b", "1 1  1 1  1 -inf");
    set_values(&f, "bias", "10");
    expect_every_way(&f, "c", "16 -inf inf -inf", 0);
}

TEST(batches_that_share_their_weights_are_one_tall_product) {
    problem merged = problem_of("matmul a=8x1x64 b=64x32");
    problem tall = problem_of("matmul a=8x64 b=64x32");
    problem apart = problem_of("matmul a=8x1x64 b=8x64x32");
    signature keys[] = {signature_of(&merged), signature_of(&tall), signature_of(&apart)};
    ck_assert(signature_equal(&keys[0], &keys[1]));
    ck_assert(keys[0].kind != keys[2].kind);
}

TEST_LOOP(an_alpha_of_zero_leaves_a_and_b_unread, 3) {
    static const char *const types[] = {"f32", "f16", "bf16"};
    fixture f = fixture_of(format("matmul a=%s:20x40 b=40x30 alpha=0 beta=1", types[_i]).chars);
    set_values(&f, "a", "nan");
    set_values(&f, "b", "1 inf");
    set_values(&f, "c", "5");
    expect_every_way(&f, "c", "5", 0);
}

TEST(an_activation_of_minus_infinity_is_its_limit) {
    fixture f = fixture_of("matmul a=20x1 b=1x30 activation=silu");
    set_values(&f, "a", "1");
    set_values(&f, "b", "-inf -88");
    expect_every_way(&f, "c", "0 -5.32805e-37", 1e-6);
}
