// An element's value depends on its position in the sequence, and on nothing else.
#include "support/ways.h"

#include <stdlib.h>

static const struct {
    const char *before_count, *after_count;
} samplers[] = {
    {"random_uniform y=f32", ""},
    {"random_gaussian y=f32", ""},
    {"random_gamma y=f32", " shape=scalar"},
    {"random_beta y=f32", " alpha=scalar beta=scalar"},
    {"random_poisson y=f32", " rate=scalar"},
    {"dropout x=f32", "/0 probability=0.5"},
};

static fixture sampler_of(int sampler, int count) {
    fixture f = fixture_of(
        format("%s:%d%s", samplers[sampler].before_count, count, samplers[sampler].after_count)
            .chars);
    if (tensor_named(&f.host, "x"))
        set_values(&f, "x", "1");
    MUST(fixture_upload(&f, true));
    f.call.rng = (ocellus_rng)OCELLUS_RNG_INIT(123);
    return f;
}

// Keeps the advanced state for the next call.
static const char *draw_next(fixture *f) {
    MUST(fixture_call(f));
    MUST(fixture_download(f, false));
    f->call.rng = f->rng;
    return after(f, "y").data;
}

TEST_LOOP(two_calls_equal_one_of_twice_the_length, COUNT_OF(samplers)) {
    enum { COUNT = (1 << 22) + 3, BYTES = COUNT * sizeof(float) };
    fixture whole = sampler_of(_i, 2 * COUNT);
    fixture half = sampler_of(_i, COUNT);
    const char *both = draw_next(&whole);
    ck_assert(memcmp(draw_next(&half), both, BYTES) == 0);
    ck_assert(memcmp(draw_next(&half), both + BYTES, BYTES) == 0);
    ck_assert(memcmp(both, both + BYTES, BYTES) != 0);
    ck_assert_uint_eq(half.rng.offset, 2ULL * COUNT);
    ck_assert_mem_eq(&half.rng, &whole.rng, sizeof half.rng);
}

// The reference allows unit uniforms no error at all.
TEST(uniforms_depend_on_no_variant_or_stride) {
    check_every_way("random_uniform y=f32:1001x1003 seed=7");
    check_every_way("random_uniform y=f32:1001x1003/1,1001 seed=7");
}

TEST(whole_draws_advance_by_their_rows) {
    fixture permutation = fixture_of("random_permutation y=i32:301 seed=9 offset=10");
    fixture shuffle = fixture_of("shuffle x=f32:301x7 indices seed=9 offset=10");
    const char *order = draw_next(&permutation);
    draw_next(&shuffle);
    ck_assert_mem_eq(after(&shuffle, "indices").data, order, 301 * sizeof(int32_t));
    ck_assert_uint_eq(permutation.rng.offset, 311);
    ck_assert_uint_eq(shuffle.rng.offset, 311);
}

enum { ROWS = 502, COLUMNS = 333, HALF = ROWS / 2 * COLUMNS };

static ocellus_tensor start_filling(ocellus_context *ctx, int64_t rows, uint64_t offset) {
    ocellus_tensor y;
    MUST(ocellus_tensor_create(ctx, OCELLUS_F32, SHAPE(rows, COLUMNS), &y));
    ocellus_rng rng = OCELLUS_RNG_INIT(123);
    rng.offset = offset;
    ocellus_random_uniform_args uniform = OCELLUS_RANDOM_UNIFORM_INIT;
    uniform.rng = &rng;
    uniform.y = &y;
    MUST(ocellus_random_uniform(ctx, &uniform));
    return y;
}

TEST(two_devices_fill_one_tensor) {
    ocellus_device_info pair[2];
    use_two_devices(pair);
    ocellus_context *contexts[2];
    ocellus_tensor wholes[2];
    ocellus_tensor halves[2];
    for (size_t d = 0; d < 2; d++) {
        ocellus_context_options options = OCELLUS_CONTEXT_OPTIONS_INIT;
        options.device_name = pair[d].name;
        MUST(ocellus_context_create(&options, &contexts[d]));
        wholes[d] = start_filling(contexts[d], ROWS, 0);
        halves[d] = start_filling(contexts[d], ROWS / 2, d * HALF);
    }
    ck_assert_ptr_ne(contexts[0]->dev.info.id, contexts[1]->dev.info.id);
    static uint32_t found[3][2 * HALF];
    for (size_t d = 0; d < 2; d++) {
        MUST(ocellus_tensor_read(contexts[d], &wholes[d], found[d], sizeof found[d]));
        MUST(
            ocellus_tensor_read(contexts[d], &halves[d], found[2] + d * HALF, sizeof found[2] / 2));
    }
    ck_assert(memcmp(found[0], found[1], sizeof found[0]) == 0);
    ck_assert(memcmp(found[0], found[2], sizeof found[0]) == 0);
    ck_assert_uint_ne(found[0][0], found[0][HALF]);
}
