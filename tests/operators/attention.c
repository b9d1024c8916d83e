#include "support/ways.h"

#include <math.h>

static fixture attention_of(int queries, int keys, const char *more) {
    return fixture_of(
        format("attention q=1x1x%dx32 k=1x1x%dx32 v=1x1x%dx32 %s", queries, keys, keys, more)
            .chars);
}

// With q = 0 all visible keys weigh the same, and with v[j] = j the result is their mean place.
static void number_the_values(const fixture *f) {
    set_values(f, "q", "0");
    for (int64_t i = 0; i < host_count(before(f, "v")); i++)
        host_set(before(f, "v"), i, floor((double)i / 32));
}

static void expect_means(fixture *f, const double *means) {
    way_list ways = ways_of(&f->call);
    for (int w = 0; w < ways.count; w++) {
        run_way(f, &ways.each[w]);
        host_tensor y = after(f, "y");
        for (int64_t i = 0; i < host_count(&y); i++)
            REQUIRE(fabs(host_get(&y, i) - means[i / 32]) <= 2e-7 * means[i / 32],
                    "%s: row %ld is %g, but should be %g", last_run.chars, (long)i / 32,
                    host_get(&y, i), means[i / 32]);
    }
}

static void spoil_keys(const fixture *f, int first, int end) {
    for (int i = first * 32; i < end * 32; i++) {
        host_set(before(f, "k"), i, NAN);
        host_set(before(f, "v"), i, i % 2 ? NAN : INFINITY);
    }
}

TEST_LOOP(masked_keys_count_for_nothing_whatever_they_hold, 2) {
    fixture f = attention_of(2, 512, _i ? "mask=u8" : "mask");
    number_the_values(&f);
    for (int i = 0; i < 2 * 512; i++) {
        bool attends = i >= 256 && i < 512;
        host_set(before(&f, "mask"), i, _i ? attends : log(attends));
    }
    expect_means(&f, (double[]){383.5, 0});
    spoil_keys(&f, 0, 256);
    expect_means(&f, (double[]){383.5, 0});
}

TEST(causal_aligns_the_last_query_with_the_last_key) {
    fixture f = attention_of(3, 201, "causal=1");
    number_the_values(&f);
    expect_means(&f, (double[]){99, 99.5, 100});
    f = attention_of(5, 3, "causal=1");
    number_the_values(&f);
    expect_means(&f, (double[]){0, 0, 0, 0.5, 1});
}

// Each query sees a window that starts and ends within a block, and whole blocks lie on either side
// of it and within it. One query also sees a far key.
TEST_LOOP(only_keys_that_no_query_sees_are_skipped, 2) {
    enum { QUERIES = 40, KEYS = 1024, FAR_KEY = 1001, SEES_FAR = 21 };
    fixture f = attention_of(QUERIES, KEYS, _i ? "mask=u8" : "mask");
    number_the_values(&f);
    spoil_keys(&f, 0, 203);
    spoil_keys(&f, 600 + QUERIES, FAR_KEY);
    for (int i = 0; i < QUERIES * KEYS; i++) {
        int query = i / KEYS;
        int key = i % KEYS;
        bool attends =
            (key >= 203 + query && key <= 600 + query) || (query == SEES_FAR && key == FAR_KEY);
        host_set(before(&f, "mask"), i, _i ? attends : log(attends));
    }
    double means[QUERIES];
    for (int query = 0; query < QUERIES; query++)
        means[query] = 401.5 + query;
    means[SEES_FAR] = (398 * means[SEES_FAR] + FAR_KEY) / 399;
    expect_means(&f, means);
}

