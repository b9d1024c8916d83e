// Permutations and shuffles. Each statistical test has a false-alarm rate of one in a million.
#include "support/ways.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

enum { DRAWS = 240000, ORDERS = 24 };

// The chance that fair draws would be spread over the orders no more evenly than these.
static double p_value_of_orders(uint8_t (*drawn)[4]) {
    int counts[256] = {0};
    for (int i = 0; i < DRAWS; i++) {
        const uint8_t *d = drawn[i];
        REQUIRE((BIT(d[0] & 7) | BIT(d[1] & 7) | BIT(d[2] & 7) | BIT(d[3] & 7)) == 15,
                "draw %d is no permutation", i);
        counts[(d[0] << 6 | d[1] << 4 | d[2] << 2 | d[3]) & 255]++;
    }
    double statistic = -DRAWS;
    for (int i = 0; i < COUNT_OF(counts); i++)
        statistic += pow(counts[i], 2) * ORDERS / DRAWS;
    return gsl_cdf_chisq_Q(statistic, ORDERS - 1);
}

TEST(every_order_of_four_is_equally_likely) {
    ocellus_tensor all;
    ocellus_tensor row;
    MUST(ocellus_tensor_create(context(), OCELLUS_U8, SHAPE(DRAWS, 4), &all));
    ocellus_rng rng = OCELLUS_RNG_INIT(123);
    ocellus_random_permutation_args permutation = OCELLUS_RANDOM_PERMUTATION_INIT;
    permutation.rng = &rng;
    permutation.y = &row;
    for (int i = 0; i < DRAWS; i++) {
        MUST(ocellus_tensor_select(&all, 0, i, &row));
        MUST(ocellus_random_permutation(context(), &permutation));
        if (i % 256 == 0)
            MUST(ocellus_finish(context()));
    }
    static uint8_t drawn[DRAWS][4];
    MUST(ocellus_tensor_read(context(), &all, drawn, sizeof drawn));
    ck_assert_double_gt(p_value_of_orders(drawn), 1e-6);

    // A sampler that does nothing once in 150 times would not pass.
    for (int i = 0; i < DRAWS; i += 150)
        memcpy(drawn[i], (uint8_t[]){0, 1, 2, 3}, sizeof drawn[i]);
    ck_assert_double_lt(p_value_of_orders(drawn), 1e-6);
}

TEST(a_long_permutation_has_as_many_ascents_as_descents) {
    fixture f = fixture_of("random_permutation y=i32:1048576 seed=123");
    way_list ways = ways_of(&f.call);
    for (int w = 0; w < ways.count; w++) {
        check_way(&f, &ways.each[w]);
        const int32_t *y = (const int32_t *)after(&f, "y").data;
        int ascents = 0;
        for (int i = 1; i < 1 << 20; i++)
            ascents += y[i] > y[i - 1];
        ck_assert_double_eq_tol(ascents, 524287.5, 5 * 296);
    }
}

TEST(every_length_around_a_change_of_method) {
    static const int lengths[] = {2, 3, 127, 128, 129, 256, 257, 258, 1023, 4096, 4097, 65537};
    for (int i = 0; i < COUNT_OF(lengths); i++)
        check_every_way(format("random_permutation y=i32:%d seed=%d", lengths[i], i).chars);
}

TEST(a_shuffle_keeps_blocks_whole_and_its_gradient_undoes_it) {
    fixture forward = fixture_of("shuffle x=f32:5x3x4 indices seed=123");
    fixture backward = fixture_of("shuffle_backward dy=f32:5x3x4");
    for (int i = 0; i < 60; i++)
        host_set(before(&forward, "x"), i, i);
    way_list ways = ways_of(&forward.call);
    for (int w = 0; w < ways.count; w++) {
        run_way(&forward, &ways.each[w]);
        const float *y = (const float *)after(&forward, "y").data;
        const int32_t *indices = (const int32_t *)after(&forward, "indices").data;
        for (int i = 0; i < 60; i++)
            ck_assert_int_eq((int)y[i], 12 * indices[i / 12] + i % 12);
        memcpy(before(&backward, "dy")->data, y, 60 * sizeof *y);
        memcpy(before(&backward, "indices")->data, indices, 5 * sizeof *indices);
        run_way(&backward, ways_of(&backward.call).each);
        ck_assert_mem_eq(after(&backward, "dx").data, before(&forward, "x")->data, 60 * sizeof *y);
    }
}

TEST(indices_out_of_range_touch_nothing) {
    fixture f = fixture_of("shuffle_backward dy=f32:4x48 indices=i64");
    set_values(&f, "indices", "-1 4 4294967296 -9223372036854775808");
    const fixture_memory *dx = &f.memory[fixture_field(&f, before(&f, "dx"))];
    way_list ways = ways_of(&f.call);
    for (int w = 0; w < ways.count; w++) {
        run_way(&f, &ways.each[w]);
        ck_assert_mem_eq(dx->after, dx->before, dx->size);
    }
}

TEST(a_shuffle_may_write_its_indices_to_a_buffer_that_kernels_cannot_read) {
    fixture f = fixture_of("shuffle x=f32:33x16 indices=i64 seed=123");
    int t = fixture_field(&f, before(&f, "indices"));
    f.memory[t].buffer = f.call.tensors[t].buffer =
        clCreateBuffer(context()->context, CL_MEM_WRITE_ONLY, f.memory[t].size, NULL, NULL);
    MUST(call_check_buffers(&context()->constants, &f.call));
    way_list ways = ways_of(&f.call);
    plan steps;
    ck_assert(plan_make(&steps, &f.call, &ways.each[0].target, &ways.each[0].choice));
    ck_assert_ptr_eq(steps.children[0].problem.tensors[0].buffer, SCRATCH_BUFFER);
    check_way(&f, &ways.each[0]);
}
