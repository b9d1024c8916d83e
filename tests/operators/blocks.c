// Block weights. tests/peers/blocks_agreement.py compares the decoders with another project's.
#include "reference/blocks.h"
#include "runtime/problem/problem_text.h"
#include "runtime/tensor/dtype.h"
#include "support/share.h"
#include "support/ways.h"

enum { BLOCK_TYPE_COUNT = OCELLUS_Q6_K - OCELLUS_Q4_0 + 1 };

// Weights of N x K, as their transposed view.
static text weights_of(ocellus_dtype type, int depth, int columns) {
    int blocks = depth / (int)ocellus_dtype_block_length(type);
    return format("%s:%dx%d/1,%d", dtype_name(type), blocks, columns, blocks);
}

static void set_block(const fixture *f, const char *name, uint16_t scale, const uint8_t *codes) {
    const host_tensor *blocks = before(f, name);
    for (int64_t i = 0; i < host_count(blocks); i++) {
        memcpy(host_address(blocks, i), &scale, sizeof scale);
        memcpy(host_address(blocks, i) + sizeof scale, codes,
               ocellus_dtype_size(blocks->dtype) - sizeof scale);
    }
}

TEST(the_low_nibbles_are_the_first_half_of_a_block) {
    uint8_t codes[16];
    for (int j = 0; j < 16; j++)
        codes[j] = (uint8_t)(j + 16 * (15 - j));
    fixture f = fixture_of("copy y=f32:32 x=q4_0:1");
    set_block(&f, "x", 0x3800, codes);
    expect_every_way(&f, "y",
                     "-4 -3.5 -3 -2.5 -2 -1.5 -1 -0.5 0 0.5 1 1.5 2 2.5 3 3.5 "
                     "3.5 3 2.5 2 1.5 1 0.5 0 -0.5 -1 -1.5 -2 -2.5 -3 -3.5 -4",
                     0);
    f = fixture_of("matmul a=2x32 b=q4_0:1x2");
    set_block(&f, "b", 0x3800, codes);
    for (int k = 0; k < 64; k++)
        host_set(before(&f, "a"), k, k % 32);
    expect_every_way(&f, "c", "-124", 0);
}

TEST_LOOP(a_subnormal_scale_is_not_flushed, 2) {
    uint8_t codes[32];
    memset(codes, 127, sizeof codes);
    codes[0] = 128;
    fixture f =
        fixture_of(_i ? "matmul a=2x32 b=q8_0:1x2 precision=relaxed" : "matmul a=2x32 b=q8_0:1x2");
    set_block(&f, "b", 1, codes);
    set_values(&f, "a", "16777216");
    expect_every_way(&f, "c", "3809", _i ? 2e-7 : 0);
}

// The relaxed bound is wide enough to hide a wrong code. But whole numbers up to 127 lose nothing
// as bytes, so then the strict one must hold. Sums of the greatest would overflow 16 bits.
TEST_LOOP(products_of_bytes_are_exact, BLOCK_TYPE_COUNT) {
    ocellus_dtype type = (ocellus_dtype)(OCELLUS_Q4_0 + _i);
    fixture f = fixture_of(
        format("matmul a=3x768 b=%s precision=relaxed", weights_of(type, 768, 21).chars).chars);
    const host_tensor *a = before(&f, "a");
    for (int64_t i = 0; i < host_count(a); i++)
        host_set(a, i, i < 768 || i % 32 == 5 ? 127 : (double)(scramble((uint64_t)i) % 255) - 127);
    // Between them, these have the greatest codes of each type, and the least of Q8_0.
    for (int column = 0; column < 2; column++) {
        char *block = host_address(before(&f, "b"), column);
        memset(block + (type == OCELLUS_Q6_K   ? 0
                        : type == OCELLUS_Q8_0 ? 2
                                               : 4),
               column ? 0x80 : 0xFF, ocellus_dtype_size(type) - 4);
    }
    for (int i = 0; f.host.scalars[i].name; i++)
        if (strcmp(f.host.scalars[i].name, "precision") == 0)
            f.host.scalars[i].value = OCELLUS_PRECISION_STRICT;
    way_list ways = ways_of(&f.call);
    for (int w = 0; w < ways.count; w++)
        check_way(&f, &ways.each[w]);
}

TEST_LOOP(each_type_multiplies_in_f32, BLOCK_TYPE_COUNT) {
    note_assertion();
    for (int rows = 3; rows < 40 && has_turn(_i, 4); rows += 30)
        check_every_way(format("matmul a=%dx768 b=%s", rows,
                               weights_of((ocellus_dtype)(OCELLUS_Q4_0 + _i), 768, 21).chars)
                            .chars);
}