TEST(lengths_are_clamped_and_causal_aligns_with_them) {
    fixture f =
        fixture_of("attention q=5x1x2x32 k=1x1x201x32 v=1x1x201x32 key_lengths logsumexp causal=1");
    number_the_values(&f);
    set_values(&f, "key_lengths", "101 1 0 -2147483648 2147483647");
    expect_means(&f, (double[]){49.5, 50, 0, 0, 0, 0, 0, 0, 99.5, 100});
    expect_every_way(&f, "logsumexp",
                     "4.605170186 4.615120517 -inf 0 -inf -inf -inf -inf 5.298317367 5.303304908",
                     1e-6);
    spoil_keys(&f, 101, 201);
    set_values(&f, "key_lengths", "101");
    expect_means(&f, (double[]){49.5, 50, 49.5, 50, 49.5, 50, 49.5, 50, 49.5, 50});
}

// The scores are 1, 3.2e31 and -3.2e31, which become 2 * tanh(0.5), 2 and -2 before the mask's 5.
TEST(a_softcap_bounds_the_scores_but_not_the_mask) {
    fixture f = attention_of(3, 1, "mask logsumexp scale=1 softcap=2");
    for (int i = 0; i < 3 * 32; i++)
        host_set(before(&f, "q"), i, (double[]){1.0 / 32, 1e30, -1e30}[i / 32]);
    set_values(&f, "k", "1");
    set_values(&f, "mask", "5");
    expect_every_way(&f, "logsumexp", "5.924234315 7 3", 1e-6);
}

TEST(a_later_keys_nan_reaches_only_the_queries_that_see_it) {
    fixture f = attention_of(70, 70, "causal=1");
    spoil_keys(&f, 40, 41);
    way_list ways = ways_of(&f.call);
    for (int w = 0; w < ways.count; w++) {
        check_way(&f, &ways.each[w]);
        host_tensor y = after(&f, "y");
        ck_assert(isfinite(host_get(&y, INT64_C(39) * 32)) &&
                  isnan(host_get(&y, INT64_C(40) * 32)));
    }
}

TEST(scores_beyond_the_range_of_exp_pick_the_greatest) {
    fixture f = attention_of(2, 300, "scale=1000");
    number_the_values(&f);
    set_values(&f, "q", "1");
    for (int i = 0; i < 300 * 32; i++)
        host_set(before(&f, "k"), i, -fabs(floor(i / 32.0) - 217));
    expect_means(&f, (double[]){217, 217});
}

TEST(values_whose_sum_overflows_give_infinity) {
    fixture f = attention_of(2, 2, "");
    set_values(&f, "q", "0");
    set_values(&f, "v", "2e38 -2e38");
    expect_every_way(&f, "y", "inf -inf", 0);
}

TEST(lengths_around_tiles_and_blocks) {
    static const int lengths[] = {1, 15, 16, 17, 63, 64, 65, 96, 97, 193};
    for (int i = 0; i < COUNT_OF(lengths); i++)
        for (int queries = 1; queries <= lengths[i]; queries += (int)larger(lengths[i] - 1, 1))
            check_every_way(format("attention q=1x2x%dx32 k=1x1x%dx32 v=1x1x%dx32 causal=1",
                                   queries, lengths[i], lengths[i])
                                .chars);
}

// A kernel that is new to the context would have to be compiled.
TEST_LOOP(a_growing_cache_needs_no_other_kernel, 2) {
    target on = context()->target;
    on.is_cpu = _i;
    on.compute_units = 64;
    text first = {0};
    for (int keys = 1; keys <= 4096; keys += 1 + keys / 3) {
        problem p = problem_of(format("attention q=1x12x1x64 k=1x12x%dx64/0,262144,64,1 "
                                      "v=1x12x%dx64/0,262144,64,1 causal=1",
                                      keys, keys)
                                   .chars);
        plan steps;
        plan_guess(&steps, &p, &on);
        text options = {0};
        for (int i = 0; i < steps.launch_count; i++)
            text_add(&options, "%s\n", compiler_options(&steps.launches[i].kernel).chars);
        first = keys == 1 ? options : first;
        ck_assert_str_eq(options.chars, first.chars);
    }
}
