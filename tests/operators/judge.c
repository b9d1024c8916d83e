// The judge must be able to fail, or no other test means anything.
#include "support/ways.h"

#include <math.h>

static const struct {
    const char *line, *tensor;
    int64_t element; // From the tensor's first.
    uint32_t flipped_bits;
    const char *fault;
} mistakes[] = {
    {"layer_norm x=f32:37x2200", "y", 2201, 1U << 12, "y[1,1] is "},
    {"layer_norm x=f32:37x2200", "y", 81399, 0, "y[36,2199] was never written"},
    {"layer_norm x=f32:37x2200", "y", 81400, 1,
     "stray write changed byte 325600 from the start of y"},
    {"layer_norm x=f32:37x2200", "y", -1, 1, "stray write changed byte -4 from the start of y"},
    {"layer_norm x=f32:37x2200", "x", 5, 1, "stray write changed byte 20 from the start of x"},
    {"add_update dst=f32:4x6/8,1", "dst", 7, 1,
     "stray write changed byte 28 from the start of dst"},
    {"add_update dst=i32:4x6", "dst", 7, 1, "dst[1,1] is "},
    {"random_uniform y=f32:4099", "y", 9, 1, "y[9] is "},
};

// With no bits to flip, the element gets its poison back.
TEST_LOOP(one_wrong_word_is_found, COUNT_OF(mistakes)) {
    fixture f = fixture_of(mistakes[_i].line);
    check_way(&f, ways_of(&f.call).each);
    int t = fixture_field(&f, before(&f, mistakes[_i].tensor));
    size_t place = (size_t)(f.call.tensors[t].offset + 4 * mistakes[_i].element);
    uint32_t word = UINT32_MAX;
    if (mistakes[_i].flipped_bits)
        memcpy(&word, f.memory[t].after + place, sizeof word);
    word ^= mistakes[_i].flipped_bits;
    ck_assert_int_eq(clEnqueueWriteBuffer(context()->queue, f.memory[t].buffer, CL_TRUE, place,
                                          sizeof word, &word, 0, NULL, NULL),
                     CL_SUCCESS);
    verdict v;
    MUST(judge(&f, 0, &v));
    ck_assert(!v.right);
    CONTAINS(v.fault.chars, mistakes[_i].fault);
}

TEST(nan_and_infinity_agree_only_with_themselves) {
    ck_assert(!float_agrees(OCELLUS_F32, NAN, (expectation){1, 100}));
    ck_assert(!float_agrees(OCELLUS_F32, INFINITY, (expectation){1, 100}));
    ck_assert(!float_agrees(OCELLUS_F32, 1, (expectation){NAN, 100}));
    ck_assert(!float_agrees(OCELLUS_F32, -INFINITY, (expectation){INFINITY, 0}));
    ck_assert(float_agrees(OCELLUS_F32, NAN, (expectation){NAN, 0}));
}

TEST(a_16_bit_float_must_be_the_nearest) {
    ck_assert(float_agrees(OCELLUS_F16, 2048, (expectation){2048.9, 1e-3}));
    ck_assert(!float_agrees(OCELLUS_F16, 2050, (expectation){2048.9, 1e-3}));
    ck_assert(!float_agrees(OCELLUS_BF16, 256, (expectation){257.1, 1e-3}));
}

TEST(a_sample_has_both_ends_and_some_of_the_middle) {
    reference_call call = {.sample_size = 400};
    int ends = 0;
    int middle = 0;
    for (EACH_SAMPLED(i, &call, 1000000, 1)) {
        ends += i < 100 || i >= 1000000 - 100;
        middle += i >= 250000 && i < 750000;
    }
    ck_assert_int_eq(ends, 200);
    ck_assert(middle > 50 && middle < 200);
}