TEST(every_size_around_a_vector_and_a_round) {
    static const int sizes[][3] = {{2, 0, 5},      {2, 32, 1},      {7, 992, 8},  {8, 1024, 17},
                                   {33, 1056, 65}, {65, 2080, 129}, {3, 70016, 3}};
    for (int i = 0; i < COUNT_OF(sizes); i++)
        check_every_way(format("matmul a=%dx%d b=%s precision=relaxed", sizes[i][0], sizes[i][1],
                               weights_of(OCELLUS_Q8_0, sizes[i][1], sizes[i][2]).chars)
                            .chars);
}

TEST(equal_terms_keep_the_bound_of_a_long_sum) {
    uint8_t codes[16];
    memset(codes, 0xFF, sizeof codes);
    fixture f = fixture_of("matmul a=2x65536 b=q4_0:2048x3/1,2048");
    set_block(&f, "b", 0x2E66, codes);
    set_values(&f, "a", "0.1");
    expect_every_way(&f, "c", "4586.40006835", 1e-6);
}

TEST(bytes_keep_the_range_of_f32_and_a_nan_stays_in_its_row) {
    uint8_t codes[32] = {1};
    fixture f = fixture_of("matmul a=4x32 b=q8_0:1x1 precision=relaxed");
    set_block(&f, "b", 0x3C00, codes);
    set_values(&f, "a", "0");
    static const double firsts[] = {3e38, 1e-35, NAN, 0};
    for (int r = 0; r < COUNT_OF(firsts); r++)
        host_set(before(&f, "a"), INT64_C(32) * r, firsts[r]);
    expect_every_way(&f, "c", "3e38 1e-35 nan 0", 1e-6);
}

TEST(a_view_of_blocks_is_transferred_like_any_other) {
    enum { ROWS = 3, BLOCKS = 4, BYTES = 34 };
    uint8_t written[ROWS][BLOCKS][BYTES];
    uint8_t read[BLOCKS][ROWS][BYTES];
    for (size_t i = 0; i < sizeof written; i++)
        ((uint8_t *)written)[i] = (uint8_t)scramble(i);
    ocellus_tensor blocks;
    MUST(ocellus_tensor_create(context(), OCELLUS_Q8_0, SHAPE(ROWS, BLOCKS), &blocks));
    MUST(ocellus_tensor_write(context(), &blocks, written, sizeof written));
    MUST(ocellus_tensor_transpose(&blocks, 0, 1, &blocks));
    MUST(ocellus_tensor_read(context(), &blocks, read, sizeof read));
    for (int i = 0; i < ROWS * BLOCKS; i++)
        ck_assert_mem_eq(read[i % BLOCKS][i / BLOCKS], written[i / BLOCKS][i % BLOCKS], BYTES);
    ocellus_tensor view;
    MUST(ocellus_tensor_wrap(blocks.buffer, 2, OCELLUS_Q8_0, SHAPE(1), &view));
    REFUSED(ocellus_tensor_wrap(blocks.buffer, 3, OCELLUS_Q8_0, SHAPE(1), &view),
            "q8_0 needs a multiple of 2 bytes");
    ocellus_tensor_release(&blocks);
}

static const char *const refused[][2] = {
    {"matmul a=2x64 b=q4_0:64x3", "a row of blocks for each 32 columns of a"},
    {"matmul a=2x64 b=q4_k:1x3", "a row of blocks for each 256 columns of a"},
    {"matmul a=q4_0:2x2 b=f32:64x3", "a is q4_0, but must be f32, f16 or bf16"},
    {"copy y=q4_0:2 x=f32:2", "x is f32, but must be q4_0 when y is q4_0"},
    {"copy y=i8:64 x=q4_0:2", "y is i8, but must be f32, f16 or bf16 when x is q4_0"},
    {"copy y=f32:48 x=q4_0:1", "its last axis must hold whole blocks of 32 values"},
    {"copy y=f32:scalar x=q4_0:scalar", "y has rank 0"},
    {"copy y=f32:64 x=q4_0:64",
     "x has shape 64, but must broadcast to 2, which are the blocks of y's 64"},
    {"gather x=q4_0:9 indices=3", "must have an axis for its blocks"},
    {"gather x=q4_0:9x2 indices=3 y=q4_0", "y is q4_0, but must be f32, f16 or bf16"},
    {"add_update dst=q8_0:4", "dst is q8_0, but must be"},
    {"random_permutation y=q8_0:4", "y is q8_0, but must be"},
};

TEST_LOOP(a_wrong_use_of_blocks_is_refused, COUNT_OF(refused)) {
    REFUSED(problem_parse(refused[_i][0], catalog_ops, &(problem){0}), refused[_i][1]);
}
